#pragma once

#include "core/domain/standing.h"
#include "core/mirror/records/claim.h"
#include "core/operators/tidb_v1/facts.h"

namespace tidewatch::tidb_v1 {

/// The annotation with which the operator retires a claim at scale-in. Nothing ever removes it.
inline constexpr QLatin1StringView retiredMark("tidb.pingcap.com/pvc-defer-deleting");

/// The claims that `spec.enablePVReclaim` makes the operator destroy, each as soon as its pod is absent.
QList<const Claim*> claimsOpenToCleaner(const Snapshot& snapshot, const TidbCluster& cluster);

/// What the cluster and its status say of one member's claim: whether that member is wanted, or still there.
QList<Check> seatChecks(const Snapshot& snapshot, const Seat& seat, const Claim& claim);

/// The store or PD member id with which the operator labelled a claim or a volume; empty if it has not.
QString memberIdOn(const Object& claimOrVolume, const TidbComponent& component);

} // namespace tidewatch::tidb_v1
