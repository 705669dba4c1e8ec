#pragma once

#include "core/mirror/snapshot.h"
#include "core/operators/common/operator_deployment.h"
#include "core/operators/kubeblocks/records/kubeblocks.h"
#include <QVersionNumber>

// What health, claims, sizes and Services all need to know of a KubeBlocks cluster.
namespace tidewatch::kubeblocks {

/// Whether KubeBlocks labelled it as part of a cluster, which need not exist any more.
bool hasBaseLabels(const Object& object);
/// The component in its labels. A shard's is the sharding's name with a random suffix.
QString componentLabel(const Object& object);
/// "leader", "secondary": whatever the database's addon calls it. Empty for a component without roles.
QString roleLabel(const Object& pod);

/// One set of replicas: a component, or one shard of a sharding.
struct ReplicaGroup {
    const KubeBlocksCluster* cluster;
    const KubeBlocksComponent* component;
    QString name; ///< the component's, or the shard's

    /// The name of its StatefulSet or InstanceSet.
    QString workload() const { return cluster->name + u'-' + name; }
};
/// By labels alone. Empty if the cluster is gone, or no longer has that component.
std::optional<ReplicaGroup> groupOf(const Snapshot& snapshot, const Object& object);
/// One for a component. For a sharding, one for each shard that has a workload or a pod.
QList<ReplicaGroup> groupsOf(const Snapshot& snapshot, const KubeBlocksCluster& cluster,
                             const KubeBlocksComponent& component);

/// One replica, wanted or not.
struct Seat {
    ReplicaGroup group;
    QString pod;
    const ClaimTemplate* storage
        = nullptr; ///< for a claim: its template, the instance template's own before the component's
};
/// Matched by labels and by the exact name, so a backup's pod or claim has none.
std::optional<Seat> seatOf(const Snapshot& snapshot, const Object& podOrClaim);

/// Stopped or stopping, by `stop` or, up to 0.9.0, by replicas set to zero.
bool isStopped(const KubeBlocksCluster& cluster, const KubeBlocksComponent& component);
/// The pods that it has while it runs, so also those that a stopped one will have again. Numbering skips
/// offline instances, and each instance template has its own.
QStringList wantedPods(const Snapshot& snapshot, const ReplicaGroup& group);

/// The Deployments of KubeBlocks, in any namespace, that can be seen.
QList<const OperatorDeployment*> installations(const Snapshot& snapshot);
QList<QVersionNumber> releases(const Snapshot& snapshot);
/// Whether it is seen to have no ready replica. One that cannot be seen is no evidence either way.
bool isOperatorDown(const Snapshot& snapshot);

/// The cluster's operations that have not ended, oldest first.
QList<const KubeBlocksOperation*> unfinishedOperations(const Snapshot& snapshot, const KubeBlocksCluster& cluster);

// A component with `flatInstanceOrdinal` numbers all its pods as one, and only a label tells their instance template.

/// The name of the instance template of a pod, or of its claim. Empty for the component's own.
QString flatTemplateOf(const Snapshot& snapshot, const Object& podOrClaim, const QString& pod);
/// A member keeps its ordinal for life, so these depend on the pods and claims that exist.
QStringList wantedFlatPods(const Snapshot& snapshot, const ReplicaGroup& group, int replicas);

} // namespace tidewatch::kubeblocks
