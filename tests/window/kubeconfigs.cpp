#include "tests/window/kubeconfigs.h"

#include "tests/support/files.h"

#include <QJsonDocument>

namespace tidewatch::testing {

QString writeKubeconfig(const sandbox::Sandbox& sandbox, const QList<TestContext>& contexts)
{
    QJsonArray clusters;
    QJsonArray users;
    QJsonArray entries;
    for (const TestContext& context : contexts) {
        const QJsonObject cluster = context.insecure
            ? QJsonObject{{"server", context.server}, {"insecure-skip-tls-verify", true}}
            : QJsonObject{{"server", context.server}, {"certificate-authority", sandbox.caFile()}};
        const QJsonObject entry{{"cluster", context.name}, {"user", context.name}, {"namespace", context.ns}};
        clusters.append(QJsonObject{{"name", context.name}, {"cluster", cluster}});
        users.append(QJsonObject{{"name", context.name}, {"user", context.user}});
        entries.append(QJsonObject{{"name", context.name}, {"context", entry}});
    }
    const QJsonObject config{{"apiVersion", "v1"},   {"kind", "Config"}, {"current-context", contexts.first().name},
                             {"clusters", clusters}, {"users", users},   {"contexts", entries}};
    const QString path = sandbox.filePath("config.json");
    return storeFile(path, QJsonDocument(config).toJson()) ? path : QString();
}

QJsonObject loginScript(const QString& script)
{
    const QJsonObject exec{
        {"apiVersion", "client.authentication.k8s.io/v1beta1"}, {"command", "sh"}, {"args", QJsonArray{"-c", script}}};
    return {{"exec", exec}};
}

} // namespace tidewatch::testing
