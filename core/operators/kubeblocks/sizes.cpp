#include "core/base/lists.h"
#include "core/domain/roster.h"
#include "core/domain/sizing.h"
#include "core/mirror/records/claim.h"
#include "core/operators/kubeblocks/facts.h"
#include "core/operators/kubeblocks/operator.h"

namespace tidewatch::kubeblocks {
namespace {

/// Where the size of a seat's claim is declared.
struct TemplatePlace {
    QString pointer;
    QString variant; ///< the instance or shard template that holds it, if one does
    /// For an instance template's size before 1.1: the component's, to which KubeBlocks holds the claim all the same.
    const ClaimTemplate* overruledBy = nullptr;
};

/// Unset where no release of KubeBlocks can be seen.
std::optional<bool> honoursInstanceSizes(const Snapshot& snapshot)
{
    const QList<QVersionNumber> releases = kubeblocks::releases(snapshot);
    return releases.isEmpty() ? std::nullopt : std::optional(std::ranges::min(releases) >= QVersionNumber(1, 1));
}

TemplatePlace placeOfTemplate(const Snapshot& snapshot, const Seat& seat)
{
    const KubeBlocksComponent& component = *seat.group.component;
    const auto indexIn = [&seat](const QList<ClaimTemplate>& templates) {
        for (qsizetype index = 0; index < templates.size(); ++index) {
            if (&templates[index] == seat.storage)
                return u"/%1"_s.arg(index);
        }
        return QString();
    };
    const auto shardVariant = [&component](const QString& pointer) {
        return pointer.contains("/shardTemplates/"_L1) ? component.shardTemplate : QString();
    };
    for (qsizetype index = 0; index < component.instanceTemplates.size(); ++index) {
        const KubeBlocksComponent::InstanceTemplate& instances = component.instanceTemplates[index];
        const QString own = indexIn(instances.claimTemplates);
        if (own.isEmpty())
            continue;
        const QString shard = shardVariant(component.instanceTemplatesPointer);
        TemplatePlace place{
            u"%1/%2/volumeClaimTemplates%3"_s.arg(component.instanceTemplatesPointer, QString::number(index), own),
            shard.isEmpty() ? instances.name : shard + u'/' + instances.name};
        if (honoursInstanceSizes(snapshot) != true)
            place.overruledBy = firstWith(component.claimTemplates, &ClaimTemplate::name, seat.storage->name);
        return place;
    }
    return {component.claimTemplatesPointer + indexIn(component.claimTemplates),
            shardVariant(component.claimTemplatesPointer)};
}

SizeOperation sizeOperationOf(const KubeBlocksOperation& operation, Quantity target)
{
    constexpr Duration limit = 30min; // after which KubeBlocks fails it
    return {.object = operation.ref(),
            .product = u"KubeBlocks"_s,
            .exactReleases = u"KubeBlocks up to 0.8.3"_s,
            .target = target,
            .phase = toString(operation.phase),
            .progress = operation.progress,
            .unfinished = operation.isUnfinished(),
            .running = operation.phase == KubeBlocksOperation::Phase::Running,
            .succeeded = operation.phase == KubeBlocksOperation::Phase::Succeed,
            .created = operation.created,
            .started = operation.started,
            .limit = operation.timeout > 0s ? std::min(operation.timeout.value_or(limit), limit) : limit};
}

/// KubeBlocks deletes each outdated pod as soon as all are Ready, and so perhaps at the moment of an eviction.
bool hasOutdatedPods(const KubeBlocksInstanceSet* set, const StatefulSet* legacySet)
{
    if (set)
        return set->updatedReplicas < set->replicas;
    return legacySet && legacySet->updatedReplicas < legacySet->replicas;
}

/// The pod that an InstanceSet wants Ready before it creates this one, if it is not.
const Pod* awaitedPredecessor(const Snapshot& snapshot, const KubeBlocksInstanceSet& set, QStringList pods,
                              const QString& pod)
{
    std::ranges::sort(pods, {}, [](const QString& name) {
        return std::pair(name.section(u'-', 0, -2), name.section(u'-', -1).toInt());
    });
    const Pod* before = set.parallel ? nullptr : snapshot.find<Pod>(set.ns, pods.value(pods.indexOf(pod) - 1));
    return before && !before->isServing() ? before : nullptr;
}

/// Up to 0.8 the roles are not declared where they can be read, and their names have to tell.
KubeBlocksInstanceSet::Role roleOfPod(const KubeBlocksInstanceSet* set, const Pod& pod)
{
    const QString name = roleLabel(pod);
    using Role = KubeBlocksInstanceSet::Role;
    if (const Role* declared = set ? firstWith(set->roles, &Role::name, name) : nullptr) {
        Role role = *declared;
        const auto [lowest, highest] = std::ranges::minmax(set->roles, {}, &Role::updatePriority);
        role.leader = role.leader
            || (role.updatePriority == highest.updatePriority && role.updatePriority > lowest.updatePriority);
        return role;
    }
    return {.name = name,
            .votes = name == "leader" || name == "follower",
            .leader = name == "leader" || name == "primary" || name == "master"};
}

void addReplicas(const Snapshot& snapshot, const ReplicaGroup& group, Roster& roster)
{
    const QString& ns = group.cluster->ns;
    const auto* set = snapshot.find<KubeBlocksInstanceSet>(ns, group.workload());
    const QStringList wanted = wantedPods(snapshot, group);
    const bool hasRoles = (set && !set->roles.isEmpty()) || std::ranges::any_of(wanted, [&](const QString& name) {
                              const Pod* pod = snapshot.find<Pod>(ns, name);
                              return pod && !roleLabel(*pod).isEmpty();
                          });
    qsizetype voters = 0;
    for (const QString& name : wanted) {
        Roster::Member member = memberByPod(snapshot, ns, name);
        if (const Pod* pod = snapshot.find<Pod>(ns, name)) {
            const KubeBlocksInstanceSet::Role role = roleOfPod(set, *pod);
            member.leader = role.leader || pod->name == group.component->leaderPod;
            if (hasRoles && role.name.isEmpty() && member.absence.isEmpty())
                member.absence = u"pod %1 has no role yet"_s.arg(name);
            voters += role.votes ? 1 : 0;
        }
        roster.members.append(member);
    }
    // A member that is away has no role to count, and is most likely a voter like the rest.
    if (voters > 0)
        voters += std::ranges::count_if(wanted, [&](const QString& name) {
            const Pod* pod = snapshot.find<Pod>(ns, name);
            return !pod || roleLabel(*pod).isEmpty();
        });
    roster.requireSpare(wanted.size(), voters);
    if (hasRoles)
        roster.effects.append(
            u"If the leader restarts, writes pause until another member takes over. An eviction skips KubeBlocks' switchover, so writes that only the leader has can be lost."_s);
}

} // namespace

std::optional<Sizing> KubeBlocksOperator::sizing(const Snapshot& snapshot, const Claim& claim) const
{
    const auto seat = seatOf(snapshot, claim);
    if (!seat)
        return std::nullopt;
    const ReplicaGroup& group = seat->group;
    const TemplatePlace place = placeOfTemplate(snapshot, *seat);
    std::optional<Quantity> size = seat->storage->size;
    if (place.overruledBy && honoursInstanceSizes(snapshot) == false)
        size = std::max(size, place.overruledBy->size);
    return Sizing{.owner = group.cluster->ref(),
                  .cluster = group.cluster->name,
                  .component = group.component->name,
                  .claimTemplate = seat->storage->name,
                  .variant = place.overruledBy ? QString() : place.variant,
                  .size = size,
                  .sizeOwner = group.cluster->componentsOwner,
                  .rollout = Sizing::Rollout::AllAtOnce,
                  .inService = wantedPods(snapshot, group).contains(seat->pod),
                  .mountsAt
                  = u"the definition of component %1, or drop the claim template if the component stores nothing"_s.arg(
                      group.component->name)};
}

std::optional<SizeControl> KubeBlocksOperator::sizeControl(const Snapshot& snapshot, const Claim& claim) const
{
    if (!hasBaseLabels(claim))
        return std::nullopt;
    const auto seat = seatOf(snapshot, claim);
    if (!seat)
        return SizeControl{.danger = u"it has KubeBlocks' labels, but no Cluster declares it"_s};
    const KubeBlocksCluster& cluster = *seat->group.cluster;
    const KubeBlocksComponent& component = *seat->group.component;

    const TemplatePlace place = placeOfTemplate(snapshot, *seat);
    // Only the spec moves a Cluster's generation, so this one test covers every index in the pointer.
    SizeControl control{
        .pointer = place.pointer + "/spec/resources/requests/storage",
        .premises = {{u"/metadata/generation"_s, cluster.generation}},
        .loweringDeletes
        = u"KubeBlocks may delete each PVC whose request is lowered, and create it again on the same volume."_s};
    if (place.overruledBy) {
        control.danger
            = u"it takes its size from instance template %1, and KubeBlocks before 1.1 deletes a PVC that asks for more than its component does. Set the size of component %2 instead, which grows this PVC too"_s
                  .arg(place.variant, component.name);
    }
    if (isOperatorDown(snapshot)) {
        control.holdup = u"KubeBlocks has no ready replica"_s;
        control.remedy = u"Get KubeBlocks running again."_s;
    } else if (isStopped(cluster, component)) {
        control.holdup = u"component %1 is stopped"_s.arg(component.name);
        control.remedy = u"Start the component."_s;
    } else if (cluster.observedGeneration < cluster.generation) {
        control.holdupPasses = true;
        control.holdup = u"KubeBlocks has not acted on the latest change to Cluster %1"_s.arg(cluster.name);
        control.remedy = u"Check that KubeBlocks is running, and read the Cluster's events."_s;
    }
    return control;
}

std::optional<SizeOperation> KubeBlocksOperator::sizeOperation(const Snapshot& snapshot, const Sizing& sizing) const
{
    // An operation does not reach the claims of an instance template that has a size of its own.
    if (sizing.owner.group != "apps.kubeblocks.io"_L1 || !sizing.variant.isEmpty())
        return std::nullopt;
    std::optional<SizeOperation> latest;
    for (const KubeBlocksOperation* operation : snapshot.all<KubeBlocksOperation>(sizing.owner.ns)) {
        const auto* asked = firstWhere(operation->expansions, [&](const KubeBlocksOperation::Expansion& entry) {
            return entry.component == sizing.component && entry.claimTemplate == sizing.claimTemplate;
        });
        // One that ended with another size is history, and says nothing of this expansion.
        if (operation->cluster != sizing.cluster || !asked
            || (!operation->isUnfinished() && asked->size != sizing.size))
            continue;
        const SizeOperation found = sizeOperationOf(*operation, asked->size);
        if (!latest || std::tie(found.running, found.created) > std::tie(latest->running, latest->created))
            latest = found;
    }
    return latest;
}

std::optional<Roster> KubeBlocksOperator::roster(const Snapshot& snapshot, const Pod& pod) const
{
    if (!hasBaseLabels(pod))
        return std::nullopt;
    const auto seat = seatOf(snapshot, pod);
    if (!seat) {
        return Roster{.title = "pod " + pod.name,
                      .obstacles = {u"pod %1 has KubeBlocks' labels, but no Cluster declares it"_s.arg(pod.name)}};
    }
    const ReplicaGroup& group = seat->group;
    const KubeBlocksCluster& cluster = *group.cluster;

    Roster roster{.title = group.name + " of " + cluster.name, .database = cluster.ref()};
    addReplicas(snapshot, group, roster);
    for (const Pod* other : snapshot.lookUp<Pod>(pod.ns, Index::InstanceLabel, cluster.name)) {
        if (other->deleting && !roster.member(other->name) && seatOf(snapshot, *other))
            roster.absentElsewhere.append(u"pod %1 is terminating"_s.arg(other->name));
    }

    const auto* set = snapshot.find<KubeBlocksInstanceSet>(pod.ns, group.workload());
    const auto* legacySet = snapshot.find<StatefulSet>(pod.ns, group.workload());
    roster.operatorDown = isOperatorDown(snapshot);
    if (roster.operatorDown)
        roster.obstacles.append(u"KubeBlocks has no ready replica, so nothing would %1"_s.arg(
            set ? u"create pod %1 again"_s.arg(pod.name) : u"give the new pod its role"_s));
    if (const Pod* before = set ? awaitedPredecessor(snapshot, *set, wantedPods(snapshot, group), pod.name) : nullptr)
        roster.delays.append(
            u"InstanceSet %1 starts its pods in order, and would not create %2 again until %3 is Ready"_s.arg(
                set->name, pod.name, before->name));
    if (hasOutdatedPods(set, legacySet))
        roster.unrest.append(
            u"KubeBlocks is rolling out a change to %1, and may delete another pod at any moment"_s.arg(
                group.workload()));
    if (set ? set->deleting || set->paused : !legacySet)
        roster.obstacles.append(
            u"nothing would create pod %1 again: workload %2 is paused or gone"_s.arg(pod.name, group.workload()));
    if (cluster.deleting || isStopped(cluster, *group.component))
        roster.obstacles.append(u"%1 is being stopped or deleted"_s.arg(roster.title));
    if (cluster.observedGeneration < cluster.generation)
        roster.unrest.append(u"KubeBlocks has not acted on the latest change to Cluster %1"_s.arg(cluster.name));
    for (const KubeBlocksOperation* operation : unfinishedOperations(snapshot, cluster)) {
        if (operation->type != "VolumeExpansion")
            roster.obstacles.append(u"the %1 operation %2 has not finished"_s.arg(operation->type, operation->name));
    }
    return roster;
}

} // namespace tidewatch::kubeblocks
