#include "core/domain/gate.h"

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/kubectl.h"
#include "core/domain/operator.h"
#include "core/domain/versions.h"
#include "core/mirror/records/pod.h"

#include <algorithm>

namespace tidewatch {
namespace {

/// With every member serving, an operator may be moving leaders or data, which no pod shows.
constexpr Duration unseenWork = 30min;
/// A pod that fails to start is retried, and a fault that passes is gone after a few tries.
constexpr Duration fewRetries = 3min;

/// A pod that is updated in place only turns Ready again. One that keeps restarting does that too, so it does not
/// count.
std::optional<Time> lastMoveIn(const Snapshot& snapshot, const ClusterSummary& database)
{
    std::optional<Time> latest;
    for (const ComponentSummary& component : database.components) {
        for (const MemberSummary& member : component.members) {
            latest = std::max(latest, lastMoveOf(snapshot, member));
            const Pod* pod
                = member.up && member.restarts < 3 ? snapshot.find<Pod>(database.object.ns, member.name) : nullptr;
            if (const Condition* ready = pod ? findCondition(pod->conditions, u"Ready"_s) : nullptr)
                latest = std::max(latest, ready->since);
        }
    }
    return latest;
}

bool hasUpgradedMember(const ComponentSummary& component)
{
    const auto upgraded = std::ranges::count_if(component.members, [&](const MemberSummary& member) {
        return health::isOfVersion(member.version, component.wantedVersion);
    });
    return !component.wantedVersion.isEmpty() && upgraded > 0 && upgraded < component.members.size();
}

Gate deletionGate(const Snapshot& snapshot, const ClusterSummary& database, const Object& resource)
{
    const bool foreground = resource.finalizers.contains(u"foregroundDeletion"_s);
    Gate gate{
        .change = Verdict::Deletion,
        .clause = resource.finalizers.isEmpty() ? u"the API server has not removed it"_s
            : foreground                        ? u"it waits for all that it owns to be deleted"_s
                                                : u"it is held by finalizer %1"_s.arg(listed(resource.finalizers)),
        .since = resource.deleting,
        .advice
        = u"Check that its operator is running, and read its log. Do not remove a finalizer: what it guards would be left behind."_s,
        .steps = {stepToDescribe(u"Read its conditions and events."_s, database.object)}};
    QStringList left;
    for (const ComponentSummary& component : database.components) {
        for (const MemberSummary& member : component.members) {
            if (!member.pod)
                continue;
            left.append(member.name);
            gate.related.append(*member.pod);
            gate.since = std::max(gate.since, lastMoveOf(snapshot, member));
        }
    }
    if (!left.isEmpty())
        gate.evidence.append(u"It still has %1: %2."_s.arg(counted(left.size(), u"pod"_s), listed(left)));
    return gate;
}

} // namespace

QList<Gate> gatesOf(const Snapshot& snapshot, const ClusterSummary& database, Time now)
{
    const ObjectPtr resource = snapshot.find(database.object);
    if (!resource || !snapshot.isKnown(resource->resource->kind, resource->ns))
        return {};
    // A list that was not read looks like one of pods that are missing.
    QList<Gate> gates
        = database.pending.gaps.isEmpty() ? database.runBy->gates(snapshot, database, now) : QList<Gate>();
    if (resource->deleting) {
        gates.removeIf([](const Gate& gate) { return gate.change != Verdict::Deletion; });
        gates.append(deletionGate(snapshot, database, *resource));
    }
    return gates;
}

QList<Gate> Operator::gates(const Snapshot& snapshot, const ClusterSummary& database, Time) const
{
    return pendingGates(snapshot, database, std::nullopt);
}

Gate Underway::gate(const QString& clause) const
{
    return {.change = change, .component = component.title, .clause = clause, .since = began};
}

Gate Underway::gateAt(const MemberSummary& member) const
{
    const QString status = member.podStatus == "Ready"_L1 ? member.status : member.podStatus;
    Gate found = gate(u"it waits for %1, which is not serving (%2)"_s.arg(member.name, status));
    found.since = std::max(began, lastMoveOf(snapshot, member));
    if (status.endsWith("BackOff"_L1) || status.contains("Err"_L1))
        found.patience = fewRetries;
    found.evidence = {asSentence(database, member.reason)};
    found.advice = u"Get %1 serving, and the operator goes on by itself."_s.arg(member.name);
    if (member.pod) {
        found.related = {*member.pod};
        found.steps = {stepToDescribe(u"Read the pod's state and events."_s, *member.pod)};
    }
    return found;
}

void Underway::noteAbsences(Gate& found) const
{
    for (const MemberSummary& member : component.members) {
        if (member.state != MemberState::Away)
            continue;
        found.evidence.append(asSentence(database, member.reason));
        if (member.pod)
            found.related.append(*member.pod);
    }
}

std::optional<Gate> Underway::generalGate() const
{
    if (!began && (change != Verdict::Upgrade || !hasUpgradedMember(component)))
        return std::nullopt;
    Underway moved = *this;
    moved.began = std::max(began, lastMoveIn(snapshot, database));
    if (const MemberSummary* away = memberIn(component, MemberState::Away))
        return moved.gateAt(*away);
    Gate found = moved.gate(u"no pod has been made, replaced or removed, and the operator does not say why"_s);
    found.patience = unseenWork;
    found.evidence = {asSentence(database, component.reason)};
    found.advice = u"Check that the operator is running, and read its log."_s;
    found.steps = {stepToDescribe(u"Read the database's conditions and events."_s, database.object)};
    return found;
}

std::optional<Verdict> kindOf(const PendingChange& change)
{
    switch (change.type) {
        using enum PendingChange::Type;
    case Start: return Verdict::Start;
    case ScaleOut: return Verdict::ScaleOut;
    case ScaleIn: return Verdict::ScaleIn;
    case Version:
    case Image:
    case Resources:
    case Rollout: return Verdict::Upgrade;
    default: return std::nullopt;
    }
}

QList<Gate> pendingGates(const Snapshot& snapshot, const ClusterSummary& database, std::optional<Time> began)
{
    QList<Gate> gates;
    for (const PendingChange& change : database.pending.changes) {
        const ComponentSummary* component = database.component(change.component);
        const std::optional<Verdict> kind = kindOf(change);
        if (!kind || !component || component->health == Health::Suspended)
            continue;
        if (const std::optional<Gate> gate = Underway{snapshot, database, *component, *kind, began}.generalGate())
            gates.append(*gate);
    }
    return gates;
}

std::optional<Time> lastMoveOf(const Snapshot& snapshot, const MemberSummary& member)
{
    const Pod* pod = member.pod ? snapshot.find<Pod>(*member.pod) : nullptr;
    if (!pod || pod->deleting)
        return pod ? pod->deleting : std::nullopt;
    // A copy that was loaded into another server has waited for as long as its condition says.
    const Condition* ready = findCondition(pod->conditions, u"Ready"_s);
    return ready && !ready->isTrue ? std::min(pod->created, ready->since.value_or(pod->created)) : pod->created;
}

const MemberSummary* memberIn(const ComponentSummary& component, MemberState state)
{
    return firstWith(component.members, &MemberSummary::state, state);
}

ManualStep stepToDescribe(const QString& text, const ObjectRef& object)
{
    return {text, kubectl(object.ns, {u"describe"_s, kubectlName(object)})};
}

QString kubectlName(const ObjectRef& object)
{
    return object.kind.toLower() + (object.group.isEmpty() ? QString() : u'.' + object.group) + u'/' + object.name;
}

} // namespace tidewatch
