#include "core/rules/expansion/wording.h"

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/mirror/records/volume.h"

namespace tidewatch::expansion {
namespace {

QString podsNamed(const QList<const Pod*>& pods)
{
    return (pods.size() == 1 ? "pod " : "pods ") + listed(textsOf(pods, &Pod::name), 3);
}

QString sizesSentence(const Diagnosis& diagnosis)
{
    const Sizes& sizes = diagnosis.sizes;
    QStringList parts;
    if (diagnosis.sizing && sizes.wanted)
        parts.append(diagnosis.sizing->ownerTitle() + " wants " + sizes.wanted->describe());
    parts.append("the PVC requests " + sizes.request.describe());
    parts.append(sizes.volume ? "the volume has " + sizes.volume->describe() : u"the volume cannot be read"_s);
    parts.append("the PVC's capacity is " + sizes.capacity.describe());
    return capitalized(listed(parts)) + u'.';
}

Explanation explainQueue(const Family& family, const Diagnosis& diagnosis)
{
    const Diagnosis& head = *family.find(diagnosis.waitsFor);
    Explanation text{u"PVC %1 is queued behind %2: the operator grows one member at a time."_s.arg(
        diagnosis.claim->name, diagnosis.waitsFor)};
    if (head.stage() != Stage::Done) {
        text.advice = u"Complete the expansion of %1. This PVC then follows by itself."_s.arg(diagnosis.waitsFor);
        return text;
    }
    text.evidence = {u"The driver rounded %1 up to %2, and the operator waits for exactly %3."_s.arg(
        diagnosis.waitsFor, head.sizes.capacity.toString(), head.sizes.request.toString())};
    text.advice = u"Set the size to %1, so that the operator moves on."_s.arg(head.sizes.capacity.toString());
    return text;
}

Explanation explainOwner(const Family& family, const Diagnosis& diagnosis, const Sizing& sizing,
                         const Snapshot& snapshot)
{
    const QString& name = diagnosis.claim->name;
    const QString owner = sizing.ownerTitle();
    const QString wanted = diagnosis.sizes.wanted.value_or(Quantity()).describe();
    const QString wants = u"%1 wants %2 for PVC %3"_s.arg(owner, wanted, name);
    const SizeControl control = diagnosis.control.value_or(SizeControl());
    switch (diagnosis.cause) {
    case Cause::OwnerWantsLess:
        return {wants + ", which is less than the " + diagnosis.sizes.capacity.describe() + " that its disk has.",
                {u"Volumes never shrink, so the operator cannot apply this size."_s},
                u"Write %1 into %2, so that it says what is there, or set a larger size."_s.arg(
                    diagnosis.sizes.capacity.toString(), owner)};
    case Cause::ClassForbids:
        return {
            wants + ", but " + classObjection(snapshot, *diagnosis.claim).value_or(QString()) + u'.',
            {u"The API server refuses a larger request unless the PVC's class has allowVolumeExpansion: true."_s},
            u"If the driver can grow volumes, set allowVolumeExpansion on the class. If not, move the data to a larger volume, or put %1 back in %2."_s
                .arg(diagnosis.sizes.request.toString(), owner)};
    case Cause::TemplateOnly:
        return {wants + ", but a StatefulSet applies its template to new PVCs only.",
                {},
                u"Set the size on the PVC itself."_s};
    case Cause::OwnerHeldUp: return {wants + ", but " + control.holdup + u'.', {}, control.remedy};
    case Cause::Queued: return explainQueue(family, diagnosis);
    default:
        return {
            wants + ", and its operator has not raised the request.",
            {},
            u"Read the operator's log and the events of %1. A storage quota in the namespace can refuse the request."_s
                .arg(owner)};
    }
}

Explanation explainLag(const Diagnosis& diagnosis, const SizeOperation& operation)
{
    const Quantity target = operation.target;
    const Sizes& sizes = diagnosis.sizes;
    Explanation text{u"PVC %1 has grown to %2, but operation %3 cannot see that it is done."_s.arg(
        diagnosis.claim->name, sizes.capacity.describe(), operation.object.name)};
    text.advice
        = u"The volume needs nothing more. The operation ends as Failed after %1, and nothing is rolled back."_s.arg(
            describeDuration(operation.limit));
    if (sizes.request != target) {
        text.evidence = {u"The operation waits for a request of exactly %1."_s.arg(target.toString())};
    } else if (sizes.capacity != target) {
        text.evidence = {u"The driver rounded %1 up, and %2 waits for exactly that capacity."_s.arg(
            target.toString(), operation.exactReleases)};
    } else {
        text.evidence = {u"%1 should have ended the operation by now, one way or the other."_s.arg(operation.product)};
        text.advice = u"The volume needs nothing more. Check that %1 is running."_s.arg(operation.product);
    }
    return text;
}

Explanation explainNoResizer(const Snapshot& snapshot, const Diagnosis& diagnosis)
{
    Explanation text{u"PVC %1 requests %2, and no resizer has picked that up."_s.arg(
                         diagnosis.claim->name, diagnosis.sizes.request.describe()),
                     {u"The PVC has no resize condition for this request. A restart would change nothing."_s},
                     u"Check that the storage driver can grow volumes and that its resizer is running."_s};
    const auto* volume = snapshot.find<Volume>({}, diagnosis.claim->volumeName);
    if (volume && volume->source == Volume::Source::Csi) {
        text.advice = u"Check that the csi-resizer container of driver %1 is running, and read its log."_s.arg(
            volume->csiDriver);
    } else if (volume && volume->source != Volume::Source::Other) {
        text.evidence.append(
            u"PV %1 is a local, hostPath or NFS volume. Kubernetes has no resizer for those."_s.arg(volume->name));
        text.advice = u"Move the data to a larger volume. Editing the volume's capacity by hand grows nothing."_s;
    }
    if (const Claim& claim = *diagnosis.claim; claim.resize == Claim::Resize::ControllerInfeasible && claim.allocated)
        text.evidence.append(
            u"The refusal on the PVC is of an earlier request, for %1."_s.arg(claim.allocated->describe()));
    if (const auto objection = classObjection(snapshot, *diagnosis.claim))
        text.evidence.append(capitalized(*objection) + u'.');
    return text;
}

QString smallerSize(const Diagnosis& diagnosis)
{
    return u"set a smaller size that is still above %1"_s.arg(diagnosis.sizes.capacity.describe());
}

Explanation explainDiskFailure(const Diagnosis& diagnosis, const QString& growth)
{
    Explanation text{
        "The driver fails to grow " + growth + u'.',
        {},
        u"Remove the cause that the driver names. The resizer retries by itself, at worst 5 minutes later."_s};
    if (diagnosis.lowerable)
        text.advice += " Or " + smallerSize(diagnosis) + u'.';
    else if (!diagnosis.sizes.allocated)
        text.evidence.append(
            u"The resizer takes this for a passing error, and would go on to %1 even if the request were lowered."_s
                .arg(diagnosis.sizes.request.describe()));
    return text;
}

Explanation explainDisk(const Snapshot& snapshot, const Diagnosis& diagnosis, bool young)
{
    const QString growth
        = u"the disk of PVC %1 to %2"_s.arg(diagnosis.claim->name, diagnosis.sizes.underWay().describe());
    switch (diagnosis.cause) {
    case Cause::ClassWithdrew:
        return {
            "Nothing is growing " + growth + ", and " + classObjection(snapshot, *diagnosis.claim).value_or(QString())
                + u'.',
            {u"No resizer has picked the request up. A restart would change nothing."_s},
            u"Ask whoever runs the storage whether its driver can grow volumes. If it cannot, move the data to a larger volume."_s};
    case Cause::DiskGrowing:
        if (young)
            return {"The driver is growing " + growth + u'.'};
        return {
            "The resizer began to grow " + growth + ", and has not finished.",
            {u"No error is on record. Before Kubernetes 1.31 a driver's errors show only in events, which expire."_s},
            u"Read the log of the driver's csi-resizer container. A very large disk may just need longer."_s};
    case Cause::DiskFailing: return explainDiskFailure(diagnosis, growth);
    case Cause::DiskRefused:
        return {"The driver refuses to grow " + growth + u'.',
                {u"The resizer has marked the request as infeasible."_s},
                capitalized(smallerSize(diagnosis)) + u'.'};
    case Cause::NeedsDetach:
        return {
            "The driver will grow " + growth + " only while no pod uses it.",
            {},
            u"Stop every pod that uses the PVC until the volume has grown, then start it again. A restart is not enough: the new pod attaches the disk too soon."_s};
    default: return explainNoResizer(snapshot, diagnosis);
    }
}

QString mountsOf(const Container& container)
{
    QStringList mounts;
    for (const Container::Mount& mount : container.mounts) {
        if (!mount.volume.startsWith("kube-api-access-"))
            mounts.append(mount.volume + " at " + mount.path);
    }
    return u"Container %1 mounts %2."_s.arg(container.name, mounts.isEmpty() ? u"nothing"_s : listed(mounts, 8));
}

QString lastingRemedy(const Diagnosis& diagnosis, const QString& volumeName)
{
    const QString list = diagnosis.claim->volumeMode == VolumeMode::Block ? u"volumeDevices"_s : u"volumeMounts"_s;
    return u"As a lasting fix, add %1 to a container's %2 in %3."_s.arg(volumeName, list,
                                                                        diagnosis.sizing.value_or(Sizing()).mountsAt);
}

Explanation explainNotMounted(const Diagnosis& diagnosis, const QString& grown)
{
    const Pod& pod = *diagnosis.users.declaring.first();
    const QString volumeName = std::ranges::find(pod.volumes, diagnosis.claim->name, &PodVolume::claimName)->name;
    Explanation text{
        grown + u", but no container of pod %1 mounts it, so no restart can finish the expansion."_s.arg(pod.name)};
    text.evidence.append(
        u"The pod declares the PVC as volume %1. The kubelet neither mounts nor grows a volume that no container uses."_s
            .arg(volumeName));
    for (const Container& container : pod.containers)
        text.evidence.append(mountsOf(container));
    if (const QStringList scratch = emptyDirMounts(pod); !scratch.isEmpty())
        text.evidence.append(
            u"What the pod writes under %1 is in an emptyDir, and a restart would erase it."_s.arg(listed(scratch)));
    text.advice = (pod.node.isEmpty() ? u"Once the pod is on a node, mount the PVC from a helper pod. "_s
                                      : u"Mount the PVC once from a helper pod; the database keeps running. "_s)
        + lastingRemedy(diagnosis, volumeName);
    return text;
}

Explanation explainNotStarted(const Pod& pod, const QString& grown)
{
    Explanation text{grown + u", and pod %1, which would mount it, is not running."_s.arg(pod.name),
                     {},
                     u"Get the pod running. The expansion finishes when the PVC is mounted."_s};
    if (const auto why = pod.whyUnschedulable())
        text.evidence.append("The pod cannot be scheduled: " + *why);
    else if (!pod.waitingReason.isEmpty())
        text.evidence.append(u"The pod is waiting with reason %1."_s.arg(pod.waitingReason));
    return text;
}

Explanation explainNodeRefusal(const Diagnosis& diagnosis)
{
    const Claim& claim = *diagnosis.claim;
    const Quantity refused = claim.allocated.value_or(diagnosis.nodeTarget());
    Explanation text{
        u"The driver calls %1 infeasible for PVC %2, so the node fails to grow it."_s.arg(refused.describe(),
                                                                                          claim.name),
        {u"With a driver that grows volumes on the node only, as those for local disks do, the disk has not grown: the volume's capacity is raised before the node is asked."_s},
        capitalized(smallerSize(diagnosis)) + u", or make room on the node."_s};
    if (claim.request < refused)
        text.advice
            = u"The request is now %1. If that is not taken up within 5 minutes, check that the resizer is running."_s
                  .arg(claim.request.describe());
    text.advice += u" If the driver grew the disk before it asked the node, only a repair on the node helps."_s;
    return text;
}

Explanation explainAwaitedResize(const Diagnosis& diagnosis, const OwnerRef& owner, const QString& grown)
{
    return {
        grown
            + u", and the rest of the resize needs a pod, but %1 %2 makes none while it waits for the resize."_s.arg(
                owner.kind, owner.name),
        {u"PVC %1 keeps the condition Resizing until a node mounts it, and the operator waits for that condition to go."_s
             .arg(diagnosis.claim->name)},
        u"Mount the PVC once from a helper pod; the operator then makes the member's pod. As a lasting fix, upgrade the operator."_s};
}

Explanation explainNode(const Diagnosis& diagnosis, bool young)
{
    const QString grown
        = u"The disk of PVC %1 has grown to %2"_s.arg(diagnosis.claim->name, diagnosis.nodeTarget().describe());
    const QString follower
        = diagnosis.claim->volumeMode == VolumeMode::Block ? u"the device on the node"_s : u"the file system"_s;
    const ClaimUsers& users = diagnosis.users;
    switch (diagnosis.cause) {
    case Cause::NodeFailing:
        return {
            grown + ", but the node fails to grow " + follower + u'.',
            {},
            u"Repair what the error names on the node or in the driver; the kubelet's log has more. Do not restart the pod: the same error can keep it from mounting the volume again."_s};
    case Cause::NodeRefused: return explainNodeRefusal(diagnosis);
    case Cause::OwnerAwaitsResize: return explainAwaitedResize(diagnosis, *diagnosis.claim->controller(), grown);
    case Cause::Mounted:
        if (young)
            return {grown + ", and " + follower + " has yet to follow.",
                    {u"For a mounted volume the kubelet usually does that within a minute or two, with no restart."_s}};
        return {grown + ", but " + follower + " has not followed while it is in use by " + podsNamed(users.mounting)
                    + u'.',
                {u"The kubelet would have grown it by now if the driver could do that while it is mounted."_s},
                u"Restart the pod, so that the volume is mounted afresh."_s};
    case Cause::NotMounted: return explainNotMounted(diagnosis, grown);
    case Cause::ReadOnly:
        return {grown + ", but it is used read-only by " + podsNamed(users.readOnly) + ", so no node may grow it.",
                {u"The pod sets persistentVolumeClaim.readOnly. Neither a restart nor a second pod beside it helps."_s},
                u"Remove readOnly from the pod's claim source, and set it on the container's mount instead."_s};
    case Cause::PodNotStarted: return explainNotStarted(*users.starting.first(), grown);
    case Cause::PodsUnknown:
        return {grown + ". Pods cannot be read, so there is no telling why " + follower + " has not followed."};
    default:
        return {grown + ", and no pod uses it.",
                {},
                u"Nothing needs doing: the next pod that mounts it finishes the expansion."_s};
    }
}

/// Where the sizes are not in the order that an expansion gives them.
QStringList sizeRemarks(const Diagnosis& diagnosis)
{
    const Sizes& sizes = diagnosis.sizes;
    QStringList remarks;
    if (sizes.allocated) {
        remarks.append(
            (diagnosis.stage() == Stage::Disk
                 ? u"The request was lowered to %1, but the resizer is still working towards %2, the size in status.allocatedResources. A disk that reaches it cannot shrink."_s
                 : u"The request was lowered to %1 after the resizer had begun on %2, so the PVC ends up with that."_s)
                .arg(sizes.request.describe(), sizes.allocated->describe()));
    }
    if (diagnosis.stage() == Stage::FileSystem && diagnosis.nodeTarget() < sizes.request)
        remarks.append(u"The resizer holds the request for %1 until the node has finished %2."_s.arg(
            sizes.request.describe(), diagnosis.nodeTarget().describe()));
    if (diagnosis.sizing && diagnosis.sizing->rollout != Sizing::Rollout::Never && sizes.wanted
        && *sizes.wanted < sizes.request && diagnosis.stage() != Stage::Done)
        remarks.append(
            u"%1 wants less than this PVC requests, so its other PVCs will not follow. If the size was put back from Git, change it there."_s
                .arg(diagnosis.sizing->ownerTitle()));
    return remarks;
}

Explanation explainCause(const Snapshot& snapshot, const Family& family, const Diagnosis& diagnosis, bool young)
{
    if (diagnosis.stage() == Stage::Disk)
        return explainDisk(snapshot, diagnosis, young);
    if (diagnosis.stage() == Stage::FileSystem)
        return explainNode(diagnosis, young);
    const Sizing sizing = diagnosis.sizing.value_or(Sizing());
    if (diagnosis.cause == Cause::OperationLagging && family.operation)
        return explainLag(diagnosis, *family.operation);
    return explainOwner(family, diagnosis, sizing, snapshot);
}

} // namespace

Explanation explain(const Snapshot& snapshot, const Family& family, const Diagnosis& diagnosis, Time now)
{
    const bool young = diagnosis.verdict(now) == Verdict::InProgress;
    Explanation text = explainCause(snapshot, family, diagnosis, young);
    text.evidence = sizeRemarks(diagnosis) + text.evidence;
    if (!diagnosis.driverError.isEmpty())
        text.evidence.prepend(u"The driver's error: \"%1\""_s.arg(diagnosis.driverError));
    text.evidence.prepend(sizesSentence(diagnosis));

    const bool mayPass
        = diagnosis.cause == Cause::NoResizer || diagnosis.cause == Cause::OwnerSilent || text.advice.isEmpty();
    if (young && mayPass)
        text.advice = u"Wait. This expansion is less than 5 minutes old."_s;
    return text;
}

QStringList emptyDirMounts(const Pod& pod)
{
    QStringList mounts;
    for (const Container& container : pod.containers) {
        for (const Container::Mount& mount : container.mounts) {
            const PodVolume* volume = firstWith(pod.volumes, &PodVolume::name, mount.volume);
            if (volume && volume->source == PodVolume::Source::EmptyDir)
                mounts.append(u"%1 (%2)"_s.arg(mount.path, mount.volume));
        }
    }
    mounts.removeDuplicates();
    return mounts;
}

} // namespace tidewatch::expansion
