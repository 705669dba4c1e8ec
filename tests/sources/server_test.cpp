#include "core/domain/cluster_summary.h"
#include "core/domain/disk_use.h"
#include "core/mirror/records/claim.h"
#include "core/report/report.h"
#include "core/session/recorder.h"
#include "core/sources/pod_log.h"
#include "tests/fixtures/monitoring.h"
#include "tests/fixtures/tidb.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/files.h"
#include "tests/support/plugin.h"
#include "tests/support/replays.h"
#include "tests/support/running_fix.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace tidewatch::testing {

using sandbox::Backend;
using sandbox::gibibyte;
using sandbox::Misbehaviour;
using sandbox::PdState;

/// The sources behind a real API server, where stand-ins play the kubelets, PD and Prometheus.
class SourcesOnServerTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    ScratchFiles m_files;

    sandbox::Backends& backends() { return m_sandbox.backends(); }
    SessionOptions options(Depth depth, const QString& ns = u"shop"_s) const
    {
        return {.connection = {.kubeconfig = m_sandbox.kubeconfig()}, .namespaces = {ns}, .depth = depth};
    }
    static bool settles(const Session& session)
    {
        return sandbox::waitUntil([&] {
            return !session.state().parts.isEmpty() && !session.state().snapshot.namespaces().isEmpty()
                && session.state().unanswered == 0;
        });
    }
    PluginRun plugin(const QString& arguments, const QString& kubeconfig = {}) const
    {
        return runPlugin(kubeconfig.isEmpty() ? m_sandbox.kubeconfig() : kubeconfig, arguments.split(u' '));
    }
    static QString notesOf(const PluginRun& run) { return run.json()["notes"].toVariant().toStringList().join(u'\n'); }
    static LogOf logOf(const Session& session, const QString& pod = u"db-tikv-1"_s)
    {
        return {session.state().snapshot.find({"Pod", "shop", pod})->ref(), "tikv"};
    }
    /// "kubelet 75 of 100", in GiB.
    static QStringList readings(const State& state, const QString& claim, const QString& ns = u"shop"_s)
    {
        QStringList lines;
        for (const DiskUse& use : diskFactsOf(state.snapshot, *state.snapshot.find<Claim>(ns, claim)).readings)
            lines << u"%1 %2 of %3"_s.arg(use.source)
                         .arg(qRound(double(use.used) / gibibyte))
                         .arg(use.capacity / gibibyte);
        return lines;
    }
    QJsonArray rulesOf(const QString& role) const
    {
        std::ignore = m_sandbox.api().send("POST", "/apis/rbac.authorization.k8s.io/v1/clusterroles",
                                           fileContent(TIDEWATCH_SOURCE_DIR "/packaging/rbac/" + role + ".yaml"),
                                           "application/yaml");
        return m_sandbox.api().get("ClusterRole", {}, role).at("rules").toArray();
    }
    ActionRequest deletion(int ordinal) const
    {
        return {.action = Action::DeleteClaim,
                .target = {"PersistentVolumeClaim", "shop", u"tikv-db-tikv-%1"_s.arg(ordinal)}};
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start());
        using namespace fixtures;
        Estate secured = tidbCluster({.ns = "tls", .tidb = 0}) + tidbCluster({.ns = "tls", .name = "two", .tidb = 0});
        for (const char* name : {"db", "two"})
            secured.edit("TidbCluster", name).set("spec.tlsCluster.enabled", true);
        const Manifest pdOfV2 = service("new", "meta-pd")
                                    .set("spec.selector", QJsonObject{{"pingcap.com/component", "pd"}})
                                    .set("spec.ports", jsonArray(R"([{"name": "client", "port": 2379}])"));
        Estate rolling = tidbCluster({.ns = "roll", .tidb = 0});
        rolling.edit("TidbCluster", "db").set("spec.tikv.requests.storage", "200Gi");
        for (const char* claim : {"tikv-db-tikv-0", "tikv-db-tikv-1"})
            awaitNodeResize(rolling, claim, "200Gi", 20min);
        Estate growing = tidbCluster({.ns = "grow", .tidb = 0});
        growing.edit("TidbCluster", "db").set("spec.tikv.requests.storage", "200Gi");
        awaitNodeResize(growing, "tikv-db-tikv-0", "200Gi", 20min);
        TIDEWATCH_VERIFY_OK(m_sandbox.create(
            infrastructure() + tidbOperator() + tidbCluster({.tidb = 1, .retiredTikv = {3, 4}}) + tidbMonitor("shop")
            + clusterPrometheus() + tidbV2Cluster({.ns = "new"}) + pdOfV2 + secured + growing + rolling));
        m_sandbox.standIn("endpoints");
        backends().setUse("shop", "tikv-db-tikv-1", {.usedBytes = 75 * gibibyte, .growthPerDay = gibibyte});
        backends().setLog("shop", "db-tikv-1",
                          {.current = "started\n[FATAL] [password=hunter2hunter2] no space left\n"});
    }

    void init()
    {
        backends().reset();
        for (const char* ns : {"shop", "grow"})
            backends().editPd(ns, [](PdState&) {});
        m_sandbox.audit().forget();
    }

    void aPlainScanAsksNone()
    {
        const PluginRun run = plugin("scan -n shop -o json");
        QVERIFY2(run.exitCode == 0 && !run.json().contains("notes"), run.transcript());
        QCOMPARE(backends().requests(), QStringList());
    }

    void aDeepScanSendsOnlyGetsToFixedPaths()
    {
        backends().editPd("shop", [](PdState& pd) {
            pd.storeOf("db-tikv-2").evicted = true;
            pd.storeOf("db-tikv-2").leaders = 0;
        });
        const PluginRun run = plugin("scan -n shop --deep -o json");
        QVERIFY2(run.finding("leftover-eviction", "db")["verdict"] == "abandoned" && notesOf(run).isEmpty(),
                 run.transcript());
        QStringList paths;
        for (const fixtures::Manifest& event : m_sandbox.audit().events(sandbox::productUser)) {
            QVERIFY2(event.text("verb") == "get" || event.text("verb") == "list", event.bytes());
            if (event.text("objectRef.subresource") == "proxy")
                paths << event.text("requestURI").section("/proxy/", 1).section(u'?', 0, 0).remove("pd/api/v1/");
        }
        paths.sort();
        QCOMPARE(paths.join(u' '),
                 "api/v1/query_range cluster config/replicate config/schedule members regions/check/down-peer "
                 "regions/check/pending-peer scheduler-config/evict-leader-scheduler/list stats/summary stats/summary "
                 "stats/summary stores");
    }

    void onlyWhatIsLookedAtIsAskedAbout()
    {
        SessionOptions both = options(Depth::Plain);
        both.namespaces << "new";
        Session session(both);
        QVERIFY(settles(session));
        QCOMPARE(readings(session.state(), "tikv-db-tikv-1"), QStringList());
        auto viewer = std::make_unique<QObject>();
        session.lookAt(viewer.get(), {{"Pod", "shop", "db-tidb-0"}});
        QVERIFY(settles(session));
        QCOMPARE(readings(session.state(), "tikv-db-tikv-1"),
                 QStringList({"kubelet 75 of 100", "pd 75 of 100", "prometheus 75 of 100"}));
        QCOMPARE(readings(session.state(), "tikv-db-tikv-3"), QStringList());
        QCOMPARE(memberLoadOf(session.state().snapshot, "shop", "db-tikv-1").value().regions, 1200);
        QCOMPARE(backends().requests().filter("pd new"), QStringList());

        session.lookAt(viewer.get(), {session.state().parts["new"]->clusters.first()->object});
        QVERIFY(settles(session));
        QCOMPARE(readings(session.state(), "data-store-tikv-a0k7qx", "new"),
                 QStringList({"kubelet 30 of 100", "pd 30 of 100"}));
        viewer.reset();
        QVERIFY(settles(session));
        QVERIFY(session.state().questions.isEmpty());
    }

    void aNamedPrometheusKnowsEveryClaim()
    {
        SessionOptions named = options(Depth::Everything);
        named.prometheus = ServicePort::parse("monitoring/prometheus:9090");
        const Session session(named);
        QVERIFY(settles(session));
        QCOMPARE(readings(session.state(), "pd-db-pd-0"), QStringList({"kubelet 3 of 10", "prometheus 3 of 10"}));
        QCOMPARE(plugin("scan --prometheus monitoring/prometheus:9090/../x").exitCode, 2);
    }

    void aSourceThatMisbehavesIsANote_data()
    {
        QTest::addColumn<Misbehaviour>("how");
        QTest::addColumn<QString>("why");
        QTest::newRow("hanging") << Misbehaviour::Hang << "no answer came within";
        QTest::newRow("unreachable") << Misbehaviour::Refuse << "";
        QTest::newRow("huge") << Misbehaviour::Huge << "larger than the limit";
        QTest::newRow("malformed") << Misbehaviour::Malformed << "not the JSON";
        QTest::newRow("its own 401") << Misbehaviour::Unauthorized << "does not pass on";
    }
    void aSourceThatMisbehavesIsANote()
    {
        QFETCH(Misbehaviour, how);
        QFETCH(QString, why);
        for (const Backend backend : {Backend::Kubelet, Backend::Pd, Backend::Prometheus})
            backends().misbehave(backend, how);
        Session session(options(Depth::Everything));
        QVERIFY(sandbox::waitUntil([&] { return !session.state().snapshot.namespaces().isEmpty(); }));
        session.ask(this, {logOf(session).question()});
        QVERIFY(settles(session));
        const Report report = reportOf(session.state());
        QVERIFY(report.isComplete() && session.state().connection.phase == Connection::Phase::Live);
        const QStringList notes = report.notes.filter(why);
        for (const char* source : {"The kubelet of", "The PD of shop/db", "The past disk use of shop/db"})
            QVERIFY2(!notes.filter(source).isEmpty(), qPrintable(report.notes.join(u'\n')));
        // Half a log is a log.
        QCOMPARE(notes.filter("The log of shop/db-tikv-1").size(), how == Misbehaviour::Malformed ? 0 : 1);
        QCOMPARE(readings(session.state(), "tikv-db-tikv-1"), QStringList());
    }

    void eachRoleOpensItsSources()
    {
        QJsonArray rules = rulesOf("tidewatch-read");
        const auto scan = [&](const QString& user) {
            return plugin("scan -n shop --deep -o json", m_sandbox.addUser(user, rules).kubeconfig);
        };
        const PluginRun run = scan("reader");
        QVERIFY2(run.json()["complete"].toBool(), run.transcript());
        QCOMPARE(notesOf(run).count("you lack the right to get services/proxy (ClusterRole tidewatch-deep)"), 2);
        QCOMPARE(notesOf(run).count("you lack the right to get nodes/proxy (ClusterRole tidewatch-kubelets)"), 1);
        rules << rulesOf("tidewatch-deep").first() << rulesOf("tidewatch-kubelets").first();
        QCOMPARE(notesOf(scan("deep-reader")), "");
    }

    void aForbiddenLogIsANote()
    {
        SessionOptions limited = options(Depth::Plain);
        limited.connection.kubeconfig
            = m_sandbox.addUser("lister", {sandbox::allow({"list", "watch"}, {"*"})}).kubeconfig;
        Session session(limited);
        QVERIFY(settles(session));
        session.ask(this, {logOf(session).question()});
        QVERIFY(settles(session));
        QVERIFY(reportOf(session.state()).isComplete());
        QCOMPARE(reportOf(session.state()).notes,
                 QStringList{"The log of shop/db-tikv-1 was not read: you lack the right to get pods/log."});
    }

    void anotherClustersPdIsAskedNothingMore()
    {
        backends().editPd("shop", [](PdState& pd) { ++pd.clusterId; });
        QVERIFY(notesOf(plugin("scan -n shop --deep -o json")).contains("so it is not believed"));
        QCOMPARE(backends().requests().filter(" pd "), QStringList{"GET pd shop /pd/api/v1/cluster"});
    }

    void underTlsPdIsNotAskedAndThatIsSaidOnce()
    {
        const PluginRun run = plugin("scan -n tls --deep");
        QVERIFY2(QString(run.out + run.err).count("tlsCluster") == 1, run.transcript());
        QCOMPARE(backends().requests().filter(" pd "), QStringList());
    }

    void aRecordingGivesTheSameAnswersAndNoSecret()
    {
        // A new format gets its sample this way.
        const QString path = qEnvironmentVariable("TIDEWATCH_KEEP_RECORDING", m_files.nextPath());
        const auto recorder = Recorder::start(path, options(Depth::Plain));
        Session& live = (*recorder)->session();
        QVERIFY(settles(live));
        const LogOf log = logOf(live);
        live.ask(this, {log.question()});
        QVERIFY(settles(live));
        const State seen = live.state();
        QVERIFY(log.in(seen.snapshot) && log.in(seen.snapshot)->lines.last().endsWith("no space left"));
        QVERIFY(!log.in(seen.snapshot)->lines.last().contains("hunter2"));
        QVERIFY((*recorder)->finish());
        QVERIFY(!unpacked(path).contains("hunter2"));

        Session replayed({.depth = Depth::Everything, .from = {.paths = {path}}});
        replayed.ask(this, {log.question()});
        QVERIFY(settles(replayed));
        QCOMPARE(readings(replayed.state(), "tikv-db-tikv-1").size(), 3);
        QCOMPARE(readings(replayed.state(), "tikv-db-tikv-1"), readings(seen, "tikv-db-tikv-1"));
        QCOMPARE(log.in(replayed.state().snapshot)->lines.size(), 2);
        QCOMPARE(reportOf(replayed.state()).notes, QStringList());
    }

    void verboseShowsRequestsAndNoCredential()
    {
        for (const char* flag : {"-v", "-v=6", "-v 6", "--v=6"}) {
            const PluginRun run = plugin(u"%1 scan -n shop -o json --token %2"_s.arg(flag, m_sandbox.token()));
            QVERIFY2(run.json()["complete"].toBool() && !run.err.contains(m_sandbox.token()), run.transcript());
            QVERIFY2(run.err.contains(
                         QRegularExpression(R"(GET /api/v1/namespaces/shop/pods\S*: HTTP 200, \d+ bytes, \d+ ms)"))
                         && run.err.contains("the rules took"),
                     run.transcript());
        }
        QCOMPARE(plugin("scan -n shop -o json").err, "");
    }

    void pdIsAskedAgainBeforeADeletion()
    {
        Session session(options(Depth::Plain));
        RunningFix fix(session, deletion(3));
        QVERIFY2(fix.awaitPlan(), qPrintable(fix.message()));
        backends().editPd("shop", [](PdState& pd) { pd.storeOf("db-tikv-3").state = "Offline"; });
        fix.confirm();
        QCOMPARE(fix.finish(), "refused");
        QVERIFY2(fix.message().contains("PD itself lists store 104 (db-tikv-3) as Offline"), qPrintable(fix.message()));
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aPdThatHangsBlocksNoDeletion()
    {
        backends().misbehave(Backend::Pd, Misbehaviour::Hang);
        Session session(options(Depth::Plain));
        RunningFix fix(session, deletion(4));
        QVERIFY2(fix.awaitPlan(), qPrintable(fix.message()));
        fix.confirm();
        TIDEWATCH_EVENTUALLY(fix.hasEnded() || !m_sandbox.auditedWrites().summaries().isEmpty());
        QVERIFY2(m_sandbox.auditedWrites().summaries().contains("delete persistentvolumeclaims shop/tikv-db-tikv-4"),
                 qPrintable(fix.message()));
    }

    void aRollingRestartWaitsForPdBetweenMembers()
    {
        Session session(options(Depth::Plain, "roll"));
        RunningFix fix(
            session, {.action = Action::RollingRestart, .target = {"PersistentVolumeClaim", "roll", "tikv-db-tikv-0"}});
        QString note;
        connect(&fix.fix(), &Fix::stepChanged, this, [&](int, const StepStatus& status) { note = status.note; });
        const sandbox::Api& api = m_sandbox.api();
        const auto isAsked = [&](const char* pod) {
            return !api.get("Pod", "roll", pod).annotationValue("tidb.pingcap.com/evict-leader").isEmpty();
        };
        QVERIFY2(fix.awaitPlan(), qPrintable(fix.message()));
        fix.confirm();
        TIDEWATCH_EVENTUALLY(isAsked("db-tikv-0"));

        // The first member comes back with its disk grown, and the status calls it Up. Its peers are still catching up.
        backends().editPd("roll", [](PdState& pd) { pd.storeOf("db-tikv-0").pendingPeers = 5; });
        fixtures::Manifest pod = api.get("Pod", "roll", "db-tikv-0");
        TIDEWATCH_VERIFY_OK(api.send("DELETE", "/api/v1/namespaces/roll/pods/db-tikv-0?gracePeriodSeconds=0"));
        TIDEWATCH_VERIFY_OK(api.create(fixtures::Manifest(pod)
                                           .remove("metadata.resourceVersion")
                                           .remove("metadata.uid")
                                           .remove("metadata.annotations")));
        const auto setStatus = [&](const QString& path, const QJsonObject& status) {
            return api.send("PATCH", "/api/v1/namespaces/roll/" + path + "/status",
                            fixtures::Manifest().set("status", status).bytes(), "application/merge-patch+json");
        };
        TIDEWATCH_VERIFY_OK(setStatus("pods/db-tikv-0", pod.map("status")));
        TIDEWATCH_VERIFY_OK(setStatus(
            "persistentvolumeclaims/tikv-db-tikv-0",
            fixtures::jsonObject(
                R"({"capacity": {"storage": "200Gi"}, "conditions": null, "allocatedResourceStatuses": null})")));
        QVERIFY2(sandbox::waitUntil([&] { return note.contains("PD counts 5 regions with a pending peer"); }),
                 qPrintable(note + fix.message()));
        QVERIFY(!isAsked("db-tikv-1"));

        // Its silence does not take that back.
        backends().misbehave(Backend::Pd, Misbehaviour::Malformed);
        QTest::qWait(3000);
        QVERIFY(!isAsked("db-tikv-1"));
        backends().misbehave(Backend::Pd, Misbehaviour::None);

        backends().editPd("roll", [](PdState&) {});
        TIDEWATCH_EVENTUALLY(isAsked("db-tikv-1"));
    }

    void aRegionCheckTooLongToReadStillForbids()
    {
        const QByteArray region = R"({"down_peers": [{"peer": {"store_id": 102}}]},)";
        backends().answerWith(Backend::Pd, "down-peer",
                              {200, R"({"count": 80001, "regions": [)" + region.repeated(80000) + "{}]}"});
        const PluginRun run = plugin("fix pvc/tikv-db-tikv-0 -n grow --action restart-pod --dry-run");
        QVERIFY2(run.exitCode == 3 && run.err.contains("PD counts 80,001 regions with a down peer"), run.transcript());
    }

    void aPendingPeerForbidsARestart()
    {
        const ActionRequest restart{.action = Action::RestartPod,
                                    .target = {"PersistentVolumeClaim", "grow", "tikv-db-tikv-0"}};
        Session session(options(Depth::Plain, "grow"));
        RunningFix fix(session, restart);
        QVERIFY2(fix.awaitPlan(), qPrintable(fix.message()));
        backends().editPd("grow", [](PdState& pd) { pd.storeOf("db-tikv-2").pendingPeers = 3; });
        fix.confirm();
        QCOMPARE(fix.finish(), "refused");
        QVERIFY2(fix.message().contains("PD counts 3 regions with a pending peer on store 103"),
                 qPrintable(fix.message()));
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }
};

TIDEWATCH_TEST(SourcesOnServerTest)

} // namespace tidewatch::testing

#include "server_test.moc"
