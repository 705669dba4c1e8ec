#include "tests/fixtures/kubernetes.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using fixtures::Manifest;

/// What someone who is paged runs, against a real API server with stand-in kubelets behind it.
class TestOnCall : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start(
            {.scenes = {"crashing-store", "lost-node"}, .crds = sandbox::Crds::OnlyTidb, .withoutStandIns = true}));
        m_sandbox.audit().forget();
    }

    void scanPutsCausesFirst()
    {
        const auto scan = run("scan -o json");
        QCOMPARE(findingsIn(scan),
                 QStringList({"cluster-health degraded tickets < tickets-tikv-1",
                              "cluster-health degraded tiles < tiles-tikv-3",
                              "failover coming tickets < tickets-tikv-1", "failover coming tiles < tiles-tikv-3",
                              "member-down disk-full tickets-tikv-1 < ", "member-down node tiles-tidb-1 < node-9",
                              "member-down node tiles-tikv-3 < node-9", "node-trouble not-ready node-9 < "}));
        const QString removal = Manifest(scan.finding("member-down", "tiles-tikv-3")).text("steps[2].command");
        QVERIFY2(removal.endsWith("--context sandbox -n maps exec tiles-pd-0 -c pd -- /pd-ctl store delete 104"),
                 qPrintable(removal));

        const auto table = run("scan");
        QCOMPARE(table.out.count("\nWARNING"), 2);
        QVERIFY2(table.out.contains("so: Pod tiles-tikv-3 cannot serve")
                     && table.out.contains("No space left on device")
                     && table.out.contains("kubectl tidewatch explain node/node-9"),
                 table.transcript());
    }

    void explainTellsOneStory_data()
    {
        QTest::addColumn<QString>("object");
        QTest::addColumn<QString>("ns");
        QTest::addColumn<int>("findings");
        QTest::newRow("tc") << "tc/tickets"
                            << "support" << 3;
        QTest::newRow("cluster") << "cluster/tiles"
                                 << "maps" << 5;
        QTest::newRow("pod") << "pod/tiles-tidb-1"
                             << "maps" << 3;
        QTest::newRow("node") << "node/node-9"
                              << "maps" << 5;
        QTest::newRow("pvc") << "pvc/tikv-tickets-tikv-1"
                             << "support" << 3;
        QTest::newRow("pv") << "pv/pv-maps-tikv-tiles-tikv-3"
                            << "maps" << 4;
        QTest::newRow("svc") << "svc/tickets-pd"
                             << "support" << 0;
        QTest::newRow("a pod that is well") << "pod/tickets-pd-0"
                                            << "support" << 0;
    }

    void explainTellsOneStory()
    {
        QFETCH(QString, object);
        QFETCH(QString, ns);
        QFETCH(int, findings);
        const auto story = run("explain " + object + " -o json --fail-on warning");
        QVERIFY2(findingsIn(story).size() == findings && story.exitCode == (findings > 0 ? 1 : 0), story.transcript());
        QCOMPARE(Manifest(story.json()).at("contexts[0].namespaces"), QJsonValue(QJsonArray{ns}));
        QCOMPARE(Manifest(story.json()).items("clusters").size(), 1);
    }

    void explainShowsEventsAndTheLog()
    {
        const Manifest story(run("explain tc/tickets -n support -o json").json());
        QCOMPARE(story.text("events[0].reason"), "BackOff");
        QCOMPARE(story.text("logs[0].pod") + '/' + story.text("logs[0].container"), "tickets-tikv-1/tikv");
        QVERIFY(story.flag("logs[0].previous"));
        QCOMPARE(story.at("logs[0].lines").toArray().size(), 6);
        for (const QString form : {"table", "markdown"}) {
            const auto text = run("explain pod/tickets-tikv-1 -n support -o " + form);
            QVERIFY2(text.out.contains("Welcome to TiKV") && text.out.contains("BackOff")
                         && text.out.contains("set-size"),
                     text.transcript());
        }
        QCOMPARE(run("explain pod/nobody").exitCode, 2);
    }

    void aFindingStandsWithoutTheLog()
    {
        const sandbox::Login reader = m_sandbox.addUser(
            "reader", {sandbox::allow({"list"}, {"pods", "tidbclusters", "statefulsets", "nodes", "events"})});
        const auto scan = testing::runPlugin(reader.kubeconfig, {"scan", "-n", "support", "-o", "json"});
        const Manifest finding(scan.finding("member-down", "tickets-tikv-1"));
        QVERIFY2(finding.text("verdict") == "crashing" && finding.bytes().contains("pods/log"), scan.transcript());
        const auto drain = testing::runPlugin(reader.kubeconfig, {"drain-check", "node-9", "-o", "json"});
        QCOMPARE(Manifest(drain.json()).text("verdict"), "unknown");
    }

    void drainCheckAnswersAndNeverDrains()
    {
        const auto second = run("drain-check node/node-2 -o json");
        QVERIFY2(Manifest(second.json()).text("verdict") == "outage" && second.exitCode == 1, second.transcript());
        QCOMPARE(Manifest(second.json()).items("clusters").size(), 2);
        const auto same = run("drain-check node-1 -n support");
        QVERIFY2(same.exitCode == 0 && same.out.contains("Only namespace support"), same.transcript());
        QCOMPARE(Manifest(run("drain-check node-9 -o json").json()).text("verdict"), "risky");
        QCOMPARE(run("drain-check node-99").exitCode, 2);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aDumpTellsOfEventsThatNoListFollows()
    {
        fixtures::Estate dump
            = fixtures::infrastructure() + fixtures::withMembers(fixtures::statefulSet("shop", "queue", 1));
        dump += fixtures::asUnready(dump.get("Pod", "queue-0"));
        dump += fixtures::eventAbout(dump.get("Pod", "queue-0"), "Warning", "Unhealthy", "Readiness probe failed: 503");
        QFile file(m_sandbox.filePath("dump.json"));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write(dump.bytes()) > 0 && file.flush());
        const auto story = run("explain pod/queue-0 -o json --at " + fixtures::ago(0s) + " --from " + file.fileName());
        QVERIFY2(Manifest(story.json()).text("findings[0].summary").endsWith("its readiness probe fails."),
                 story.transcript());
        QCOMPARE(Manifest(story.json()).text("events[0].reason"), "Unhealthy");
    }

private:
    testing::PluginRun run(const QString& arguments) const
    {
        return testing::runPlugin(m_sandbox.kubeconfig(), arguments.split(u' '));
    }

    static QStringList findingsIn(const testing::PluginRun& run)
    {
        QStringList lines;
        for (const Manifest& finding : Manifest(run.json()).items("findings"))
            lines << u"%1 %2 %3 < %4"_s.arg(finding.text("rule"), finding.text("verdict"), finding.text("object.name"),
                                            finding.text("cause.object.name"));
        lines.sort();
        return lines;
    }

    sandbox::Sandbox m_sandbox;
};

TIDEWATCH_TEST(TestOnCall)
#include "on_call_test.moc"
