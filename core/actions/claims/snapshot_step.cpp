#include "core/actions/claims/steps.h"
#include "core/mirror/records/storage.h"

namespace tidewatch {
namespace {

Progress snapshotProgress(const Snapshot& mirror, const ObjectRef& ref)
{
    const auto* copy = mirror.find<VolumeSnapshot>(ref);
    if (copy && copy->readyToUse)
        return {Progress::State::Done, u"VolumeSnapshot %1 is ready to use"_s.arg(ref.name)};
    // The snapshot controller tries again after an error, so one does not end the wait.
    const QString trouble = copy && !copy->error.isEmpty() ? u", which reports: "_s + copy->error : QString();
    return {Progress::State::Waiting, u"Waiting for VolumeSnapshot "_s + ref.name + trouble};
}

} // namespace

ObjectRef snapshotBefore(const ObjectRef& claim)
{
    // Valid for any claim name, and never shared with an earlier claim of that name.
    QString stem = claim.name.left(200);
    stem.replace(u'.', u'-');
    return {.kind = u"VolumeSnapshot"_s,
            .ns = claim.ns,
            .name = stem + u"-last-"_s + claim.uid.left(8),
            .group = u"snapshot.storage.k8s.io"_s};
}

bool isSnapshotReady(const Snapshot& snapshot, const ObjectRef& claim)
{
    const auto* copy = snapshot.find<VolumeSnapshot>(snapshotBefore(claim));
    return copy && copy->claimName == claim.name && copy->readyToUse && !copy->deleting;
}

Result<> appendSnapshot(Plan& plan, const PlanInput& input, const Leftover& leftover,
                        const std::function<Readiness(const PlanInput&)>& ready)
{
    const ObjectRef ref = snapshotBefore(leftover.object);
    if (isSnapshotReady(input.snapshot, leftover.object)) {
        plan.consequences.append(u"VolumeSnapshot %1, taken at %2, is ready, so no new one is taken."_s.arg(
            ref.name, formatTime(input.snapshot.find(ref)->created)));
        return {};
    }
    const VolumeSnapshotClass* snapshotClass = snapshotClassFor(input.snapshot, *leftover.volume);
    if (!snapshotClass) {
        const QList<Gap> gaps = input.snapshot.gaps({Kind::VolumeSnapshotClass}, {});
        return refusal(u"No snapshot can be taken of PVC %1: %2"_s.arg(
            leftover.object.name,
            gaps.isEmpty() ? u"no VolumeSnapshotClass serves the driver of its volume"_s : gaps.first().describe()));
    }
    const QJsonObject spec{{"volumeSnapshotClassName", snapshotClass->name},
                           {"source", QJsonObject{{"persistentVolumeClaimName", leftover.object.name}}}};
    plan.steps.append({.title = u"Take snapshot %1 of the PVC"_s.arg(ref.name),
                       .write = {.verb = kube::Write::Verb::Create, .target = ref, .object = {{"spec", spec}}},
                       .ready = ready,
                       .done = [ref](const Snapshot& mirror, Time) { return snapshotProgress(mirror, ref); }});
    plan.consequences.append(
        u"VolumeSnapshot %1, of class %2, stays until you delete it."_s.arg(ref.name, snapshotClass->name));
    return {};
}

} // namespace tidewatch
