#pragma once

#include "core/mirror/records/claim.h"
#include "core/mirror/snapshot.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"

#include <QVersionNumber>

// What health, claims, sizes and Services all need to know of an operator v1 cluster.
namespace tidewatch::tidb_v1 {

/// Whether it has operator v1's labels for a database component, and not operator v2's, which come with the same four.
bool hasBaseLabels(const Object& object);

/// As in its labels: "tikv".
QString componentLabel(const Object& object);

/// Null if it does not exist.
const StatefulSet* statefulSetOf(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component);
/// Replicas with failover and spare members added.
int wantedReplicas(const TidbComponent& component);
/// The ordinals that should have a pod. Delete slots count only under an Advanced StatefulSet.
QList<int> wantedOrdinals(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component);

/// One ordinal of one component.
struct Seat {
    const TidbCluster* cluster;
    const TidbComponent* component;
    int ordinal;
    const TidbComponent::Storage* storage = nullptr; ///< for a claim: the template that it was made from
};
/// Matched by labels and by the exact name. Empty unless exactly one cluster matches.
std::optional<Seat> seatOf(const Snapshot& snapshot, const Object& podOrClaim);

struct Installation {
    std::optional<QVersionNumber> version;
    std::optional<bool> running; ///< unset where its Deployment cannot be seen, which is no evidence either way
};
Installation installationOf(const Snapshot& snapshot, const TidbCluster& cluster);
/// The value of one of the operator's flags. Empty if it is not given, or the operator cannot be seen.
QString operatorFlag(const Snapshot& snapshot, const TidbCluster& cluster, const QString& name);
/// How many copies of each region its PD keeps, as far as a spec says. A heterogeneous cluster uses another's PD.
int copiesOf(const Snapshot& snapshot, const TidbCluster& cluster);
/// The kubectl command that sets one field of the component's spec.
QString commandToSet(const TidbCluster& cluster, const TidbComponent& component, const QString& field,
                     const QJsonValue& value);
/// The release of each operator that may manage the cluster. For a cluster that is gone, of every one in sight.
QList<QVersionNumber> possibleReleases(const Snapshot& snapshot, const TidbCluster* cluster);
/// Whether a change to a volume makes the operator replace the members, and not modify their disks.
bool replacesVolumesOnChange(const Snapshot& snapshot, const TidbCluster& cluster);

/// A Service update that the server refuses, which ends every sync pass at that component.
struct SyncBlock {
    ObjectRef service;
    QString field;
    TidbComponent::Type component;
};
std::optional<SyncBlock> blockedSync(const Snapshot& snapshot, const TidbCluster& cluster);
/// Whether each pass gives the volume of this claim, which has the cluster's name for its instance, the cluster's
/// policy.
bool getsReclaimPolicy(const TidbCluster& cluster, const Claim& claim);
/// A Lost claim whose volume is gone. Each pass begins by setting that volume's policy, and so fails before any status.
bool stopsSync(const Snapshot& snapshot, const TidbCluster& cluster, const Claim& claim);
const Claim* claimThatStopsSync(const Snapshot& snapshot, const TidbCluster& cluster);

/// Why the operator fails to refresh the component's status, as a clause: it is not synced, the pass fails before it,
/// or the operator is not running. Empty when there is no such sign.
std::optional<QString> syncFault(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component);
/// The clause of syncFault() where `synced` is false, and nothing says why.
QString notRefreshed(const TidbComponent& component);
/// Whether it is being scaled or upgraded. Each pass that has to wait for that ends there.
bool isChanging(const TidbComponent& component);
/// A clause, if a component that comes earlier in the pass is changing. That is no fault, but it freezes this status.
std::optional<QString> frozenBehind(const TidbCluster& cluster, const TidbComponent& component);
/// Either of those: why no write may rest on the component's status.
std::optional<QString> statusDoubt(const Snapshot& snapshot, const TidbCluster& cluster,
                                   const TidbComponent& component);

} // namespace tidewatch::tidb_v1
