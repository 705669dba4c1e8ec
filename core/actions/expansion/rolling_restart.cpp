#include "core/actions/expansion/member_restart.h"
#include "core/base/text.h"

namespace tidewatch {
namespace expansion {
namespace {

struct Turn {
    const Pod* pod;
    QList<Diagnosis> claims;
    bool away = false;
    bool leader = false;
    bool queued = false; ///< its operator raises its request only when the members before it are done
};

struct Schedule {
    QList<Turn> turns;
    QStringList leftOut; ///< claims that a restart would not finish
};

Schedule scheduleOf(const Snapshot& snapshot, const Roster& roster, const QString& ns)
{
    Schedule schedule;
    for (const Roster::Member& member : roster.members) {
        Turn turn{
            .pod = snapshot.find<Pod>(ns, member.pod), .away = !member.absence.isEmpty(), .leader = member.leader};
        for (const Diagnosis& claim : turn.pod ? growingClaimsOf(snapshot, *turn.pod) : QList<Diagnosis>()) {
            if (!leadsToRestart(claim.cause)) {
                schedule.leftOut.append(claim.claim->name);
                continue;
            }
            turn.claims.append(claim);
            turn.queued |= claim.stage() == Stage::Request && claim.sizing
                && claim.sizing->rollout == Sizing::Rollout::OneAtATime;
        }
        if (!turn.claims.isEmpty())
            schedule.turns.append(turn);
    }
    // A queue can only be served in its own order, even where that puts the leader before a follower.
    std::ranges::sort(schedule.turns, [](const Turn& a, const Turn& b) {
        const auto rank = [](const Turn& turn) {
            return std::tuple(turn.queued, !turn.queued && !turn.away, !turn.queued && turn.leader);
        };
        return rank(a) != rank(b) ? rank(a) < rank(b) : byOrdinal(a.pod->name, b.pod->name);
    });
    return schedule;
}

QJsonObject rollingMemo(const Target& target)
{
    return {{"size", target.diagnosis.sizes.goal().toString()}};
}

/// A member that shows that this driver needs a remount. With one such, the others need not sit out their own wait.
const Diagnosis* findWitness(const PlanInput& input, const Target& target)
{
    const bool resumes = std::ranges::any_of(input.journal, [&](const JournalRun& run) {
        const Diagnosis* earlier = target.family.find(run.request.target.name);
        return run.request.action == Action::RollingRestart && run.isUnfinished() && run.memo == rollingMemo(target)
            && earlier && earlier->claim->uid == run.request.target.uid;
    });
    const auto shows = [&](const Diagnosis& member) {
        return member.cause == Cause::Mounted && (resumes || !member.isYoung(input.now));
    };
    if (shows(target.diagnosis))
        return &target.diagnosis;
    const auto found = std::ranges::find_if(target.family.members, shows);
    return found == target.family.members.end() ? nullptr : &*found;
}

QStringList describeSchedule(const Schedule& schedule, bool anyOutOfTurn)
{
    QStringList order;
    for (const Turn& turn : schedule.turns)
        order.append(turn.pod->name + (turn.leader ? " (the leader)" : ""));
    QStringList lines{
        u"The pods restart one at a time: %1."_s.arg(listed(order, order.size())),
        u"Each waits until its disk has grown and every other member is healthy. The plan stops at the first that does not come back."_s,
    };
    if (anyOutOfTurn)
        lines.last()
            = u"Each waits until its disk has grown, and one that is not down also until every other member is healthy. The plan stops at the first whose PVCs do not grow."_s;
    const auto leader = std::ranges::find(schedule.turns, true, &Turn::leader);
    if (leader != schedule.turns.end() && leader + 1 != schedule.turns.end() && schedule.turns.last().queued)
        lines.append(u"The leader cannot go last, because the operator grows the PVCs in the order of their pods."_s);
    if (!schedule.leftOut.isEmpty())
        lines.append(
            u"A restart would not finish %1, which this plan leaves as it is."_s.arg(listed(schedule.leftOut)));
    return lines;
}

Result<QList<MemberRestart>> prepareTurns(const PlanInput& input, const QList<Turn>& turns)
{
    QList<MemberRestart> restarts;
    for (const Turn& turn : turns) {
        Result<MemberRestart> restart = prepareRestart(input, *turn.pod, turn.claims);
        if (!restart)
            return restart.error();
        // Only a member whose place in the order was free to choose can be put last by planning again.
        restart->yieldsIfLeader = !turn.leader && !turn.away && &turn != &turns.last() && !turns.last().queued;
        restarts.append(*restart);
    }
    return restarts;
}

} // namespace
} // namespace expansion

Result<Plan> planRollingRestart(const PlanInput& input)
{
    using namespace expansion;
    const Result<Target> target = findTarget(input);
    if (!target)
        return target.error();
    if (std::ranges::all_of(target->family.members,
                            [](const Diagnosis& member) { return member.stage() == Stage::Done; }))
        return alreadyGrown(*target);
    const Diagnosis* witness = findWitness(input, *target);
    if (!witness)
        return wrongVerdict(input, *target, Verdict::NeedsRestart);

    const Pod& witnessPod = *witness->users.mounting.first();
    const Roster roster = rosterOf(input.snapshot, witnessPod);
    const Schedule schedule = scheduleOf(input.snapshot, roster, witnessPod.ns);
    // With no turn, the witness is not a member, and that is what the check says.
    const Pod& firstPod = schedule.turns.isEmpty() ? witnessPod : *schedule.turns.first().pod;
    if (const Result<> first = checkTurn(rosterOf(input.snapshot, firstPod), firstPod, true); !first)
        return first.error();
    const Result<QList<MemberRestart>> restarts = prepareTurns(input, schedule.turns);
    if (!restarts)
        return restarts.error();

    Plan plan = restartPlan(input, *target, roster, *restarts);
    plan.title = u"Restart %1, one member at a time"_s.arg(roster.title);
    plan.confirmation = roster.database.name;
    plan.consequences
        = describeSchedule(schedule, std::ranges::any_of(*restarts, &MemberRestart::outOfTurn)) + plan.consequences;
    plan.result = u"The volumes of %1 of %2 have grown."_s.arg(counted(restarts->size(), u"member"_s), roster.title);
    plan.memo = rollingMemo(*target);
    return plan;
}

} // namespace tidewatch
