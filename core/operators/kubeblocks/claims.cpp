#include "core/domain/standing.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/operators/kubeblocks/facts.h"
#include "core/operators/kubeblocks/operator.h"

#include <algorithm>

namespace tidewatch::kubeblocks {
namespace {

// Offline instances leave gaps in the numbering, so an ordinal at or above `replicas` can be a live member's.
Check memberNotWanted(const Snapshot& snapshot, const std::optional<Seat>& seat)
{
    if (!seat)
        return Check::unknown(Check::Id::NotWanted, u"its name fits no instance of its component"_s);
    if (seat->group.component->offlineInstances.contains(seat->pod))
        return Check::failed(Check::Id::NotWanted,
                             u"instance %1 was taken offline and may be brought back"_s.arg(seat->pod));
    if (wantedPods(snapshot, seat->group).contains(seat->pod))
        return Check::failed(Check::Id::NotWanted,
                             u"%1 is one of the instances that its component wants"_s.arg(seat->pod));
    return Check::passed(Check::Id::NotWanted,
                         u"%1 is not among the instances that its component wants"_s.arg(seat->pod));
}

Check componentSettled(const ReplicaGroup& group, const KubeBlocksInstanceSet* set)
{
    if (isStopped(*group.cluster, *group.component) || group.component->replicas == 0)
        return Check::failed(Check::Id::Settled,
                             u"component %1 is stopped and needs its PVCs to start again"_s.arg(group.name));
    if (set && (set->replicas == 0 || set->readyReplicas < set->replicas))
        return Check::failed(Check::Id::Settled, u"InstanceSet %1 lacks ready members"_s.arg(set->name));
    return Check::passed(Check::Id::Settled, u"component %1 is not stopped"_s.arg(group.name));
}

Check clusterAtRest(const Snapshot& snapshot, const KubeBlocksCluster& cluster)
{
    const auto busy = [&](const QString& state) {
        return Check::failed(Check::Id::AtRest, u"cluster %1 is %2"_s.arg(cluster.name, state));
    };
    if (cluster.deleting)
        return busy(u"being deleted"_s);
    if (cluster.phase != KubeBlocksCluster::Phase::Running)
        return busy(cluster.phase == KubeBlocksCluster::Phase::Unset ? u"not running yet"_s : toString(cluster.phase));
    if (cluster.observedGeneration < cluster.generation)
        return busy(u"waiting for KubeBlocks to apply a change"_s);
    if (const auto operations = unfinishedOperations(snapshot, cluster); !operations.isEmpty())
        return busy(u"under OpsRequest %1"_s.arg(operations.first()->name));
    return Check::passed(Check::Id::AtRest, u"cluster %1 is Running, with no operation under way"_s.arg(cluster.name))
        .given(snapshot, {KubeBlocksOperation::kind}, cluster.ns);
}

Check clusterGone(const Claim& claim, const KubeBlocksInstanceSet* set)
{
    if (set)
        return Check::failed(Check::Id::Cluster,
                             u"its cluster is gone, but InstanceSet %1 still exists"_s.arg(set->name));
    const bool halted = claim.annotations.contains(u"apps.kubeblocks.io/last-applied-cluster"_s);
    return Check::unproven(Check::Id::Cluster,
                           u"cluster %1 %2, so this may be the only copy of a database"_s.arg(
                               claim.instanceLabel(),
                               halted ? u"was deleted under Halt, which keeps its PVCs for recovery"_s : u"is gone"_s));
}

// While KubeBlocks re-creates a claim or rebuilds an instance, a volume with live data is Released for a time.
QString markOfMove(const Volume& volume)
{
    for (const QString& mark :
         {u"apps.kubeblocks.io/pvc-name"_s, u"apps.kubeblocks.io/pv-last-claim-policy"_s,
          u"apps.kubeblocks.io/source-reclaim-policy"_s, u"operations.kubeblocks.io/source-reclaim-policy"_s,
          u"operations.kubeblocks.io/rebuild-from"_s, u"operations.kubeblocks.io/rebuild-tmp-pvc"_s}) {
        if (volume.labels.contains(mark) || volume.annotations.contains(mark))
            return mark;
    }
    return {};
}

// KubeBlocks makes a missing claim again, empty, so a pod that runs on one of that name proves nothing.
std::optional<Standing> standingByName(const Snapshot& snapshot, const ObjectRef& claim)
{
    std::optional<Standing> standing;
    for (const KubeBlocksCluster* cluster : snapshot.all<KubeBlocksCluster>(claim.ns)) {
        for (const KubeBlocksComponent& component : cluster->components) {
            if (!claim.name.contains(u"-%1-%2-"_s.arg(cluster->name, component.name)))
                continue;
            if (!standing) {
                const Check known = Check::passed(
                    Check::Id::Cluster,
                    u"it was a volume of component %1 of cluster %2"_s.arg(component.name, cluster->name));
                standing = Standing{
                    .cluster = cluster->name,
                    .owner = cluster->ref(),
                    .checks
                    = {known.given(snapshot, {KubeBlocksCluster::kind, KubeBlocksInstanceSet::kind, Kind::StatefulSet},
                                   claim.ns)}};
            }
            QStringList pods = component.offlineInstances;
            for (const ReplicaGroup& group : groupsOf(snapshot, *cluster, component))
                pods += wantedPods(snapshot, group);
            // Until a scale-in has been carried out, a member that is no longer wanted still runs.
            for (const Pod* pod : snapshot.lookUp<Pod>(claim.ns, Index::InstanceLabel, cluster->name))
                pods.append(pod->name);
            const auto member
                = std::ranges::find_if(pods, [&](const QString& pod) { return claim.name.endsWith(u'-' + pod); });
            if (member != pods.end())
                standing->needs.append({u"it may hold the data of instance %1, which is still part of cluster %2"_s.arg(
                    *member, cluster->name)});
            else if (component.replicas == 0 && !snapshot.find<Claim>(claim.ns, claim.name))
                standing->needs.append(
                    {u"component %1 of cluster %2 is scaled to 0, and would start again without this data"_s.arg(
                        component.name, cluster->name)});
        }
    }
    return standing;
}

} // namespace

std::optional<Standing> KubeBlocksOperator::claimStanding(const Snapshot& snapshot, const Claim& claim) const
{
    if (!hasBaseLabels(claim))
        return std::nullopt;
    const auto* cluster = snapshot.find<KubeBlocksCluster>(claim.ns, claim.instanceLabel());
    const auto* set
        = snapshot.find<KubeBlocksInstanceSet>(claim.ns, claim.instanceLabel() + u'-' + componentLabel(claim));
    Standing standing{.cluster = claim.instanceLabel()};
    QList<Check> checks;
    if (!cluster) {
        checks = {clusterGone(claim, set)};
    } else if (const auto group = groupOf(snapshot, claim)) {
        const auto seat = seatOf(snapshot, claim);
        standing.pod = seat ? seat->pod : QString();
        checks = {Check::passed(Check::Id::Cluster,
                                u"it belongs to component %1 of cluster %2"_s.arg(group->name, cluster->name)),
                  memberNotWanted(snapshot, seat), componentSettled(*group, set)};
    } else {
        checks
            = {Check::unknown(Check::Id::Cluster, u"its labels name no component of cluster %1"_s.arg(cluster->name))};
    }
    if (cluster) {
        standing.owner = cluster->ref();
        checks.append(clusterAtRest(snapshot, *cluster));
    }
    for (const Check& check : checks)
        standing.checks.append(check.given(snapshot, {KubeBlocksCluster::kind, KubeBlocksInstanceSet::kind}, claim.ns));
    standing.checks += {
        outsideEverySet(snapshot, claim),
        Check::unproven(Check::Id::Marked,
                        u"KubeBlocks deletes the PVCs that it retires, so this one was kept on purpose"_s),
    };
    return standing;
}

std::optional<Standing> KubeBlocksOperator::volumeStanding(const Snapshot& snapshot, const Volume& volume) const
{
    std::optional<Standing> standing = volume.claim ? standingByName(snapshot, *volume.claim) : std::nullopt;
    if (const QString mark = markOfMove(volume); !mark.isEmpty()) {
        if (!standing)
            standing = Standing{.cluster = volume.instanceLabel()};
        standing->checks.append(
            Check::failed(Check::Id::NoOtherOwner,
                          u"it carries %1, which KubeBlocks sets while it moves live data to a new PVC"_s.arg(mark)));
    }
    return standing;
}

} // namespace tidewatch::kubeblocks
