#include "tests/fixtures/kubernetes.h"
#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/sandbox/stand_ins/objects.h"

namespace tidewatch::sandbox {
namespace {

QString conditionTimeFor(Pass& pass, const Manifest& claim)
{
    const Manifest storageClass = pass.cache.find("StorageClass", {}, claim.text("spec.storageClassName"));
    const bool backdates = !storageClass.annotationValue(backdatesAnnotation).isEmpty();
    return QDateTime::currentDateTimeUtc().addSecs(backdates ? -6 * 60 : 0).toString(Qt::ISODate);
}

void refuseToGrow(Pass& pass, const Manifest& claim)
{
    if (!conditionOf(claim, "ControllerResizeError").isEmpty())
        return;
    const QString error = QString("rpc error: code = OutOfRange desc = the largest disk is ") + largestDisk;
    Manifest status;
    status.set("allocatedResources.storage", claim.at("spec.resources.requests.storage"))
        .set("allocatedResourceStatuses.storage", "ControllerResizeInfeasible")
        .append("conditions",
                fixtures::condition("ControllerResizeError", true, conditionTimeFor(pass, claim), {}, error));
    pass.api.patchStatus(claim, status.json()).orThrow();
    recordEvent(pass, claim, "Warning", "VolumeResizeFailed", error);
}

void growDisk(Pass& pass, const Manifest& claim)
{
    const QJsonValue size = claim.at("spec.resources.requests.storage");
    const Manifest volume = pass.cache.find("PersistentVolume", {}, claim.text("spec.volumeName"));
    if (volume.text("spec.csi.driver") != fixtures::csiDriver
        || bytesIn(size) <= bytesIn(volume.at("spec.capacity.storage")))
        return;
    if (bytesIn(size) > bytesIn(largestDisk))
        return refuseToGrow(pass, claim);
    pass.api.patch(volume, Manifest().set("spec.capacity.storage", size)).orThrow();
    // Resizing stays beside the newer condition until the kubelet clears both.
    const QString since = conditionTimeFor(pass, claim);
    const Manifest handedOver = fixtures::nodeResizePending(size.toString(), since);
    const QJsonArray conditions{fixtures::condition("Resizing", true, since), handedOver.at("conditions[0]")};
    pass.api.patchStatus(claim, Manifest(handedOver).set("conditions", conditions).json()).orThrow();
    recordEvent(pass, claim, "Normal", "Resizing", "External resizer is resizing volume " + volume.name());
    recordEvent(pass, claim, "Normal", "FileSystemResizeRequired", "Require file system resize of volume on node");
}

// All that is left to do beside the real resizer.
void backdateConditions(Pass& pass, const Manifest& claim)
{
    const QString time = conditionTimeFor(pass, claim);
    const QString stamp = conditionOf(claim, "FileSystemResizePending").text("lastTransitionTime");
    if (stamp <= time)
        return;
    const auto backdate = [&](Manifest& latest) {
        for (qsizetype index = 0; index < latest.items("status.conditions").size(); ++index)
            latest.set(QString("status.conditions[%1].lastTransitionTime").arg(index), time);
    };
    pass.api.editStatus(claim, backdate).orThrow();
}

/// The controller half of an expansion under `csiDriver`. The kubelet does the rest.
class Resizer : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& claim : pass.cache.all("PersistentVolumeClaim")) {
            if (claim.text("status.phase") == "Bound")
                pass.attempt([&] { (pass.cast.contains("csi-resizer") ? backdateConditions : growDisk)(pass, claim); });
        }
    }
};

const bool resizerRegistered = registerStandIn<Resizer>({.name = "resizer",
                                                         .user = "system:serviceaccount:kube-system:csi-resizer",
                                                         .userAgent = "csi-resizer/v1.14.0",
                                                         .wakesOn = {"PersistentVolumeClaim"}});

} // namespace
} // namespace tidewatch::sandbox
