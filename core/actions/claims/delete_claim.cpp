#include "core/actions/claims/deletion_record.h"
#include "core/actions/claims/steps.h"
#include "core/base/text.h"

namespace tidewatch {
namespace {

/// What the user saw of one claim, and agreed to.
struct AgreedDeletion {
    ObjectRef claim;
    QString claimVersion; ///< empty where a snapshot is taken first, which puts a finalizer on the claim for a time
    ObjectRef volume;
    Verdict verdict = Verdict::Hold;
    ReclaimPolicy policy = ReclaimPolicy::Unknown;
    bool keepsData = true;
    bool snapshotFirst = false;
};

Readiness stillAsAgreed(const PlanInput& fresh, const AgreedDeletion& agreed)
{
    const auto stop = [&](const QString& change) {
        return Readiness{Readiness::State::Stop, u"PVC %1 %2"_s.arg(agreed.claim.name, change)};
    };
    const auto found = actionableClaim(fresh, agreed.claim);
    if (!found)
        return {Readiness::State::Stop, found.error().detail};
    const Leftover& leftover = **found;
    if (leftover.verdict != agreed.verdict)
        return stop(u"is now %1, not %2"_s.arg(toString(leftover.verdict), toString(agreed.verdict)));
    if (leftover.untested && !fresh.request.acceptRisk)
        return {Readiness::State::Stop, *leftover.untested};
    if (leftover.volume->ref() != agreed.volume || leftover.volume->policy != agreed.policy
        || (agreed.keepsData && !leftover.keepsData()))
        return stop(u"has another volume or reclaim policy now"_s);
    if (!agreed.claimVersion.isEmpty() && fresh.snapshot.find(agreed.claim)->resourceVersion != agreed.claimVersion)
        return stop(u"has been changed since the plan was made"_s);
    return {};
}

Readiness readyToDelete(const PlanInput& fresh, const AgreedDeletion& agreed)
{
    if (agreed.snapshotFirst) {
        if (!isSnapshotReady(fresh.snapshot, agreed.claim))
            return {Readiness::State::Stop,
                    u"VolumeSnapshot %1 is not ready to use"_s.arg(snapshotBefore(agreed.claim).name)};
        const ObjectPtr claim = fresh.snapshot.find(agreed.claim);
        if (claim && claim->finalizers.contains(u"snapshot.storage.kubernetes.io/pvc-as-source-protection"_s))
            return {Readiness::State::Wait, u"Waiting for the snapshot controller to let go of the PVC"_s};
    }
    return stillAsAgreed(fresh, agreed);
}

Progress deletionProgress(const Snapshot& mirror, const AgreedDeletion& agreed)
{
    using State = Progress::State;
    if (const ObjectPtr claim = mirror.find(agreed.claim)) {
        if (!claim->deleting)
            return {State::Waiting, u"PVC %1 is still there"_s.arg(claim->name)};
        const QString holders
            = claim->finalizers.isEmpty() ? QString() : u", which waits for "_s + listed(claim->finalizers);
        return {State::Waiting, u"PVC %1 is being deleted"_s.arg(claim->name) + holders};
    }
    if (agreed.policy == ReclaimPolicy::Delete) {
        Progress removal = removalProgress(mirror, agreed.volume, agreed.claim.uid);
        if (removal.state == State::Repeat)
            removal = {State::Failed, removal.note + u" before its PVC went. Run the fix again to destroy its data"_s};
        return removal;
    }
    const auto* volume = mirror.find<Volume>(agreed.volume);
    if (agreed.keepsData && (!volume || volume->policy != ReclaimPolicy::Retain))
        return {State::Failed,
                u"PVC %1 is gone, but something else has taken PV %2 off reclaim policy Retain"_s.arg(
                    agreed.claim.name, agreed.volume.name)};
    return {State::Done, u"PVC %1 is gone"_s.arg(agreed.claim.name)};
}

Result<> checkDeletionGuards(Plan& plan, const ActionRequest& request, const Leftover& leftover)
{
    const QString& name = leftover.object.name;
    const Volume& volume = *leftover.volume;
    if (leftover.verdict != Verdict::Safe) {
        const Check* doubt = leftover.worstCheck();
        const QString reason = u"PVC %1 needs a review: %2"_s.arg(
            name, doubt ? doubt->fact : u"no operator has marked it for deletion"_s);
        if (!request.others.isEmpty())
            return refusal(reason, u"Only safe PVCs can be deleted together."_s);
        plan.require(consent::risk, reason + u'.');
    }
    if (volume.policy != ReclaimPolicy::Retain && volume.policy != ReclaimPolicy::Delete)
        return refusal(u"PV %1 has reclaim policy %2, whose outcome cannot be followed"_s.arg(volume.name,
                                                                                              toString(volume.policy)),
                       u"Set it to Retain first."_s);
    if (!leftover.keepsData()) {
        const QString cause = volume.policy == ReclaimPolicy::Retain
            ? u"the %1 of %2 is not Retain"_s.arg(leftover.standing.policyField, leftover.standing.cluster)
            : u"PV %1 has reclaim policy Delete"_s.arg(volume.name);
        plan.require(consent::destruction, u"Deleting PVC %1 would destroy its data: %2."_s.arg(name, cause));
    }
    return {};
}

void explainDeletion(Plan& plan, const ActionRequest& request, const Leftover& leftover)
{
    const Volume& volume = *leftover.volume;
    if (const Check* doubt = leftover.worstCheck())
        plan.consequences.append(u"Nothing proves that this data is unwanted: %1."_s.arg(doubt->fact));
    warnOfUntestedOperator(plan, leftover);
    if (request.releaseVolume) {
        if (volume.policy == ReclaimPolicy::Delete)
            plan.consequences.append(
                u"PV %1 has reclaim policy Delete, so deleting the PVC is the step that destroys its data."_s.arg(
                    volume.name));
        return;
    }
    plan.consequences.append(
        u"PV %1 turns Released and keeps the data. It takes up %2 until you destroy the data."_s.arg(
            volume.name, volume.capacity.describe()));
    if (leftover.standing.ownerReclaims == true) {
        plan.consequences.append(
            u"%1 has %2 on: its operator may destroy the volume first, and the PVC cannot be restored."_s.arg(
                leftover.standing.cluster, leftover.standing.reclaimField));
    } else if (plan.undo) {
        plan.undo->others.append(volume.ref());
    } else {
        plan.undo = ActionRequest{.action = Action::RestoreClaim, .target = volume.ref()};
    }
}

Result<> appendDeletion(Plan& plan, const PlanInput& input, const Leftover& leftover)
{
    const ActionRequest& request = input.request;
    if (Result<> guarded = checkDeletionGuards(plan, request, leftover); !guarded)
        return guarded;
    const Claim& claim = *input.snapshot.find<Claim>(leftover.object);
    const Volume& volume = *leftover.volume;
    const AgreedDeletion agreed{.claim = claim.ref(),
                                .claimVersion = request.snapshotFirst ? QString() : claim.resourceVersion,
                                .volume = volume.ref(),
                                .verdict = leftover.verdict,
                                .policy = volume.policy,
                                .keepsData = !request.releaseVolume,
                                .snapshotFirst = request.snapshotFirst};
    if (request.snapshotFirst) {
        if (Result<> taken = appendSnapshot(plan, input, leftover,
                                            [agreed](const PlanInput& fresh) { return stillAsAgreed(fresh, agreed); });
            !taken)
            return taken;
    }
    recordDeletion(plan, claim, leftover);
    const bool destroys = volume.policy == ReclaimPolicy::Delete;
    plan.steps.append(
        {.title = u"Delete PVC "_s + claim.name + (destroys ? u", which destroys its data"_s : QString()),
         .write = {.verb = kube::Write::Verb::Delete, .target = agreed.claim, .resourceVersion = agreed.claimVersion},
         .ready = [agreed](const PlanInput& fresh) { return readyToDelete(fresh, agreed); },
         .done = [agreed](const Snapshot& mirror, Time) { return deletionProgress(mirror, agreed); }});
    explainDeletion(plan, request, leftover);
    if (destroys)
        warnOfDestruction(plan, volume);
    else if (request.releaseVolume)
        appendRelease(plan, volume);
    return {};
}

/// For a claim that an earlier run deleted. Returns what there is to say if nothing is left to do.
Result<std::optional<QString>> appendRemainder(Plan& plan, const PlanInput& input, const ObjectRef& claim)
{
    const Volume* volume = volumeLeftBy(input.snapshot, claim);
    if (!volume)
        return std::optional(u"PVC %1 was deleted, and no volume names it any more."_s.arg(claim.name));
    if (!input.request.releaseVolume)
        return std::optional(u"PVC %1 is deleted already, and left PV %2 behind."_s.arg(claim.name, volume->name));
    if (input.request.snapshotFirst && !isSnapshotReady(input.snapshot, claim))
        return refusal(u"PVC %1 is gone, and has no snapshot that is ready to use"_s.arg(claim.name),
                       u"Restore the PVC to take one."_s);
    return appendGuardedRelease(plan, input, *volume);
}

/// A batch that is taken up again is not done before the volumes that it released the first time are gone.
void awaitEarlierReleases(Plan& plan)
{
    if (!plan.underWay || plan.steps.isEmpty())
        return;
    Step& last = plan.steps.last();
    last.done = [own = last.done, earlier = std::exchange(plan.underWay, {})](const Snapshot& mirror, Time now) {
        Progress progress = own(mirror, now);
        if (progress.state != Progress::State::Done)
            return progress;
        Progress others = earlier(mirror);
        if (others.state == Progress::State::Repeat)
            others.state = Progress::State::Failed;
        return others.state == Progress::State::Done ? progress : others;
    };
}

QString deletionResult(const ActionRequest& request, const QString& subject)
{
    const bool several = !request.others.isEmpty();
    const QString deleted = capitalized(subject) + (several ? u" are deleted"_s : u" is deleted"_s);
    if (request.releaseVolume)
        return deleted + (several ? u", and their data is destroyed."_s : u", and its data is destroyed."_s);
    return deleted
        + u". The data is kept: restore-claim brings it back, and release-volume destroys it and frees the space."_s;
}

} // namespace

Result<Plan> planDeleteClaim(const PlanInput& input)
{
    const ActionRequest& request = input.request;
    Plan plan{.danger = Plan::Danger::DeletesClaim, .reads = claimReads()};
    QStringList seen;
    QStringList clusters;
    QStringList settled;
    for (const ObjectRef& claim : QList{request.target} + request.others) {
        if (claim.kind != u"PersistentVolumeClaim" || claim.ns != request.target.ns)
            return refusal(u"delete-claim takes PVCs of one namespace, and %1 is not one of them"_s.arg(claim.path()));
        if (seen.contains(claim.name))
            return refusal(u"PVC %1 is named twice"_s.arg(claim.name));
        seen.append(claim.name);

        if (const auto record = recordedDeletion(input.journal, claim.uid); record && !input.snapshot.find(claim)) {
            const auto remainder = appendRemainder(plan, input, claim);
            if (!remainder)
                return remainder.error();
            settled.append(remainder->value_or(QString()));
            clusters.append(record->cluster);
            plan.verdict = record->verdict;
            continue;
        }
        const auto leftover = actionableClaim(input, claim);
        if (!leftover)
            return leftover.error();
        if (const Result<> added = appendDeletion(plan, input, **leftover); !added)
            return added.error();
        clusters.append((*leftover)->standing.cluster);
        plan.verdict = (*leftover)->verdict;
    }
    // Where the data cannot be kept, the only plan is the one that destroys it. That needs the consent all the same.
    if (!request.releaseVolume && std::ranges::count(plan.needs, consent::destruction, &Plan::Need::consent) > 0) {
        PlanInput destroying = input;
        destroying.request.releaseVolume = true;
        return planDeleteClaim(destroying);
    }
    awaitEarlierReleases(plan);
    clusters.removeDuplicates();
    if (clusters.size() > 1)
        return refusal(u"These PVCs belong to %1"_s.arg(listed(clusters)), u"Delete one cluster's PVCs at a time."_s);

    const QString subject = seen.size() == 1 ? u"PVC "_s + seen.first()
                                             : u"%1 of %2"_s.arg(counted(seen.size(), u"PVC"_s), clusters.first());
    plan.title = u"Delete %1 and %2 the data"_s.arg(subject, request.releaseVolume ? u"destroy"_s : u"keep"_s);
    plan.result = plan.steps.isEmpty() ? settled.join(u' ') : deletionResult(request, subject);
    if (seen.size() > 1)
        plan.confirmation = clusters.first() + u' ' + QString::number(seen.size());
    if (request.snapshotFirst && request.releaseVolume)
        plan.consequences.append(
            u"Some storage systems drop a snapshot together with its volume. Make sure that yours does not."_s);
    return plan;
}

} // namespace tidewatch
