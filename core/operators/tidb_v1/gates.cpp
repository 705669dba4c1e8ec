#include "core/operators/tidb_v1/gates.h"

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/kubectl.h"
#include "core/mirror/records/event.h"
#include "core/operators/tidb_v1/claims.h"
#include "core/operators/tidb_v1/operator.h"
#include "core/operators/tidb_v1/pending.h"

#include "core/operators/common/tidb_runbook.h"
#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

Gate quotingGate(const Underway& underway, const Event& event, const ObjectRef& subject)
{
    Gate gate = underway.gate(u"%1 says \"%2\""_s.arg(event.reason, event.message));
    gate.related = {subject};
    gate.advice = event.reason == "FailedCreate"_L1
        ? u"Lift what the message names: a quota, a LimitRange, Pod Security or a webhook."_s
        : u"Correct the field that the message names."_s;
    return gate;
}

/// The pass ends before it comes to this change.
std::optional<Gate> gateBeforeTurn(const Turn& turn, Verdict change)
{
    Underway underway = turn.underway(change);
    if (const Event* invalid = turn.warning({u"FailedValidation"_s})) {
        Gate gate = quotingGate(underway, *invalid, turn.cluster.ref());
        gate.patience = {};
        gate.evidence = {u"The operator does nothing at all for a TidbCluster that fails its validation."_s};
        return gate;
    }
    if (installationOf(turn.snapshot, turn.cluster).running == false) {
        Gate gate = underway.gate(u"TiDB Operator has no ready replica"_s);
        gate.advice = u"Get the operator running again."_s;
        gate.steps
            = {{u"Find its pod."_s, kubectl({}, {"get", "pods", "-A", "-l", "app.kubernetes.io/name=tidb-operator"})}};
        return gate;
    }
    for (const PendingChange& pending : turn.database.pending.changes) {
        if (!pending.waitsFor || pending.component != turn.component.name())
            continue;
        const ObjectRef& fault = *pending.waitsFor;
        Gate gate = underway.gate(
            fault.kind == "Service"_L1
                ? u"each of the operator's syncs ends at Service %1, whose update is refused"_s.arg(fault.name)
                : u"each of the operator's syncs ends at PVC %1, which has lost its volume"_s.arg(fault.name));
        gate.related = {fault};
        gate.advice = u"Fix %1 %2. The operator then goes on by itself."_s.arg(fault.kind, fault.name);
        return gate;
    }
    return std::nullopt;
}

/// The operator labels a member's claims once it has joined.
bool hasNeverJoined(const Turn& turn, const MemberSummary& member)
{
    const TidbComponent& component = turn.component;
    return component.isListedByPd()
        && std::ranges::count(component.members, member.name, &TidbComponent::Member::pod) == 0
        && std::ranges::all_of(member.claims, [&](const MemberClaim& claim) {
               return memberIdOn(*turn.snapshot.find<Claim>(claim.object), component).isEmpty();
           });
}

/// TiDB's members are listed, as unhealthy, from the moment that they are wanted.
bool hasBeenUnhealthySince(const Turn& turn, const MemberSummary& member, std::optional<Time> written)
{
    const auto* entry = firstWith(turn.component.members, &TidbComponent::Member::pod, member.name);
    return turn.component.type == TidbComponent::Type::TiDb && entry && !entry->healthy && written && entry->since
        && std::chrono::abs(*entry->since - *written) < 2min;
}

bool hasNeverComeUp(const Turn& turn)
{
    return !turn.set || std::ranges::all_of(turn.summary.members, [&](const MemberSummary& member) {
        return hasNeverJoined(turn, member) || hasBeenUnhealthySince(turn, member, turn.set->created);
    });
}

/// Its pods run, and yet the operator lists no member.
Gate unjoinedGate(const Turn& turn, const Underway& start)
{
    const bool ofPd = turn.component.type == TidbComponent::Type::Pd;
    Gate gate = start.gate(ofPd ? u"its pods run, but the operator has not reached a PD with members"_s
                                : u"its pods run, but none has joined the database"_s);
    gate.advice = ofPd
        ? u"If PD's log says that it waits for the discovery service, check that service and DNS. If PD has elected a leader, the operator cannot reach it: check network policies and, with TLS, Secret %1-cluster-client-secret."_s
              .arg(turn.cluster.name)
        : u"Its log says whether it can reach PD."_s;
    const QString pod = turn.summary.members.first().name;
    gate.steps = {{u"Read the end of the log of %1."_s.arg(pod),
                   kubectl(turn.cluster.ns, {"logs", pod, "-c", turn.component.name(), "--tail=50"})}};
    return gate;
}

