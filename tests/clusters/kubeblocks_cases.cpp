#include "tests/clusters/health_cases.h"
#include "tests/fixtures/kubeblocks.h"

namespace tidewatch::testing {
namespace {

using namespace fixtures;

Estate kb(const EstateEdit& edit, const KubeBlocksOptions& options = {})
{
    return edited(kubeBlocksCluster(options) + kubeBlocksOperator(options.release), edit);
}

Manifest& orders(Estate& estate)
{
    return estate.edit("Cluster", "orders");
}

void setPhase(Estate& estate, const QString& phase)
{
    orders(estate).set("status.phase", phase).set("status.components.mysql.phase", phase);
}

void runOperation(Estate& estate, const QString& type, const QString& key)
{
    estate += volumeExpansion(orders(estate), "mysql", "30Gi")
                  .set("metadata.name", "op")
                  .remove("spec.volumeExpansion")
                  .remove("status.components")
                  .set("spec.type", type)
                  .set("spec." + key + "[0].componentName", "mysql")
                  .set("status.progress", "1/3");
}

/// Turns the components `shard-x7k` and `shard-q2m` into the two shards of the sharding `shard`.
Estate sharded(const EstateEdit& edit)
{
    Estate estate = kubeBlocksCluster(
        {.components = {{.name = "shard-x7k", .replicas = 2}, {.name = "shard-q2m", .replicas = 2}}});
    Manifest& cluster = orders(estate);
    cluster
        .set("spec.shardings[0]",
             QJsonObject{{"name", "shard"}, {"shards", 2}, {"template", cluster.at("spec.componentSpecs[0]")}})
        .set("status.shardings.shard.phase", "Running")
        .remove("spec.componentSpecs")
        .remove("status.components");
    return edited(estate, edit);
}

void useInstanceTemplate(Estate& estate)
{
    orders(estate).set(
        "spec.componentSpecs[0].instances",
        jsonArray(R"([{"name": "big", "replicas": 1, "ordinals": {"ranges": [{"start": 5, "end": 2000000000}]}}])"));
    estate.edit("Pod", "orders-mysql-2").set("metadata.name", "orders-mysql-big-5");
}

/// Pod 1 was scaled in long ago, and pod 5 is of the template `big`.
void useFlatOrdinals(Estate& estate)
{
    orders(estate).merge("spec.componentSpecs[0]",
                         jsonObject(R"({"flatInstanceOrdinal": true, "instances": [{"name": "big", "replicas": 1}]})"));
    estate.edit("Pod", "orders-mysql-1")
        .label("apps.kubeblocks.io/instance-template", "big")
        .set("metadata.name", "orders-mysql-5");
    estate.edit("PersistentVolumeClaim", "data-orders-mysql-1")
        .label("apps.kubeblocks.io/instance-template", "big")
        .set("metadata.name", "data-orders-mysql-5");
}

/// A primary and two secondaries that are not ready, with roles as 0.9 declares them.
Estate withoutSecondaries(const QString& definitionKey, bool canVote)
{
    return kb([&](Estate& e) {
        orders(e).remove("spec.componentSpecs[0].componentDef").set("spec.componentSpecs[0]." + definitionKey, "store");
        e.edit("InstanceSet", "orders-mysql")
            .set("spec.roles",
                 QJsonArray{QJsonObject{{"name", "primary"}, {"canVote", canVote}, {"isLeader", true}},
                            QJsonObject{{"name", "secondary"}, {"canVote", canVote}}});
        e.edit("Pod", "orders-mysql-0").label("kubeblocks.io/role", "primary");
        for (const QString pod : {"orders-mysql-1", "orders-mysql-2"}) {
            e.edit("Pod", pod).label("kubeblocks.io/role", "secondary");
            makeUnready(e, pod);
        }
    });
}

void stopTheOldWay(Estate& estate)
{
    orders(estate)
        .set("spec.componentSpecs[0].replicas", 0)
        .annotate("kubeblocks.io/snapshot-for-start", R"({"mysql":3})");
    estate.removeAll("Pod");
}

QList<HealthCase> kubeBlocksShapeCases()
{
    const QString healthy = "healthy: all 3 members are serving";
    const KubeBlocksOptions old{.release = KubeBlocksRelease::V0_7};
    const KubeBlocksOptions proxied{
        .components = {{.name = "mysql", .replicas = 3, .hasRoles = true}, {.name = "proxy", .storage = {}}}};
    return {
        {"1.0, running", kb([](Estate&) {}), healthy, "mysql 3/3"},
        {"0.7, running", kubeBlocksCluster(old), healthy, "mysql 3/3"},
        {"numbering skips an offline instance", kb([](Estate& e) {
             e.remove("Pod", "orders-mysql-1");
             orders(e).merge("spec.componentSpecs[0]",
                             jsonObject(R"({"replicas": 2, "offlineInstances": ["orders-mysql-1"]})"));
         }),
         "healthy: both members are serving", "mysql 2/2"},
        {"an instance template with ordinals of its own", kb(useInstanceTemplate), healthy, "mysql 3/3"},
        {"1.1, flat ordinals", kb(useFlatOrdinals), healthy, "mysql 3/3"},
        {"1.1, a flat ordinal is kept by its PVC", kb([](Estate& e) {
             useFlatOrdinals(e);
             e.remove("Pod", "orders-mysql-5");
         }),
         "degraded: orders-mysql-5 has no pod", "mysql 2/3"},
        {"a backup's pod is no member", kb([](Estate& e) {
             e += asUnready(pod("shop", "orders-mysql-backup-1"))
                      .set("metadata.labels", e.get("Pod", "orders-mysql-1").at("metadata.labels"));
         }),
         healthy, "mysql 3/3"},
        {"shards", sharded([](Estate&) {}), "healthy: all 4 members are serving", "shard 4/4"},
        {"one shard is lost",
         sharded([](Estate& e) { e.remove("Pod", "orders-shard-x7k-0").remove("Pod", "orders-shard-x7k-1"); }),
         "down: no shard-x7k member is serving; orders-shard-x7k-0 has no pod", "shard 2/4"},
        {"a shard is added", sharded([](Estate& e) { orders(e).set("spec.shardings[0].shards", 3); }),
         "changing: shard has 2 shards, and is being scaled to 3", "shard 4/6"},
        {"stopped", kb([](Estate& e) {
             e.removeAll("Pod");
             orders(e).set("spec.componentSpecs[0].stop", true);
             setPhase(e, "Stopped");
         }),
         "suspended: mysql is stopped on purpose", "mysql 0/3"},
        {"0.7, stopped by zero replicas", kb(stopTheOldWay, old), "suspended: mysql is stopped on purpose",
         "mysql 0/3"},
        {"one component is stopped",
         kb(
             [](Estate& e) {
                 e.remove("Pod", "orders-proxy-0");
                 orders(e).set("spec.componentSpecs[1].stop", true);
             },
             proxied),
         "healthy: proxy is stopped on purpose, and the rest is serving", "mysql 3/3, proxy 0/1"},
    };
}

QList<HealthCase> kubeBlocksFaultCases()
{
    const auto loseFollowers = [](Estate& e) {
        makeUnready(e, "orders-mysql-1");
        makeUnready(e, "orders-mysql-2");
    };
    const auto promote = [](Estate& e) { e.edit("Pod", "orders-mysql-2").label("kubeblocks.io/role", "leader"); };
    const QString twoLeaders = "degraded: orders-mysql-0 and orders-mysql-2 each have the role leader, so writes may "
                               "be spread over several copies";
    const QString twoAway = "degraded: orders-mysql-1 has been unready for 12 minutes, and 1 more member is away too";
    const QString noQuorum
        = "down: mysql has no quorum, with 1 of 3 members up; orders-mysql-1 has been unready for 12 minutes";
    return {
        {"Updating with no change under way is a fault", kb([](Estate& e) {
             setPhase(e, "Updating");
             makeStarting(e, "orders-mysql-1");
         }),
         "degraded: orders-mysql-1 has been unready for 2 minutes", "mysql 2/3"},
        {"1.0, no quorum", kb(loseFollowers), noQuorum, {}},
        {"0.7, no quorum", kb(loseFollowers, {.release = KubeBlocksRelease::V0_7}), noQuorum, {}},
        {"members without roles need no majority",
         kb(loseFollowers, {.components = {{.name = "mysql", .replicas = 3}}}),
         "degraded: orders-mysql-1 has been unready for 12 minutes, and 1 more member is away too",
         {}},
        {"no leader", kb([](Estate& e) { e.edit("Pod", "orders-mysql-0").label("kubeblocks.io/role", "follower"); }),
         "degraded: no member of mysql has the role leader", "mysql 3/3"},
        {"0.9, the addon's roles vote", withoutSecondaries("componentDef", true), noQuorum, {}},
        {"0.9, they do not", withoutSecondaries("componentDef", false), twoAway, {}},
        {"0.9, a ClusterDefinition makes every role vote", withoutSecondaries("componentDefRef", true), twoAway, {}},
        {"two leaders", kb(promote), twoLeaders, "mysql 3/3"},
        {"0.7, two leaders", kb(promote, {.release = KubeBlocksRelease::V0_7}), twoLeaders, {}},
        {"the leader is away",
         kb([](Estate& e) { makeUnready(e, "orders-mysql-0"); }),
         "degraded: no member of mysql has the role leader; orders-mysql-0 has been unready for 12 minutes",
         {}},
        {"an expansion excuses no lack of a leader",
         kb([](Estate& e) {
             e += volumeExpansion(orders(e), "mysql", "30Gi");
             e.edit("Pod", "orders-mysql-0").label("kubeblocks.io/role", "follower");
         }),
         "degraded: no member of mysql has the role leader",
         {}},
        {"failed, with every pod ready",
         kb([](Estate& e) {
             setPhase(e, "Failed");
             orders(e).set("status.components.mysql.message",
                           QJsonObject{{"Pod/orders-mysql-0", "role probe timeout"}});
         }),
         "degraded: KubeBlocks reports mysql as Failed: role probe timeout",
         {}},
        {"KubeBlocks is not running",
         kb([](Estate& e) { e.edit("Deployment", "kubeblocks").remove("status.readyReplicas"); }),
         "unknown: KubeBlocks has no ready replica", "mysql 3/3"},
        {"old, and never given a status",
         kb([](Estate& e) { orders(e).remove("status"); }),
         "unknown: KubeBlocks has written no status for it",
         {}},
        {"a status that has lagged for an hour",
         kb([](Estate& e) {
             orders(e)
                 .set("metadata.generation", 2)
                 .append("metadata.managedFields",
                         QJsonObject{{"manager", "kubectl"},
                                     {"time", ago(1h)},
                                     {"fieldsV1", jsonObject(R"({"f:spec": {"f:componentSpecs": {}}})")}});
         }),
         "unknown: its status is older than its spec, so KubeBlocks is not following it",
         {}},
        {"Running speaks for pods that may not be listed", kubeBlocksCluster(), "healthy: all 3 members are serving",
         "mysql 3/3", Kind::Pod},
        {"Updating does not",
         kb([](Estate& e) { setPhase(e, "Updating"); }),
         "unknown: pods in shop may not be listed",
         {},
         Kind::Pod},
    };
}

QList<HealthCase> kubeBlocksChangeCases()
{
    const auto expand = [](Estate& e) { e += volumeExpansion(orders(e), "mysql", "30Gi"); };
    const QString expanding = "changing: the VolumeExpansion operation orders-expand-mysql is running, 0 of 3 done";
    return {
        {"just created", justDeclared(kubeBlocksCluster(), {"Cluster"}),
         "changing: mysql is being started, 0 of 3 done", "mysql 0/3"},
        {"1.0, an operation runs", kb(expand), expanding, "mysql 3/3"},
        {"0.7, an operation runs", kb(expand, {.release = KubeBlocksRelease::V0_7}), expanding, {}},
        {"an operation has ended",
         kb([&](Estate& e) {
             expand(e);
             e.edit("OpsRequest", "orders-expand-mysql").set("status.phase", "Succeed");
         }),
         "healthy: all 3 members are serving",
         {}},
        {"an expansion excuses no absence",
         kb([&](Estate& e) {
             expand(e);
             makeStarting(e, "orders-mysql-2");
         }),
         "degraded: orders-mysql-2 has been unready for 2 minutes",
         {}},
        {"a restart does", kb([](Estate& e) {
             runOperation(e, "Restart", "restart");
             makeStarting(e, "orders-mysql-2");
         }),
         "changing: the Restart operation op is running, 1 of 3 done; orders-mysql-2 has been unready for 2 minutes",
         "mysql 2/3"},
        {"scaling out", kb([](Estate& e) {
             setPhase(e, "Updating");
             orders(e).set("spec.componentSpecs[0].replicas", 5);
         }),
         "changing: mysql is being scaled out, 3 of 5 done", "mysql 3/5"},
        {"upgrading",
         kb([](Estate& e) {
             setPhase(e, "Updating");
             orders(e).set("spec.componentSpecs[0].serviceVersion", "8.0.33");
             e.edit("InstanceSet", "orders-mysql").set("status.updatedReplicas", 1);
         }),
         "changing: mysql is being upgraded to 8.0.33, 1 of 3 done",
         {}},
        {"a change that KubeBlocks has yet to see",
         kb([](Estate& e) { orders(e).set("metadata.generation", 2); }),
         "changing: KubeBlocks has yet to apply the latest change",
         {}},
    };
}

} // namespace

QList<HealthCase> kubeBlocksCases()
{
    return kubeBlocksShapeCases() + kubeBlocksFaultCases() + kubeBlocksChangeCases();
}

} // namespace tidewatch::testing
