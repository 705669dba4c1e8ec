#include "core/rules/expansion/claim_state.h"

#include "core/mirror/records/event.h"
#include "core/mirror/records/storage.h"
#include "core/operators/operator.h"
#include "core/rules/expansion/helper_pod.h"

namespace tidewatch::expansion {
namespace {

/// What the resizer and the kubelet have written on a claim.
struct ResizeMarks {
    explicit ResizeMarks(const Claim& claim)
        : resizing(active(claim, u"Resizing"_s))
        , nodePending(active(claim, u"FileSystemResizePending"_s))
        , diskError(active(claim, u"ControllerResizeError"_s))
        , nodeError(active(claim, u"NodeResizeError"_s))
        , atNode(claim.resize == Claim::Resize::NodePending || claim.resize == Claim::Resize::NodeInProgress
                 || claim.resize == Claim::Resize::NodeInfeasible)
    {
    }

    static const Condition* active(const Claim& claim, const QString& type)
    {
        const Condition* condition = findCondition(claim.conditions, type);
        return condition && condition->isTrue ? condition : nullptr;
    }

    const Condition* resizing;
    const Condition* nodePending;
    const Condition* diskError;
    const Condition* nodeError;
    bool atNode;
};

std::optional<Time> earlier(std::optional<Time> a, std::optional<Time> b)
{
    if (a && b)
        return std::min(*a, *b);
    return a ? a : b;
}

std::optional<Time> oldestCondition(const ResizeMarks& marks)
{
    std::optional<Time> oldest;
    for (const Condition* condition : {marks.resizing, marks.nodePending, marks.diskError, marks.nodeError})
        oldest = earlier(oldest, condition ? condition->since : std::nullopt);
    return oldest;
}

std::optional<Time> timeOf(const std::optional<FieldOwner>& owner)
{
    return owner ? owner->time : std::nullopt;
}

bool isNodeFailure(const Event& event)
{
    // The kubelet and the resizer both use the reason VolumeResizeFailed.
    return event.reason == "FileSystemResizeFailed"
        || (event.reason == "VolumeResizeFailed" && event.message.contains("NodeExpand"));
}

/// The message of the latest failure of one stage, unless it belongs to an earlier attempt.
QString failureInEvents(const Snapshot& snapshot, const Claim& claim, Stage stage, std::optional<Time> notBefore)
{
    const Event* failure = nullptr;
    for (const Event* event : snapshot.lookUp<Event>(claim.ns, Index::SubjectUid, claim.uid)) {
        const bool ofStage = stage == Stage::FileSystem
            ? isNodeFailure(*event)
            : event->reason == "VolumeResizeFailed" && !isNodeFailure(*event);
        if (ofStage && (!failure || event->lastSeen > failure->lastSeen))
            failure = event;
        if (event->reason == "FileSystemResizeSuccessful" || event->reason == "VolumeResizeSuccessful")
            notBefore = std::max(notBefore, std::optional(event->lastSeen));
    }
    return failure && failure->lastSeen >= notBefore ? failure->message : QString();
}

bool awaitsNode(const Claim& claim, const ResizeMarks& marks, const Sizes& sizes)
{
    if (claim.resize == Claim::Resize::ControllerInfeasible)
        return false;
    // Conditions are merged, so an error that is older than the hand-over to the node has been overcome.
    if (marks.diskError && !(marks.nodePending && marks.diskError->since < marks.nodePending->since))
        return false;
    // A resizer that records its progress starts on a new request only after the node has finished the last one.
    if (marks.atNode)
        return !sizes.volume || *sizes.volume > sizes.capacity;
    if (!marks.nodePending && !marks.nodeError)
        return false;
    return sizes.volume ? *sizes.volume >= sizes.request : !marks.resizing;
}

void diagnoseDisk(const Snapshot& snapshot, const ResizeMarks& marks, Diagnosis& diagnosis)
{
    const Claim& claim = *diagnosis.claim;
    const std::optional<Time> began = earlier(diagnosis.since, timeOf(claim.requestOwner));
    const QString eventError = failureInEvents(snapshot, claim, Stage::Disk, began);
    diagnosis.driverError
        = marks.diskError && !marks.diskError->message.isEmpty() ? marks.diskError->message : eventError;

    const auto offlineOnly = "only supports offline expansion"_L1;
    if (claim.resize == Claim::Resize::ControllerInfeasible) {
        diagnosis.cause = Cause::DiskRefused;
    } else if (eventError.contains(offlineOnly) || diagnosis.driverError.contains(offlineOnly)) {
        diagnosis.cause = Cause::NeedsDetach;
        diagnosis.driverError = eventError.contains(offlineOnly) ? eventError : diagnosis.driverError;
    } else if (marks.diskError || !eventError.isEmpty()) {
        diagnosis.cause = Cause::DiskFailing;
    } else {
        const bool pickedUp = marks.resizing || claim.resize == Claim::Resize::ControllerInProgress;
        const auto* storageClass = snapshot.find<StorageClass>({}, claim.storageClass.value_or(QString()));
        const Cause untouched
            = storageClass && !storageClass->allowsExpansion ? Cause::ClassWithdrew : Cause::NoResizer;
        diagnosis.cause = pickedUp ? Cause::DiskGrowing : untouched;
        return;
    }
    // Each retry may renew the conditions, which would keep a failing expansion young for ever.
    diagnosis.since = began;
}

Cause causeByUsers(const ClaimUsers& users)
{
    if (!users.mounting.isEmpty())
        return Cause::Mounted;
    if (!users.readOnly.isEmpty())
        return Cause::ReadOnly;
    if (!users.starting.isEmpty())
        return Cause::PodNotStarted;
    return users.declaring.isEmpty() ? Cause::NoPod : Cause::NotMounted;
}

void diagnoseNode(const Snapshot& snapshot, const ResizeMarks& marks, Diagnosis& diagnosis)
{
    const Claim& claim = *diagnosis.claim;
    diagnosis.users = usersOf(snapshot, claim);
    diagnosis.cause = snapshot.isKnown(Kind::Pod, claim.ns) ? causeByUsers(diagnosis.users) : Cause::PodsUnknown;
    diagnosis.driverError = marks.nodeError ? marks.nodeError->message : QString();
    if (diagnosis.driverError.isEmpty())
        diagnosis.driverError = failureInEvents(snapshot, claim, Stage::FileSystem, diagnosis.since);

    // A read-only use makes the kubelet report errors too, but the use is the cause. And an event outlives the pod
    // that it was about, so it counts only while a pod is trying to mount the claim.
    const bool isTried = diagnosis.cause == Cause::Mounted || diagnosis.cause == Cause::PodNotStarted;
    const bool recorded = marks.nodeError || claim.resize == Claim::Resize::NodeInfeasible;
    if (diagnosis.cause != Cause::ReadOnly && (recorded || (isTried && !diagnosis.driverError.isEmpty())))
        diagnosis.cause = Cause::NodeFailing;
}

void diagnoseOwner(const Snapshot& snapshot, const Sizing& sizing, Quantity wanted, Diagnosis& diagnosis)
{
    const Sizes& sizes = diagnosis.sizes;
    const bool operated = sizing.rollout != Sizing::Rollout::Never;
    if (wanted <= sizes.capacity) {
        if (operated && wanted < sizes.capacity && wanted != sizes.request)
            diagnosis.cause = Cause::OwnerWantsLess;
    } else if (classObjection(snapshot, *diagnosis.claim)) {
        diagnosis.cause = Cause::ClassForbids;
    } else if (!operated) {
        diagnosis.cause = Cause::TemplateOnly;
    } else {
        diagnosis.control = askOperators(&Operator::sizeControl, snapshot, *diagnosis.claim);
        diagnosis.cause
            = diagnosis.control && !diagnosis.control->holdup.isEmpty() ? Cause::OwnerHeldUp : Cause::OwnerSilent;
    }
    if (diagnosis.cause != Cause::Settled)
        diagnosis.since = timeOf(sizing.sizeOwner);
}

} // namespace

ClaimUsers usersOf(const Snapshot& snapshot, const Claim& claim)
{
    ClaimUsers users;
    for (const Pod* pod : snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name)) {
        if (pod->hasFinished() || helperClaimName(*pod))
            continue;
        bool writes = false;
        bool reads = false;
        for (const PodVolume& volume : pod->volumes) {
            if (volume.claimName == claim.name && pod->mounts(volume.name))
                (volume.readOnly ? reads : writes) = true;
        }
        if (writes)
            (pod->phase == Pod::Phase::Running && !pod->deleting ? users.mounting : users.starting).append(pod);
        else
            (reads ? users.readOnly : users.declaring).append(pod);
    }
    std::stable_partition(users.declaring.begin(), users.declaring.end(),
                          [](const Pod* pod) { return !pod->node.isEmpty(); });
    return users;
}

