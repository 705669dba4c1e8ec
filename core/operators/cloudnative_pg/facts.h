#pragma once

#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/snapshot.h"
#include "core/operators/cloudnative_pg/records.h"

#include <QVersionNumber>

// There is no StatefulSet: the Cluster controls each pod and claim itself, and its claims are what make an instance.
namespace tidewatch::cloudnative_pg {

inline constexpr QLatin1StringView clusterLabel("cnpg.io/cluster");
/// `initializing` until a job has filled the claim, then `ready`; `detached` once it has been taken out of its cluster.
inline constexpr QLatin1StringView claimStatusAnnotation("cnpg.io/pvcStatus");

struct Instance {
    QString name;             ///< its pod's
    const Pod* pod = nullptr; ///< null if it has none
    QList<const Claim*> claims;
};

bool isControlledByACluster(const Object& object);
/// Null if no Cluster that can be seen controls it.
const Cluster* clusterOf(const Snapshot& snapshot, const Object& object);
/// Why Clusters cannot be relied on, as a clause. A scan is complete without them, so each answer has to ask.
std::optional<QString> gapInClusters(const Snapshot& snapshot, const QString& ns);

/// `<cluster>-<serial>`, if a claim of that cluster's could have this name. Else empty.
QString instanceOfClaim(const QString& cluster, const QString& claim);
/// Null if the spec has no place for a claim of this name.
const Cluster::Storage* storageOf(const Cluster& cluster, const QString& claim);
/// Those that its status, its pods or its claims know of, by serial.
QList<Instance> instancesOf(const Snapshot& snapshot, const Cluster& cluster);
/// It is healthy by its own word, and has as many instances as it wants, each with a pod that serves.
bool isSettled(const Snapshot& snapshot, const Cluster& cluster);
bool isResizing(const Claim& claim);

/// Those of the operator's Deployments or, where none is seen, those that made the pods of this object's Cluster.
QList<QVersionNumber> releasesAt(const Snapshot& snapshot, const Object& object);
bool isOperatorDown(const Snapshot& snapshot);
/// Why its status may be frozen, as a clause. Nobody is then looking after it either.
std::optional<QString> statusDoubt(const Snapshot& snapshot, const Cluster& cluster);
/// Whether the operator makes no pod for a claim that is `Resizing`, while the resize waits for a pod. Unset if its
/// release is unknown.
std::optional<bool> hasResizeDeadlock(const Snapshot& snapshot, const Object& object);

} // namespace tidewatch::cloudnative_pg
