#include "tests/fixtures/kubernetes.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

constexpr char selectedNode[] = "volume.kubernetes.io/selected-node";

struct Placement {
    QString node;         ///< empty while any node will do
    QString obstacle;     ///< why no node will
    bool binding = false; ///< a claim is on its way to a volume
};

QString nodeTiedTo(const Manifest& volume)
{
    return volume.text("spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values[0]");
}

QString usualNodeOf(const Manifest& pod)
{
    return fixtures::nodeOf(pod.name().section('-', -1).toInt());
}

bool satisfies(const Manifest& volume, const Manifest& claim)
{
    return volume.text("spec.storageClassName") == claim.text("spec.storageClassName")
        && volume.text("spec.volumeMode") == claim.text("spec.volumeMode")
        && volume.at("spec.accessModes").toArray().contains(claim.at("spec.accessModes[0]"))
        && bytesIn(volume.at("spec.capacity.storage")) >= bytesIn(claim.at("spec.resources.requests.storage"));
}

// The scheduler only reserves the volume. The real binder then completes the binding.
void reserveVolume(Pass& pass, const Manifest& claim, Placement& placement)
{
    const QList<Manifest> volumes = pass.cache.all("PersistentVolume");
    auto chosen = std::find_if(volumes.begin(), volumes.end(),
                               [&](const Manifest& volume) { return volume.text("spec.claimRef.uid") == claim.uid(); });
    if (chosen == volumes.end()) {
        chosen = std::find_if(volumes.begin(), volumes.end(), [&](const Manifest& volume) {
            return volume.text("status.phase") == "Available" && !volume.has("spec.claimRef") && !isTerminating(volume)
                && satisfies(volume, claim) && (placement.node.isEmpty() || nodeTiedTo(volume) == placement.node);
        });
        if (chosen == volumes.end()) {
            placement.obstacle = "3 node(s) didn't find available persistent volumes to bind";
            return;
        }
        Manifest reserved = fixtures::bound(claim, *chosen).objects().first();
        pass.api.update(reserved.annotate("pv.kubernetes.io/bound-by-controller", "yes")).orThrow();
    }
    placement.node = nodeTiedTo(*chosen);
    placement.binding = true;
}

bool isTakenByAnotherPod(Pass& pass, const Manifest& claim)
{
    const QList<Manifest> pods = pass.cache.all("Pod", claim.ns());
    return claim.text("spec.accessModes[0]") == "ReadWriteOncePod"
        && std::any_of(pods.begin(), pods.end(), [&](const Manifest& pod) {
               return pod.has("spec.nodeName") && !hasFinished(pod) && claimNamesOf(pod).contains(claim.name());
           });
}

void placeClaim(Pass& pass, const Manifest& pod, const QString& claimName, Placement& placement)
{
    const Manifest claim = pass.cache.find("PersistentVolumeClaim", pod.ns(), claimName);
    const Manifest storageClass = pass.cache.find("StorageClass", {}, claim.text("spec.storageClassName"));
    if (claim.isEmpty() || isTerminating(claim)) {
        placement.obstacle
            = "persistentvolumeclaim \"" + claimName + (claim.isEmpty() ? "\" not found" : "\" is being deleted");
    } else if (isTakenByAnotherPod(pass, claim)) {
        placement.obstacle = "3 node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode "
                             "already in-use by another pod";
    } else if (claim.text("status.phase") == "Bound") {
        if (const QString node = nodeTiedTo(pass.cache.find("PersistentVolume", {}, claim.text("spec.volumeName")));
            !node.isEmpty())
            placement.node = node;
    } else if (storageClass.text("volumeBindingMode") != "WaitForFirstConsumer") {
        placement.obstacle = "pod has unbound immediate PersistentVolumeClaims";
    } else if (storageClass.text("provisioner") == "kubernetes.io/no-provisioner") {
        reserveVolume(pass, claim, placement);
    } else {
        placement.binding = true;
        if (claim.annotationValue(selectedNode).isEmpty())
            pass.api.patch(claim, Manifest().annotate(selectedNode, usualNodeOf(pod))).orThrow();
    }
}

void schedule(Pass& pass, const Manifest& pod)
{
    Placement placement;
    for (const QString& claimName : claimNamesOf(pod))
        placeClaim(pass, pod, claimName, placement);
    if (placement.obstacle.isEmpty()) {
        if (!placement.binding)
            pass.api.bind(pod, placement.node.isEmpty() ? usualNodeOf(pod) : placement.node).orThrow();
        return;
    }
    const QString message = "0/3 nodes are available: " + placement.obstacle + '.';
    if (conditionOf(pod, "PodScheduled").text("message") != message) {
        const QJsonArray conditions{fixtures::condition("PodScheduled", false, timestamp(), "Unschedulable", message)};
        pass.api.patchStatus(pod, {{"conditions", conditions}}).orThrow();
    }
    recordEvent(pass, pod, "Warning", "FailedScheduling", message);
}

/// Places pods by their volumes alone.
class Scheduler : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& pod : pass.cache.all("Pod")) {
            if (!pod.has("spec.nodeName") && !isTerminating(pod))
                pass.attempt([&] { schedule(pass, pod); });
        }
    }
};

const bool schedulerRegistered
    = registerStandIn<Scheduler>({.name = "scheduler",
                                  .user = "system:kube-scheduler",
                                  .userAgent = "kube-scheduler/v1.34.3",
                                  .wakesOn = {"Pod", "PersistentVolumeClaim", "PersistentVolume"}});

} // namespace
} // namespace tidewatch::sandbox
