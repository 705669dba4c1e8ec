#include "tests/clusters/change_cases.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/plugin.h"
#include "tests/support/running_fix.h"
#include "tests/support/suite.h"

namespace tidewatch::testing::changes {

using namespace fixtures;

/// On a real server, with the operators' own definitions if they are at hand. The test plays the operator's part.
class FixesTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

    PluginRun fix(const QString& ns, const QStringList& flags)
    {
        return runPlugin(m_sandbox.kubeconfig(), QStringList{"fix", "tc/db", "-n", ns, "-o", "json"} + flags);
    }

    Manifest live(const QString& ns) { return m_sandbox.api().get("TidbCluster", ns, "db"); }
    QStringList writes() { return m_sandbox.auditedWrites().summaries(); }
    SessionOptions optionsFor(const QString& ns) const
    {
        return {.connection = {.kubeconfig = m_sandbox.kubeconfig()}, .namespaces = {ns}};
    }

    static Estate refusedIn(const QString& ns)
    {
        return underV1([](Estate& e) { scaleTikv(e, 2); }, {.ns = ns});
    }
    static ActionRequest requestIn(const QString& ns, Action action)
    {
        return {.action = action, .target = {"TidbCluster", ns, "db", {}, "pingcap.com"}};
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        const bool real = !qEnvironmentVariableIsEmpty("TIDEWATCH_REAL_CRDS");
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = real ? sandbox::Crds::Real : sandbox::Crds::Minimal}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(infrastructure()));
    }

    void init() { m_sandbox.audit().forget(); }

    void aRefusedScaleInIsCalledOffOnce()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(refusedIn("refused")));
        const PluginRun dry = fix("refused", {"--dry-run"});
        QVERIFY2(dry.exitCode == 0, dry.transcript());
        QCOMPARE(fix("refused", {"--confirm", "other"}).exitCode, 3);
        QCOMPARE(writes(), QStringList());

        for (int round = 0; round < 2; ++round) {
            const PluginRun run = fix("refused", {"--action", "restore-replicas", "--confirm", "db"});
            QVERIFY2(run.exitCode == 0, run.transcript());
            QCOMPARE(writes(), {"patch tidbclusters refused/db"});
        }
        QCOMPARE(live("refused").number("spec.tikv.replicas"), 3);

        const auto patch = [this] {
            return runPlugin(m_sandbox.kubeconfig(),
                             {"fix", "tc/db", "-n", "refused", "--action", "restore-replicas", "-o", "patch"});
        };
        QVERIFY(patch().out.contains("replicas: 3"));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(live("refused"), Manifest().set("spec.tikv.replicas", 6)));
        const PluginRun outdated = patch();
        QVERIFY2(outdated.exitCode == 3 && !outdated.out.contains("replicas: 3"), outdated.transcript());
    }

    void aStoreThatGoesOfflineMeanwhileStopsIt()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(refusedIn("race")));
        Session session(optionsFor("race"));
        RunningFix running(session, requestIn("race", Action::RestoreReplicas));
        QVERIFY2(running.awaitPlan(), qPrintable(running.message()));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().edit(
            live("race"), [](Manifest& cluster) { cluster.set("status.tikv.stores.103.state", "Offline"); }));
        running.confirm();
        QCOMPARE(running.finish(), "refused");
        QCOMPARE(writes(), QStringList());
    }

    void underOperator2ItWaitsForTheDrainToBeCancelled()
    {
        Estate estate = tidbV2Cluster({.ns = "two"});
        estate.edit("TiKVGroup", "store").set("spec.replicas", 2);
        estate.edit("TiKV", "store-a2k7qx").set("spec.offline", true).set("status.state", "Removing");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        Session session(optionsFor("two"));
        RunningFix running(
            session, {.action = Action::RestoreReplicas, .target = {"Cluster", "two", "next", {}, "core.pingcap.com"}});
        QVERIFY2(running.awaitPlan(), qPrintable(running.message()));
        running.confirm();
        TIDEWATCH_EVENTUALLY(m_sandbox.api().get(estate.get("TiKVGroup", "store")).number("spec.replicas") == 3);
        QVERIFY(!running.hasEnded());

        const Manifest instance = estate.get("TiKV", "store-a2k7qx");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(instance, Manifest().set("spec.offline", false)));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patchStatus(instance, {{"state", "Serving"}}));
        QCOMPARE(running.finish(), "done");
        QCOMPARE(writes(), {"patch tikvgroups two/store"});
    }

    void aFailoverIsEndedByItsUidOnceAllAreBack()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(underV1(
            [](Estate& e) {
                failOver(e);
                putStore(e, "102", "Down", 4h);
            },
            {.ns = "over", .tikv = 4})));
        const PluginRun early = fix("over", {"--action", "recover-failover", "--confirm", "db"});
        QVERIFY2(early.exitCode == 3 && early.out.contains("too early"), early.transcript());
        TIDEWATCH_VERIFY_OK(m_sandbox.api().edit(
            live("over"), [](Manifest& cluster) { cluster.set("status.tikv.stores.102.state", "Up"); }));
        const PluginRun unnamed = fix("over", {"--confirm", "db"});
        QVERIFY2(unnamed.exitCode == 3 && unnamed.err.contains("--action recover-failover"), unnamed.transcript());
        QCOMPARE(writes(), QStringList());

        Session session(optionsFor("over"));
        RunningFix running(session, requestIn("over", Action::RecoverFailover));
        QVERIFY2(running.awaitPlan(), qPrintable(running.message()));
        running.confirm();
        TIDEWATCH_EVENTUALLY(live("over").has("spec.tikv.failover"));
        const Manifest requested = live("over");
        QCOMPARE(requested.text("spec.tikv.failover.recoverByUID"), requested.text("status.tikv.failoverUID"));
        QVERIFY(!requested.has("spec.tikv.recoverFailover") && !running.hasEnded());

        TIDEWATCH_VERIFY_OK(m_sandbox.api().edit(requested, [](Manifest& cluster) {
            cluster.remove("status.tikv.failoverUID").remove("status.tikv.failureStores");
        }));
        QCOMPARE(running.finish(), "done");
        QCOMPARE(fix("over", {"--action", "recover-failover", "--confirm", "db"}).exitCode, 0);
        QCOMPARE(writes(), {"patch tidbclusters over/db"});
    }
};

TIDEWATCH_TEST(FixesTest)

} // namespace tidewatch::testing::changes

#include "fixes_test.moc"
