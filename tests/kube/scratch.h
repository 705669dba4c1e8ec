#pragma once

#include "core/kube/kubeconfig.h"

#include <QMap>
#include <QTemporaryDir>

namespace tidewatch::testing {

/// Files and environment variables that last for one test.
class Scratch {
public:
    Scratch() = default;
    ~Scratch();

    QString path(const QString& name = {}) const { return m_folder.filePath(name); }
    /// Makes any folders, and returns the path. A file that starts with `#!` can be run.
    QString write(const QString& name, const QByteArray& content) const;
    QByteArray read(const QString& name) const;
    void setVariable(const QByteArray& name, const QString& value);
    /// From the fields of a cluster and a user, each in YAML's flow style without the braces.
    Result<kube::Endpoint> resolve(const QString& cluster, const QString& user,
                                   kube::ConnectionOptions options = {}) const;

private:
    QTemporaryDir m_folder;
    QMap<QByteArray, QByteArray> m_formerVariables;
};

/// A kubeconfig with one context, "test", of cluster "c" and user "u".
QString kubeconfigText(const QString& cluster, const QString& user);

} // namespace tidewatch::testing
