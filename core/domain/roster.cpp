#include "core/domain/roster.h"

#include "core/base/lists.h"
#include "core/domain/operator.h"
#include "core/mirror/records/placement.h"
#include "core/mirror/records/reach.h"
#include "core/mirror/records/workload.h"

namespace tidewatch {
namespace {

void removeShunned(QList<const Node*>& nodes, const Snapshot& snapshot, const Pod& pod,
                   const Placement::Aversion& aversion)
{
    const QString& key = aversion.topologyKey;
    QStringList taken;
    for (const Pod* other : snapshot.all<Pod>(pod.ns)) {
        if (other->uid == pod.uid || other->hasFinished() || !meetsAll(aversion.selector, other->labels))
            continue;
        if (const Node* node = snapshot.find<Node>({}, other->node); node && node->labels.contains(key))
            taken.append(node->labels.value(key));
    }
    nodes.removeIf(
        [&](const Node* node) { return node->labels.contains(key) && taken.contains(node->labels.value(key)); });
}

/// Why the scheduler would find no node for the pod's successor, as a clause.
std::optional<QString> placementObstacle(const Snapshot& snapshot, const Pod& pod)
{
    const Node* own = snapshot.find<Node>({}, pod.node);
    const Placement placement = pod.placement ? *pod.placement : Placement();
    const std::optional<QString> bar = own ? placement.barTo(*own) : std::nullopt;
    if (!bar)
        return std::nullopt;
    const QString closed = u"node %1 %2, and "_s.arg(own->name, *bar);

    QList<const Node*> others = snapshot.all<Node>();
    others.removeIf([&](const Node* node) { return !node->ready || placement.barTo(*node); });
    if (others.isEmpty())
        return closed + u"no other node takes the pod"_s;
    for (const PodVolume& podVolume : pod.volumes) {
        const auto* claim = snapshot.find<Claim>(pod.ns, podVolume.claimName);
        if (!claim)
            continue;
        const auto* volume = snapshot.find<Volume>({}, claim->volumeName);
        if (!volume)
            return closed + u"PV %1 cannot be read to see whether it is tied there"_s.arg(claim->volumeName);
        others.removeIf([volume](const Node* node) { return !canReach(*node, *volume); });
        if (others.isEmpty())
            return closed + u"no other node that takes the pod can mount PV %1"_s.arg(volume->name);
    }
    for (const Placement::Aversion& aversion : placement.aversions)
        removeShunned(others, snapshot, pod, aversion);
    if (others.isEmpty())
        return closed + u"the pod's anti-affinity rules out every other node that would take it"_s;
    return std::nullopt;
}

/// Why its StatefulSet would not create the successor until another pod is Ready, as a clause.
std::optional<QString> creationDelay(const Snapshot& snapshot, const Pod& pod)
{
    const OwnerRef* controller = pod.controller();
    const auto* set = controller ? snapshot.find<StatefulSet>(pod.ns, controller->name) : nullptr;
    if (!set || set->uid != controller->uid || set->parallel)
        return std::nullopt;
    for (const int ordinal : set->ordinals()) {
        const QString name = set->name + u'-' + QString::number(ordinal);
        if (name == pod.name)
            break;
        if (const Pod* earlier = snapshot.find<Pod>(pod.ns, name); !earlier || !earlier->isServing())
            return u"StatefulSet %1 starts its pods in order, and would not create %2 again until %3 is Ready"_s.arg(
                set->name, pod.name, name);
    }
    return std::nullopt;
}

Roster rosterByController(const Snapshot& snapshot, const Pod& pod)
{
    const OwnerRef* controller = pod.controller();
    if (!controller) {
        return {.title = "pod " + pod.name,
                .database = pod.ref(),
                .members = {memberByPod(snapshot, pod.ns, pod.name)},
                .obstacles = {u"pod %1 has no controller, so nothing would replace it"_s.arg(pod.name)}};
    }
    Roster roster{.title = controller->kind + u' ' + controller->name, .database = pod.controllerRef()};
    for (const Pod* sibling : snapshot.lookUp<Pod>(pod.ns, Index::OwnerUid, controller->uid)) {
        if (!sibling->hasFinished())
            roster.members.append(memberByPod(snapshot, pod.ns, sibling->name));
    }
    roster.requireSpare(roster.members.size(), 0);
    if (!QStringList{"ReplicaSet", "ReplicationController", "DaemonSet"}.contains(controller->kind))
        roster.risks.append(
            u"Tidewatch does not know whether %1 can spare the pod, or replaces it"_s.arg(roster.title));
    return roster;
}

} // namespace

const Roster::Member* Roster::member(const QString& pod) const
{
    return firstWith(members, &Member::pod, pod);
}

QStringList Roster::absentBesides(const QString& pod) const
{
    QStringList absences;
    for (const Member& other : members) {
        if (other.pod != pod && !other.absence.isEmpty())
            absences.append(other.absence);
    }
    return absences + absentElsewhere;
}

bool Roster::mayGoOutOfTurn(const QString& pod) const
{
    const Member* own = member(pod);
    return own && own->down && !holdups(pod).isEmpty();
}

QStringList Roster::refusals(const QString& pod) const
{
    return obstacles + (mayGoOutOfTurn(pod) || holdups(pod).isEmpty() ? delays : holdups(pod));
}

QStringList Roster::evictionRisks(const QString& pod) const
{
    QStringList all = risks;
    if (mayGoOutOfTurn(pod))
        all.append(
            u"pod %1 is down and does not wait for the rest of its database, so if it still votes or serves, its restart can cost a quorum"_s
                .arg(pod));
    if (const Member* own = member(pod); handover && own && own->reportedDown)
        all.append(u"the operator does not restart %1 while it is down, so it has to be evicted"_s.arg(pod));
    return all;
}

void Roster::requireSpare(qsizetype serving, qsizetype voters)
{
    if (serving < 2)
        risks.append(u"%1 has only one member, so a restart is an outage"_s.arg(title));
    else if (voters == 1 || voters == 2)
        risks.append(u"%1 has fewer than 3 voting members, so a restart costs its quorum"_s.arg(title));
}

Roster::Member memberByPod(const Snapshot& snapshot, const QString& ns, const QString& podName)
{
    const auto absent = [&podName](const QString& how) {
        return Roster::Member{podName, "pod " + podName + u' ' + how};
    };
    const Pod* pod = snapshot.find<Pod>(ns, podName);
    if (!pod)
        return absent(u"does not exist"_s);
    if (pod->deleting)
        return absent(u"is terminating"_s);
    // On a node that has fallen silent, a pod turns unready although it may run on.
    if (const Node* node = snapshot.find<Node>({}, pod->node); node && !node->ready)
        return absent(u"is on node %1, which is not Ready"_s.arg(node->name));
    if (!pod->ready)
        return {.pod = podName, .absence = u"pod %1 is not Ready"_s.arg(podName), .down = true};
    return {podName};
}

Roster rosterOf(const Snapshot& snapshot, const Pod& pod)
{
    const std::optional<Roster> known = askOperators(&Operator::roster, snapshot, pod);
    Roster roster = known ? *known : rosterByController(snapshot, pod);
    if (const std::optional<QString> obstacle = placementObstacle(snapshot, pod))
        roster.obstacles.append(*obstacle);
    if (const std::optional<QString> delay = creationDelay(snapshot, pod))
        roster.delays.append(*delay);
    if (const std::optional<QString> untested = untestedOperator(snapshot, pod))
        roster.unchecked.append(*untested);
    return roster;
}

} // namespace tidewatch