std::optional<Gate> startGate(const Turn& turn)
{
    Underway start = turn.underway(Verdict::Start);
    const bool isVital
        = turn.component.type == TidbComponent::Type::TiKv || turn.component.type == TidbComponent::Type::TiDb;
    if (turn.set)
        start.began = std::max(start.began, {turn.set->created});
    else if (turn.cluster.clusterId.isEmpty() || (isVital && !turn.component.hasStatus))
        start.began = std::max(start.began, {turn.cluster.created});
    if (std::optional<Gate> gate = gateBeforeTurn(turn, Verdict::Start)) {
        gate->since = start.began;
        return gate;
    }
    const QString updateFailed = u"FailedUpdate%1STS"_s.arg(turn.component.title());
    const Event* refusal = turn.warning({u"FailedCreate"_s, updateFailed});
    if (refusal && std::ranges::any_of(turn.summary.members, &MemberSummary::lacksPod))
        return quotingGate(start, *refusal, turn.set ? turn.set->ref() : turn.cluster.ref());

    std::optional<Gate> gate = start.generalGate();
    if (gate && !turn.set) {
        gate->clause
            = u"the operator has not created StatefulSet %1"_s.arg(turn.cluster.statefulSetName(turn.component));
        gate->patience = 10min;
        gate->advice = u"The operator's log gives the reason, after \"still need sync\" or \"sync failed\"."_s;
    } else if (gate
               && std::ranges::count(turn.summary.members, u"Ready"_s, &MemberSummary::podStatus)
                   == turn.summary.members.size()) {
        start.began = gate->since;
        return unjoinedGate(turn, start);
    }
    return gate;
}

/// A pod that its StatefulSet has, or should have, and that has never been a member.
std::optional<Gate> newcomerGate(const Turn& turn, Verdict change)
{
    for (const MemberSummary& member : turn.summary.members) {
        const bool isNew = hasNeverJoined(turn, member)
            || (member.name == turn.summary.members.last().name
                && hasBeenUnhealthySince(turn, member, turn.cluster.specWritten));
        // What a failover has added or emptied is told with that failover.
        const bool ofFailover = member.role == "failover"_L1
            || std::ranges::count(turn.component.failures, member.name, &TidbComponent::Failure::pod) > 0;
        if (member.state != MemberState::Away || ofFailover || !isNew)
            continue;
        Underway underway = turn.underway(change);
        if (member.pod)
            underway.began.reset();
        else if (const Event* refusal = turn.warning({u"FailedCreate"_s}))
            return quotingGate(underway, *refusal, turn.set->ref());
        else if (!underway.began)
            continue;
        return underway.gateAt(member);
    }
    return std::nullopt;
}

/// Its own scaling comes before its upgrade.
std::optional<Verdict> changeAt(const Turn& turn)
{
    if (!turn.set)
        return std::nullopt;
    if (!leavingOrdinals(turn.snapshot, turn.cluster, turn.component).isEmpty())
        return Verdict::ScaleIn;
    if (turn.set->replicas < wantedReplicas(turn.component))
        return Verdict::ScaleOut;
    if (std::ranges::any_of(turn.summary.members,
                            [](const MemberSummary& member) { return member.drainingSince.has_value(); }))
        return Verdict::ScaleIn;
    const bool pending = std::ranges::any_of(turn.database.pending.changes, [&](const PendingChange& change) {
        return change.component == turn.component.name() && kindOf(change) == Verdict::Upgrade;
    });
    const bool upgrades = pending || turn.component.phase == TidbComponent::Phase::Upgrade;
    return upgrades && !turn.component.updatesOnDelete ? std::optional(Verdict::Upgrade) : std::nullopt;
}

