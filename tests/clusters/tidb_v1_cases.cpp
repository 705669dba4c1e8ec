#include "core/operators/common/operator_deployment.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "tests/clusters/health_cases.h"
#include "tests/fixtures/tidb.h"

namespace tidewatch::testing {
namespace {

using namespace fixtures;

Estate v1(const EstateEdit& edit, const TidbOptions& options = {})
{
    return edited(tidbCluster(options) + tidbOperator(), edit);
}

Manifest& db(Estate& estate)
{
    return estate.edit("TidbCluster", "db");
}

void setStore(Estate& estate, const QString& id, const QString& state)
{
    db(estate).merge("status.tikv.stores." + id,
                     {{"state", state}, {"lastTransitionTime", ago(12min)}, {"leaderCount", 0}});
}

void keepOneCopy(Estate& estate)
{
    db(estate).set("spec.pd.config", "[replication]\nmax-replicas = 1");
}

void drainThirdStore(Estate& estate)
{
    setStore(estate, "103", "Offline");
    db(estate).set("spec.tikv.replicas", 2).set("status.tikv.phase", "Scale");
}

/// The operator lists TiDB's members as soon as their pods exist.
void startTidb(Estate& estate)
{
    estate.edit("StatefulSet", "db-tidb").set("metadata.creationTimestamp", ago(2min));
    for (const QString pod : {"db-tidb-0", "db-tidb-1"}) {
        makeStarting(estate, pod);
        db(estate).merge("status.tidb.members." + pod, {{"health", false}, {"lastTransitionTime", ago(2min)}});
    }
}

void losePd(Estate& estate, const QString& pod)
{
    db(estate).merge("status.pd.members." + pod, {{"health", false}, {"lastTransitionTime", ago(12min)}});
}

/// Of three TiKV members, the last has been replaced and the middle one is next.
void upgradeTikv(Estate& estate)
{
    db(estate).set("spec.version", "v8.5.2").set("status.tikv.phase", "Upgrade");
    estate.edit("StatefulSet", "db-tikv").set("status.updateRevision", "new");
    estate.edit("Pod", "db-tikv-2")
        .label("controller-revision-hash", "new")
        .set("spec.containers[0].image", "pingcap/tikv:v8.5.2");
}

void suspend(Estate& estate, const QString& component)
{
    db(estate)
        .set("spec." + component + ".suspendAction.suspendStatefulSet", true)
        .set("status." + component, QJsonObject{{"phase", "Suspend"}});
    estate.remove("StatefulSet", "db-" + component);
    for (const Manifest& member : estate.all("Pod")) {
        if (member.labelValue("app.kubernetes.io/component") == component)
            estate.remove("Pod", member.name());
    }
}

void addSimpleComponent(Estate& estate, const QString& name)
{
    estate += withMembers(statefulSet("shop", "db-" + name, 1, tidbLabels(db(estate), name)));
}

void addEveryOtherComponent(Estate& estate)
{
    db(estate)
        .set("spec.tiproxy.replicas", 1)
        .set("spec.pump.replicas", 1)
        .set("spec.pd.mode", "ms")
        .set("spec.pdms", jsonArray(R"([{"name": "tso", "replicas": 1}, {"name": "scheduling", "replicas": 1}])"))
        .merge("status", jsonObject(R"({
            "tiproxy": {"phase": "Normal", "synced": true, "members": {"db-tiproxy-0": {"name": "db-tiproxy-0", "health": true}}},
            "pump": {"phase": "Normal", "members": [{"nodeId": "db-pump-0:8250", "host": "db-pump-0.db-pump:8250", "state": "online"}]},
            "pdms": {"tso": {"phase": "Normal", "synced": true, "members": ["http://db-tso-0.db-tso-peer.shop.svc:2379"]},
                     "scheduling": {"phase": "Normal", "synced": true, "members": ["http://db-scheduling-0.db-scheduling-peer.shop.svc:2379"]}}})"));
    for (const char* name : {"tiproxy", "pump", "tso", "scheduling"})
        addSimpleComponent(estate, name);
}

/// Four stores were made; the second has been scaled in by its slot.
void deleteSlotOne(Estate& estate, const QString& setGroup)
{
    db(estate)
        .set("spec.tikv.replicas", 3)
        .annotate("tikv.tidb.pingcap.com/delete-slots", "[1]")
        .remove("status.tikv.stores.102");
    estate.remove("Pod", "db-tikv-1");
    estate.edit("StatefulSet", "db-tikv")
        .set("apiVersion", setGroup + "/v1")
        .set("spec.replicas", 3)
        .annotate("delete-slots", "[1]")
        .remove("spec.persistentVolumeClaimRetentionPolicy");
}

void blockTidbService(Estate& estate)
{
    estate.edit("Service", "db-tidb")
        .set("spec.loadBalancerClass", "service.k8s.aws/nlb")
        .annotate(tidbLastApplied, "{}");
}

QList<HealthCase> v1ShapeCases()
{
    const QString whole = "pd 3/3, tikv 3/3, tidb 2/2";
    const QString healthy = "healthy: all 8 members are serving";
    return {
        {"settled", v1([](Estate&) {}), healthy, whole},
        {"an operator that cannot be seen is no evidence", tidbCluster(), healthy, whole, OperatorDeployment::kind},
        {"every component", v1(addEveryOtherComponent, {.tiflash = 1, .ticdc = 2}),
         "healthy: all 15 members are serving",
         whole + ", tiflash 1/1, tiproxy 1/1, ticdc 2/2, pump 1/1, tso 1/1, scheduling 1/1"},
        {"a status block without a spec is no component",
         v1([](Estate& e) { db(e).set("status.tiflash", QJsonObject()); }), healthy, whole},
        {"an instance label that is not its name", tidbCluster({.labels = {{"app.kubernetes.io/instance", "release"}}}),
         healthy, whole},
        {"heterogeneous, with no PD", v1([](Estate& e) { db(e).set("spec.cluster.name", "main"); }, {.pd = 0}),
         "healthy: all 5 members are serving", "tikv 3/3, tidb 2/2"},
        {"retired ordinals do not count", tidbCluster({.retiredTikv = {3, 4}}), healthy, whole},
        {"paused is not stopped", v1([](Estate& e) { db(e).set("spec.paused", true); }), healthy, whole},
        {"delete slots under an Advanced StatefulSet",
         v1([](Estate& e) { deleteSlotOne(e, "apps.pingcap.com"); }, {.tikv = 4}), healthy, whole},
        {"delete slots mean nothing to a plain StatefulSet",
         v1([](Estate& e) { deleteSlotOne(e, "apps"); }, {.tikv = 4}), "degraded: db-tikv-1 has no pod",
         "pd 3/3, tikv 2/3, tidb 2/2"},
        {"no TiDB is wanted", v1([](Estate& e) { db(e).set("spec.tidb.replicas", 0); }, {.tidb = 0}),
         "healthy: TiDB is scaled to zero, and the rest is serving", "pd 3/3, tikv 3/3, tidb 0/0"},
        {"suspended", v1([](Estate& e) {
             for (const char* name : {"pd", "tikv", "tidb"})
                 suspend(e, name);
         }),
         "suspended: every component is stopped on purpose", "pd 0/3, tikv 0/3, tidb 0/2"},
        {"only TiDB is suspended",
         v1([](Estate& e) { suspend(e, "tidb"); }),
         "suspended: TiDB is stopped on purpose",
         {}},
        {"only TiFlash is suspended",
         v1([](Estate& e) { suspend(e, "tiflash"); }, {.tiflash = 1}),
         "healthy: TiFlash is stopped on purpose, and the rest is serving",
         {}},
    };
}

QList<HealthCase> v1FaultCases()
{
    return {
        {"a store is Down", v1([](Estate& e) { setStore(e, "103", "Down"); }),
         "degraded: store 103 on db-tikv-2 has been Down for 12 minutes", "pd 3/3, tikv 2/3, tidb 2/2"},
        {"two stores are Down",
         v1(
             [](Estate& e) {
                 setStore(e, "102", "Down");
                 setStore(e, "103", "Down");
             },
             {.tikv = 5}),
         "degraded: store 102 on db-tikv-1 has been Down for 12 minutes, and 1 more member is away too, so some "
         "regions may have no quorum",
         {}},
        {"every store is Down",
         v1([](Estate& e) { setStore(e, "101", "Down"); }, {.tikv = 1}),
         "down: no TiKV member is serving; store 101 on db-tikv-0 has been Down for 12 minutes",
         {}},
        {"two of only three stores are Down",
         v1([](Estate& e) {
             setStore(e, "102", "Down");
             setStore(e, "103", "Down");
         }),
         "down: TiKV has no quorum, with 1 of 3 members up; store 102 on db-tikv-1 has been Down for 12 minutes",
         {}},
        {"with one copy, no store can be spared",
         v1([](Estate& e) {
             setStore(e, "103", "Down");
             keepOneCopy(e);
         }),
         "degraded: store 103 on db-tikv-2 has been Down for 12 minutes, so some regions may have no quorum",
         {}},
        {"pods that never joined PD have no vote",
         v1(
             [](Estate& e) {
                 for (const QString pod : {"db-pd-1", "db-pd-3"}) {
                     db(e).remove("status.pd.members." + pod);
                     makeCrashing(e, pod);
                 }
             },
             {.pd = 4}),
         "degraded: db-pd-1 has been unready for 2 minutes (CrashLoopBackOff), and 1 more member is away too",
         "pd 2/4, tikv 3/3, tidb 2/2"},
        {"no TSO serves",
         v1([](Estate& e) {
             addEveryOtherComponent(e);
             makeUnready(e, "db-tso-0");
         }),
         "down: no TSO member is serving; db-tso-0 has been unready for 12 minutes",
         {}},
        {"scheduling falls back to PD",
         v1([](Estate& e) {
             addEveryOtherComponent(e);
             makeUnready(e, "db-scheduling-0");
         }),
         "degraded: no Scheduling member is serving; db-scheduling-0 has been unready for 12 minutes",
         {}},
        {"a pod fails before its store says so",
         v1([](Estate& e) { makeCrashing(e, "db-tikv-0"); }),
         "degraded: db-tikv-0 has been unready for 2 minutes (CrashLoopBackOff)",
         {}},
        {"a node is lost",
         v1([](Estate& e) {
             makeUnready(e, "db-tidb-1");
             e += node("node-1").set("status.conditions[0].status", "Unknown");
         }),
         "degraded: db-tidb-1 has been unready for 12 minutes, and its node node-1 is not ready",
         {}},
        {"a replaced disk leaves its old store Down",
         v1([](Estate& e) { db(e).set("status.tikv.stores.7", tidbStore(db(e), "tikv", "db-tikv-1", "7", "Down")); }),
         "degraded: store 7 has been Down for 2 hours", "pd 3/3, tikv 3/3, tidb 2/2"},
        {"failover adds a store",
         v1(
             [](Estate& e) {
                 setStore(e, "102", "Down");
                 db(e)
                     .set("spec.tikv.replicas", 3)
                     .set("status.tikv.failureStores.102", jsonObject(R"({"podName": "db-tikv-1", "storeID": "102"})"));
             },
             {.tikv = 4}),
         "degraded: store 102 on db-tikv-1 has been Down for 12 minutes", "pd 3/3, tikv 3/4, tidb 2/2"},
        {"one PD of three is lost", v1([](Estate& e) { losePd(e, "db-pd-1"); }),
         "degraded: db-pd-1 has been unhealthy for 12 minutes", "pd 2/3, tikv 3/3, tidb 2/2"},
        {"two PDs of three are lost",
         v1([](Estate& e) {
             losePd(e, "db-pd-1");
             losePd(e, "db-pd-2");
         }),
         "down: PD has no quorum, with 1 of 3 members up; db-pd-1 has been unhealthy for 12 minutes",
         {}},
        {"half is no quorum",
         v1([](Estate& e) { losePd(e, "db-pd-1"); }, {.pd = 2}),
         "down: PD has no quorum, with 1 of 2 members up; db-pd-1 has been unhealthy for 12 minutes",
         {}},
        {"peers keep PD's quorum",
         v1(
             [](Estate& e) {
                 losePd(e, "db-pd-0");
                 for (const QString peer : {"far-pd-0", "far-pd-1"})
                     db(e).set("status.pd.peerMembers." + peer, tidbMember(db(e), "pd", pod("far", peer), true));
             },
             {.pd = 1}),
         "degraded: db-pd-0 has been unhealthy for 12 minutes",
         {}},
        {"no TiDB serves",
         v1([](Estate& e) {
             makeUnready(e, "db-tidb-0");
             e.remove("Pod", "db-tidb-1");
         }),
         "down: no TiDB member is serving; db-tidb-0 has been unready for 12 minutes",
         {}},
        {"the database works without TiFlash",
         v1([](Estate& e) { makeUnready(e, "db-tiflash-0"); }, {.tiflash = 1}),
         "degraded: no TiFlash member is serving; db-tiflash-0 has been unready for 12 minutes",
         {}},
        {"TiCDC's synced only says that a capture is away",
         v1(
             [](Estate& e) {
                 db(e).set("status.ticdc.synced", false).set("status.ticdc.captures.db-ticdc-1.ready", false);
             },
             {.ticdc = 2}),
         "degraded: db-ticdc-1 is unhealthy",
         {}},
    };
}

QList<HealthCase> v1ChangeCases()
{
    const QString upgrading = "changing: TiKV is being upgraded to v8.5.2, 1 of 3 done";
    const auto addFourthPod = [](Estate& e) {
        db(e).set("spec.tikv.replicas", 4);
        e += asUnschedulable(podOf(e.edit("StatefulSet", "db-tikv").set("spec.replicas", 4), 3));
    };
    return {
        {"just created, with no status", justDeclared(tidbCluster(), {"TidbCluster"}),
         "changing: PD is being started, 0 of 3 done", "pd 0/3, tikv 0/3, tidb 0/2"},
        {"a component is added",
         v1([](Estate& e) { db(e).set("spec.ticdc.replicas", 2); }),
         "changing: TiCDC is being started, 0 of 2 done",
         {}},
        {"scaling out", v1([](Estate& e) { db(e).set("spec.tikv.replicas", 5).set("status.tikv.phase", "Scale"); }),
         "changing: TiKV is being scaled out, 3 of 5 done", "pd 3/3, tikv 3/5, tidb 2/2"},
        {"a scale-out says what holds it up",
         v1([&](Estate& e) {
             addFourthPod(e);
             db(e).set("status.tikv.phase", "Scale");
         }),
         "changing: TiKV is being scaled out, 3 of 4 done; db-tikv-3 has been unschedulable for 12 minutes",
         {}},
        {"a newcomer that never starts",
         v1(addFourthPod),
         "degraded: db-tikv-3 has been unschedulable for 12 minutes",
         {}},
        {"scaling in",
         v1(
             [](Estate& e) {
                 setStore(e, "104", "Offline");
                 db(e).set("spec.tikv.replicas", 3).set("status.tikv.phase", "Scale");
             },
             {.tikv = 4}),
         "changing: TiKV is being scaled in to 3 members: store 104 on db-tikv-3 is Offline, and its data is being "
         "moved to other stores",
         "pd 3/3, tikv 3/3, tidb 2/2"},
        {"a scale-in that leaves too few stores",
         v1(drainThirdStore),
         "degraded: the scale-in of TiKV cannot finish: store 103 on db-tikv-2 is Offline, but 2 other stores cannot "
         "hold 3 copies of each region",
         {}},
        {"one that has just begun",
         v1([](Estate& e) {
             drainThirdStore(e);
             db(e).set("status.tikv.stores.103.lastTransitionTime", ago(1min));
         }),
         "changing: TiKV is being scaled in to 2 members: store 103 on db-tikv-2 is Offline, but 2 other stores cannot "
         "hold 3 copies of each region",
         {}},
        {"two stores are enough for one copy",
         v1([](Estate& e) {
             drainThirdStore(e);
             keepOneCopy(e);
         }),
         "changing: TiKV is being scaled in to 2 members: store 103 on db-tikv-2 is Offline, and its data is being "
         "moved to other stores",
         {}},
        {"TiDB starts for the first time",
         v1(startTidb),
         "changing: TiDB is being started, 0 of 2 done; db-tidb-0 has been unready for 2 minutes",
         {}},
        {"an upgrade restarts the only TiFlash",
         v1(
             [](Estate& e) {
                 db(e).set("status.tiflash.phase", "Upgrade");
                 makeStarting(e, "db-tiflash-0");
             },
             {.tiflash = 1}),
         "changing: no TiFlash member is serving",
         {}},
        {"upgrading", v1(upgradeTikv), upgrading, {}},
        {"an upgrade restarts one member", v1([](Estate& e) {
             upgradeTikv(e);
             makeStarting(e, "db-tikv-1");
         }),
         upgrading + "; db-tikv-1 has been unready for 2 minutes", "pd 3/3, tikv 2/3, tidb 2/2"},
        {"an upgrade excuses no crash",
         v1([](Estate& e) {
             upgradeTikv(e);
             makeCrashing(e, "db-tikv-1");
         }),
         "degraded: db-tikv-1 has been unready for 2 minutes (CrashLoopBackOff)",
         {}},
        {"an upgrade excuses no long absence",
         v1([](Estate& e) {
             upgradeTikv(e);
             makeUnready(e, "db-tikv-1");
         }),
         "degraded: db-tikv-1 has been unready for 12 minutes",
         {}},
        {"an upgrade excuses no second member",
         v1(
             [](Estate& e) {
                 upgradeTikv(e);
                 makeStarting(e, "db-tikv-0");
                 makeStarting(e, "db-tikv-1");
             },
             {.tikv = 4}),
         "degraded: db-tikv-0 has been unready for 2 minutes, and 1 more member is away too, so some regions may have "
         "no quorum",
         {}},
        {"a new configuration is no upgrade",
         v1([](Estate& e) {
             db(e).set("status.tidb.phase", "Upgrade");
             e.edit("StatefulSet", "db-tidb").set("status.updateRevision", "new");
         }),
         "changing: TiDB is being updated, 0 of 2 done",
         {}},
        {"volumes are replaced with a spare",
         v1([](Estate& e) { db(e).set("spec.tikv.replicas", 3).set("status.tikv.volReplaceInProgress", true); },
            {.tikv = 4}),
         "changing: TiKV's volumes are being replaced", "pd 3/3, tikv 4/4, tidb 2/2"},
        {"being deleted",
         v1([](Estate& e) {
             db(e).set("metadata.deletionTimestamp", ago(1min));
             e.removeAll("Pod");
         }),
         "changing: it is being deleted",
         {}},
    };
}

QList<HealthCase> v1DoubtCases()
{
    const auto stopOperator
        = [](Estate& e) { e.edit("Deployment", "tidb-controller-manager").remove("status.readyReplicas"); };
    const TidbOptions balanced{.service = QJsonObject{{"type", "LoadBalancer"}}};
    const QString blocked = "unknown: the operator's sync stops at Service db-tidb, whose update is refused";
    return {
        {"not synced", v1([](Estate& e) { db(e).set("status.tikv.synced", false); }),
         "unknown: the operator could not refresh TiKV's status", "pd 3/3, tikv 3/3, tidb 2/2"},
        {"a frozen Down is not believed either",
         v1([](Estate& e) {
             setStore(e, "103", "Down");
             db(e).set("status.tikv.synced", false);
         }),
         "unknown: the operator could not refresh TiKV's status",
         {}},
        {"the operator is not running", v1(stopOperator), "unknown: the operator has no ready replica", {}},
        {"an idle operator of another namespace is not its own",
         tidbCluster() + tidbOperator("v1.6.1", "other", false).remove("status.readyReplicas"),
         "healthy: all 8 members are serving",
         {}},
        {"pods show worse than a frozen status",
         v1([&](Estate& e) {
             stopOperator(e);
             makeUnready(e, "db-tikv-0");
         }),
         "degraded: db-tikv-0 has been unready for 12 minutes",
         {}},
        {"pods show that PD has no quorum",
         v1([](Estate& e) {
             db(e).set("status.pd.synced", false);
             e.remove("Pod", "db-pd-0").remove("Pod", "db-pd-1");
         }),
         "down: PD has no quorum, with 1 of 3 members up; db-pd-0 has no pod",
         {}},
        {"a blocked sync freezes TiDB", v1(blockTidbService, balanced), blocked, {}},
        {"a scale-out that waits behind a blocked sync",
         v1(
             [](Estate& e) {
                 blockTidbService(e);
                 db(e).set("spec.tidb.replicas", 3);
             },
             balanced),
         blocked, "pd 3/3, tikv 3/3, tidb 2/3"},
        {"old, and never given a status",
         v1([](Estate& e) { db(e).remove("status"); }),
         "unknown: the operator has written no status for PD",
         {}},
        {"a stale list",
         tidbCluster(),
         "unknown: tidbclusters.pingcap.com in shop may be out of date",
         {},
         TidbCluster::kind,
         Coverage::State::Stale},
        {"forbidden pods are not missing pods", tidbCluster(), "healthy: all 8 members are serving",
         "pd 3/3, tikv 3/3, tidb 2/2", Kind::Pod},
        {"the status speaks where pods cannot",
         v1([](Estate& e) { losePd(e, "db-pd-2"); }),
         "degraded: db-pd-2 has been unhealthy for 12 minutes",
         {},
         Kind::Pod},
        {"neither can be trusted", v1(stopOperator), "unknown: the operator has no ready replica",
         "pd 0/3, tikv 0/3, tidb 0/2", Kind::Pod},
    };
}

} // namespace

QList<HealthCase> tidbV1Cases()
{
    return v1ShapeCases() + v1FaultCases() + v1ChangeCases() + v1DoubtCases();
}

} // namespace tidewatch::testing
