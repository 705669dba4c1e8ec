#include "tests/fixtures/kubernetes.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

constexpr char diskFinalizer[] = "external-provisioner.volume.kubernetes.io/finalizer";

void provision(Pass& pass, const Manifest& claim)
{
    const Manifest storageClass = pass.cache.find("StorageClass", {}, claim.text("spec.storageClassName"));
    const QString name = "pvc-" + claim.uid();
    // The binder sets this annotation once it has found no volume, and under WaitForFirstConsumer a node is chosen.
    if (pass.cast.contains("csi-provisioner")
        || claim.annotationValue("volume.kubernetes.io/storage-provisioner") != fixtures::csiDriver
        || storageClass.isEmpty() || !pass.cache.find("PersistentVolume", {}, name).isEmpty())
        return;
    Manifest volume = fixtures::bound(claim).objects().first();
    volume.set("metadata.name", name)
        .set("spec.csi.volumeHandle", name)
        .set("spec.persistentVolumeReclaimPolicy", storageClass.at("reclaimPolicy"));
    pass.api.create(volume).orThrow();
}

// The finalizer keeps a bound volume under policy Delete until its disk is gone.
void keepDiskFinalizer(Pass& pass, const Manifest& volume)
{
    if (volume.annotationValue("pv.kubernetes.io/provisioned-by") != fixtures::csiDriver
        || pass.cast.contains("csi-provisioner"))
        return;
    QStringList finalizers = volume.at("metadata.finalizers").toVariant().toStringList();
    const bool deletes = volume.text("spec.persistentVolumeReclaimPolicy") == "Delete";
    const QString phase = volume.text("status.phase");
    if (finalizers.contains(diskFinalizer) && (!deletes || (isTerminating(volume) && phase == "Released")))
        finalizers.removeAll(diskFinalizer);
    else if (!finalizers.contains(diskFinalizer) && deletes && phase == "Bound" && !isTerminating(volume))
        finalizers.append(diskFinalizer);
    else
        return;
    pass.api.update(Manifest(volume).set("metadata.finalizers", QJsonArray::fromStringList(finalizers))).orThrow();
}

Manifest wiped(const Manifest& volume)
{
    const QString provisioner = "pv.kubernetes.io/provisioned-by";
    return Manifest("v1", volume.kind(), {}, volume.name())
        .annotate(provisioner, volume.annotationValue(provisioner))
        .set("spec", volume.at("spec"))
        .remove("spec.claimRef");
}

// The scheduler can miss that a new volume has become Available, and then tries its pod again only after five minutes.
// Any change to the volume wakes it. False once there is no need.
bool remindScheduler(Pass& pass, const QString& volumeName)
{
    const Manifest volume = pass.cache.find("PersistentVolume", {}, volumeName);
    const QList<Manifest> pods = pass.cache.all("Pod");
    if (volume.isEmpty() || volume.has("spec.claimRef")
        || std::all_of(pods.begin(), pods.end(), [](const Manifest& pod) { return pod.has("spec.nodeName"); }))
        return false;
    pass.wantsResync = true;
    if (pass.isResync)
        pass.api.patch(volume, Manifest().annotate("sandbox/reminded", timestamp()));
    return true;
}

/// The provisioners of `csiDriver` and of local disks. Both destroy a Released volume whose policy is Delete. The
/// first also makes volumes for claims; the second publishes the wiped disk again, under the same name. Beside the
/// real CSI provisioner, only the second plays.
class Provisioner : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& claim : pass.cache.all("PersistentVolumeClaim")) {
            if (!claim.has("spec.volumeName") && !isTerminating(claim))
                pass.attempt([&] { provision(pass, claim); });
        }
        for (const Manifest& volume : pass.cache.all("PersistentVolume")) {
            if (volume.text("status.phase") == "Released"
                && volume.text("spec.persistentVolumeReclaimPolicy") == "Delete" && !isTerminating(volume))
                pass.attempt([&] { destroy(pass, volume); });
            else
                pass.attempt([&] { keepDiskFinalizer(pass, volume); });
        }
        m_published.removeIf([&pass](const QString& name) { return !remindScheduler(pass, name); });
        for (const QString& name : m_wiped.keys()) {
            if (pass.cache.find("PersistentVolume", {}, name).isEmpty())
                m_published.append(pass.api.create(m_wiped.take(name)).orThrow().name());
        }
    }

private:
    void destroy(Pass& pass, const Manifest& volume)
    {
        const QString provisioner = volume.annotationValue("pv.kubernetes.io/provisioned-by");
        const bool isLocal = provisioner.startsWith(fixtures::localProvisioner);
        if (!isLocal && (provisioner != fixtures::csiDriver || pass.cast.contains("csi-provisioner")))
            return;
        pass.api.remove(volume, onlyThis(volume)).orThrow();
        if (isLocal)
            m_wiped.insert(volume.name(), wiped(volume));
    }

    QMap<QString, Manifest> m_wiped; ///< waiting for the old object to go
    QStringList m_published;         ///< and not yet taken
};

const bool provisionerRegistered
    = registerStandIn<Provisioner>({.name = "provisioner",
                                    .user = "system:serviceaccount:kube-system:provisioner",
                                    .userAgent = "provisioner/v1.0.0",
                                    .wakesOn = {"PersistentVolumeClaim", "PersistentVolume"}});

} // namespace
} // namespace tidewatch::sandbox
