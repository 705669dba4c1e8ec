#include "core/actions/claims/deletion_record.h"
#include "core/actions/claims/steps.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

#include <QJsonArray>

#include "core/domain/operator.h"
#include <algorithm>

namespace tidewatch {
namespace {

bool isReservedFor(const Volume& volume, const ObjectRef& claim)
{
    return volume.claim && volume.claim->uid.isEmpty() && volume.claim->ns == claim.ns
        && volume.claim->name == claim.name;
}

bool restoreWasBegun(const PlanInput& input, const Volume& volume)
{
    return std::ranges::any_of(input.journal, [&](const JournalRun& run) {
        return run.memo.value(u"restores").toArray().contains(volume.uid)
            && std::ranges::any_of(run.steps, mayHaveBeenSent);
    });
}

/// What the claim was: from the journal, or else as far as its volume shows.
DeletionRecord formerClaimOf(const PlanInput& input, const Volume& volume, const ObjectRef& claim)
{
    for (const DeletionRecord& record : recordedDeletions(input.journal)) {
        if (record.volumeUid == volume.uid && (claim.uid.isEmpty() || claim.uid == record.claimUid))
            return record;
    }
    DeletionRecord derived{.labels = volume.labels, .accessModes = volume.accessModes};
    derived.labels.removeIf([](const StringMap::Entry& label) {
        return label.key == u"app.kubernetes.io/namespace" || !label.key.startsWith(u"app.kubernetes.io/");
    });
    for (const Operator* candidate : input.snapshot.catalogue().operators())
        candidate->recallMarks(volume, derived.labels, derived.annotations);
    return derived;
}

/// Removes the entries of which the journal has only a mask, because its key is lost. Returns their keys.
QStringList dropMasked(StringMap& entries)
{
    QStringList keys = entries.keys();
    keys.removeIf([&](const QString& key) { return !holdsMask(entries.value(key)); });
    for (const QString& key : std::as_const(keys))
        entries.remove(key);
    return keys;
}

QJsonObject restoredClaim(const DeletionRecord& former, const Volume& volume, const QString& restoredAt)
{
    StringMap annotations = former.annotations;
    // Kubernetes takes a new claim that says it is bound already for one that has lost its volume.
    annotations.remove(u"pv.kubernetes.io/bind-completed"_s);
    annotations.remove(u"pv.kubernetes.io/bound-by-controller"_s);
    annotations.insert(restoredMark, restoredAt);
    const Quantity request = std::min(former.request.value_or(volume.capacity), volume.capacity);
    QJsonObject spec{{"volumeName", volume.name},
                     {"storageClassName", volume.storageClass},
                     {"accessModes", QJsonArray::fromStringList(former.accessModes)},
                     {"volumeMode", volume.volumeMode == VolumeMode::Block ? "Block" : "Filesystem"},
                     {"resources", QJsonObject{{"requests", QJsonObject{{"storage", request.toString()}}}}}};
    if (!volume.attributesClass.isEmpty())
        spec.insert(u"volumeAttributesClassName", volume.attributesClass);
    return {
        {"metadata", QJsonObject{{"labels", toJsonObject(former.labels)}, {"annotations", toJsonObject(annotations)}}},
        {"spec", spec}};
}

/// `reserved`: a restore has reserved the volume already, so it is no longer Released.
Result<Standing> checkRestoreGuards(const PlanInput& input, const Volume& volume, const ObjectRef& claim, bool reserved)
{
    if (!reserved) {
        if (const auto leftover = restorableVolume(input, volume); !leftover)
            return leftover.error();
    }
    if (input.snapshot.find<Claim>(claim.ns, claim.name))
        return refusal(u"The name %1 is taken by another PVC"_s.arg(claim.path()),
                       u"The data stays on PV %1."_s.arg(volume.name));
    const Standing standing = standingOfVolume(input.snapshot, volume);
    if (const auto held = std::ranges::find_if(standing.checks, &Check::holds); held != standing.checks.end())
        return refusal(u"PV %1 is on hold: %2"_s.arg(volume.name, held->fact));
    if (standing.ownerReclaims == true) {
        return refusal(u"%1 has %2 on, so its operator would destroy the restored PVC and its data at once"_s.arg(
                           standing.cluster, standing.reclaimField),
                       u"Set spec.%1 to false first."_s.arg(standing.reclaimField));
    }
    return standing;
}

std::function<Readiness(const PlanInput&)> stillRestorable(const Volume& volume, const ObjectRef& claim, bool reserved)
{
    return [ref = volume.ref(), claim, reserved](const PlanInput& fresh) -> Readiness {
        const auto* now = fresh.snapshot.find<Volume>(ref);
        if (!now || (reserved ? !isReservedFor(*now, claim) : now->claim != claim))
            return {Readiness::State::Stop, u"PV %1 is gone, or has been given to another PVC"_s.arg(ref.name)};
        const auto guarded = checkRestoreGuards(fresh, *now, claim, reserved);
        return guarded ? Readiness() : Readiness{Readiness::State::Stop, guarded.error().detail};
    };
}

// The volume keeps naming the claim, so no other can take the data. Creating the claim first would let its operator
// put a policy of Delete on a volume that is still Released.
Step reservationStep(const Volume& volume, const ObjectRef& claim)
{
    Step step{.title = u"Reserve PV %1 for a new PVC of the old name"_s.arg(volume.name),
              .write = {.target = volume.ref()}};
    step.write.patch.test(claimUidPointer, claim.uid)
        .replace(
            u"/spec/claimRef"_s,
            QJsonObject{{"apiVersion", "v1"}, {"kind", claim.kind}, {"namespace", claim.ns}, {"name", claim.name}});
    if (volume.policy == ReclaimPolicy::Retain)
        step.write.patch.test(reclaimPolicyPointer, toString(ReclaimPolicy::Retain));
    else
        step.write.patch.replace(reclaimPolicyPointer, toString(ReclaimPolicy::Retain));
    step.ready = stillRestorable(volume, claim, false);
    step.done = [ref = volume.ref(), claim](const Snapshot& mirror, Time) -> Progress {
        const auto* now = mirror.find<Volume>(ref);
        if (!now)
            return {Progress::State::Failed, u"PV %1 is gone"_s.arg(ref.name)};
        if (now->claim && now->claim->uid == claim.uid)
            return {Progress::State::Waiting, u"Waiting for PV %1 to be reserved"_s.arg(ref.name)};
        return {Progress::State::Done};
    };
    return step;
}

Progress bindingProgress(const Snapshot& mirror, const ObjectRef& claim, const ObjectRef& volume)
{
    const auto* created = mirror.find<Claim>(claim.ns, claim.name);
    const auto* bound = mirror.find<Volume>(volume);
    if (!bound)
        return {Progress::State::Failed, u"PV %1 is gone"_s.arg(volume.name)};
    if (created && created->phase == Claim::Phase::Bound && bound->claim && bound->claim->uid == created->uid)
        return {Progress::State::Done, u"PVC %1 is bound to PV %2"_s.arg(claim.name, volume.name)};
    return {Progress::State::Waiting, u"Waiting for Kubernetes to bind PVC %1 to PV %2"_s.arg(claim.name, volume.name)};
}

Step creationStep(const Volume& volume, ObjectRef claim, const DeletionRecord& former)
{
    claim.uid.clear();
    return {.title = u"Create PVC %1, bound to that volume"_s.arg(claim.name),
            .write = {.verb = kube::Write::Verb::Create,
                      .target = claim,
                      .object = restoredClaim(former, volume, u"the time of sending"_s)},
            .ready = stillRestorable(volume, claim, true),
            .stamp = [former, volume](kube::Write& write,
                                      Time now) { write.object = restoredClaim(former, volume, formatTime(now)); },
            .done = [claim, ref = volume.ref()](const Snapshot& mirror,
                                                Time) { return bindingProgress(mirror, claim, ref); }};
}

void explainRestore(Plan& plan, const Snapshot& snapshot, const ObjectRef& claim, const DeletionRecord& former,
                    const Standing& standing)
{
    plan.consequences.append(
        u"PVC %1 comes back with a new UID and the annotation %2, so deleting it again takes a review."_s.arg(
            claim.name, restoredMark));
    if (former.claimUid.isEmpty())
        plan.consequences.append(
            u"This journal has no record of the old PVC, so the new one gets only the labels that its volume shows, and no mark of retirement."_s);
    if (isMarkedRetired(snapshot, former.annotations))
        plan.consequences.append(
            u"It is marked as retired again, so the operator deletes it when %1 scales out over it."_s.arg(
                standing.cluster));
    if (standing.enforcedPolicy.value_or(ReclaimPolicy::Retain) != ReclaimPolicy::Retain)
        plan.consequences.append(
            u"The operator will take the volume off reclaim policy Retain, as the %1 of %2 asks."_s.arg(
                standing.policyField, standing.cluster));
}

Result<> appendRestore(Plan& plan, const PlanInput& input, const Volume& volume, const ObjectRef& claim)
{
    const bool reserved = isReservedFor(volume, claim) && restoreWasBegun(input, volume);
    const Result<Standing> standing = checkRestoreGuards(input, volume, claim, reserved);
    if (!standing)
        return standing.error();
    if (!isReservedFor(volume, claim))
        plan.steps.append(reservationStep(volume, claim));
    DeletionRecord former = formerClaimOf(input, volume, claim);
    if (const QStringList lost = dropMasked(former.labels) + dropMasked(former.annotations); !lost.isEmpty())
        plan.consequences.append(
            u"PVC %1 comes back without %2: the journal's key to that secret is lost."_s.arg(claim.name, listed(lost)));
    plan.steps.append(creationStep(volume, claim, former));
    explainRestore(plan, input.snapshot, claim, former, *standing);

    QJsonArray volumes = plan.memo.value(u"restores").toArray();
    volumes.append(volume.uid);
    plan.memo.insert(u"restores", volumes);
    return {};
}

/// Adds the steps for one volume, unless its claim is back already. Returns that volume, which names a claim.
Result<const Volume*> appendTarget(Plan& plan, const PlanInput& input, const ObjectRef& target)
{
    Result<const Volume*> found = requestedVolume(input.snapshot, target);
    if (!found)
        return found;
    const Volume* volume = *found;
    if (!volume)
        return refusal(u"PV %1 is gone, and its data with it"_s.arg(target.name));
    if (!volume->claim)
        return refusal(u"PV %1 names no PVC that could be brought back"_s.arg(volume->name));
    const ObjectRef claim = *volume->claim;
    const auto* present = input.snapshot.find<Claim>(claim);
    if (present && present->volumeName == volume->name && present->annotations.contains(restoredMark)) {
        if (bindingProgress(input.snapshot, claim, volume->ref()).state == Progress::State::Done)
            return volume;
        return refusal(
            u"PVC %1 has been created again, but Kubernetes has not bound it to PV %2"_s.arg(claim.name, volume->name),
            u"The data stays on the volume. Read the PVC's events, and check that kube-controller-manager is running."_s);
    }
    if (const Result<> added = appendRestore(plan, input, *volume, claim); !added)
        return added.error();
    return volume;
}

} // namespace

// A batch brings back all that it can, and names the rest.
Result<Plan> planRestoreClaim(const PlanInput& input)
{
    Plan plan{.reads = volumeReads()};
    QStringList names;
    QStringList results;
    QList<Error> leftOut;
    for (const ObjectRef& target : QList{input.request.target} + input.request.others) {
        const Result<const Volume*> volume = appendTarget(plan, input, target);
        if (!volume) {
            leftOut.append(volume.error());
            continue;
        }
        names.append((*volume)->claim.value_or(ObjectRef()).name);
        results.append(u"PVC %1 is back on PV %2."_s.arg(names.last(), (*volume)->name));
    }
    if (plan.steps.isEmpty() && !leftOut.isEmpty())
        return leftOut.first();
    if (names.removeDuplicates() > 0)
        return refusal(u"Two of these volumes would bring back the same PVC"_s);
    for (const Error& reason : std::as_const(leftOut)) {
        plan.consequences.append(u"One PVC does not come back. %1."_s.arg(reason.detail));
        results.append(u"One PVC did not come back. %1."_s.arg(reason.detail));
    }
    plan.title = (names.size() == 1 ? u"Bring back PVC "_s : u"Bring back PVCs "_s) + listed(names);
    plan.result = results.join(u' ');
    return plan;
}

} // namespace tidewatch
