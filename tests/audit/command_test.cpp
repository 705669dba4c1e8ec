#include "tests/audit/logs.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

using namespace tidewatch;
using namespace tidewatch::testing;

class TestAuditCommand : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    /// With a kubeconfig that does not exist: the command needs none.
    PluginRun runAudit(const QStringList& arguments) const
    {
        return runPlugin(m_folder.filePath("no-kubeconfig"), QStringList{"audit"} + arguments);
    }
    QString save(const QString& name, const QByteArray& content) const
    {
        return saveFile(m_folder.filePath(name), content);
    }

private slots:
    void ranksTheHelmOperatorFirst()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        sandbox::Sandbox sandbox;
        TIDEWATCH_VERIFY_OK(sandbox.start(
            {.scenes = {"empty-patches", "flapping-service"}, .crds = sandbox::Crds::OnlyTidb, .period = 200ms}));
        sandbox::Runner& helm = sandbox.standIn("helm-operator");
        QVERIFY(helm.awaitPasses(12));
        helm.pause();
        const qsizetype sent = sandbox.auditedWrites(helm.user()).real.size();

        const PluginRun run = runAudit({sandbox.auditLog(), "-o", "json"});
        QVERIFY2(run.exitCode == 0, run.transcript());
        const fixtures::Manifest report = run.json();
        QCOMPARE(report.number("schema"), 1);
        QCOMPARE(report.text("audit.users[0].name"), helm.user());
        QCOMPARE(report.number("audit.users[0].wasted"), sent);

        QStringList objects;
        for (const fixtures::Manifest& finding : report.items("findings").mid(0, 3)) {
            objects.append(finding.text("object.kind") + u' ' + finding.text("object.name"));
            QCOMPARE(finding.text("rule"), "wasted-writes");
            QCOMPARE(finding.text("verdict"), "empty-patch");
            QCOMPARE(finding.text("writers[0].name"), helm.user());
            QCOMPARE(finding.text("userAgent"), "Go-http-client/2.0");
            QVERIFY(finding.at("periodSeconds").toDouble() > 0);
            QVERIFY(finding.text("advice").contains("v1.8.1"));
        }
        objects.sort();
        QCOMPARE(objects, QStringList({"Deployment indexer", "Service indexer", "Service indexer-metrics"}));
    }

    void printsATableForEachUser()
    {
        const AuditEvent other = AuditEvent().by("evil\x1b[2J").on("name", "web").body("[]").set("auditID", "a1");
        const PluginRun run = runAudit({save("audit.log", asLines(emptyPatches(3) << other) + "{\"cut")});
        QCOMPARE(run.exitCode, 0);
        QCOMPARE(run.err, "");
        const QString text = run.out.simplified();
        QVERIFY2(text.contains(
                     "tuner wasted 100% of its 3 writes WASTED SHARE VERDICT OBJECT PERIOD SAMPLE AUDIT ID USER AGENT "
                     "3 100% empty-patch Service shop/db every 60 s"),
                 run.transcript());
        QVERIFY(text.indexOf("evil\\u001b[2J") > text.indexOf("shop/db"));
        QVERIFY(text.contains("1 100% empty-patch Service shop/web a1 tuner/v1.2"));
        QVERIFY(text.contains("note: Skipped 1 entry that is cut off"));
    }

    void readsAGzippedPipe()
    {
        QProcess plugin;
        plugin.start(TIDEWATCH_BIN_DIR "/kubectl-tidewatch", {"audit", "-", "-o", "json"});
        plugin.write(gzipped(asLines(emptyPatches(3))));
        plugin.closeWriteChannel();
        QCOMPARE(finishPlugin(plugin).finding("wasted-writes", "db")["count"].toInt(), 3);
    }

    void refusesWhatIsNoAuditLog()
    {
        const PluginRun run = runAudit({save("pods.json", R"({"kind":"Pod"})"), "-o", "json"});
        QCOMPARE(run.exitCode, 2);
        QCOMPARE(run.out, "");
        QVERIFY2(run.err.contains("pods.json: not an audit log"), run.transcript());
        QCOMPARE(runAudit({}).exitCode, 2);
    }
};

TIDEWATCH_TEST(TestAuditCommand)
#include "command_test.moc"
