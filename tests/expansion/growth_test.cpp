#include "tests/expansion/live.h"
#include "tests/support/gateway.h"
#include "tests/support/suite.h"

#include <csignal>

namespace tidewatch::testing {

/// Sizes and restarts on a driver that needs a remount, against a real API server and through the plugin.
class GrowthTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    const LiveClaim m_tikv{m_sandbox, "warehouse", "tikv-stock-tikv-0"};

    QString restartRequestOn(const QString& pod) const
    {
        return m_tikv.pod(pod).annotationValue("tidb.pingcap.com/evict-leader");
    }

    [[nodiscard]] static bool growDisk(const LiveClaim& claim, const QString& size)
    {
        return claim.fix("set-size", {"--size", size}).exitCode == 0 && sandbox::waitUntil([&] {
                   return !sandbox::conditionOf(claim.get(), "FileSystemResizePending").isEmpty();
               });
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = {"growing-tikv"}, .standIns = {"kubeblocks"}, .period = 300ms}));
    }

    void theSizeGoesToTheTidbCluster()
    {
        QCOMPARE(m_tikv.scan().json()["findings"].toArray(), QJsonArray());
        QVERIFY(growDisk(m_tikv, "200Gi"));
        QCOMPARE(m_tikv.writes(), "patch tidbclusters warehouse/stock");
        const PluginRun scan = m_tikv.scan();
        QCOMPARE(scan.finding("stuck-expansion", m_tikv.name)["verdict"].toString(), "needs-restart");
        TIDEWATCH_CONTAINS(scan.finding("stuck-expansion", "tikv-stock-tikv-2")["summary"].toString(), "queued behind");

        const PluginRun again = m_tikv.fix("set-size", {"--size", "200Gi"});
        TIDEWATCH_EXITS(again, 0);
        QCOMPARE(m_tikv.writes(), "");
    }

    void aRollIsAskedForByItsDatabase()
    {
        const Paused tidbOperator(m_sandbox, "tidb-operator");
        const auto roll = [this](const QString& target, const QString& name) {
            return runPlugin(
                m_sandbox.kubeconfig(),
                {"fix", target, "-n", m_tikv.ns, "--action", "rolling-restart", "--timeout", "1s", "--confirm", name});
        };
        const PluginRun wrong = roll("tc/stock", "db");
        TIDEWATCH_EXITS(wrong, 3);
        TIDEWATCH_CONTAINS(wrong.err.simplified(), "that is not \"stock\"");
        // Both are confirmed, and time out at the first member.
        for (const PluginRun& run : {roll("tc/stock", "stock"), roll("pvc/" + m_tikv.name, m_tikv.name)}) {
            TIDEWATCH_EXITS(run, 4);
            QVERIFY2(!run.out.contains("Waiting for the change to show"), run.transcript());
        }
    }

    void ctrlCWithdrawsTheRequest()
    {
        const Paused tidbOperator(m_sandbox, "tidb-operator");
        const auto process = m_tikv.start("restart-pod");
        TIDEWATCH_EVENTUALLY(restartRequestOn("stock-tikv-0") == "delete-pod");
        const QString expiry
            = m_tikv.pod("stock-tikv-0").annotationValue("tidb.pingcap.com/tikv-evict-leader-expiration-time");
        QVERIFY(parseTime(expiry) > localNow() && parseTime(expiry) <= localNow() + 5min + 2s);

        ::kill(pid_t(process->processId()), SIGINT);
        const PluginRun run = finishPlugin(*process);
        TIDEWATCH_EXITS(run, 4);
        QCOMPARE(m_tikv.pod("stock-tikv-0").map("metadata.annotations"), QJsonObject());
    }

    void aDeniedWithdrawalIsLeftToTheUser()
    {
        const Paused tidbOperator(m_sandbox, "tidb-operator");
        Gateway gateway(m_sandbox);
        const auto process = startPlugin(
            gateway.kubeconfig,
            {"fix", "pvc/" + m_tikv.name, "-n", m_tikv.ns, "--action", "restart-pod", "--confirm", m_tikv.name});
        TIDEWATCH_EVENTUALLY(restartRequestOn("stock-tikv-0") == "delete-pod");
        gateway.inject("^PATCH ", sandbox::Fault::status(422, "denied by a policy"));
        ::kill(pid_t(process->processId()), SIGINT);
        TIDEWATCH_CONTAINS(finishPlugin(*process).err.simplified(), "left for you to do: Withdraw the restart request");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(m_tikv.pod("stock-tikv-0"),
                                                  fixtures::Manifest().set("metadata.annotations", QJsonValue::Null)));
    }

    void theRequestIsWithdrawnWhenAnotherMemberGoesAway()
    {
        const Paused tidbOperator(m_sandbox, "tidb-operator");
        const fixtures::Manifest other = m_tikv.pod("stock-tikv-2");
        TIDEWATCH_VERIFY_OK(
            m_sandbox.api().patch(m_tikv.pod("stock-tikv-0"), fixtures::Manifest().annotate("team", "storage")));
        const auto process = m_tikv.start("rolling-restart");
        TIDEWATCH_EVENTUALLY(restartRequestOn("stock-tikv-0") == "delete-pod");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patchStatus(other, fixtures::asUnready(other).map("status")));
        const PluginRun run = finishPlugin(*process);
        TIDEWATCH_EXITS(run, 4);
        QCOMPARE(m_tikv.pod("stock-tikv-0").map("metadata.annotations"), (QJsonObject{{"team", "storage"}}));

        // The operator is paused, so the status still says Up.
        const PluginRun refused = m_tikv.fix("restart-pod", {"--accept-risk"});
        TIDEWATCH_EXITS(refused, 3);
        QCOMPARE(m_tikv.writes(), "");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patchStatus(other, other.map("status")));
    }

    void theRollStopsAtAMemberThatDoesNotComeBack()
    {
        {
            const Paused scheduler(m_sandbox, "scheduler");
            const QString before = m_tikv.pod("stock-tikv-0").uid();
            const auto process = m_tikv.start("rolling-restart");
            TIDEWATCH_EVENTUALLY(!QStringList{"", before}.contains(m_tikv.pod("stock-tikv-0").uid()));
            QVERIFY(m_sandbox.standIn("tidb-operator").awaitPasses(5));
            ::kill(pid_t(process->processId()), SIGINT);
            const PluginRun run = finishPlugin(*process);
            TIDEWATCH_EXITS(run, 4);
            QVERIFY2(!m_tikv.writes().contains("stock-tikv-1"), qPrintable(m_tikv.writes()));
        }
        TIDEWATCH_EVENTUALLY(LiveClaim{m_sandbox, m_tikv.ns, "tikv-stock-tikv-1"}.verdict() == "needs-restart");
        TIDEWATCH_EVENTUALLY(
            m_sandbox.api().get("TidbCluster", m_tikv.ns, "stock").map("status.tikv.evictLeader").isEmpty());
    }

    void askingAgainFinishesTheRoll()
    {
        const PluginRun run = m_tikv.fix("rolling-restart");
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(m_tikv.writes(), "patch pods warehouse/stock-tikv-1; patch pods warehouse/stock-tikv-2");
        QCOMPARE((LiveClaim{m_sandbox, m_tikv.ns, "tikv-stock-tikv-2"}.capacity()), "200Gi");
        QCOMPARE(m_tikv.scan().json()["findings"].toArray(), QJsonArray());

        const PluginRun again = m_tikv.fix("rolling-restart");
        TIDEWATCH_EXITS(again, 0);
        QCOMPARE(m_tikv.writes(), "");
    }

    void thePdLeaderHandsOverFirst()
    {
        const fixtures::Manifest remount = m_sandbox.api().get(fixtures::storageClass("remount"));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(
            fixtures::storageClass(),
            fixtures::Manifest().set("metadata.annotations", remount.at("metadata.annotations"))));
        const LiveClaim claim{m_sandbox, m_tikv.ns, "pd-stock-pd-0"};
        QVERIFY(growDisk(claim, "20Gi"));
        const PluginRun run = claim.fix("restart-pod");
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(claim.writes(), "patch pods warehouse/stock-pd-0");
        QCOMPARE(claim.capacity(), "20Gi");
        QCOMPARE(m_sandbox.api().get("TidbCluster", claim.ns, "stock").text("status.pd.leader.name"), "stock-pd-1");
    }

    void kubeBlocksRollsItsLeaderLast()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::kubeBlocksCluster({.ns = "blocks", .storageClass = "remount"})));
        const LiveClaim claim{m_sandbox, "blocks", "data-orders-mysql-0"};
        QVERIFY(growDisk(claim, "30Gi"));
        QCOMPARE(claim.writes(), "patch clusters blocks/orders");
        TIDEWATCH_EVENTUALLY(m_sandbox.api().get("Cluster", "blocks", "orders").number("status.observedGeneration")
                             == 2);

        const PluginRun run = claim.fix("rolling-restart");
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(claim.writes().remove("create pods/eviction blocks/orders-"), "mysql-1; mysql-2; mysql-0");
        QCOMPARE(claim.capacity(), "30Gi");
    }

    void aBudgetsRefusalIsFinal()
    {
        const fixtures::Manifest set
            = fixtures::withStorage(fixtures::statefulSet("budget", "web", 3), "data", "20Gi", "remount");
        const auto budget = fixtures::Manifest("policy/v1", "PodDisruptionBudget", "budget", "web")
                                .set("spec.minAvailable", 3)
                                .set("spec.selector", set.at("spec.selector"));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::withMembers(set)));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().create(budget));
        TIDEWATCH_EVENTUALLY(m_sandbox.api().get(budget).number("status.currentHealthy") == 3);
        const LiveClaim claim{m_sandbox, "budget", "data-web-1"};
        QVERIFY(growDisk(claim, "30Gi"));
        QCOMPARE(claim.writes(), "patch persistentvolumeclaims budget/data-web-1");

        const PluginRun refused = claim.fix("restart-pod", {"--accept-risk"});
        TIDEWATCH_EXITS(refused, 3);
        TIDEWATCH_CONTAINS(refused.out + refused.err, "disruption budget");
        QCOMPARE(claim.writes(), "");
        QCOMPARE(m_sandbox.auditedWrites().dryRuns.size(), 2); // the Lease and the eviction

        TIDEWATCH_VERIFY_OK(m_sandbox.api().remove(budget));
        const PluginRun run = claim.fix("restart-pod");
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(claim.writes(), "create pods/eviction budget/web-1");
        QCOMPARE(claim.capacity(), "30Gi");
    }

    void aRefusedSizeCanBeLowered()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::bound(fixtures::claim("typo", "data", "20Gi", "remount"))));
        const LiveClaim claim{m_sandbox, "typo", "data"};
        QCOMPARE(claim.fix("set-size", {"--size", "300Ti"}).exitCode, 0);
        TIDEWATCH_EVENTUALLY(claim.verdict() == "failing");
        TIDEWATCH_CONTAINS(claim.scan().out, "the largest disk is 64Ti");
        QCOMPARE(claim.fix("set-size", {"--size", "20Gi"}).exitCode, 3);
        QVERIFY(growDisk(claim, "300Gi"));
        QCOMPARE(claim.verdict(), "no-consumer");
    }
};

TIDEWATCH_TEST(GrowthTest)

} // namespace tidewatch::testing

#include "growth_test.moc"
