#include "tests/kube/scratch.h"

#include <QSaveFile>

namespace tidewatch::testing {

Scratch::~Scratch()
{
    for (const auto& [name, value] : m_formerVariables.asKeyValueRange()) {
        if (value.isNull())
            qunsetenv(name);
        else
            qputenv(name, value);
    }
}

QString Scratch::write(const QString& name, const QByteArray& content) const
{
    QDir().mkpath(QFileInfo(path(name)).path());
    QSaveFile file(path(name));
    if (!file.open(QIODevice::WriteOnly) || file.write(content) < 0 || !file.commit())
        qFatal("Cannot write %s", qPrintable(path(name)));
    if (content.startsWith("#!"))
        QFile::setPermissions(path(name), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    return path(name);
}

QByteArray Scratch::read(const QString& name) const
{
    QFile file(path(name));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

void Scratch::setVariable(const QByteArray& name, const QString& value)
{
    if (!m_formerVariables.contains(name))
        m_formerVariables.insert(name, qgetenv(name));
    qputenv(name, value.toUtf8());
}

Result<kube::Endpoint> Scratch::resolve(const QString& cluster, const QString& user,
                                        kube::ConnectionOptions options) const
{
    options.kubeconfig = write(u"config"_s, kubeconfigText(cluster, user).toUtf8());
    return kube::resolveEndpoint(options);
}

QString kubeconfigText(const QString& cluster, const QString& user)
{
    return uR"(apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {%1}}]
users: [{name: u, user: {%2}}]
)"_s.arg(cluster, user);
}

} // namespace tidewatch::testing
