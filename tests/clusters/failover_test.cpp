#include "tests/clusters/change_cases.h"
#include "tests/support/suite.h"

namespace tidewatch::testing::changes {

using namespace fixtures;

class FailoverTest : public QObject {
    Q_OBJECT

    static void row(const char* name, const Estate& estate, const QString& expected)
    {
        addRow(name, transcriptOf(findingsOn(Rule::Failover, estate)), expected);
    }

    static Estate storeDown(const EstateEdit& more = [](Estate&) {})
    {
        return edited(underV1([](Estate& e) { putStore(e, "102", "Down", 2min); }), more);
    }

    static Estate withFlag(const QString& flag)
    {
        return storeDown([&](Estate& e) {
            e.edit("Deployment", "tidb-controller-manager").append("spec.template.spec.containers[0].command", flag);
        });
    }

    static Estate unhealthy(const QString& component, const QStringList& pods, std::chrono::seconds age,
                            const QString& phase = "Normal")
    {
        return underV1([&](Estate& e) {
            clusterIn(e).set("status." + component + ".phase", phase);
            for (const QString& pod : pods)
                clusterIn(e).merge("status." + component + ".members." + pod,
                                   {{"health", false}, {"lastTransitionTime", ago(age)}});
        });
    }

    static Estate failedOver(const EstateEdit& more = [](Estate&) {})
    {
        return edited(underV1([](Estate& e) { failOver(e); }, {.tikv = 4}), more);
    }

    static Estate with(const QString& path, const QJsonValue& value)
    {
        return failedOver([&](Estate& e) { clusterIn(e).set(path, value); });
    }

    static QString planFor(const Estate& estate, ActionRequest request = {}, std::optional<Kind> gap = {})
    {
        request.action = Action::RecoverFailover;
        return planOf(request, estate, estate.get("TidbCluster", "db"), gap);
    }

private slots:
    void coming_data()
    {
        addColumns();
        row("healthy", tidbCluster(), "quiet");
        row("a store is Down", storeDown([](Estate& e) { makeCrashing(e, "db-tikv-1"); }),
            "coming warning: The operator fails over from db-tikv-1 of database db in 3 minutes, and adds a TiKV pod | "
            "caused by member-down db-tikv-1");
        row("a store is Disconnected", underV1([](Estate& e) { putStore(e, "102", "Disconnected", 580s); }),
            "in about 25 minutes");
        row("it has only just gone", underV1([](Estate& e) { putStore(e, "102", "Disconnected", 20s); }), "quiet");
        row("an upgrade restarts it", underV1([](Estate& e) {
                putStore(e, "102", "Disconnected", 4min);
                clusterIn(e).set("status.tikv.phase", "Upgrade");
            }),
            "quiet");
        row("a period of its own", withFlag("-tikv-failover-period=1h"), "in 58 minutes");
        row("failover is off", withFlag("-auto-failover=false"), "quiet");
        row("the count is 0", storeDown([](Estate& e) { clusterIn(e).set("spec.tikv.maxFailoverCount", 0); }), "quiet");
        row("paused", storeDown([](Estate& e) { clusterIn(e).set("spec.paused", true); }), "quiet");
        row("not every pod exists",
            storeDown([](Estate& e) { clusterIn(e).set("status.tikv.statefulSet.replicas", 2); }), "quiet");
        row("the status is frozen", storeDown([](Estate& e) { clusterIn(e).set("status.pd.phase", "Upgrade"); }),
            "quiet");
        row("PD loses its disk", unhealthy("pd", {"db-pd-1"}, 2min),
            "in 3 minutes, and deletes that member with its PVCs");
        row("PD without a quorum", unhealthy("pd", {"db-pd-1", "db-pd-2"}, 2min), "quiet");
        row("PD restarts in an upgrade", unhealthy("pd", {"db-pd-1"}, 2min, "Upgrade"), "quiet");
        row("and takes too long", unhealthy("pd", {"db-pd-1"}, 4min, "Upgrade"), "coming");
        row("TiDB", unhealthy("tidb", {"db-tidb-1"}, 290s), "at any moment, and adds a TiDB pod");
        row("TiDB that is not scheduled",
            edited(unhealthy("tidb", {"db-tidb-1"}, 2min),
                   [](Estate& e) { e += asUnschedulable(e.get("Pod", "db-tidb-1")); }),
            "quiet");
    }
    void coming() { checkRow(); }

