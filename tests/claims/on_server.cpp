#include "tests/claims/on_server.h"

namespace tidewatch::testing {

ScaledInCluster::ScaledInCluster(sandbox::Sandbox& sandbox, const QList<int>& retired, const EstateEdit& edit)
    : m_sandbox(sandbox)
{
    static int count = 0;
    m_ns = u"shop%1"_s.arg(++count);
    const Estate estate = fixtures::tidbOperator("v1.6.1", m_ns, false)
        + fixtures::tidbCluster({.ns = m_ns, .pd = 1, .tidb = 0, .retiredTikv = retired});
    sandbox.create(edited(estate, edit)).orThrow();
    sandbox.audit().forget();
}

Manifest ScaledInCluster::claim(const QString& name) const
{
    return m_sandbox.api().get(claimKind, m_ns, name);
}

Manifest ScaledInCluster::volume(const QString& claim) const
{
    return m_sandbox.api().get(volumeKind, {}, volumeName(claim));
}

Manifest ScaledInCluster::cluster() const
{
    return m_sandbox.api().get("TidbCluster", m_ns, "db");
}

QStringList ScaledInCluster::claimFix(const QString& action, const QStringList& flags) const
{
    return QStringList{"fix", u"pvc/"_s + retiredClaim, "-n", m_ns, "--action", action, "--confirm", retiredClaim}
    + flags;
}

QStringList ScaledInCluster::volumeFix(const QString& action, const QStringList& flags) const
{
    return QStringList{"fix", "pv/" + volumeName(), "-n", m_ns, "--action", action, "--confirm", volumeName()} + flags;
}

PluginRun ScaledInCluster::run(const QStringList& arguments) const
{
    return runPlugin(m_sandbox.kubeconfig(), arguments);
}

QString ScaledInCluster::verdict(const QString& rule, const QString& name) const
{
    const PluginRun scan = run({"scan", "-n", m_ns, "-o", "json"});
    return scan.exitCode == 0 ? scan.finding(rule, name).value("verdict").toString("unlisted")
                              : QString::fromUtf8(scan.transcript());
}

QStringList ScaledInCluster::takeWrites() const
{
    QStringList writes = m_sandbox.auditedWrites().summaries();
    m_sandbox.audit().forget();
    return writes.replaceInStrings(m_ns + u'/', QString()).replaceInStrings(m_ns + u'-', QString());
}

} // namespace tidewatch::testing
