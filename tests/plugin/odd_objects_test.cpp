#include "core/report/report.h"
#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/plugin.h"
#include "tests/support/replays.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;
using fixtures::Manifest;

/// What the server stores and a parser balks at costs no more than the object that holds it.
class TestOddObjects : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    ScratchFiles m_files;
    const QStringList m_whole{"big/db healthy", "deep/db healthy", "deep/plain healthy", "big/tikv-db-tikv-3 safe",
                              "deep/tikv-db-tikv-3 safe"};
    const QStringList m_withGap{
        "big/db healthy",           "deep/db healthy",
        "deep/plain healthy",       "big/tikv-db-tikv-3 safe",
        "deep/tikv-db-tikv-3 hold", "TidbCluster deep/db is nested too deeply to be read whole"};

    bool configure(const QString& ns, const QByteArray& value) const
    {
        return m_sandbox.api()
            .send("PATCH", "/apis/pingcap.com/v1alpha1/namespaces/" + ns + "/tidbclusters/db",
                  "{\"spec\":{\"tikv\":{\"config\":{\"odd\":" + value + "}}}}", "application/merge-patch+json")
            .ok();
    }
    static QByteArray deepValue(int levels)
    {
        return QByteArray("{\"a\":").repeated(levels) + '1' + QByteArray(levels, '}');
    }

    static QStringList linesOf(const Manifest& report)
    {
        QStringList lines;
        for (const Manifest& cluster : report.items("clusters"))
            lines << u"%1/%2 %3"_s.arg(cluster.text("namespace"), cluster.text("name"), cluster.text("health"));
        QStringList claims;
        for (const Manifest& finding : report.items("findings")) {
            if (finding.text("rule") == "orphaned-claim")
                claims << u"%1/%2 %3"_s.arg(finding.text("object.namespace"), finding.text("object.name"),
                                            finding.text("verdict"));
        }
        claims.sort();
        lines += claims;
        for (const Manifest& gap : report.items("gaps"))
            lines << gap.text("message");
        return lines;
    }
    QStringList scan(const QStringList& flags) const
    {
        return linesOf(runPlugin(m_sandbox.kubeconfig(), QStringList{"scan", "-A", "-o", "json"} + flags).json());
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start());
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + fixtures::tidbOperator()
                                             + fixtures::tidbCluster({.ns = "big", .retiredTikv = {3}})
                                             + fixtures::tidbCluster({.ns = "deep", .retiredTikv = {3}})
                                             + fixtures::tidbCluster({.ns = "deep", .name = "plain"})));
    }

    void aWatchSeesTheGapComeAndGo()
    {
        const Session session({.connection = {.kubeconfig = m_sandbox.kubeconfig()}, .rules = {.grace = 0s}});
        const auto lines = [&] { return linesOf(toJson(reportOf(session.state()))); };
        QTRY_COMPARE_WITH_TIMEOUT(lines(), m_whole, 60'000);
        QVERIFY(configure("big", "18446744073709551615") && configure("deep", deepValue(300)));
        QTRY_COMPARE_WITH_TIMEOUT(lines(), m_withGap, 60'000);
        QVERIFY(configure("deep", "null"));
        QTRY_COMPARE_WITH_TIMEOUT(lines(), m_whole, 60'000);
    }

    void listsRecordingsAndDumpsAgree_data()
    {
        QTest::addColumn<int>("levels");
        QTest::newRow("too deep for JSON") << 300;
        QTest::newRow("too deep for YAML") << 700;
    }
    void listsRecordingsAndDumpsAgree()
    {
        QFETCH(int, levels);
        QVERIFY(configure("big", "18446744073709551615") && configure("deep", deepValue(levels)));
        QCOMPARE(scan({"--grace", "0s"}), m_withGap);

        const QString recording = m_files.nextPath();
        const PluginRun recorded = runPlugin(m_sandbox.kubeconfig(), {"record", recording, "-A", "--for", "1s"});
        QVERIFY2(recorded.exitCode == 0, recorded.transcript());
        QCOMPARE(scan({"--grace", "0s", "--from", recording}), m_withGap);

        for (const char* format : {"json", "yaml"}) {
            QProcess kubectl;
            kubectl.start(sandbox::findProgram("kubectl"),
                          {"--kubeconfig", m_sandbox.kubeconfig(), "get", "-A", "-o", format,
                           "all,pvc,pv,storageclasses,nodes,tidbclusters"});
            QVERIFY(kubectl.waitForFinished(-1));
            QCOMPARE(scan({"--grace", "0s", "--whole-dump", "--from", m_files.save(kubectl.readAllStandardOutput())}),
                     m_withGap);
        }
    }

    void nothingIsDeletedOnItsWord()
    {
        QVERIFY(configure("big", "18446744073709551615") && configure("deep", deepValue(300)));
        const auto dryRun = [this](const QString& ns) {
            return runPlugin(m_sandbox.kubeconfig(),
                             {"fix", "pvc/tikv-db-tikv-3", "-n", ns, "--grace", "0s", "--action", "delete-claim",
                              "--accept-risk", "--dry-run"});
        };
        const PluginRun refused = dryRun("deep");
        QVERIFY2(refused.exitCode == 3 && refused.err.contains("nested too deeply"), refused.transcript());
        QCOMPARE(dryRun("big").exitCode, 0);
    }
};

TIDEWATCH_TEST(TestOddObjects)
#include "odd_objects_test.moc"
