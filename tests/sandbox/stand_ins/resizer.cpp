#include "tests/fixtures/kubernetes.h"
#include "tests/sandbox/stand_ins/objects.h"

namespace tidewatch::sandbox {
namespace {

void growDisk(Pass& pass, const Manifest& claim)
{
    const QJsonValue size = claim.at("spec.resources.requests.storage");
    const Manifest volume = pass.cache.find("PersistentVolume", {}, claim.text("spec.volumeName"));
    if (volume.text("spec.csi.driver") != fixtures::csiDriver
        || bytesIn(size) <= bytesIn(volume.at("spec.capacity.storage")))
        return;
    pass.api.patch(volume, Manifest().set("spec.capacity.storage", size)).orThrow();
    pass.api.patchStatus(claim, fixtures::nodeResizePending(size.toString(), timestamp())).orThrow();
    recordEvent(pass, claim, "Normal", "FileSystemResizeRequired", "Require file system resize of volume on node");
}

/// The controller half of an expansion under `csiDriver`. The kubelet does the rest.
class Resizer : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& claim : pass.cache.all("PersistentVolumeClaim")) {
            if (claim.text("status.phase") == "Bound")
                pass.attempt([&] { growDisk(pass, claim); });
        }
    }
};

const bool resizerRegistered = registerStandIn<Resizer>({.name = "resizer",
                                                         .user = "system:serviceaccount:kube-system:csi-resizer",
                                                         .userAgent = "csi-resizer/v1.14.0",
                                                         .wakesOn = {"PersistentVolumeClaim"}});

} // namespace
} // namespace tidewatch::sandbox
