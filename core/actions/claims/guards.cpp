#include "core/actions/claims/steps.h"
#include "core/actions/released_changes.h"
#include "core/domain/operator.h"
#include "core/mirror/records/pod.h"
#include "core/rules/claims/checklist.h"

namespace tidewatch {
namespace {

Result<const Leftover*> unlessHeld(const Leftover& leftover, const QString& subject)
{
    if (const Check* worst = leftover.worstCheck(); worst && worst->holds()) {
        QString hint = u"No flag overrides a hold."_s;
        if (leftover.graceEnds)
            hint = u"Wait, or choose a shorter grace period."_s;
        else if (!leftover.isClaim() && worst->answer == Check::Answer::Failed && !leftover.obstacleToRestoring())
            hint += u" To get the data back, use restore-claim."_s;
        return refusal(u"%1 is on hold: %2"_s.arg(subject, worst->fact), hint);
    }
    if (!leftover.volume)
        return refusal(subject + u" has no volume of its own"_s);
    return &leftover;
}

} // namespace

QList<Kind> claimReads()
{
    return volumeReads() + QList{Kind::Pod, Kind::StatefulSet, Kind::Workload, Kind::VolumeSnapshot};
}

QList<Kind> volumeReads()
{
    return {Kind::Claim, Kind::Volume, Kind::VolumeAttachment};
}

QList<Kind> surveysFor(const ActionRequest& request, const Snapshot& mirror)
{
    QList<Kind> kinds;
    if (hasTrait(mirror, request.action, RegisteredAction::EndsClaims) || releasesDestruction(request, mirror))
        kinds.append(Kind::ForeignClone);
    if (!hasTrait(mirror, request.action, RegisteredAction::NeedsOwner))
        return kinds;
    std::optional<Standing> standing;
    if (const auto* claim = mirror.find<Claim>(request.target))
        standing = askOperators(&Operator::claimStanding, mirror, *claim);
    else if (const Result<const Volume*> volume = requestedVolume(mirror, request.target); volume && *volume)
        standing = standingOfVolume(mirror, **volume);
    if (!standing || !standing->hasKnownDatabase())
        kinds.append(Kind::Custom);
    return kinds;
}

const Leftover* leftoverIn(const PlanInput& input, const ObjectRef& object)
{
    const Finding* finding = input.finding(object.ns.isEmpty() ? Rule::ReleasedVolume : Rule::OrphanedClaim, object);
    return finding ? finding->detailAs<Leftover>() : nullptr;
}

Result<const Leftover*> actionableClaim(const PlanInput& input, const ObjectRef& claim)
{
    const QString subject = u"PVC "_s + claim.name;
    const auto* present = input.snapshot.find<Claim>(claim);
    if (!present) {
        return refusal(subject
                       + (input.snapshot.find<Claim>(claim.ns, claim.name)
                              ? u" has been re-created, and is another PVC now"_s
                              : u" no longer exists"_s));
    }
    if (const Leftover* leftover = leftoverIn(input, claim))
        return unlessHeld(*leftover, subject);
    if (const Pod* user = activeUserOf(input.snapshot, *present))
        return refusal(u"%1 is in use by pod %2"_s.arg(subject, user->name));
    return refusal(subject + u" has no volume, so it is no leftover"_s);
}

Result<const Leftover*> actionableVolume(const PlanInput& input, const Volume& volume)
{
    const QString subject = u"PV "_s + volume.name;
    if (const Leftover* leftover = leftoverIn(input, volume.ref()))
        return unlessHeld(*leftover, subject);
    if (volume.claim && volume.phase == Volume::Phase::Bound)
        return refusal(u"%1 is still bound to PVC %2"_s.arg(subject, volume.claim->path()));
    return refusal(subject + u" is not Released"_s);
}

Result<const Leftover*> restorableVolume(const PlanInput& input, const Volume& volume)
{
    const Leftover* leftover = leftoverIn(input, volume.ref());
    if (!leftover)
        return actionableVolume(input, volume);
    if (const Check* obstacle = leftover->obstacleToRestoring())
        return refusal(u"PV %1 is on hold: %2"_s.arg(volume.name, obstacle->fact), u"No flag overrides a hold."_s);
    return leftover;
}

void warnOfUntestedOperator(Plan& plan, const Leftover& leftover)
{
    if (!leftover.untested)
        return;
    const QString warning = *leftover.untested + u", so the checks may misread it."_s;
    if (!plan.consequences.contains(warning))
        plan.consequences.append(warning);
    plan.require(consent::risk, *leftover.untested + u", and may retire PVCs in another way."_s);
}

Result<const Volume*> requestedVolume(const Snapshot& snapshot, const ObjectRef& target)
{
    if (target.kind == u"PersistentVolume")
        return snapshot.find<Volume>(target);
    if (const Volume* volume = volumeLeftBy(snapshot, target))
        return volume;
    return refusal(u"No volume names %1 %2"_s.arg(target.kind, target.name), u"Name the volume itself, as pv/NAME."_s);
}

Result<> takesNoBatchOrSnapshot(const ActionRequest& request)
{
    if (!request.others.isEmpty())
        return refusal(toString(request.action) + u" takes one object at a time"_s);
    if (request.snapshotFirst)
        return refusal(toString(request.action) + u" cannot take a snapshot first"_s,
                       u"Only delete-claim can, while the PVC exists."_s);
    return {};
}

} // namespace tidewatch