std::optional<QString> classObjection(const Snapshot& snapshot, const Claim& claim)
{
    const QString name = claim.storageClass.value_or(QString());
    if (name.isEmpty())
        return u"it has no storage class"_s;
    const auto* storageClass = snapshot.find<StorageClass>({}, name);
    if (storageClass && !storageClass->allowsExpansion)
        return u"its storage class %1 does not allow expansion"_s.arg(name);
    if (!storageClass && snapshot.isKnown(Kind::StorageClass, {}))
        return u"its storage class %1 does not exist"_s.arg(name);
    return std::nullopt;
}

Diagnosis diagnoseAlone(const Snapshot& snapshot, const Claim& claim)
{
    Diagnosis diagnosis{.claim = &claim, .sizing = askOperators(&Operator::sizing, snapshot, claim)};
    Sizes& sizes = diagnosis.sizes;
    sizes.request = claim.request;
    sizes.capacity = claim.capacity.value_or(claim.request);
    if (diagnosis.sizing && diagnosis.sizing->inService)
        sizes.wanted = diagnosis.sizing->size;
    if (const auto* volume = snapshot.find<Volume>({}, claim.volumeName))
        sizes.volume = volume->capacity;

    if (sizes.request > sizes.capacity) {
        const ResizeMarks marks(claim);
        diagnosis.since = oldestCondition(marks);
        if (!diagnosis.since)
            diagnosis.since = timeOf(claim.requestOwner);
        if (awaitsNode(claim, marks, sizes))
            diagnoseNode(snapshot, marks, diagnosis);
        else
            diagnoseDisk(snapshot, marks, diagnosis);
    } else if (diagnosis.sizing && sizes.wanted) {
        diagnoseOwner(snapshot, *diagnosis.sizing, *sizes.wanted, diagnosis);
    }
    return diagnosis;
}

} // namespace tidewatch::expansion
