#include "core/operators/roster.h"

#include "core/mirror/records/node.h"
#include "core/operators/operator.h"

namespace tidewatch {
namespace {

Roster rosterByController(const Snapshot& snapshot, const Pod& pod)
{
    const OwnerRef* controller = pod.controller();
    if (!controller) {
        return {.title = "pod " + pod.name,
                .members = {memberByPod(snapshot, pod.ns, pod.name)},
                .obstacles = {u"pod %1 has no controller, so nothing would replace it"_s.arg(pod.name)}};
    }
    Roster roster{.title = controller->kind + u' ' + controller->name};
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
    const auto found = std::ranges::find(members, pod, &Member::pod);
    return found == members.end() ? nullptr : &*found;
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

QStringList Roster::evictionRisks(const QString& pod) const
{
    QStringList all = risks;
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
    if (!pod->ready)
        return absent(u"is not Ready"_s);
    if (const Node* node = snapshot.find<Node>({}, pod->node); node && !node->ready)
        return absent(u"is on node %1, which is not Ready"_s.arg(node->name));
    return {podName};
}

Roster rosterOf(const Snapshot& snapshot, const Pod& pod)
{
    const std::optional<Roster> roster = askOperators(&Operator::roster, snapshot, pod);
    return roster ? *roster : rosterByController(snapshot, pod);
}

} // namespace tidewatch
