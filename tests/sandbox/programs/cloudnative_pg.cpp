#include "tests/fixtures/cloudnative_pg.h"
#include "tests/sandbox/sandbox.h"

#include <QDir>
#include <QFile>

namespace tidewatch::sandbox {
namespace {

Launch prepareCloudNativePg(const Stage& stage)
{
    const Manifest manager = fixtures::postgresOperator(stage.version);
    stage.sandbox.create(manager).orThrow();
    // Given a certificate, it registers no webhook. Nothing then calls the one that it serves.
    const QDir folder(stage.sandbox.filePath("cloudnative-pg"));
    const CertificateFiles files = stage.sandbox.clientCertificate("cloudnative-pg-webhook");
    if (!folder.mkpath("plugins") || !QFile::copy(files.certificate, folder.filePath("apiserver.crt"))
        || !QFile::copy(files.key, folder.filePath("apiserver.key")))
        throw Failure("Cannot fill " + folder.path());
    // It wants a checksum of the program that its image would put into each pod, and finds that in its own folder.
    const QDir binaries(stage.sandbox.filePath("operator"));
    for (const char* name : {"manager_amd64", "manager_arm64"}) {
        if (!binaries.mkpath(".") || !QFile(binaries.filePath(name)).open(QIODevice::WriteOnly))
            throw Failure("Cannot fill " + binaries.path());
    }
    return {{"controller", "--metrics-bind-address=0"},
            {{"OPERATOR_NAMESPACE", manager.ns()},
             {"OPERATOR_IMAGE_NAME", manager.text("spec.template.spec.containers[0].image")},
             {"WEBHOOK_CERT_DIR", folder.path()},
             {"PLUGIN_SOCKET_DIR", folder.filePath("plugins")}}};
}

const bool cloudNativePgProgramRegistered = registerProgram({.name = "cloudnative-pg",
                                                             .executable = "manager",
                                                             .user = "system:serviceaccount:cnpg-system:cnpg-manager",
                                                             .prepare = prepareCloudNativePg});

} // namespace
} // namespace tidewatch::sandbox
