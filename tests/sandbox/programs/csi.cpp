#include "tests/sandbox/sandbox.h"
#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/sandbox/stand_ins/objects.h"

namespace tidewatch::sandbox {
namespace {

// Its volumes are empty folders, and nothing asks it to mount one.
Launch prepareHostpathDriver(const Stage& stage)
{
    return {{QString("--drivername=") + fixtures::csiDriver, "--endpoint=unix://" + stage.plane.filePath("csi.sock"),
             "--statedir=" + stage.plane.filePath("csi-volumes"), "--nodeid=" + fixtures::nodeOf(0),
             "--enable-topology=false", "--max-volume-size=" + QString::number(qint64(bytesIn(largestDisk)))}};
}

Launch prepareCsiSidecar(const Stage& stage)
{
    if (!stage.sandbox.cast().contains("csi-hostpath"))
        throw Failure("The CSI provisioner and resizer need csi-hostpath beside them.");
    stage.sandbox.standIn("csi-hostpath");
    return {{"--kubeconfig=" + stage.kubeconfig, "--csi-address=" + stage.plane.filePath("csi.sock"),
             "--kube-api-qps=200", "--kube-api-burst=200", "--timeout=2m", "--retry-interval-max=5s"}};
}

const bool hostpathProgramRegistered = registerProgram({.name = "csi-hostpath",
                                                        .executable = "hostpathplugin",
                                                        .user = "system:serviceaccount:kube-system:csi-hostpath",
                                                        .prepare = prepareHostpathDriver,
                                                        .partOf = "provisioner"});

const bool csiProvisionerProgramRegistered
    = registerProgram({.name = "csi-provisioner",
                       .executable = "csi-provisioner",
                       .user = "system:serviceaccount:kube-system:csi-provisioner",
                       .prepare = prepareCsiSidecar,
                       .partOf = "provisioner"});

const bool csiResizerProgramRegistered = registerProgram({.name = "csi-resizer",
                                                          .executable = "csi-resizer",
                                                          .user = "system:serviceaccount:kube-system:csi-resizer",
                                                          .prepare = prepareCsiSidecar,
                                                          .partOf = "resizer"});

} // namespace
} // namespace tidewatch::sandbox
