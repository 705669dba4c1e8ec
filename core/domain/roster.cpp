#include "core/domain/roster.h"

#include "core/domain/comeback.h"
#include "core/domain/lists.h"
#include "core/domain/operator.h"
#include "core/mirror/records/node.h"

#include <algorithm>

namespace tidewatch {
namespace {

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
