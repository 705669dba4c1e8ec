#include "core/actions/journal.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/gateway.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace tidewatch::testing {

/// A printed command acts on the object and the cluster that it was printed for, or not at all.
class BindingTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    const QString m_claim = "tikv-db-tikv-3";

    PluginRun pasted(const QString& command) const
    {
        return runPlugin(m_sandbox.kubeconfig(), QProcess::splitCommand(command).mid(2));
    }
    QJsonObject lastRun() const
    {
        return pasted("kubectl tidewatch journal -o json").json().value("runs").toArray().last().toObject();
    }
    static QString withValue(QString command, const QString& flag, const QString& value)
    {
        return command.replace(QRegularExpression(flag + " \\S+"), flag + u' ' + value);
    }
    int exitWithOutputTo(const QString& redirection, const QString& arguments) const
    {
        QProcess shell;
        shell.start("/bin/sh",
                    {"-c", "exec \"$0\" " + arguments + " --kubeconfig \"$1\" " + redirection,
                     TIDEWATCH_BIN_DIR "/kubectl-tidewatch", m_sandbox.kubeconfig()});
        return finishPlugin(shell).exitCode;
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.controllers = true, .crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + fixtures::tidbOperator()
                                             + fixtures::tidbCluster({.pd = 1, .tidb = 0, .retiredTikv = {3}})));
    }

    void init() { m_sandbox.audit().forget(); }

    void outputThatCannotBeWrittenIsAFailure()
    {
        QStringList redirections{">&-"};
        if (QFile::exists("/dev/full"))
            redirections << "> /dev/full";
        const QString deletion = "fix pvc/" + m_claim + " -n shop --action delete-claim --confirm " + m_claim;
        for (const QString& redirection : std::as_const(redirections)) {
            for (const QString& arguments : {u"scan -o json"_s, u"journal"_s, u"--help"_s, deletion})
                QVERIFY2(exitWithOutputTo(redirection, arguments) == 2, qPrintable(arguments + redirection));
        }
        QCOMPARE(exitWithOutputTo("> /dev/null", "scan"), 0);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aFindingsCommandNamesItsObject()
    {
        const QString printed
            = QRegularExpression("kubectl tidewatch fix .*").match(pasted("kubectl tidewatch scan").out).captured();
        QVERIFY2(printed.endsWith("--uid " + m_sandbox.api().get("PersistentVolumeClaim", "shop", m_claim).uid()),
                 qPrintable(printed));
        QCOMPARE(pasted(withValue(printed, "--uid", "another") + " --confirm " + m_claim).exitCode, 3);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
        QCOMPARE(pasted(printed + " --dry-run").exitCode, 0);
    }

    // Last, since it deletes the claim.
    void theJournalsCommandsNameTheClusterAndTheUser()
    {
        const QString flags
            = "--kubeconfig " + m_sandbox.kubeconfig() + " --context sandbox --as ada --as-group system:masters";
        const PluginRun deleted = pasted("kubectl tidewatch fix pvc/" + m_claim
                                         + " -n shop --action delete-claim --confirm " + m_claim + u' ' + flags);
        QVERIFY2(deleted.exitCode == 0, deleted.transcript());
        const QString undo = lastRun().value("undo").toString();
        const QString cluster = m_sandbox.api().get(fixtures::namespaceNamed("kube-system")).uid();
        QVERIFY2(undo.contains(flags + " --cluster-id " + cluster + " --uid "), qPrintable(undo));

        m_sandbox.audit().forget();
        for (const QString& flag : {u"--cluster-id"_s, u"--uid"_s}) {
            const PluginRun elsewhere = pasted(withValue(undo, flag, "another") + " --dry-run");
            QVERIFY2(elsewhere.exitCode == 3 && elsewhere.err.contains("This command is for"), elsewhere.transcript());
        }
        QCOMPARE(m_sandbox.auditedWrites().dryRuns.size(), 0);

        // Only the journal knows the claim by now, and it does so through any address.
        const Gateway gateway(m_sandbox);
        const PluginRun again
            = runPlugin(gateway.kubeconfig, {"fix", "pvc/" + m_claim, "-n", "shop", "--action", "delete-claim"});
        QVERIFY2(again.exitCode == 0, again.transcript());
        const PluginRun undone = pasted(undo + " --dry-run");
        QVERIFY2(undone.exitCode == 0, undone.transcript());
    }
};

TIDEWATCH_TEST(BindingTest)

} // namespace tidewatch::testing

#include "binding_test.moc"