std::optional<Gate> gateOfChange(const Turn& turn, Verdict change)
{
    if (std::optional<Gate> gate = gateBeforeTurn(turn, change))
        return gate;
    return change == Verdict::ScaleIn ? scaleInGate(turn)
        : change == Verdict::ScaleOut ? scaleOutGate(turn)
                                      : upgradeGate(turn);
}

std::optional<Gate> firstGate(const std::vector<Turn>& pass)
{
    // A pass ends at the first change that has to wait, so those after it are only in line.
    for (const Turn& turn : pass) {
        if (turn.component.replacingVolumes)
            return std::nullopt;
        if (const std::optional<Verdict> change = changeAt(turn))
            return gateOfChange(turn, *change);
    }
    // The summary has PD first, then TiKV and TiDB: the order in which they need each other.
    std::vector<const Turn*> byNeed;
    for (const Turn& turn : pass) {
        if (turn.component.replicas > 0)
            byNeed.push_back(&turn);
    }
    std::ranges::sort(byNeed, std::less<>(), [](const Turn* turn) { return &turn->summary; });
    const bool starting = std::ranges::any_of(byNeed, [](const Turn* turn) { return !turn->set; });
    for (const Turn* turn : byNeed) {
        if (hasNeverComeUp(*turn))
            return startGate(*turn);
        if (std::optional<Gate> gate = newcomerGate(*turn, starting ? Verdict::Start : Verdict::ScaleOut))
            return gate;
    }
    return std::nullopt;
}

} // namespace

Underway Turn::underway(Verdict change) const
{
    // Without the first, the others could be long before a change that has only just been asked for.
    std::optional<Time> began = cluster.specWritten;
    for (const TidbComponent& other : began ? cluster.components : QList<TidbComponent>()) {
        if (const auto* its = statefulSetOf(snapshot, cluster, other))
            began = std::max(began, its->specWritten);
        // A failover, and its end, scale a component with no change to the spec.
        for (const TidbComponent::Failure& failure : other.failures)
            began = std::max(began, failure.since);
        for (const TidbComponent::Member& member : other.members)
            began = std::max(began, member.healthy ? member.since : std::nullopt);
    }
    return {snapshot, database, summary, change, began};
}

QString Turn::pdCtl(const QStringList& words) const
{
    return health::pdCtl(database, cluster.tls, words);
}

const Event* Turn::warning(const QStringList& reasons) const
{
    // The operator repeats itself at each pass, and the server passes one on at least every five minutes.
    const Time oldest = std::max(now - 15min, cluster.specWritten.value_or(Time()));
    for (const Event* event :
         eventsAbout(snapshot, cluster.ref()) + (set ? eventsAbout(snapshot, set->ref()) : QList<const Event*>())) {
        if (reasons.contains(event->reason) && event->lastSeen >= oldest)
            return event;
    }
    return nullptr;
}

std::optional<Gate> Turn::otherGate(Verdict change) const
{
    const std::optional<QString> fault = syncFault(snapshot, cluster, component);
    Underway moved = underway(change);
    const Condition* ready = findCondition(cluster.conditions, u"Ready"_s);
    if (fault && !moved.began && ready && !ready->isTrue)
        moved.began = ready->since;
    std::optional<Gate> gate = moved.generalGate();
    if (!gate || !fault)
        return gate;
    gate->clause = *fault;
    gate->patience = 10min;
    gate->advice = u"The operator changes nothing until it can read PD again."_s;
    return gate;
}

QList<Gate> TidbV1Operator::gates(const Snapshot& snapshot, const ClusterSummary& database, Time now) const
{
    const auto* cluster = snapshot.find<TidbCluster>(database.object);
    if (cluster->paused || cluster->recoveryMode)
        return {};
    std::vector<Turn> pass;
    for (const TidbComponent& component : cluster->components) {
        const ComponentSummary* summary = database.component(component.name());
        if (!component.suspended && summary)
            pass.push_back(
                {snapshot, database, *cluster, component, *summary, statefulSetOf(snapshot, *cluster, component), now});
    }
    const std::optional<Gate> gate = firstGate(pass);
    return gate ? QList{*gate} : QList<Gate>();
}

} // namespace tidewatch::tidb_v1
