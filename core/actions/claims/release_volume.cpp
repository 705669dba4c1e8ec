#include "core/actions/claims/deletion_record.h"
#include "core/actions/claims/steps.h"
#include "core/rules/claims/stuck_deletion.h"

namespace tidewatch {
namespace {

Readiness readyToRelease(const PlanInput& fresh, const ObjectRef& ref, const ObjectRef& claim)
{
    using State = Readiness::State;
    const auto* volume = fresh.snapshot.find<Volume>(ref);
    if (!volume)
        return {State::Skip, u"PV %1 is gone already"_s.arg(ref.name)};
    if (!volume->claim || volume->claim->uid != claim.uid)
        return {State::Stop, u"PV %1 has been given to another PVC"_s.arg(ref.name)};
    if (fresh.snapshot.find<Claim>(claim) || volume->phase == Volume::Phase::Bound)
        return {State::Wait, u"Waiting for PVC %1 to let go of its volume"_s.arg(claim.name)};
    // There is nothing to write, but the step is not over until the volume is gone.
    if (volume->policy == ReclaimPolicy::Delete) {
        const Progress removal = removalProgress(fresh.snapshot, ref, claim.uid);
        return {removal.state == Progress::State::Failed ? State::Stop : State::Wait, removal.note};
    }
    if (fresh.request.snapshotFirst && !isSnapshotReady(fresh.snapshot, claim))
        return {State::Stop,
                u"VolumeSnapshot %1 is no longer ready to use, so PV %2 keeps its data"_s.arg(
                    snapshotBefore(claim).name, ref.name)};
    const auto leftover = actionableVolume(fresh, *volume);
    if (!leftover)
        return {State::Stop, leftover.error().detail};
    const std::optional<QString>& untested = (*leftover)->untested;
    return untested && !fresh.request.acceptRisk ? Readiness{State::Stop, *untested} : Readiness();
}

} // namespace

Progress removalProgress(const Snapshot& mirror, const ObjectRef& ref, const QString& claimUid)
{
    using State = Progress::State;
    const auto* volume = mirror.find<Volume>(ref);
    if (!volume)
        return {State::Done, u"PV %1 is gone"_s.arg(ref.name)};
    if (!volume->claim || volume->claim->uid != claimUid)
        return {State::Failed, u"PV %1 was offered to another PVC before it could be removed"_s.arg(ref.name)};
    if (volume->policy == ReclaimPolicy::Retain)
        return {State::Repeat, u"Something put PV %1 back under reclaim policy Retain"_s.arg(ref.name)};
    const QString remover = removerOf(*volume);
    if (remover.isEmpty()) {
        return {volume->phase == Volume::Phase::Failed ? State::Failed : State::Waiting,
                u"No provisioner will remove PV %1, and its data is still there. %2"_s.arg(
                    ref.name, manualRemovalAdvice(*volume))};
    }
    if (const std::optional<StuckDeletion> stuck = whyDeletionIsStuck(mirror, *volume))
        return {State::Waiting, u"PV %1 is still there: %2. %3"_s.arg(ref.name, stuck->cause, stuck->advice)};
    if (volume->phase == Volume::Phase::Failed)
        return {State::Waiting, u"Removing PV %1 has failed so far: %2"_s.arg(ref.name, volume->message)};
    return {State::Waiting,
            u"Waiting for %1 to remove PV %2; if it stays, check that this provisioner is running"_s.arg(remover,
                                                                                                         ref.name)};
}

void warnOfDestruction(Plan& plan, const Volume& volume)
{
    plan.danger = Plan::Danger::DestroysData;
    plan.irreversible.append(u"The data on PV %1 (%2) is destroyed."_s.arg(volume.name, volume.capacity.describe()));
    if (removerOf(volume).isEmpty()) {
        plan.consequences.append(
            u"No provisioner is known for PV %1, so it will probably turn Failed and keep its data. %2"_s.arg(
                volume.name, manualRemovalAdvice(volume)));
    }
}

// An operator may put Retain back for as long as the claim exists, so the policy is changed only afterwards.
void appendRelease(Plan& plan, const Volume& volume)
{
    const ObjectRef ref = volume.ref();
    const ObjectRef claim = volume.claim.value_or(ObjectRef());
    Step step{.title = u"Have PV %1 deleted, which destroys its data"_s.arg(volume.name), .write = {.target = ref}};
    step.write.patch.test(claimUidPointer, claim.uid)
        .test(reclaimPolicyPointer, toString(volume.policy))
        .replace(reclaimPolicyPointer, toString(ReclaimPolicy::Delete));
    step.ready = [ref, claim](const PlanInput& fresh) { return readyToRelease(fresh, ref, claim); };
    step.done = [ref, claim](const Snapshot& mirror, Time) { return removalProgress(mirror, ref, claim.uid); };
    plan.steps.append(step);
    warnOfDestruction(plan, volume);
}

Result<std::optional<QString>> appendGuardedRelease(Plan& plan, const PlanInput& input, const Volume& volume)
{
    const bool unbound = volume.phase == Volume::Phase::Released || volume.phase == Volume::Phase::Failed;
    const Leftover* leftover = leftoverIn(input, volume.ref());
    if (unbound && volume.policy == ReclaimPolicy::Delete) {
        if (const Check* sign = leftover ? leftover->signOfUse() : nullptr)
            return refusal(u"PV %1 is under reclaim policy Delete already, but %2"_s.arg(volume.name, sign->fact),
                           u"Set its reclaim policy to Retain at once, or the data may be erased."_s);
        if (volume.phase == Volume::Phase::Failed || removerOf(volume).isEmpty())
            return refusal(
                u"PV %1 is under reclaim policy Delete already, but nothing has removed it"_s.arg(volume.name),
                leftover ? erasureAdvice(*leftover) : QString());
        plan.underWay = [earlier = plan.underWay, ref = volume.ref(),
                         claim = volume.claim.value_or(ObjectRef())](const Snapshot& mirror) {
            const Progress others = earlier ? earlier(mirror) : Progress{Progress::State::Done};
            return others.state == Progress::State::Done ? removalProgress(mirror, ref, claim.uid) : others;
        };
        return std::optional(u"PV %1 is marked for deletion already, and is waiting for %2 to remove it."_s.arg(
            volume.name, removerOf(volume)));
    }
    if (const auto releasable = actionableVolume(input, volume); !releasable)
        return releasable.error();

    const ObjectRef claim = volume.claim.value_or(ObjectRef());
    const auto record = recordedDeletion(input.journal, claim.uid);
    if (record && record->provesSafe(volume)) {
        plan.consequences.append(
            u"The journal shows that PVC %1 had passed every check when it was deleted."_s.arg(claim.path()));
    } else {
        plan.consequences.append(
            u"Nothing proves that the data of PVC %1 is unwanted. It may be the only copy."_s.arg(claim.path()));
        plan.require(
            consent::risk,
            u"The journal does not show that PVC %1 was safe to delete, so PV %2 may hold the only copy of its data."_s
                .arg(claim.path(), volume.name));
    }
    if (leftover)
        warnOfUntestedOperator(plan, *leftover);
    appendRelease(plan, volume);
    return std::optional<QString>();
}

Result<Plan> planReleaseVolume(const PlanInput& input)
{
    if (const Result<> plain = takesNoBatchOrSnapshot(input.request); !plain)
        return plain.error();
    const Result<const Volume*> found = requestedVolume(input.snapshot, input.request.target);
    if (!found)
        return found.error();
    Plan plan{.reads = volumeReads(), .result = u"PV %1 is gone already."_s.arg(input.request.target.name)};
    const Volume* volume = *found;
    if (!volume)
        return plan;
    const auto needless = appendGuardedRelease(plan, input, *volume);
    if (!needless)
        return needless.error();
    plan.title = u"Destroy the data on PV "_s + volume->name;
    plan.verdict = Verdict::Review;
    plan.result
        = needless->value_or(u"PV %1 is gone, which frees %2."_s.arg(volume->name, volume->capacity.describe()));
    return plan;
}

} // namespace tidewatch
