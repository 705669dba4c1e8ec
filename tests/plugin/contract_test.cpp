#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <fcntl.h>
#include <unistd.h>

using namespace tidewatch;
using fixtures::Manifest;

namespace {

const QString hostileValue = u"\x1b]0;title\x07\x1b[2J\u009b31m\u202e<b>`$(reboot)`"_s;

} // namespace

/// What scripts rely on: exit codes, JSON fields, scope and confirmation.
class TestContract : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start());
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + fixtures::tidbCluster({.ns = "calm"})));
        for (const QString ns : {"hostile", "asked"}) {
            const fixtures::Estate estate = fixtures::tidbCluster({.ns = ns, .pd = 1, .tikv = 1, .tidb = 1});
            const Manifest foreignKey
                = Manifest().annotate("example.com/pool", ns == "hostile" ? hostileValue : "blue");
            TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
            TIDEWATCH_VERIFY_OK(m_sandbox.api().withAgent("pools").patch(estate.get("Service", "db-tidb"), foreignKey));
        }
    }

    void init() { m_sandbox.audit().forget(); }

    void theReportHasEveryPromisedField()
    {
        const auto run = plugin("scan -A -o json");
        const Manifest report(run.json());
        QCOMPARE(run.exitCode, 0);
        QCOMPARE(report.number("schema"), 1);
        QCOMPARE(report.text("context"), "sandbox");
        QVERIFY(report.flag("complete"));
        QCOMPARE(report.at("gaps"), QJsonArray());
        for (const QString field : {"operator", "namespace", "name", "version", "health", "components[0].name",
                                    "components[0].ready", "components[0].desired"})
            QVERIFY2(report.has("clusters[0]." + field), qPrintable(field));
        for (const QString field : {"rule",
                                    "verdict",
                                    "severity",
                                    "object.kind",
                                    "object.namespace",
                                    "object.name",
                                    "object.uid",
                                    "summary",
                                    "evidence[0]",
                                    "advice",
                                    "fields[0].path",
                                    "fields[0].desired",
                                    "fields[0].live",
                                    "fields[0].manager",
                                    "writers[0].name",
                                    "writers[0].inferred",
                                    "count",
                                    "related",
                                    "actions[0].id",
                                    "actions[0].title"})
            QVERIFY2(report.has("findings[0]." + field), qPrintable(field));
        QCOMPARE(report.text("findings[0].object.namespace"), "asked");
        QCOMPARE(report.text("findings[1].fields[0].live"), hostileValue);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void textFromAClusterStaysText()
    {
        for (const QString command :
             {"scan -n hostile", "scan -n hostile -o json", "fix svc/db-tidb -n hostile --dry-run"}) {
            const auto run = plugin(command);
            QVERIFY2(run.exitCode == 0 && run.out.contains("reboot"), run.transcript());
            for (const char16_t control : {u'\x1b', u'\x07', u'\u009b', u'\u202e'})
                QVERIFY2(!(run.out + run.err).contains(control), run.transcript());
        }
    }

    void exitCodes_data()
    {
        QTest::addColumn<int>("expected");
        QTest::newRow("scan -n calm --fail-on info") << 0;
        QTest::newRow("scan -n calm -n asked --fail-on warning") << 1;
        QTest::newRow("scan -n asked --fail-on critical") << 0;
        QTest::newRow("scan --token wrong") << 2;
        QTest::newRow("scan --context nowhere") << 2;
        QTest::newRow("fix svc/nothing -n calm") << 2;
        QTest::newRow("fix svc/db-tidb -A --confirm db-tidb") << 2;
        QTest::newRow("fix svc/db-tidb -n calm --confirm db-tidb") << 0;
        QTest::newRow("fix svc/db-tidb -n asked --dry-run --confirm db-tidb") << 0;
        QTest::newRow("fix tc/db -n calm --confirm db") << 0;
        QTest::newRow("fix tc/db -A --confirm db") << 2;
        QTest::newRow("fix tc/nothing -n calm") << 2;
        QTest::newRow("fix tc/db -n calm --action delete-claim --accept-risk --confirm db") << 3;
        QTest::newRow("fix cluster/db -n asked --dry-run") << 0;
        QTest::newRow("fix svc/db-tidb -n asked") << 3;
        QTest::newRow("fix svc/db-tidb -n asked --confirm yes") << 3;
        QTest::newRow("fix svc/db-tidb -n asked --confirm db-tidb --read-only") << 3;
        QTest::newRow("fix svc/db-tidb -n asked --confirm db-tidb --action delete-claim") << 3;
        QTest::newRow("fix svc/db-tidb -n asked --confirm db-tidb --action mount-once") << 3;
        QTest::newRow("fix pvc/tikv-db-tikv-0 -n calm --confirm tikv-db-tikv-0 --action delete-claim --accept-risk")
            << 3;
    }
    void exitCodes()
    {
        QFETCH(int, expected);
        const auto run = plugin(QTest::currentDataTag());
        QVERIFY2(run.exitCode == expected, run.transcript());
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aDatabaseStandsForTheOneObjectThatOffersTheAction()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(
            fixtures::tidbCluster({.ns = "two", .pd = 1, .tidb = 0, .retiredTikv = {3, 4}})
            + fixtures::tidbCluster({.ns = "two", .name = "other", .pd = 1, .tidb = 0, .retiredTikv = {3}})));
        const auto several = plugin("fix tc/db -n two --action delete-claim --confirm db");
        QVERIFY2(several.exitCode == 3 && several.err.contains("fix pvc/tikv-db-tikv-3 -n two")
                     && several.err.contains("fix pvc/tikv-db-tikv-4 -n two") && !several.err.contains("other"),
                 several.transcript());

        const auto one = plugin("fix tc/other -n two --action delete-claim --dry-run -o json");
        QVERIFY2(one.exitCode == 0 && Manifest(one.json()).text("object.name") == "tikv-other-tikv-3",
                 one.transcript());
        // The database's name does not say which claim goes.
        QCOMPARE(plugin("fix tc/other -n two --action delete-claim --confirm other").exitCode, 3);
        QCOMPARE(plugin("fix tc/other -n two --confirm tikv-other-tikv-3").exitCode, 3);

        const auto sizes = plugin("fix tc/db -n two --action set-size --size 200Gi --confirm db");
        QVERIFY2(sizes.exitCode == 3 && sizes.err.count("--size 200Gi") == 2 && sizes.err.contains("pvc/pd-db-pd-0"),
                 sizes.transcript());
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aForbiddenListIsAGapAndFailsAGate()
    {
        const auto login = m_sandbox.addUser("no-pods", {sandbox::allow({"list"}, {"services"})});
        const auto run
            = testing::runPlugin(login.kubeconfig, {"scan", "-n", "calm", "-o", "json", "--fail-on", "critical"});
        QCOMPARE(run.exitCode, 1);
        const Manifest report(run.json());
        QCOMPARE(report.at("complete"), false);
        const QList<Manifest> gaps = report.items("gaps");
        QVERIFY(std::ranges::any_of(gaps, [](const Manifest& gap) {
            return gap.text("resource") == "pods" && gap.text("namespace") == "calm"
                && gap.text("reason") == "forbidden";
        }));
        QVERIFY(testing::runPlugin(login.kubeconfig, {"scan", "-n", "calm"})
                    .out.contains("pods in calm may not be listed"));
    }

    void aDatabaseThatIsDownFailsAGateAndIsToldOnce()
    {
        fixtures::Estate estate = fixtures::tidbCluster({.ns = "outage", .pd = 1, .tikv = 1, .tidb = 1});
        estate.edit("TidbCluster", "db").set("status.tikv.stores.101.state", "Down");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        const auto run = plugin("scan -n outage --fail-on critical");
        QVERIFY2(run.exitCode == 1 && run.out.contains("cluster-health: down"), run.transcript());
        QCOMPARE(run.out.count("no TiKV member is serving"), 1);
    }

    void aTerminalIsAskedForTheName()
    {
        QCOMPARE(answerOnTerminal("yes\n"), 3);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
        QCOMPARE(answerOnTerminal("db-tidb\n"), 0);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList{"patch tidbclusters asked/db"});
    }

private:
    testing::PluginRun plugin(const QString& arguments) const
    {
        return testing::runPlugin(m_sandbox.kubeconfig(), arguments.split(u' '));
    }

    int answerOnTerminal(const QByteArray& answer) const
    {
        QFile keyboard;
        const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
        if (grantpt(terminal) != 0 || unlockpt(terminal) != 0
            || !keyboard.open(terminal, QIODevice::WriteOnly | QIODevice::Unbuffered, QFile::AutoCloseHandle))
            return -1;
        QProcess process;
        process.setStandardInputFile(ptsname(terminal));
        process.start(TIDEWATCH_BIN_DIR "/kubectl-tidewatch",
                      {"fix", "svc/db-tidb", "-n", "asked", "--kubeconfig", m_sandbox.kubeconfig()});
        QByteArray shown;
        const auto asks = [&] { return (shown += process.readAllStandardError()).contains("to go ahead"); };
        if (!sandbox::waitUntil([&] { return asks() || process.state() == QProcess::NotRunning; }) || !asks())
            return -1;
        keyboard.write(answer);
        return testing::finishPlugin(process).exitCode;
    }

    sandbox::Sandbox m_sandbox;
};

TIDEWATCH_TEST(TestContract)
#include "contract_test.moc"
