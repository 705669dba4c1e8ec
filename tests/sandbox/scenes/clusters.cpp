#include "tests/fixtures/tidb_v2.h"
#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

void takeDownARealStore(Sandbox& sandbox, const fixtures::TidbOptions& options)
{
    const Api& api = sandbox.api();
    const Manifest cluster = stageTidb(sandbox, options);
    api.patch(cluster, Manifest().set("spec.tikv.maxFailoverCount", 0)).orThrow();
    const Manifest pod = api.get("Pod", options.ns, "invoices-tikv-4");
    api.patchStatus(pod, fixtures::asUnready(pod).map("status")).orThrow();
    const QString state = "status.tikv.stores." + pod.labelValue(fixtures::tidbStoreId) + ".state";
    await("the store to be Down", [&] { return api.get(cluster).text(state) == "Down"; });
}

void setUpDownStore(Sandbox& sandbox)
{
    const fixtures::TidbOptions options{.ns = "billing", .name = "invoices", .tikv = 6, .tidb = 3, .storage = "500Gi"};
    if (sandbox.cast().contains("tidb-operator"))
        return takeDownARealStore(sandbox, options);
    fixtures::Estate estate = operatedTidb(options);
    const Manifest crashing = fixtures::asUnready(estate.get("Pod", "invoices-tikv-4"))
                                  .set("status.containerStatuses[0].restartCount", 9)
                                  .set("status.containerStatuses[0].state",
                                       fixtures::jsonObject(R"({"waiting": {"reason": "CrashLoopBackOff"}})"))
                                  .set("status.containerStatuses[0].state.running", QJsonValue::Null);
    estate += crashing;
    estate.edit("TidbCluster", "invoices")
        .set("spec.tikv.maxFailoverCount", 0)
        .merge(
            "status.tikv.stores.105",
            {{"state", "Down"}, {"leaderCount", 0}, {"lastTransitionTime", fixtures::ago(std::chrono::minutes(12))}});
    sandbox.create(estate).orThrow();
    sandbox
        .create(fixtures::eventAbout(sandbox.api().get(crashing), "Warning", "BackOff",
                                     "Back-off restarting failed container tikv in pod invoices-tikv-4"))
        .orThrow();
}

const bool downStoreRegistered = registerScene({.name = "down-store",
                                                .description = "One store of TiDB cluster billing/invoices is Down.",
                                                .standIns = withNodes({"tidb-operator"}),
                                                .setUp = setUpDownStore});

// The fixture has no Services, and PD is read through this one.
void addPdService(fixtures::Estate& estate)
{
    const Manifest group = estate.get("PDGroup", "meta");
    const QJsonObject labels{{"pingcap.com/managed-by", "tidb-operator"},
                             {"pingcap.com/cluster", group.at("spec.cluster.name")},
                             {"pingcap.com/component", "pd"},
                             {"pingcap.com/group", group.name()}};
    Manifest service("v1", "Service", group.ns(), "meta-pd");
    service.ownedBy(group)
        .set("metadata.labels", labels)
        .merge("spec", {{"selector", labels}, {"ipFamilyPolicy", "PreferDualStack"}});
    for (const QString name : {"client", "peer"}) {
        const int port = name == "client" ? pdClientPort : pdClientPort + 1;
        service.append("spec.ports", Manifest(fixtures::servicePort(name, port)).set("targetPort", name).json());
        for (const Manifest& pod : matching(estate.all("Pod"), labels)) {
            estate.edit("Pod", pod.name())
                .append("spec.containers[0].ports", QJsonObject{{"name", name}, {"containerPort", port}});
        }
    }
    estate += fixtures::asServed(service);
}

// No stand-in plays operator v2, so the upgrade stays where it is: past PD and one store of three.
void setUpUpgrade(Sandbox& sandbox)
{
    const fixtures::TidbV2Options old{.ns = "media", .name = "library", .version = "v8.5.1"};
    fixtures::TidbV2Options upgraded = old;
    upgraded.version = "v8.5.2";
    fixtures::Estate estate = fixtures::tidbV2Cluster(upgraded);

    const fixtures::Estate before = fixtures::tidbV2Cluster(old);
    estate += fixtures::tidbV2Member(before.get("TiKVGroup", "store"), 1)
        + fixtures::tidbV2Member(before.get("TiKVGroup", "store"), 2);
    estate += fixtures::tidbV2Member(before.get("TiDBGroup", "sql"), 0)
        + fixtures::tidbV2Member(before.get("TiDBGroup", "sql"), 1);
    estate.edit("TiKVGroup", "store")
        .merge("status",
               {{"version", old.version},
                {"updateRevision", "store-5f6d8b7c44"},
                {"updatedReplicas", 1},
                {"currentReplicas", 2}});
    estate.edit("TiDBGroup", "sql")
        .merge("status", {{"version", old.version}, {"updateRevision", "sql-5f6d8b7c44"}, {"updatedReplicas", 0}});
    addPdService(estate);
    sandbox.create(fixtures::tidbV2Operator() + estate).orThrow();
}

const bool upgradeRegistered = registerScene({.name = "upgrade",
                                              .description = "TiDB Operator v2 is upgrading cluster media/library.",
                                              .standIns = withNodes({}),
                                              .setUp = setUpUpgrade});

} // namespace
} // namespace tidewatch::sandbox
