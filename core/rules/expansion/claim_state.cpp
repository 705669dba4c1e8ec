#include "core/rules/expansion/claim_state.h"

#include "core/domain/operator.h"
#include "core/mirror/records/storage.h"
#include "core/rules/expansion/helper_pod.h"
#include "core/rules/expansion/resize_errors.h"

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

std::optional<Time> oldestOf(std::initializer_list<const Condition*> conditions)
{
    std::optional<Time> oldest;
    for (const Condition* condition : conditions)
        oldest = earlier(oldest, condition ? condition->since : std::nullopt);
    return oldest;
}

std::optional<Time> timeOf(const std::optional<FieldOwner>& owner)
{
    return owner ? owner->time : std::nullopt;
}

bool awaitsNode(const Claim& claim, const ResizeMarks& marks, const Sizes& sizes)
{
    if (claim.resize == Claim::Resize::ControllerInfeasible)
        return false;
    // A resizer that records its progress starts on a new request only after the node has finished the last one.
    if (marks.atNode)
        return !sizes.volume || *sizes.volume > sizes.capacity;
    // Conditions are merged, so an error that is no newer than the hand-over to the node has been overcome.
    if (marks.diskError && !(marks.nodePending && marks.diskError->since <= marks.nodePending->since))
        return false;
    if (!marks.nodePending && !marks.nodeError)
        return false;
    return sizes.volume ? *sizes.volume >= sizes.request : !marks.resizing;
}

/// No resizer has acted on the present request.
void diagnoseUntouched(const Snapshot& snapshot, Diagnosis& diagnosis)
{
    const Claim& claim = *diagnosis.claim;
    const auto* storageClass = snapshot.find<StorageClass>({}, claim.storageClass.value_or(QString()));
    diagnosis.cause = storageClass && !storageClass->allowsExpansion ? Cause::ClassWithdrew : Cause::NoResizer;
    // Any condition is of an earlier request, and the resizer held this one until that was done.
    diagnosis.since = std::max({diagnosis.since, timeOf(claim.requestOwner), lastResizeSuccess(snapshot, claim)});
}

void diagnoseDisk(const Snapshot& snapshot, const ResizeMarks& marks, Diagnosis& diagnosis)
{
    const Claim& claim = *diagnosis.claim;
    const bool refused = claim.resize == Claim::Resize::ControllerInfeasible;
    const bool inProgress = claim.resize == Claim::Resize::ControllerInProgress;
    if (refused && claim.allocated && claim.allocated != claim.request)
        return diagnoseUntouched(snapshot, diagnosis);

    const std::optional<Time> began = earlier(diagnosis.since, timeOf(claim.requestOwner));
    const Event* failure = diskFailure(snapshot, claim, began);
    const QString eventError = failure ? failure->message : QString();
    // A passing error is only ever an event, and leaves the condition of an earlier one in place.
    const bool conditionIsCurrent
        = marks.diskError && !(failure && failure->lastSeen > marks.diskError->since && isPassingError(eventError));
    diagnosis.driverError
        = conditionIsCurrent && !marks.diskError->message.isEmpty() ? marks.diskError->message : eventError;

    const auto offlineOnly = "only supports offline expansion"_L1;
    if (refused) {
        diagnosis.cause = Cause::DiskRefused;
        diagnosis.blocked = diagnosis.lowerable = true;
    } else if (eventError.contains(offlineOnly) || diagnosis.driverError.contains(offlineOnly)) {
        diagnosis.cause = Cause::NeedsDetach;
        diagnosis.blocked = true;
        diagnosis.driverError = eventError.contains(offlineOnly) ? eventError : diagnosis.driverError;
    } else if (marks.diskError || failure) {
        diagnosis.cause = Cause::DiskFailing;
        diagnosis.lowerable = !diagnosis.sizes.allocated && (conditionIsCurrent || !inProgress);
    } else if (marks.resizing || inProgress) {
        diagnosis.cause = Cause::DiskGrowing;
        return;
    } else {
        return diagnoseUntouched(snapshot, diagnosis);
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
    const ClaimUsers& users = diagnosis.users = usersOf(snapshot, claim);
    // The resizer's own conditions stay on the claim, and say nothing of how long the node has had.
    if (const std::optional<Time> handedOver = oldestOf({marks.nodePending, marks.nodeError}))
        diagnosis.since = handedOver;
    Cause cause = snapshot.isKnown(Kind::Pod, claim.ns) ? causeByUsers(users) : Cause::PodsUnknown;
    if (cause == Cause::NoPod && askOperators(&Operator::awaitsResize, snapshot, claim) == true)
        cause = Cause::OwnerAwaitsResize;

    // An event outlives the pod that it was about, so it counts only while a pod is trying to mount the claim.
    const bool isTried = cause == Cause::Mounted || cause == Cause::PodNotStarted;
    const Event* failure
        = nodeFailure(snapshot, claim, users.mounting + users.starting + users.readOnly, diagnosis.since);
    diagnosis.driverError = marks.nodeError ? marks.nodeError->message : QString();
    // The kubelet records that a driver grows only volumes that are not in use, and tries again at the next mount.
    const bool recorded = marks.nodeError && !isInUseError(diagnosis.driverError);
    if (failure && (diagnosis.driverError.isEmpty() || !recorded))
        diagnosis.driverError = failure->message;

    // A read-only use makes the kubelet report errors too, but the use is the cause.
    if (cause != Cause::ReadOnly) {
        const bool refused
            = claim.resize == Claim::Resize::NodeInfeasible || (recorded && isInfeasibleError(diagnosis.driverError));
        if (refused)
            cause = Cause::NodeRefused;
        else if (recorded || (isTried && failure))
            cause = Cause::NodeFailing;
    }
    diagnosis.cause = cause;
    diagnosis.blocked = cause == Cause::ReadOnly || cause == Cause::NotMounted || cause == Cause::NodeRefused;
    if (cause == Cause::NodeRefused) {
        diagnosis.lowerable = true;
        diagnosis.sizes.allocated.reset();
    }
    if (cause == Cause::Mounted && claim.resize == Claim::Resize::None
        && !areEventsKnown(snapshot, users.mounting.first()->ref()))
        diagnosis.restartRisk
            = u"the pod's events cannot be read, and only they would show that its node fails to grow PVC %1"_s.arg(
                claim.name);
}

/// Whether only a person can pass on the size in a workload's template.
bool isUnattended(const Snapshot& snapshot, const Sizing& sizing)
{
    const ObjectPtr workload = snapshot.find(sizing.owner);
    return workload && workload->owners.isEmpty();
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
    diagnosis.blocked = diagnosis.cause == Cause::OwnerWantsLess || diagnosis.cause == Cause::ClassForbids
        || (diagnosis.cause == Cause::OwnerHeldUp && diagnosis.control && !diagnosis.control->holdupPasses)
        || (diagnosis.cause == Cause::TemplateOnly && isUnattended(snapshot, sizing));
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
        return u"it has no StorageClass"_s;
    const auto* storageClass = snapshot.find<StorageClass>({}, name);
    if (storageClass && !storageClass->allowsExpansion)
        return u"its StorageClass %1 does not allow expansion"_s.arg(name);
    if (!storageClass && snapshot.isKnown(Kind::StorageClass, {}))
        return u"its StorageClass %1 does not exist"_s.arg(name);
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
        if (claim.allocated > claim.request && (marks.atNode || claim.resize == Claim::Resize::ControllerInProgress))
            sizes.allocated = claim.allocated;
        diagnosis.since = oldestOf({marks.resizing, marks.nodePending, marks.diskError, marks.nodeError});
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
