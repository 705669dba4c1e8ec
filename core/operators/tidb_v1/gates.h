#pragma once

#include "core/domain/gate.h"
#include "core/operators/tidb_v1/facts.h"

namespace tidewatch {
struct Event;
}

namespace tidewatch::tidb_v1 {

/// One component's turn in the operator's pass.
struct Turn {
    const Snapshot& snapshot;
    const ClusterSummary& database;
    const TidbCluster& cluster;
    const TidbComponent& component;
    const ComponentSummary& summary;
    const StatefulSet* set;
    Time now;

    /// With the latest time at which anything is known to have set a change off.
    Underway underway(Verdict change) const;
    const MemberSummary* memberAt(int ordinal) const { return summary.member(cluster.podName(component, ordinal)); }
    QString pdCtl(const QStringList& words) const;
    /// A warning about the cluster or the StatefulSet that is not about an earlier spec; null if there is none.
    const Event* warning(const QStringList& reasons) const;
    /// Where no gate of its own kind holds the change: the pass fails, a member is away, or nothing says why.
    std::optional<Gate> otherGate(Verdict change) const;
};

std::optional<Gate> scaleInGate(const Turn& turn);
std::optional<Gate> scaleOutGate(const Turn& turn);
std::optional<Gate> upgradeGate(const Turn& turn);

/// The `replicas` at which the component's StatefulSet keeps the size that it has.
int replicasToStay(const TidbComponent& component, const StatefulSet& set);

} // namespace tidewatch::tidb_v1