    void made_data()
    {
        addColumns();
        const auto stillDown = [](Estate& e) { putStore(e, "102", "Down", 4h); };
        row("the store is back", failedOver(),
            "recoverable info: TiKV of database db still has 1 extra store from a failover, although db-tikv-1 is back "
            "| offers recover-failover: End the failover, and remove db-tikv-3");
        row("it is not", failedOver(stillDown),
            "active warning | has added db-tikv-3 | store 102 on db-tikv-1 is Down | !offers | !maxFailoverCount");
        row("at the cap", edited(with("spec.tikv.maxFailoverCount", 1), stillDown),
            "active | all that maxFailoverCount allows");
        row("the extra pod has no node", failedOver([&](Estate& e) {
                stillDown(e);
                e += asUnschedulable(e.get("Pod", "db-tikv-3"));
            }),
            "does not help yet");
        row("a second store follows", failedOver([&](Estate& e) {
                stillDown(e);
                putStore(e, "101", "Down", 2min);
            }),
            "db coming | has failed over from db-tikv-1");
        row("recovery is always on", with("spec.tikv.recoverFailover", true), "active | by itself | !offers");
        row("an earlier one was ended", with("spec.tikv.failover.recoverByUID", "another"), "offers recover-failover");
        row("paused", with("spec.paused", true), "recoverable | cannot be ended now | !offers");
        row("the status is stale", with("status.tikv.synced", false), "active | !offers");
    }
    void made() { checkRow(); }

    void aRecordingSaysTheSame()
    {
        const Estate requested = with("spec.tikv.failover.recoverByUID", "5e1f0000-0000-4000-8000-000000000001");
        for (const Estate& estate : {withFlag("-tikv-failover-period=1h"), withFlag("-auto-failover=false"), requested})
            QCOMPARE(lossInRecording(estate), "");
    }

    void recovery_data()
    {
        addColumns();
        addRow(
            "all are back", planFor(failedOver()),
            "planned | removes db-tikv-3 for good | marks tikv-db-tikv-3 as retired | spec.tikv.failover.recoverByUID");
        addRow("the store is Down", planFor(failedOver([](Estate& e) { putStore(e, "102", "Down", 4h); })),
               "refused: It is too early");
        addRow("another pod is not Ready", planFor(failedOver([](Estate& e) { makeUnready(e, "db-tikv-0"); })),
               "refused | db-tikv-0 is not Ready");
        addRow("the pod's old store is still listed",
               planFor(with("status.tikv.stores[99]",
                            jsonObject(R"({"id": "99", "podName": "db-tikv-1", "state": "Down"})"))),
               "refused | store 99");
        addRow("only the extra store is Down", planFor(failedOver([](Estate& e) { putStore(e, "104", "Down", 1h); })),
               "planned");
        addRow("a store is Offline", planFor(failedOver([](Estate& e) { putStore(e, "104", "Offline", 1h); })),
               "refused | being removed");
        addRow("too few would stay", planFor(with("spec.pd.config", "[replication]\nmax-replicas = 5")),
               "refused | cannot hold 5 copies");
        addRow("an upgrade", planFor(with("status.tikv.phase", "Upgrade")), "refused");
        addRow("a scale-in as well", planFor(with("spec.tidb.replicas", 1)), "refused");
        addRow("a restart", planFor(with("status.tikv.evictLeader.db-tikv-0.value", "delete-pod")),
               "refused | evicted");
        addRow("paused", planFor(with("spec.paused", true)), "refused");
        addRow("the status is stale", planFor(with("status.pd.synced", false)), "refused");
        addRow("pods cannot be read", planFor(failedOver(), {}, Kind::Pod), "refused");
        addRow("the PVC would be destroyed", planFor(with("spec.enablePVReclaim", true)), "refused | --release-volume");
        addRow("and may be", planFor(with("spec.enablePVReclaim", true), {.releaseVolume = true}),
               "planned | destroys tikv-db-tikv-3");
        addRow(
            "unless a workload names it",
            planFor(
                failedOver([](Estate& e) {
                    e.edit("TidbCluster", "db").set("spec.enablePVReclaim", true);
                    e += deployment("shop", "export", "busybox")
                             .set(
                                 "spec.template.spec.volumes",
                                 jsonArray(
                                     R"([{"name": "data", "persistentVolumeClaim": {"claimName": "tikv-db-tikv-3"}}])"));
                }),
                {.releaseVolume = true}),
            "refused | which is held | export");
        addRow("or another pod mounts it",
               planFor(with("spec.enablePVReclaim", true) + pod("shop", "debug", {"tikv-db-tikv-3"}),
                       {.releaseVolume = true}),
               "refused | which is held | pod debug");
        addRow("an untested operator", planFor(failedOver([](Estate& e) { e += tidbOperator("v1.9.0"); })),
               "refused | --accept-risk");
        addRow("requested already", planFor(with("spec.tikv.recoverFailover", true)), "nothing");
        addRow("no failover", planFor(tidbCluster()), "nothing");
    }
    void recovery() { checkRow(); }
};

TIDEWATCH_TEST(FailoverTest)

} // namespace tidewatch::testing::changes

#include "failover_test.moc"
