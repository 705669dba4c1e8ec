#pragma once

#include "core/domain/pending_changes.h"
#include "core/operators/tidb_v1/facts.h"

namespace tidewatch::tidb_v1 {

/// One component: what its spec wants, beside what there is.
class Comparison {
public:
    Comparison(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
        : m_snapshot(snapshot)
        , m_cluster(cluster)
        , m_component(component)
    {
    }

protected:
    const Snapshot& m_snapshot;
    const TidbCluster& m_cluster;
    const TidbComponent& m_component;
    ComponentName m_name{m_component.name(), m_component.title()};
    const StatefulSet* m_set = statefulSetOf(m_snapshot, m_cluster, m_component);
};

/// The changes to one component's StatefulSet and pods.
QList<PendingChange> pendingForPods(const Snapshot& snapshot, const TidbCluster& cluster,
                                    const TidbComponent& component);

/// Made at the start of a pass.
QList<PendingChange> pendingReclaimPolicy(const Snapshot& snapshot, const TidbCluster& cluster);
/// Made as the component is scaled out.
QList<PendingChange> pendingClaimDeletions(const Snapshot& snapshot, const TidbCluster& cluster,
                                           const TidbComponent& component);
/// Made at the end of a pass, by the cleaner of `enablePVReclaim`.
QList<PendingChange> pendingDestruction(const Snapshot& snapshot, const TidbCluster& cluster);
/// Made last of all: growth, a change of class, or replacement.
QList<PendingChange> pendingForVolumes(const Snapshot& snapshot, const TidbCluster& cluster,
                                       const TidbComponent& component);

/// The ordinals of its StatefulSet that a scale-in removes.
QList<int> leavingOrdinals(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component);

} // namespace tidewatch::tidb_v1
