#include "tests/fixtures/mishaps.h"
#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

struct Mount {
    QString claimName;
    bool readOnly = false; ///< of the claim source; a container's own readOnly makes no difference to a resize
};

QList<Mount> mountsOf(const Manifest& pod)
{
    QList<Mount> mounts;
    for (const Manifest& volume : mountedVolumesOf(pod))
        mounts.append({volume.text("persistentVolumeClaim.claimName"), volume.flag("persistentVolumeClaim.readOnly")});
    return mounts;
}

QList<Mount> runningMountsOf(Pass& pass, const Manifest& claim)
{
    QList<Mount> mounts;
    for (const Manifest& pod : pass.cache.all("Pod", claim.ns())) {
        if (pod.text("status.phase") == "Running")
            mounts += mountsOf(pod);
    }
    mounts.removeIf([&](const Mount& mount) { return mount.claimName != claim.name(); });
    return mounts;
}

bool awaitsNode(const Manifest& claim)
{
    return !conditionOf(claim, "FileSystemResizePending").isEmpty();
}

void growFileSystem(Pass& pass, const Manifest& pod, const Manifest& claim, const Mount& mount)
{
    if (mount.readOnly) {
        recordEvent(pass, pod, "Warning", "FileSystemResizeFailed",
                    "MountVolume.NodeExpandVolume failed: requested read-only file system");
        return;
    }
    const Manifest volume = pass.api.get("PersistentVolume", {}, claim.text("spec.volumeName"));
    const QJsonObject grown{{"capacity", volume.at("spec.capacity")},
                            {"conditions", QJsonValue::Null},
                            {"allocatedResourceStatuses", QJsonValue::Null}};
    pass.api.patchStatus(claim, grown).orThrow();
    for (const Manifest& object : {claim, pod})
        recordEvent(pass, object, "Normal", "FileSystemResizeSuccessful",
                    "MountVolume.NodeExpandVolume succeeded for volume \"" + volume.name() + '"');
}

// Returns why the volume cannot be mounted, or nothing once it is.
QString mountVolume(Pass& pass, const Manifest& pod, const Mount& mount)
{
    const Manifest claim = pass.cache.find("PersistentVolumeClaim", pod.ns(), mount.claimName);
    if (claim.text("status.phase") != "Bound")
        return "PVC is not bound";
    const QList<Mount> others = runningMountsOf(pass, claim);
    if (claim.text("spec.accessModes[0]") == "ReadWriteOncePod" && !others.isEmpty())
        return "volume uses the ReadWriteOncePod access mode and is already in use by another pod";
    if (!awaitsNode(claim))
        return {};
    if (!mount.readOnly
        && std::any_of(others.begin(), others.end(), [](const Mount& other) { return other.readOnly; })) {
        const QString message = "resize of a read-only file system failed";
        const auto addError = [&](Manifest& latest) {
            latest.append("status.conditions", fixtures::condition("NodeResizeError", true, timestamp(), {}, message));
        };
        if (conditionOf(claim, "NodeResizeError").isEmpty())
            pass.api.editStatus(claim, addError).orThrow();
        return message;
    }
    growFileSystem(pass, pod, claim, mount);
    return {};
}

void startPod(Pass& pass, const Manifest& pod)
{
    for (const Mount& mount : mountsOf(pod)) {
        if (const QString obstacle = mountVolume(pass, pod, mount); !obstacle.isEmpty()) {
            recordEvent(pass, pod, "Warning", "FailedMount", obstacle);
            return;
        }
    }
    // Volumes come before images, so a pod that cannot start has grown its file systems all the same.
    if (const QString image = pod.text("spec.containers[0].image");
        image.contains(unpullableImage) || image.contains(unreleasedVersion)) {
        if (!pod.has("status.containerStatuses"))
            pass.api.patchStatus(pod, fixtures::asUnpullable(pod, timestamp()).map("status")).orThrow();
        recordEvent(pass, pod, "Warning", "Failed", "Error: ErrImagePull");
        return;
    }
    const bool runsOnce = pod.text("spec.restartPolicy") != "Always";
    pass.api
        .patchStatus(pod, runsOnce ? QJsonObject{{"phase", "Succeeded"}} : fixtures::runningStatus(pod, timestamp()))
        .orThrow();
}

// A real kubelet takes about a minute to notice. This one takes until its next resync.
void growOnline(Pass& pass, const Manifest& pod)
{
    for (const Mount& mount : mountsOf(pod)) {
        const Manifest claim = pass.cache.find("PersistentVolumeClaim", pod.ns(), mount.claimName);
        if (!awaitsNode(claim)
            || !pass.cache.find("StorageClass", {}, claim.text("spec.storageClassName"))
                    .annotationValue(needsRemountAnnotation)
                    .isEmpty())
            continue;
        if (pass.isResync)
            growFileSystem(pass, pod, claim, mount);
        else
            pass.wantsResync = true;
    }
}

void runPod(Pass& pass, const Manifest& pod)
{
    if (isTerminating(pod)) {
        if (pod.number("metadata.deletionGracePeriodSeconds") > 0)
            pass.api.remove(pod, Manifest(onlyThis(pod)).set("gracePeriodSeconds", 0).json()).orThrow();
    } else if (pod.text("status.phase") == "Pending") {
        startPod(pass, pod);
    } else if (pod.text("status.phase") == "Running") {
        growOnline(pass, pod);
    }
}

/// The kubelet of every node that is Ready. It leaves the readiness of a Running pod alone, so a test can make one
/// unready.
class Kubelet : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& pod : pass.cache.all("Pod")) {
            if (pod.has("spec.nodeName") && !isLost(pass.cache.find("Node", {}, pod.text("spec.nodeName"))))
                pass.attempt([&] { runPod(pass, pod); });
        }
    }
};

const bool kubeletRegistered = registerStandIn<Kubelet>({.name = "kubelet",
                                                         .user = "system:node:sandbox",
                                                         .userAgent = "kubelet/v1.34.3",
                                                         .wakesOn = {"Pod", "PersistentVolumeClaim", "Node"}});

} // namespace
} // namespace tidewatch::sandbox
