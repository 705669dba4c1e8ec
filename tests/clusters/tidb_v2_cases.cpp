#include "core/operators/tidb_v2/records/tidb_v2.h"
#include "tests/clusters/health_cases.h"
#include "tests/fixtures/tidb_v2.h"

namespace tidewatch::testing {
namespace {

using namespace fixtures;

Estate v2(const EstateEdit& edit, const TidbV2Options& options = {})
{
    return edited(tidbV2Cluster(options) + tidbV2Operator(), edit);
}

void failInstance(Estate& estate, const QString& kind, const QString& name)
{
    estate.edit(kind, name)
        .set("status.conditions[0]",
             condition("Ready", false, ago(12min), "InstanceNotHealthy", "instance is not healthy"));
}

void upgradeStoreGroup(Estate& estate)
{
    estate.edit("TiKVGroup", "store")
        .set("spec.template.spec.version", "v8.5.3")
        .merge("status", {{"updateRevision", "new"}, {"updatedReplicas", 1}});
}

void addFourthStore(Estate& estate)
{
    estate += tidbV2Member(estate.edit("TiKVGroup", "store").set("spec.replicas", 4), 3);
    estate.edit("TiKV", "store-a3k7qx").remove("status").set("metadata.creationTimestamp", ago(2min));
    makeStarting(estate, "store-tikv-a3k7qx");
}

void removeThirdStore(Estate& estate)
{
    estate.edit("TiKVGroup", "store").set("spec.replicas", 2);
    estate.edit("TiKV", "store-a2k7qx").set("spec.offline", true).set("status.state", "Removing");
}

/// One TSO member, which does not serve.
void addFailedTso(Estate& estate)
{
    estate += tidbV2Cluster({.groups = {{"TSO", "clock", 1}}});
    makeUnready(estate, "clock-tso-a0k7qx");
}

void useMicroservices(Estate& estate)
{
    estate.edit("PDGroup", "meta").set("spec.template.spec.mode", "ms");
}

void addWorker(Estate& estate)
{
    estate += pod("shop", "side-tikv-worker-q")
                  .set("metadata.labels", estate.get("Pod", "sql-tidb-a0k7qx").at("metadata.labels"))
                  .label("pingcap.com/component", "tikv-worker")
                  .label("pingcap.com/instance", "side-q");
}

} // namespace

QList<HealthCase> tidbV2Cases()
{
    const QString whole = "pd 3/3, tikv 3/3, tidb 2/2";
    const QString upgrading = "changing: TiKV is being upgraded to v8.5.3, 1 of 3 done";
    const TidbV2Options sameNames{
        .groups = {{"PD", "db", 3, "1Gi"}, {"TiKV", "db", 3, "1Gi"}, {"TiDB", "db", 1}, {"TiFlash", "db", 1, "1Gi"}}};
    const TidbV2Options twoSqlGroups{.groups = {{"PD", "meta", 1, "1Gi"}, {"TiDB", "oltp", 2}, {"TiDB", "batch", 1}}};
    return {
        {"settled", v2([](Estate&) {}), "healthy: all 8 members are serving", whole},
        {"groups of different kinds share a name", tidbV2Cluster(sameNames), "healthy: all 8 members are serving",
         "pd 3/3, tikv 3/3, tidb 1/1, tiflash 1/1"},
        {"a store is unhealthy", v2([](Estate& e) { failInstance(e, "TiKV", "store-a1k7qx"); }),
         "degraded: store 1002 on store-tikv-a1k7qx has been unhealthy for 12 minutes", "pd 3/3, tikv 2/3, tidb 2/2"},
        {"PD has no quorum",
         v2([](Estate& e) {
             failInstance(e, "PD", "meta-a1k7qx");
             e.remove("Pod", "meta-pd-a2k7qx");
         }),
         "down: PD has no quorum, with 1 of 3 members up; meta-pd-a1k7qx has been unhealthy for 12 minutes",
         {}},
        {"one group serves where another does not",
         v2([](Estate& e) { makeUnready(e, "batch-tidb-a0k7qx"); }, twoSqlGroups),
         "degraded: batch-tidb-a0k7qx has been unready for 12 minutes", "pd 1/1, tidb 2/3"},
        {"upgrading", v2(upgradeStoreGroup), upgrading, whole},
        {"an upgrade restarts one member",
         v2([](Estate& e) {
             upgradeStoreGroup(e);
             makeStarting(e, "store-tikv-a1k7qx");
         }),
         upgrading + "; store-tikv-a1k7qx has been unready for 2 minutes",
         {}},
        {"scaling out",
         v2(addFourthStore),
         "changing: TiKV is being scaled out, 3 of 4 done; store-tikv-a3k7qx has been unready for 2 minutes",
         {}},
        {"scaling in", v2([](Estate& e) {
             removeThirdStore(e);
             e += tidbV2Member(e.edit("TiKVGroup", "store").set("spec.replicas", 3), 3);
         }),
         "changing: TiKV is being scaled in to 3 members: store 1003 on store-tikv-a2k7qx is Removing, and its data is "
         "being moved to other stores",
         whole},
        {"a scale-in that leaves too few stores", v2(removeThirdStore),
         "degraded: the scale-in of TiKV cannot finish: store 1003 on store-tikv-a2k7qx is Removing, but 2 other "
         "stores cannot hold 3 copies of each region",
         "pd 3/3, tikv 2/2, tidb 2/2"},
        {"no TSO serves",
         v2([](Estate& e) {
             addFailedTso(e);
             useMicroservices(e);
         }),
         "down: no TSO member is serving; clock-tso-a0k7qx has been unready for 12 minutes",
         {}},
        {"a TSO that PD does not use",
         v2(addFailedTso),
         "degraded: no TSO member is serving; clock-tso-a0k7qx has been unready for 12 minutes",
         {}},
        {"microservices without TSO",
         v2(useMicroservices),
         "down: PD runs in microservice mode with no TSO member, so no transaction can start",
         {}},
        {"a kind of group that is not read", v2(addWorker), "healthy: all 9 members are serving",
         whole + ", tikv-worker 1/1"},
        {"its pod fails",
         v2([](Estate& e) {
             addWorker(e);
             makeCrashing(e, "side-tikv-worker-q");
         }),
         "degraded: no tikv-worker member is serving; side-tikv-worker-q has been unready for 2 minutes "
         "(CrashLoopBackOff)",
         {}},
        {"instances that never joined PD have no vote",
         v2([](Estate& e) {
             for (const QString name : {"meta-a1k7qx", "meta-a2k7qx"}) {
                 failInstance(e, "PD", name);
                 e.edit("PD", name).set("status.id", "");
             }
         }),
         "degraded: meta-pd-a1k7qx has been unhealthy for 12 minutes, and 1 more member is away too",
         {}},
        {"a new group is partly ready",
         v2([](Estate& e) {
             e.edit("TiDBGroup", "sql")
                 .set("metadata.creationTimestamp", ago(2min))
                 .remove("status.version")
                 .set("status.readyReplicas", 1);
             makeStarting(e, "sql-tidb-a1k7qx");
         }),
         "changing: TiDB is being started, 1 of 2 done; sql-tidb-a1k7qx has been unready for 2 minutes",
         {}},
        {"resuming",
         v2([](Estate& e) {
             e.edit("TiDB", "sql-a1k7qx")
                 .set("status.conditions",
                      QJsonArray{condition("Suspended", false, ago(2min), "Unsuspended", "it is resuming")});
             makeStarting(e, "sql-tidb-a1k7qx");
         }),
         "changing: TiDB is being resumed, 1 of 2 done; sql-tidb-a1k7qx has been unready for 2 minutes",
         {}},
        {"an upgrade starts the new TiDB first", v2([](Estate& e) {
             e += tidbV2Member(e.edit("TiDBGroup", "sql")
                                   .set("spec.template.spec.version", "v8.5.3")
                                   .merge("status", {{"updateRevision", "new"}, {"updatedReplicas", 1}}),
                               2);
         }),
         "changing: TiDB is being upgraded to v8.5.3, 1 of 2 done", whole},
        {"a change that the operator has yet to see",
         v2([](Estate& e) { e.edit("TiDBGroup", "sql").set("metadata.generation", 2); }),
         "changing: the operator has yet to apply the latest change to TiDB",
         {}},
        {"just created", justDeclared(tidbV2Cluster(), {"Cluster", "PDGroup", "TiKVGroup"}),
         "changing: PD is being started, 0 of 3 done", "pd 0/3, tikv 0/3"},
        {"no groups yet",
         justDeclared(tidbV2Cluster(), {"Cluster"}),
         "changing: it is being created, and has no groups yet",
         {}},
        {"no groups for a month", tidbV2Cluster({.groups = {}}), "unknown: it declares no components", {}},
        {"suspended", v2([](Estate& e) {
             e.removeAll("Pod").edit("Cluster", "next").set("spec.suspendAction.suspendCompute", true);
         }),
         "suspended: every component is stopped on purpose", "pd 0/3, tikv 0/3, tidb 0/2"},
        {"paused freezes the status", v2([](Estate& e) { e.edit("Cluster", "next").set("spec.paused", true); }),
         "unknown: the cluster is paused, so the operator does not refresh its status", whole},
        {"the operator is not running",
         v2([](Estate& e) { e.edit("Deployment", "tidb-operator").remove("status.readyReplicas"); }),
         "unknown: the operator has no ready replica", whole},
        {"a group with no status",
         v2([](Estate& e) { e.edit("TiKVGroup", "store").remove("status"); }),
         "unknown: the operator has written no status for TiKVGroup store",
         {}},
        {"instances may not be listed",
         tidbV2Cluster(),
         "unknown: pds.core.pingcap.com in shop may not be listed",
         {},
         TidbV2Instance::kind},
        {"groups may not be listed",
         tidbV2Cluster(),
         "unknown: pdgroups.core.pingcap.com in shop may not be listed",
         {},
         TidbV2Group::kind},
    };
}

} // namespace tidewatch::testing
