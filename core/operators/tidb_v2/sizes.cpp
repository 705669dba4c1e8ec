#include "core/base/lists.h"
#include "core/domain/roster.h"
#include "core/domain/sizing.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/storage.h"
#include "core/operators/common/pd_guards.h"
#include "core/operators/common/tidb.h"
#include "core/operators/tidb_v2/facts.h"
#include "core/operators/tidb_v2/operator.h"

namespace tidewatch::tidb_v2 {
namespace {

/// The place, in its group's template, of the volume that a claim was made for.
std::optional<qsizetype> volumeIndexOf(const std::optional<Seat>& seat)
{
    if (!seat || !seat->group || !seat->storage)
        return std::nullopt;
    const auto& volumes = seat->group->volumes;
    const auto found = std::ranges::find(volumes, seat->storage->name, &TidbV2Part::Storage::name);
    return found == volumes.end() ? std::nullopt : std::optional(found - volumes.begin());
}

/// "TiKV" for a TiKVGroup.
QString groupComponentTitle(const TidbV2Group& group)
{
    return group.resource->apiKind.chopped("Group"_L1.size());
}

Roster::Member memberByInstance(const Snapshot& snapshot, const TidbV2Instance& instance)
{
    Roster::Member member = memberByPod(snapshot, instance.ns, podName(instance));
    const Pod* pod = snapshot.find<Pod>(instance.ns, member.pod);
    const Condition* ready = findCondition(instance.conditions, u"Ready"_s);
    const QString title = instance.resource->apiKind + u' ' + instance.name;
    member.leader = instance.leader;
    member.restarting = pod && pod->deleting;
    member.down = member.down && !(ready && ready->isTrue);
    if (!member.absence.isEmpty())
        return member;
    if (instance.deleting || instance.offline)
        member.absence = title + " is being scaled in";
    else if (!instance.storeState.isEmpty() && instance.storeState != "Serving")
        member.absence = u"the store of %1 is %2"_s.arg(title, instance.storeState);
    else if (!ready || !ready->isTrue)
        member.absence = title + " is not Ready";
    return member;
}

bool groupVotes(const TidbV2Group& group)
{
    return group.component() == "pd" || group.component() == "tikv";
}

void addGroup(const Snapshot& snapshot, const TidbV2Group& group, const TidbV2Group& own, Roster& roster)
{
    const bool mustBeWhole = groupVotes(group) || group.component() == own.component();
    const QList<const TidbV2Instance*> instances = instancesOf(snapshot, group);
    for (const TidbV2Instance* instance : instances) {
        const Roster::Member member = memberByInstance(snapshot, *instance);
        if (&group == &own)
            roster.members.append(member);
        else if (member.restarting || (mustBeWhole && !member.absence.isEmpty()))
            roster.absentElsewhere.append(member.absence);
    }
    const bool changing = instances.size() != group.replicas || group.updatedReplicas < group.replicas
        || group.observedGeneration < group.generation;
    if (mustBeWhole && changing)
        roster.unrest.append(u"%1 %2 is being scaled or updated"_s.arg(group.resource->apiKind, group.name));
}

/// An instance's pass ends at a claim that it fails to update, before it makes a pod, and it goes on saying Ready.
std::optional<QString> stalledPass(const Snapshot& snapshot, const TidbV2Instance& instance,
                                   const TidbV2Cluster& cluster)
{
    if (instance.observedGeneration < instance.generation)
        return u"the operator has not got through the latest change to %1 %2"_s.arg(instance.resource->apiKind,
                                                                                    instance.name);
    if (cluster.featureGates.contains("VolumeAttributesClass"_L1) || !snapshot.isKnown(Kind::StorageClass, {}))
        return std::nullopt;
    for (const TidbV2Part::Storage& storage : instance.volumes) {
        const auto* claim = snapshot.find<Claim>(instance.ns, claimName(instance, storage));
        const QString name = claim ? claim->storageClass.value_or(QString()) : QString();
        if (!name.isEmpty() && !snapshot.find<StorageClass>({}, name))
            return u"the operator stops at PVC %1, whose StorageClass %2 does not exist"_s.arg(claim->name, name);
    }
    return std::nullopt;
}

/// A group changes one instance at a time, one that is down first, and then waits until that one is Ready.
void findMemberHoldup(const Snapshot& snapshot, const Seat& seat, SizeControl& control)
{
    const QList<const TidbV2Instance*> instances = instancesOf(snapshot, *seat.group);
    const TidbV2Instance* down = firstWhere(instances, [](const TidbV2Instance* instance) {
        const Condition* ready = findCondition(instance->conditions, u"Ready"_s);
        return !instance->deleting && !instance->offline && !(ready && ready->isTrue);
    });
    if (!down || down == seat.instance)
        return;
    const QString pod = podName(*down);
    control.holdup = u"%1 %2 is not Ready, and its group passes a size to one member at a time"_s.arg(
        down->resource->apiKind, down->name);
    control.remedy = u"Get pod %1 Ready. The other members then grow in turn."_s.arg(pod);
    if (const Pod* found = snapshot.find<Pod>(seat.instance->ns, pod))
        control.blocker = found->ref();
}

} // namespace

std::optional<Sizing> TidbV2Operator::sizing(const Snapshot& snapshot, const Claim& claim) const
{
    const auto seat = seatOf(snapshot, claim);
    const auto index = volumeIndexOf(seat);
    if (!index)
        return std::nullopt;
    const TidbV2Group& group = *seat->group;
    return Sizing{
        .owner = group.ref(),
        .cluster = group.cluster,
        .component = groupComponentTitle(group),
        .claimTemplate = seat->storage->name,
        .size = group.volumes[*index].size,
        .sizeOwner = group.volumesOwner,
        .rollout = Sizing::Rollout::AllAtOnce,
        .inService = !seat->instance->offline && !seat->instance->deleting,
        .loweringBar
        = u"TiDB Operator's chart installs the admission policy volume-storage.policy.pingcap.com, which refuses every smaller size in a group"_s};
}

std::optional<SizeControl> TidbV2Operator::sizeControl(const Snapshot& snapshot, const Claim& claim) const
{
    const auto seat = seatOf(snapshot, claim);
    if (!seat && !health::hasTidbV2Labels(claim))
        return std::nullopt;
    const auto index = volumeIndexOf(seat);
    if (!index)
        return SizeControl{.danger = u"it belongs to TiDB Operator, but no group declares it"_s};

    const QString volume = u"/spec/template/spec/volumes/%1"_s.arg(*index);
    SizeControl control{.pointer = volume + "/storage",
                        .premises = {{volume + "/name", seat->storage->name},
                                     {volume + "/storage", seat->group->volumes[*index].sizeAsWritten}}};
    if (!seat->cluster)
        return control;
    if (seat->cluster->paused || seat->cluster->suspended) {
        control.holdup = u"Cluster %1 is %2"_s.arg(seat->cluster->name, seat->cluster->paused ? "paused" : "suspended");
        control.remedy = u"Resume the cluster."_s;
    } else if (const auto doubt = statusDoubt(snapshot, *seat->cluster)) {
        control.holdup = *doubt;
        control.remedy = u"Get the operator running again."_s;
    } else {
        findMemberHoldup(snapshot, *seat, control);
    }
    return control;
}

std::optional<Roster> TidbV2Operator::roster(const Snapshot& snapshot, const Pod& pod) const
{
    const auto seat = seatOf(snapshot, pod);
    if (!seat && !health::hasTidbV2Labels(pod))
        return std::nullopt;
    if (!seat || !seat->group || !seat->cluster) {
        return Roster{
            .title = "pod " + pod.name,
            .obstacles
            = {u"pod %1 belongs to TiDB Operator, but its instance, group or cluster is gone"_s.arg(pod.name)}};
    }
    const TidbV2Group& own = *seat->group;
    const TidbV2Cluster& cluster = *seat->cluster;

    Roster roster{.title = groupComponentTitle(own) + " of " + cluster.name, .database = cluster.ref()};
    qsizetype replicas = 0;
    int copies = defaultMaxReplicas;
    for (const TidbV2Group* group : groupsOf(snapshot, cluster)) {
        addGroup(snapshot, *group, own, roster);
        if (group->component() == "pd")
            copies = std::min(copies, group->maxReplicas.value_or(copies));
        replicas += group->component() == own.component() ? group->replicas : 0;
    }
    if (const std::optional<pd::Pd> pd = answeringPd(snapshot, cluster.ref())) {
        pd::guardRestart(*pd, pod.name, roster);
        copies = pd->copies() ? std::min(copies, *pd->copies()) : copies;
    }
    roster.requireSpare(replicas, groupVotes(own) ? replicas : 0);
    if (own.component() == "tikv")
        health::requireCopies(roster, copies);
    for (const auto& halt : {statusDoubt(snapshot, cluster), stalledPass(snapshot, *seat->instance, cluster)}) {
        if (halt)
            roster.obstacles.append(u"nothing would create pod %1 again: %2"_s.arg(pod.name, *halt));
    }
    if (cluster.suspended || cluster.deleting || own.deleting)
        roster.obstacles.append(u"%1 is being suspended or deleted"_s.arg(roster.title));

    if (own.component() == "tikv")
        roster.effects.append(u"The operator moves a store's region leaders away while its pod terminates."_s);
    if (own.component() == "pd")
        roster.effects.append(u"If the leader restarts, PD pauses for a few seconds to elect another."_s);
    return roster;
}

} // namespace tidewatch::tidb_v2
