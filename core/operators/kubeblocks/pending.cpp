#include "core/domain/cluster_summary.h"
#include "core/domain/pending_changes.h"
#include "core/operators/kubeblocks/facts.h"
#include "core/operators/kubeblocks/operator.h"

namespace tidewatch::kubeblocks {
namespace {

std::optional<int> replicasOfWorkload(const Snapshot& snapshot, const ReplicaGroup& group)
{
    if (const auto* instances = snapshot.find<KubeBlocksInstanceSet>(group.cluster->ns, group.workload()))
        return instances->replicas;
    const auto* set = snapshot.find<StatefulSet>(group.cluster->ns, group.workload());
    return set ? std::optional(set->replicas) : std::nullopt;
}

std::optional<PendingChange> scalingOfReplicas(const Snapshot& snapshot, const ReplicaGroup& group)
{
    const KubeBlocksComponent& component = *group.component;
    const std::optional<int> running = replicasOfWorkload(snapshot, group);
    if (!running || *running == component.replicas || isStopped(*group.cluster, component))
        return std::nullopt;
    const bool losesClaims = !component.claimTemplates.isEmpty() && !component.retainsScaledClaims;
    return scaling({component.name, group.name}, *running, component.replicas,
                   losesClaims ? Leaver::TakesClaims : Leaver::Stateless);
}

} // namespace

PendingChanges KubeBlocksOperator::pendingChanges(const Snapshot& snapshot, const ClusterSummary& database) const
{
    const auto* cluster = snapshot.find<KubeBlocksCluster>(database.object);
    if (!cluster || cluster->deleting)
        return {};
    PendingChanges pending;
    pending.noteGaps(snapshot,
                     {KubeBlocksCluster::kind, KubeBlocksInstanceSet::kind, Kind::StatefulSet, Kind::Pod, Kind::Claim},
                     cluster->ns);
    for (const KubeBlocksComponent& component : cluster->components) {
        for (const ReplicaGroup& group : groupsOf(snapshot, *cluster, component)) {
            if (const std::optional<PendingChange> change = scalingOfReplicas(snapshot, group))
                pending.changes.append(*change);
        }
    }
    pending.changes += changesToMembers(snapshot, database);
    return pending;
}

} // namespace tidewatch::kubeblocks
