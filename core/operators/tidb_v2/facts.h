#pragma once

#include "core/mirror/records/workload.h"
#include "core/mirror/snapshot.h"
#include "core/operators/common/operator_deployment.h"
#include "core/operators/common/tidb.h"
#include "core/operators/tidb_v2/records/tidb_v2.h"

// What health, claims, sizes and Services all need to know of an operator v2 cluster.
namespace tidewatch::tidb_v2 {

/// One instance, and what it belongs to.
struct Seat {
    const TidbV2Instance* instance;
    const TidbV2Group* group = nullptr;           ///< null if it is gone
    const TidbV2Cluster* cluster = nullptr;       ///< null if it is gone
    const TidbV2Part::Storage* storage = nullptr; ///< for a claim: the instance's volume that it was made for
};
/// By the controller reference or, where there is none, by labels and the exact name. Empty if the instance is gone.
std::optional<Seat> seatOf(const Snapshot& snapshot, const Object& podOrClaim);

QList<const TidbV2Group*> groupsOf(const Snapshot& snapshot, const TidbV2Cluster& cluster);
/// Of each region.
int copiesUnder(const QList<const TidbV2Group*>& groups);
QList<const TidbV2Instance*> instancesOf(const Snapshot& snapshot, const TidbV2Group& group);

/// Whether its instances are being given a new template or version.
bool isRolling(const TidbV2Group& group);
/// Instance `<group>-<suffix>` has the pod `<group>-<component>-<suffix>`.
QString podName(const TidbV2Instance& instance);
QString claimName(const TidbV2Instance& instance, const TidbV2Part::Storage& storage);

/// The Deployments of operator v2, in any namespace, that can be seen.
QList<const OperatorDeployment*> installations(const Snapshot& snapshot);
/// Why what the operator says of this cluster may be out of date, as a clause. Empty when there is no such sign.
std::optional<QString> statusDoubt(const Snapshot& snapshot, const TidbV2Cluster& cluster);

} // namespace tidewatch::tidb_v2
