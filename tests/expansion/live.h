#pragma once

#include "tests/expansion/situation.h"
#include "tests/sandbox/scenes/parts.h"
#include "tests/support/plugin.h"

namespace tidewatch::testing {

/// One claim on a sandbox's server, and the plugin's commands for it.
struct LiveClaim {
    sandbox::Sandbox& sandbox;
    QString ns;
    QString name;

    fixtures::Manifest get() const { return sandbox.api().get("PersistentVolumeClaim", ns, name); }
    QString capacity() const { return get().text("status.capacity.storage"); }
    fixtures::Manifest pod(const QString& podName) const { return sandbox.api().get("Pod", ns, podName); }

    PluginRun scan() const { return runPlugin(sandbox.kubeconfig(), {"scan", "-n", ns, "-o", "json"}); }
    QString verdict() const { return scan().finding("stuck-expansion", name)["verdict"].toString("none"); }

    /// Forgets the writes so far, and starts `fix` with just these flags.
    std::unique_ptr<QProcess> startUnconfirmed(const QStringList& flags) const
    {
        sandbox.audit().forget();
        return startPlugin(sandbox.kubeconfig(), QStringList{"fix", "pvc/" + name, "-n", ns} + flags);
    }
    std::unique_ptr<QProcess> start(const QString& action, const QStringList& flags = {}) const
    {
        return startUnconfirmed(QStringList{"--action", action, "--confirm", name} + flags);
    }
    PluginRun fix(const QString& action, const QStringList& flags = {}) const
    {
        return finishPlugin(*start(action, flags));
    }
    /// The real writes of the latest fix.
    QString writes() const { return sandbox.auditedWrites().summaries().join("; "); }
};

/// Keeps a stand-in still for as long as it lives.
class Paused {
public:
    Paused(sandbox::Sandbox& sandbox, const QString& standIn)
        : m_runner(sandbox.standIn(standIn))
    {
        m_runner.pause();
    }
    ~Paused() { m_runner.resume(); }
    Q_DISABLE_COPY_MOVE(Paused)

private:
    sandbox::Runner& m_runner;
};

} // namespace tidewatch::testing

#define TIDEWATCH_EXITS(run, code) QVERIFY2((run).exitCode == (code), (run).transcript())
