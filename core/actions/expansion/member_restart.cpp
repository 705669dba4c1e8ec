#include "core/actions/expansion/member_restart.h"

#include "core/base/text.h"
#include "core/rules/expansion/claim_state.h"
#include "core/rules/expansion/wording.h"

namespace tidewatch::expansion {
namespace {

/// Why the pod would come back without one of its volumes.
std::optional<QString> volumeHazard(const Snapshot& snapshot, const Pod& pod)
{
    for (const PodVolume& podVolume : pod.volumes) {
        if (podVolume.claimName.isEmpty())
            continue;
        if (podVolume.source == PodVolume::Source::Ephemeral)
            return u"PVC %1 is ephemeral, and would be deleted with the pod"_s.arg(podVolume.claimName);
        const auto* claim = snapshot.find<Claim>(pod.ns, podVolume.claimName);
        if (!claim || claim->deleting)
            return u"PVC %1 has been deleted, and only this pod still holds it in place"_s.arg(podVolume.claimName);
        if (std::ranges::count(claim->owners, pod.uid, &OwnerRef::uid) > 0)
            return u"PVC %1 is owned by the pod, and would be deleted with it"_s.arg(claim->name);
    }
    return std::nullopt;
}

Error notNow(const Pod& pod, const QStringList& reasons, const QString& hint = {})
{
    return refusal(u"Pod %1 cannot be restarted now: %2."_s.arg(pod.name, listed(reasons, 3)), hint);
}

kube::Patch handoverPatch(const Roster::Handover& handover, bool hasAnnotations, const QString& expiry)
{
    const QString annotations = u"/metadata/annotations"_s;
    const QString request = kube::Patch::pointer(annotations, handover.annotation);
    kube::Patch patch;
    // A test for null passes where the field is absent.
    if (hasAnnotations)
        patch.test(request, QJsonValue::Null);
    else
        patch.test(annotations, QJsonValue::Null).add(annotations, QJsonObject());
    return patch.add(kube::Patch::pointer(annotations, handover.expiryAnnotation), expiry)
        .add(request, u"delete-pod"_s);
}

void askOperator(Step& step, const Pod& pod, const Roster::Handover& handover, Duration timeout)
{
    const bool hasAnnotations = !pod.annotations.isEmpty();
    step.title = u"Have the operator restart pod %1"_s.arg(pod.name);
    // The operator drops a request whose expiry it cannot read, so the placeholder could never leave one armed.
    step.write = {.target = pod.ref(),
                  .patch = handoverPatch(handover, hasAnnotations, formatDuration(timeout) + " after sending")};
    step.stamp = [=](kube::Write& write, Time now) {
        write.patch = handoverPatch(handover, hasAnnotations, formatTime(now + timeout));
    };

    step.cleanup = {u"Withdraw the restart request from pod %1"_s.arg(pod.name),
                    withdrawalFrom(pod, handover.annotation, handover.expiryAnnotation),
                    Step::Cleanup::When::IfUnfinished, handover.annotation};
}

/// Go once every disk has grown, and one of them still needs the restart.
Readiness claimsReadiness(const Snapshot& snapshot, const MemberRestart& restart)
{
    Readiness readiness{Readiness::State::Skip, u"Its PVCs have grown without a restart."_s};
    for (const MemberRestart::Growth& growth : restart.growths) {
        const auto* claim = snapshot.find<Claim>(growth.claim);
        if (!claim)
            return {Readiness::State::Stop, u"PVC %1 is gone."_s.arg(growth.claim.name)};
        if (claim->capacity >= growth.size)
            continue;
        const Diagnosis diagnosis = diagnoseAlone(snapshot, *claim);
        if (!leadsToRestart(diagnosis.cause) && diagnosis.cause != Cause::PodNotStarted
            && diagnosis.cause != Cause::NoPod)
            return {Readiness::State::Stop,
                    u"A restart would no longer finish PVC %1. Its finding says why."_s.arg(claim->name)};
        if (diagnosis.stage() == Stage::Request)
            readiness = {Readiness::State::Wait,
                         u"Waiting for the operator to raise the request of PVC %1."_s.arg(claim->name)};
        else if (diagnosis.stage() == Stage::Disk)
            readiness = {Readiness::State::Wait, u"Waiting for the disk of PVC %1 to grow."_s.arg(claim->name)};
        else if (diagnosis.cause != Cause::Mounted)
            readiness = {Readiness::State::Wait, u"Waiting for a pod to mount PVC %1."_s.arg(claim->name)};
        else if (readiness.state == Readiness::State::Skip)
            readiness = {};
    }
    return readiness;
}

/// Whether its turn has come, for the restart and for a switchover before it.
Readiness turnReadiness(const PlanInput& fresh, const MemberRestart& restart)
{
    if (Readiness claims = claimsReadiness(fresh.snapshot, restart); claims.state != Readiness::State::Go)
        return claims;
    const auto* pod = fresh.snapshot.find<Pod>(restart.pod);
    if (!pod)
        return {Readiness::State::Stop, u"Pod %1 has been replaced by someone else."_s.arg(restart.pod.name)};
    if (const auto hazard = volumeHazard(fresh.snapshot, *pod))
        return {Readiness::State::Stop, capitalized(*hazard) + u'.'};

    const Roster roster = rosterOf(fresh.snapshot, *pod);
    if (const Result<> turn = checkTurn(roster, *pod, restart.outOfTurn); !turn)
        return {Readiness::State::Wait, turn.error().detail};
    for (const QString& risk : roster.evictionRisks(pod->name) + roster.unchecked) {
        if (!restart.risks.contains(risk))
            return {Readiness::State::Stop, capitalized(risk) + u'.'};
    }
    if (!restart.handover && roster.member(pod->name)->leader && restart.yieldsIfLeader)
        return {Readiness::State::Stop,
                u"Pod %1 has become the leader. Ask again, and it will go last."_s.arg(pod->name)};
    for (const Roster::Member& member : roster.members + roster.neighbours) {
        if (member.provenAt > fresh.now && !roster.mayGoOutOfTurn(pod->name))
            return {Readiness::State::Wait, u"Waiting for the operator to report on the new pod %1."_s.arg(member.pod)};
    }
    return {};
}

std::optional<Roster::Switchover> dueSwitchover(const Snapshot& snapshot, const ObjectRef& pod)
{
    const auto* live = snapshot.find<Pod>(pod);
    return live ? rosterOf(snapshot, *live).switchover : std::nullopt;
}

Readiness restartReadiness(const PlanInput& fresh, const MemberRestart& restart)
{
    const Readiness turn = turnReadiness(fresh, restart);
    if (turn.state == Readiness::State::Go && dueSwitchover(fresh.snapshot, restart.pod))
        return {Readiness::State::Stop,
                u"Pod %1 is the leader now. Ask again, and it will hand over first."_s.arg(restart.pod.name)};
    return turn;
}

Step switchoverStep(const MemberRestart& restart, const Roster::Switchover& planned)
{
    const auto ready = [restart, planned](const PlanInput& fresh) -> Readiness {
        if (Readiness turn = turnReadiness(fresh, restart); turn.state != Readiness::State::Go)
            return turn;
        const std::optional<Roster::Switchover> due = dueSwitchover(fresh.snapshot, restart.pod);
        if (!due)
            return {Readiness::State::Skip, u"Pod %1 no longer leads."_s.arg(restart.pod.name)};
        if (due->write != planned.write)
            return {Readiness::State::Stop, u"Pod %1 is no longer the one to take over."_s.arg(planned.successor)};
        return {};
    };
    const auto done = [ns = restart.pod.ns, name = planned.successor](const Snapshot& mirror, Time) -> Progress {
        if (const auto* successor = mirror.find<Pod>(ns, name)) {
            const Roster roster = rosterOf(mirror, *successor);
            if (const Roster::Member* member = roster.member(name); member && member->leader)
                return {Progress::State::Done, u"Pod %1 has taken over."_s.arg(name)};
        }
        return {Progress::State::Waiting, u"Waiting for %1 to take over."_s.arg(name)};
    };
    return {.title = u"Switch over from %1 to %2"_s.arg(restart.pod.name, planned.successor),
            .write = planned.write,
            .ready = ready,
            .stamp = planned.stamp,
            .done = done};
}

Progress departureProgress(const Snapshot& mirror, const Pod& old, const MemberRestart& restart)
{
    if (old.deleting || !restart.handover)
        return {Progress::State::Waiting, u"Waiting for pod %1 to terminate."_s.arg(old.name)};
    // The request stays armed until the operator acts on it, which can take minutes. It must not fire once someone
    // else is away, or the pod would not come back.
    const Roster roster = rosterOf(mirror, old);
    QStringList obstacles = roster.obstacles;
    if (const auto hazard = volumeHazard(mirror, old))
        obstacles.append(*hazard);
    if (!obstacles.isEmpty())
        return {Progress::State::Failed,
                u"Pod %1 must not be restarted any more: %2."_s.arg(old.name, listed(obstacles, 3))};
    if (const QStringList away = roster.absentBesides(old.name); !away.isEmpty())
        return {Progress::State::Failed, u"Pod %1 cannot be spared any more: %2."_s.arg(old.name, listed(away, 3))};
    return {Progress::State::Waiting,
            u"Waiting for the operator to move leadership away from %1 and delete it."_s.arg(old.name)};
}

Progress restartProgress(const Snapshot& mirror, const MemberRestart& restart, Time now)
{
    if (const auto* old = mirror.find<Pod>(restart.pod))
        return departureProgress(mirror, *old, restart);
    QList<const Pod*> successors
        = mirror.lookUp<Pod>(restart.pod.ns, Index::ClaimName, restart.growths.first().claim.name);
    successors.removeIf(
        [&](const Pod* pod) { return restart.earlierPodUids.contains(pod->uid) || !pod->controller(); });
    if (successors.isEmpty())
        return {Progress::State::Waiting, u"Waiting for a new pod in place of %1."_s.arg(restart.pod.name)};

    const Pod& pod = *successors.first();
    const Roster roster = rosterOf(mirror, pod);
    const Roster::Member* member = roster.member(pod.name);
    // It may not turn healthy before the others are back, and they may be waiting for a restart of their own.
    const bool awaitsHealth = !restart.outOfTurn || roster.holdups(pod.name).isEmpty();
    if (!member || (awaitsHealth && !member->absence.isEmpty())) {
        const QString detail = pod.whyUnschedulable().value_or(pod.waitingReason);
        const QString absence = member ? member->absence : pod.name + " is not a member";
        return {Progress::State::Waiting,
                "Waiting for the new pod: " + absence + (detail.isEmpty() ? u"."_s : u" (%1)."_s.arg(detail))};
    }
    if (awaitsHealth && (member->healthUnknown || member->provenAt > now))
        return {Progress::State::Waiting, u"Waiting for the operator to report on the new pod %1."_s.arg(pod.name)};
    for (const MemberRestart::Growth& growth : restart.growths) {
        if (Progress grown = capacityReached(mirror, growth.claim, growth.size); grown.state != Progress::State::Done)
            return grown;
    }
    const QString back = u"Pod %1 is back, with %2"_s.arg(pod.name, restart.growths.first().size.describe());
    return {Progress::State::Done,
            member->absence.isEmpty() ? back + u'.' : u"%1, but %2."_s.arg(back, member->absence)};
}

Step restartStep(const Pod& pod, const MemberRestart& restart, Duration timeout)
{
    Step step{.title = u"Evict pod %1"_s.arg(pod.name),
              .write = {.verb = kube::Write::Verb::Evict, .target = pod.ref()},
              .dependsOnEarlierSteps = restart.switchover.has_value(), // a budget may protect the leader
              .ready = [restart](const PlanInput& fresh) { return restartReadiness(fresh, restart); },
              .done = [restart](const Snapshot& mirror, Time now) { return restartProgress(mirror, restart, now); }};
    if (restart.handover)
        askOperator(step, pod, *restart.handover, timeout);
    return step;
}

} // namespace

kube::Write withdrawalFrom(const Pod& pod, const QString& annotation, const QString& expiryAnnotation)
{
    kube::Patch patch;
    for (const QString& key : {annotation, expiryAnnotation})
        patch.remove(kube::Patch::pointer(u"/metadata/annotations"_s, key));
    return {.target = pod.ref(), .patch = patch};
}

bool leadsToRestart(Cause cause)
{
    return QList{Cause::Queued, Cause::OwnerSilent, Cause::NoResizer, Cause::DiskGrowing, Cause::Mounted}.contains(
        cause);
}

QList<Diagnosis> growingClaimsOf(const Snapshot& snapshot, const Pod& pod)
{
    QList<Diagnosis> growing;
    for (const PodVolume& volume : pod.volumes) {
        const auto* claim = snapshot.find<Claim>(pod.ns, volume.claimName);
        if (!claim || volume.readOnly || !pod.mounts(volume.name))
            continue;
        if (Diagnosis diagnosis = diagnoseAlone(snapshot, *claim); diagnosis.stage() != Stage::Done)
            growing.append(std::move(diagnosis));
    }
    return growing;
}

Result<> checkTurn(const Roster& roster, const Pod& pod, bool outOfTurn)
{
    if (!roster.obstacles.isEmpty())
        return notNow(pod, roster.obstacles);
    const QStringList holdups = roster.holdups(pod.name);
    if (!holdups.isEmpty() && !roster.mayGoOutOfTurn(pod.name))
        return notNow(
            pod, holdups,
            u"Try again when every other member is back, and the operator has no change under way. Accepting the risk does not override this."_s);
    const Roster::Member* member = roster.member(pod.name);
    if (!member)
        return notNow(pod, {roster.title + " no longer wants it, and would not replace it"});
    if (member->restarting)
        return notNow(
            pod, {member->absence},
            u"Let that restart finish or expire. If a fix left the request behind, its finding offers withdraw-restart."_s);
    if (!roster.delays.isEmpty())
        return notNow(pod, roster.delays, u"Get that pod Ready first. Accepting the risk does not override this."_s);
    if (!holdups.isEmpty() && !outOfTurn)
        return notNow(pod, holdups);
    return {};
}

Result<MemberRestart> prepareRestart(const PlanInput& input, const Pod& pod, const QList<Diagnosis>& claims)
{
    if (const QList<Gap> gaps = input.snapshot.gaps({Kind::Node}, pod.ns); !gaps.isEmpty())
        return refusal(
            u"Pod %1 must not be restarted: its node may be cordoned, or another member's lost, and %2."_s.arg(
                pod.name, gaps.first().describe()),
            u"The ClusterRole tidewatch-read can list nodes."_s);
    if (const auto hazard = volumeHazard(input.snapshot, pod))
        return refusal(u"Pod %1 must not be restarted: %2."_s.arg(pod.name, *hazard));
    const Roster roster = rosterOf(input.snapshot, pod);
    if (!roster.obstacles.isEmpty())
        return notNow(pod, roster.obstacles);
    const QStringList risks = roster.evictionRisks(pod.name);
    MemberRestart restart{.pod = pod.ref(),
                          .switchover = roster.switchover,
                          .risks = risks + roster.unchecked,
                          .outOfTurn = roster.mayGoOutOfTurn(pod.name)};
    for (const Diagnosis& diagnosis : claims) {
        if (!diagnosis.restartRisk.isEmpty())
            restart.risks.append(diagnosis.restartRisk);
    }
    if (risks.isEmpty())
        restart.handover = roster.handover;
    for (const Diagnosis& diagnosis : claims) {
        restart.growths.append({diagnosis.claim->ref(), diagnosis.nodeTarget()});
        for (const Pod* user : input.snapshot.lookUp<Pod>(pod.ns, Index::ClaimName, diagnosis.claim->name))
            restart.earlierPodUids.append(user->uid);
    }
    return restart;
}

Plan restartPlan(const PlanInput& input, const Target& target, const Roster& roster,
                 const QList<MemberRestart>& restarts)
{
    Plan plan{
        .danger = Plan::Danger::Restarts, .verdict = Verdict::NeedsRestart, .reads = target.reads + QList{Kind::Node}};
    plan.lease = Plan::Lease{roster.database.ns, roster.database.name};
    for (const MemberRestart& restart : restarts) {
        const Pod& pod = *input.snapshot.find<Pod>(restart.pod);
        if (restart.switchover) {
            plan.steps.append(switchoverStep(restart, *restart.switchover));
            plan.consequences.append(restart.switchover->effect);
        }
        plan.steps.append(restartStep(pod, restart, input.request.timeout));
        if (restart.outOfTurn)
            plan.require(consent::risk, capitalized(listed(roster.holdups(pod.name), 3)) + u'.');
        for (const QString& risk : restart.risks) {
            plan.consequences.append(capitalized(risk) + u'.');
            plan.require(consent::risk, plan.consequences.last());
        }
        if (restart.handover) {
            plan.consequences += {
                restart.handover->effect,
                u"A request that the operator has not carried out expires after %1. It is withdrawn at once if you cancel, if another member goes away, or if the pod could no longer come back."_s
                    .arg(describeDuration(input.request.timeout))};
        } else {
            plan.consequences.append(
                u"If a disruption budget refuses an eviction, that is final: the pod is not deleted instead."_s);
        }
        if (const QStringList scratch = emptyDirMounts(pod); !scratch.isEmpty())
            plan.irreversible.append(
                u"Pod %1 loses what is in its emptyDir mounts: %2."_s.arg(pod.name, listed(scratch, scratch.size())));
    }
    plan.consequences += roster.effects;
    plan.consequences.removeDuplicates();
    return plan;
}

} // namespace tidewatch::expansion
