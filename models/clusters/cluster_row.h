#pragma once

#include "core/domain/cluster_summary.h"
#include "core/domain/disk_use.h"
#include "core/domain/state.h"
#include "models/keyed_model.h"

namespace tidewatch {

Tone toneOf(Health health);
Tone toneOf(MemberState state);

/// A cluster with the findings about its parts, worst first.
struct ClusterRow {
    std::shared_ptr<const ClusterSummary> cluster;
    QList<Finding> findings;
    QHash<QString, MemberLoad> loads; ///< by member; empty until withLoads()
    Time now;

    /// With what the database itself has said of its members.
    ClusterRow withLoads(const State& state) const;
    QList<Finding> findingsOf(const MemberSummary& member) const;
    /// The member that the object is the pod or a claim of; null for none.
    const MemberSummary* memberWith(const ObjectRef& object) const;
    /// Null if there is none of that name.
    const MemberSummary* member(const QString& name) const;
};
QList<ClusterRow> clusterRows(const Snapshot& snapshot, const PartReport& report);

/// The row of the cluster that the object is or belongs to.
std::optional<ClusterRow> clusterRowOf(const State& state, const ObjectRef& object);
/// The cluster that the object is, or that it is a pod, claim or Service of.
std::optional<ObjectRef> clusterOf(const State& state, const ObjectRef& object);

/// Of all its components, in their order.
QList<const MemberSummary*> membersOf(const ClusterSummary& cluster);
/// Those that its members run on.
QStringList nodesOf(const ClusterSummary& cluster);

inline constexpr int componentsColumn = 5;
TableSpec<ClusterRow> clusterTable();

} // namespace tidewatch
