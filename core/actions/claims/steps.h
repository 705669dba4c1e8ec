#pragma once

#include "core/domain/plan.h"
#include "core/rules/claims/leftover.h"

// What the actions on claims and volumes share.
namespace tidewatch {

inline constexpr QLatin1StringView reclaimPolicyPointer("/spec/persistentVolumeReclaimPolicy");
inline constexpr QLatin1StringView claimUidPointer("/spec/claimRef/uid");

/// The kinds that every verdict on a claim, or on a volume, rests on. An operator's own kinds are in its checks.
QList<Kind> claimReads();
QList<Kind> volumeReads();
/// The surveyed kinds that the plan for any request needs. They are costly, so none is asked for in vain.
QList<Kind> surveysFor(const ActionRequest& request, const Snapshot& mirror);

/// The checklist of a claim or a volume; null if no rule lists it.
const Leftover* leftoverIn(const PlanInput& input, const ObjectRef& object);
/// The checklist of a claim that is `safe` or `review`; else why nothing may be done to it.
Result<const Leftover*> actionableClaim(const PlanInput& input, const ObjectRef& claim);
/// The same for a Released or Failed volume.
Result<const Leftover*> actionableVolume(const PlanInput& input, const Volume& volume);
/// The same, except that it may be on hold because its data is wanted.
Result<const Leftover*> restorableVolume(const PlanInput& input, const Volume& volume);
/// A deletion under an operator that is newer than those tested is a risk.
void warnOfUntestedOperator(Plan& plan, const Leftover& leftover);
/// The volume that a request names, directly or by the claim that it had. Null if a volume named directly is gone.
Result<const Volume*> requestedVolume(const Snapshot& snapshot, const ObjectRef& target);
/// Refuses the options that only delete-claim has, so that none is silently ignored.
Result<> takesNoBatchOrSnapshot(const ActionRequest& request);

/// Adds the step that destroys the volume once the claim which it names now is gone, with what that means.
void appendRelease(Plan& plan, const Volume& volume);
/// The same for a volume that is Released already, behind release-volume's guards. Returns why it adds no step, if so.
Result<std::optional<QString>> appendGuardedRelease(Plan& plan, const PlanInput& input, const Volume& volume);
void warnOfDestruction(Plan& plan, const Volume& volume);
/// How far a volume under policy Delete has got.
Progress removalProgress(const Snapshot& mirror, const ObjectRef& ref, const QString& claimUid);

/// The VolumeSnapshot that is taken before this claim is deleted.
ObjectRef snapshotBefore(const ObjectRef& claim);
bool isSnapshotReady(const Snapshot& snapshot, const ObjectRef& claim);
/// Adds the step that takes it, unless it is there and ready.
Result<> appendSnapshot(Plan& plan, const PlanInput& input, const Leftover& leftover,
                        const std::function<Readiness(const PlanInput&)>& ready);

} // namespace tidewatch
