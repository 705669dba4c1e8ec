#pragma once

#include <QJsonObject>
#include <QProcess>

#include <memory>

namespace tidewatch::testing {

struct PluginRun {
    int exitCode = -1;
    QString out;
    QString err;

    QJsonObject json() const;
    /// The finding of `rule` about the object called `name`, from `-o json`; empty if there is none.
    QJsonObject finding(const QString& rule, const QString& name) const;
    /// For a failure message.
    QByteArray transcript() const;
};

/// Starts the built kubectl-tidewatch with no terminal, for a test that interrupts it.
std::unique_ptr<QProcess> startPlugin(const QString& kubeconfig, const QStringList& arguments);
/// Waits for it, keeping the event loop running.
PluginRun finishPlugin(QProcess& process);
PluginRun runPlugin(const QString& kubeconfig, const QStringList& arguments);

} // namespace tidewatch::testing
