#include "core/preferences/mark_check.h"
#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/files.h"
#include "tests/support/gateway.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <QStringEncoder>

namespace tidewatch::testing {

/// A context that the user marked read-only takes no write from the plugin.
class MarksTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    const QByteArray m_sample = fileContent(QStringLiteral(TIDEWATCH_SOURCE_DIR "/tests/plugin/contexts-v1.json"));
    const ContextMarks m_sampleMarks{{"sandbox", {true, ContextColor::Red}}, {"staging", {false, ContextColor::Green}}};

    PluginRun plugin(const QString& arguments) const
    {
        return runPlugin(m_sandbox.kubeconfig(), arguments.split(u' '));
    }
    PluginRun fix() const { return plugin("fix svc/db-tidb -n shop --confirm db-tidb"); }
    qsizetype writesAndDryRuns()
    {
        const sandbox::AuditedWrites writes = m_sandbox.auditedWrites();
        return writes.real.size() + writes.dryRuns.size();
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        const fixtures::Estate estate = fixtures::tidbCluster({.pd = 1, .tikv = 1, .tidb = 1});
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + estate));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().withAgent("pools").patch(
            estate.get("Service", "db-tidb"), fixtures::Manifest().annotate("example.com/pool", "blue")));
    }

    void init()
    {
        QFile::remove(contextMarksPath());
        QFile::remove(markedClustersPath());
        m_sandbox.audit().forget();
    }

    void readsVersionOne_data()
    {
        QTest::addColumn<QByteArray>("content");
        QStringEncoder utf16(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom);
        QTest::newRow("as written") << m_sample;
        QTest::newRow("saved on Windows") << QByteArray("\xef\xbb\xbf" + QByteArray(m_sample).replace("\n", "\r\n"));
        QTest::newRow("UTF-16") << QByteArray(utf16(QString::fromUtf8(m_sample)));
    }
    void readsVersionOne()
    {
        QFETCH(QByteArray, content);
        QVERIFY(storeFile(contextMarksPath(), content));
        const Result<ContextMarks> marks = loadContextMarks();
        QVERIFY(marks && *marks == m_sampleMarks);
    }

    void writesVersionOneAndKeepsOtherMarks()
    {
        QVERIFY(changeContextMarks({{"sandbox", m_sampleMarks["sandbox"]}, {"old", {true}}}));
        QVERIFY(changeContextMarks({{"staging", m_sampleMarks["staging"]}, {"old", {}}}));
        QCOMPARE(fileContent(contextMarksPath()), m_sample);
    }

    void aMarkStopsFixesAndProbes()
    {
        QVERIFY(storeFile(contextMarksPath(), m_sample));
        const PluginRun refused = fix();
        const QString said = (refused.out + refused.err).simplified();
        QVERIFY2(refused.exitCode == 3 && said.contains("Context sandbox is marked read-only")
                     && said.contains("Choose contexts"),
                 refused.transcript());
        QVERIFY(!plugin("scan -n shop -o json").finding("service-drift", "db-tidb").isEmpty());
        QCOMPARE(writesAndDryRuns(), 0);
    }

    void marksThatCannotBeReadStopEveryWrite_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("cause");
        const auto changed
            = [this](const char* from, const char* to) { return QByteArray(m_sample).replace(from, to); };
        QTest::newRow("empty") << QByteArray() << "not JSON";
        QTest::newRow("cut off") << m_sample.left(60) << "not JSON";
        QTest::newRow("newer") << changed("\"version\": 1", "\"version\": 2") << "a newer Tidewatch";
        QTest::newRow("no list") << changed("contexts", "context") << "a list";
        QTest::newRow("misspelt") << changed("readOnly", "readonly") << "entry 1 needs";
        QTest::newRow("quoted") << changed("true", "\"true\"") << "entry 1 needs";
        QTest::newRow("twice") << changed("staging", "sandbox") << "twice";
    }
    void marksThatCannotBeReadStopEveryWrite()
    {
        QFETCH(QByteArray, content);
        QFETCH(QString, cause);
        QVERIFY(storeFile(contextMarksPath(), content));
        const PluginRun refused = fix();
        QVERIFY2(refused.exitCode == 3 && (refused.out + refused.err).simplified().contains(cause),
                 refused.transcript());
        QCOMPARE(writesAndDryRuns(), 0);
        QVERIFY(!changeContextMarks({{"sandbox", {}}}));
        QCOMPARE(fileContent(contextMarksPath()), content);
    }

    void aLinkToNowhereIsNotAMissingFile()
    {
        QVERIFY(QFile::link(m_sandbox.filePath("unmounted"), contextMarksPath()));
        QVERIFY(MarkCheck({}, "sandbox", {}).refusal().has_value());
    }

    void aMarkHoldsUnderAnotherNameAndAddress()
    {
        QVERIFY(storeFile(contextMarksPath(), m_sample));
        const QString renamed = m_sandbox.filePath("renamed");
        QVERIFY(storeFile(
            renamed,
            fileContent(m_sandbox.kubeconfig()).replace("\"sandbox\"", "\"admin\"").replace(": sandbox", ": admin")));
        const auto isRefused
            = [](const PluginRun& run) { return run.exitCode == 3 && run.err.contains("same cluster as sandbox"); };
        const QStringList arguments{"fix", "svc/db-tidb", "-n", "shop", "--confirm", "db-tidb"};

        // The marked name has never been connected to, and is only in the usual kubeconfig.
        const PluginRun unseen = runPlugin(m_sandbox.kubeconfig(), arguments + QStringList{"--kubeconfig", renamed});
        QVERIFY2(isRefused(unseen), unseen.transcript());

        QCOMPARE(plugin("scan -n shop").exitCode, 0);
        const Gateway gateway(m_sandbox);
        for (const QString& kubeconfig : {renamed, gateway.kubeconfig}) {
            const PluginRun run = runPlugin(kubeconfig, arguments);
            QVERIFY2(isRefused(run), run.transcript());
        }
        QCOMPARE(writesAndDryRuns(), 0);
        QCOMPARE(fileContent(contextMarksPath()), m_sample);

        QVERIFY(changeContextMarks({{"sandbox", {}}}));
        QCOMPARE(runPlugin(gateway.kubeconfig, arguments + QStringList{"--dry-run"}).exitCode, 0);
    }

    void rememberedClustersOfVersionOneOpen()
    {
        QVERIFY(changeContextMarks({{"prod", {true}}}));
        QVERIFY(storeFile(markedClustersPath(),
                          fileContent(QStringLiteral(TIDEWATCH_SOURCE_DIR "/tests/plugin/marked-clusters-v1.json"))));
        const auto isMarked
            = [](const ClusterIdentity& cluster) { return MarkCheck({}, "other", cluster).refusal().has_value(); };
        QVERIFY(isMarked({.server = "https://localhost:7443", .uid = "k1"}));
        QVERIFY(isMarked({.server = "https://10.0.0.1:6443"}));
        QVERIFY(isMarked({.server = "https://prod.example", .authority = "5d41"}));
        QVERIFY(!isMarked({.server = "https://10.0.0.1:6443", .uid = "k2", .authority = "5d41"}));
        QVERIFY(!isMarked({.server = "https://10.0.0.1:6443/clusters/staging", .authority = "5d41"}));

        QVERIFY(storeFile(markedClustersPath(), R"({"version": 2, "clusters": []})"));
        QVERIFY(isMarked({.server = "https://staging.example"}));
    }

    // Last, since it mends the Service.
    void theMarkOfAnotherContextStopsNothing()
    {
        QVERIFY(changeContextMarks({{"staging", {true}}, {"sandbox", {false, ContextColor::Red}}}));
        QCOMPARE(fix().exitCode, 0);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList{"patch tidbclusters shop/db"});
    }
};

TIDEWATCH_TEST(MarksTest)

} // namespace tidewatch::testing

#include "marks_test.moc"
