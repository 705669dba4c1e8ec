#pragma once

#include "core/domain/pending_changes.h"
#include "core/operators/tidb_v1/facts.h"

namespace tidewatch::tidb_v1 {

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
