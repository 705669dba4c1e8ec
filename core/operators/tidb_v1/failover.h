#pragma once

#include "core/operators/tidb_v1/facts.h"

namespace tidewatch::tidb_v1 {

/// The pods that the component has beyond its replicas, because of its failures.
QStringList extraPods(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component);
/// Whether the operator ends the failover by itself, as soon as the members that failed are back.
bool endsUnaided(const TidbComponent& component);
/// Which of the pods within its replicas is not Ready with a store that is Up, as a clause.
std::optional<QString> whyNotBack(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component);
/// Why the extra stores cannot be removed now although all are back, as a clause.
std::optional<QString> barToRecovery(const Snapshot& snapshot, const TidbCluster& cluster,
                                     const TidbComponent& component);

} // namespace tidewatch::tidb_v1
