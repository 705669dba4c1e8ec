#include "core/kube/config_file.h"
#include "core/kube/kubeconfig.h"
#include "tests/fuzz/fuzzers.h"

#include <QTemporaryFile>

namespace tidewatch::fuzz {
namespace {

using namespace tidewatch::kube;

/// Resolving such a config would open whichever path the fuzzer had made up.
bool namesAFile(const MergedConfig& config)
{
    for (const ConfigFields& entry : config.clusters.values() + config.users.values()) {
        for (const char* key : {"certificate-authority", "client-certificate", "client-key", "tokenFile"}) {
            if (!entry.node()[key].isNull())
                return true;
        }
    }
    return false;
}

void requireSameWithWindowsLineEnds(const QByteArray& bytes)
{
    if (bytes.contains('\r') || bytes.contains('\0') || !bytes.isValidUtf8())
        return;
    const Result<YamlNode> plain = parseYaml(bytes);
    const Result<YamlNode> windows = parseYaml(QByteArray(bytes).replace("\n", "\r\n"));
    require(plain ? windows && windows->toJson() == plain->toJson() : !windows);
}

} // namespace

void kubeconfig(const QByteArray& bytes)
{
    requireSameWithWindowsLineEnds(bytes);

    QTemporaryFile file;
    require(file.open() && file.write(bytes) == bytes.size() && file.flush());
    const Result<MergedConfig> config = mergeConfigFiles({file.fileName()});
    if (!config || namesAFile(*config))
        return;
    for (const QString& context : config->contexts.keys()) {
        const Result<Endpoint> endpoint = resolveEndpoint({.kubeconfig = file.fileName(), .context = context});
        const QString said = endpoint ? endpoint->server : endpoint.error().message() + endpoint.error().hint;
        require(!said.isEmpty());
        for (const ConfigFields& user : config->users) {
            // An alias can make the token a name too.
            const QString token = user.node()["token"].text;
            if (token.size() >= 16 && bytes.count(token.toUtf8()) == 1 && !bytes.contains('*'))
                require(!said.contains(token));
        }
    }
}

} // namespace tidewatch::fuzz
