#include "core/timeline/database.h"
#include "tests/fixtures/tidb.h"
#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/sandbox.h"
#include "tests/sandbox/waiting.h"
#include "tests/support/files.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <QJsonArray>

namespace tidewatch::testing {

using fixtures::Manifest;

/// `timeline` and `storage`, against a real API server. Each test builds on the one before.
class TimelineCommandTest : public QObject {
    Q_OBJECT
    sandbox::Sandbox m_sandbox;
    const fixtures::Estate m_estate = fixtures::infrastructure() + fixtures::tidbOperator() + fixtures::tidbCluster();

    PluginRun run(const QString& arguments) const { return runPlugin(m_sandbox.kubeconfig(), arguments.split(u' ')); }
    QString told(const QString& subject = "tc/db") const
    {
        QStringList lines;
        for (const Manifest& entry : Manifest(run("timeline -o json " + subject).json()).items("entries"))
            lines.append(
                QStringList{entry.text("type"), entry.text("object.name"), entry.text("summary"), entry.text("writer")}
                    .join(u'|'));
        return lines.join(u'\n');
    }
    sandbox::Reply setLogLevel(const QString& level, const QString& agent)
    {
        return m_sandbox.api().withAgent(agent).patch(m_estate.get("TidbCluster", "db"),
                                                      Manifest().set("spec.tikv.config", level));
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(m_estate));
        m_sandbox.audit().forget();
    }

    void withNothingStoredItShowsTheServersWarnings()
    {
        const Manifest cluster = m_sandbox.api().get(m_estate.get("TidbCluster", "db"));
        TIDEWATCH_VERIFY_OK(
            m_sandbox.api().create(fixtures::eventAbout(cluster, "Warning", "FailedSync", "no answer")));
        QCOMPARE(run("scan").exitCode, 0);
        QVERIFY2(told().startsWith("event|db|FailedSync: no answer"), qPrintable(told()));
        QVERIFY(run("timeline").err.contains("No history is kept"));
        QVERIFY(!QFileInfo::exists(timeline::timelinePath()));
    }

    void whatAKilledProgramSawIsKept()
    {
        const auto following = startPlugin(m_sandbox.kubeconfig(), {"timeline", "--follow-for", "10m"});
        TIDEWATCH_EVENTUALLY(told().contains("health|db|"));
        TIDEWATCH_VERIFY_OK(setLogLevel("debug", "alice"));
        TIDEWATCH_EVENTUALLY(told().contains("change|db|spec.tikv.config") && told().contains("\"debug\"|alice"));
        following->kill();
        following->waitForFinished();
        QVERIFY(told("cluster/db").contains("|alice"));
        QVERIFY(!told("svc/db-tidb").contains("|alice"));
    }

    void theNextRunEntersWhatItMissed()
    {
        TIDEWATCH_VERIFY_OK(setLogLevel("warn", "bob"));
        TIDEWATCH_EVENTUALLY(told().contains("gap||Nothing was watching"));
        const PluginRun followed = run("timeline tc/db --follow-for 1s");
        QVERIFY2(followed.out.contains("While nothing was watching: spec.tikv.config: \"debug\" → \"warn\" (by bob)"),
                 followed.transcript());
        QCOMPARE(followed.out.count("Nothing was watching"), 1);
        QVERIFY(run("explain tc/db -o markdown").out.contains("While nothing was watching"));
        QVERIFY(run("timeline -o markdown").out.contains("| gap |"));
    }

    void itsSamplesGiveAForecastWithoutPrometheus()
    {
        m_sandbox.backends().setUse("shop", "tikv-db-tikv-1", {.usedBytes = 70 * sandbox::gibibyte});
        const auto fullAt
            = [this] { return Manifest(run("storage -o json").json()).items("volumes").value(0).at("fullAt"); };
        QVERIFY(fullAt().isNull());

        const QString uid = m_sandbox.api().get("PersistentVolumeClaim", "shop", "tikv-db-tikv-1").uid();
        timeline::Database database(timeline::timelinePath());
        for (int hours = 0; hours <= 48; ++hours) {
            database.run("INSERT INTO samples SELECT id, ?, ?, ?, ? FROM parts WHERE namespace = 'shop'",
                         {uid, timeline::stored(localNow() - hours * 1h), (30 + hours) * sandbox::gibibyte,
                          100 * sandbox::gibibyte});
        }
        const Duration left = parseTime(fullAt().toString()).value_or(Time()) - localNow();
        QVERIFY2(left > 24h && left < 31h, qPrintable(fullAt().toString()));
        QCOMPARE(run("scan --deep -o json").finding("disk-space", "tikv-db-tikv-1")["verdict"], "filling");
        QVERIFY(run("storage -o csv")
                    .out.contains("\nsandbox,shop,tikv-db-tikv-1,db,standard,107374182400,75161927680,20"));
    }

    void aDamagedFileStopsNothing()
    {
        QCOMPARE(run("timeline --clear").exitCode, 0);
        QVERIFY(!told().contains("alice"));
        const QByteArray junk(8192, 'x');
        QVERIFY(storeFile(timeline::timelinePath(), junk));
        const PluginRun followed = run("timeline --follow-for 2s");
        QVERIFY2(followed.exitCode == 0 && followed.err.contains("damaged") && followed.out.contains("FailedSync"),
                 followed.transcript());
        QCOMPARE(run("storage").exitCode, 0);
        QCOMPARE(fileContent(timeline::timelinePath()), junk);
    }
};

TIDEWATCH_TEST(TimelineCommandTest)

} // namespace tidewatch::testing

#include "command_test.moc"
