#include "core/actions/expansion/member_restart.h"

namespace tidewatch {

Result<Plan> planRestartPod(const PlanInput& input)
{
    using namespace expansion;
    const Result<Target> target = findTarget(input);
    if (!target)
        return target.error();
    const Diagnosis& diagnosis = target->diagnosis;
    if (diagnosis.stage() == Stage::Done)
        return alreadyGrown(*target);
    if (diagnosis.verdict(input.now) != Verdict::NeedsRestart)
        return wrongVerdict(input, *target, Verdict::NeedsRestart);

    const Pod& pod = *diagnosis.users.mounting.first();
    const Roster roster = rosterOf(input.snapshot, pod);
    if (const Result<> turn = checkTurn(roster, pod, true); !turn)
        return turn.error();
    const Result<MemberRestart> restart = prepareRestart(input, pod, {diagnosis});
    if (!restart)
        return restart.error();

    const QString& claim = target->claim().name;
    const QString size = diagnosis.nodeTarget().describe();
    Plan plan = restartPlan(input, *target, roster, {*restart});
    plan.title = u"Restart pod %1"_s.arg(pod.name);
    plan.consequences.prepend(
        u"Pod %1 is away until its replacement is Ready. Mounting PVC %2 afresh grows it to %3."_s.arg(pod.name, claim,
                                                                                                       size));
    if (const Roster::Member* member = roster.member(pod.name); member->leader)
        plan.consequences.insert(1, u"Pod %1 is the leader of %2."_s.arg(pod.name, roster.title));
    plan.result = u"Pod %1 has restarted, and PVC %2 has grown to %3."_s.arg(pod.name, claim, size);
    return plan;
}

} // namespace tidewatch
