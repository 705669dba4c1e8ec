#pragma once

#include "core/domain/services/baseline.h"
#include "core/mirror/snapshot.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"

namespace tidewatch::tidb_v1 {

inline constexpr QLatin1StringView lastAppliedKey("pingcap.com/last-applied-configuration");

/// The cluster that owns the Service, or that is about to adopt it as its TiDB Service.
const TidbCluster* clusterOf(const Snapshot& snapshot, const Service& service);
/// The component whose sync writes the Service. Null for discovery's, and for one that the cluster does not declare.
const TidbComponent* componentOf(const TidbCluster& cluster, const Service& service);
/// Whether it is the one that `spec.tidb.service` describes, or did.
bool isTidbService(const TidbCluster& cluster, const Service& service);
/// Whether the cluster's operator reads `spec.tidb.service.loadBalancerClass`. Unset where its version is unknown.
std::optional<bool> knowsLoadBalancerClass(const Snapshot& snapshot, const TidbCluster& cluster);
/// Whether an update is due that the server refuses, or may. That ends each of the operator's passes.
bool mayStopSync(const Snapshot& snapshot, const TidbCluster& cluster, const Service& service);

} // namespace tidewatch::tidb_v1
