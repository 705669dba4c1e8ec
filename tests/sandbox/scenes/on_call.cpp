#include "tests/sandbox/mishaps.h"
#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

void markStoreDown(fixtures::Estate& estate, const QString& cluster, const QString& store)
{
    estate.edit("TidbCluster", cluster)
        .annotate(ignoredAnnotation, "true")
        .merge("status.tikv.stores." + store,
               {{"state", "Disconnected"},
                {"leaderCount", 0},
                {"lastTransitionTime", fixtures::ago(std::chrono::minutes(12))}});
}

QByteArray logOfAFullStore()
{
    const QString time = fixtures::now().addSecs(-60).toUTC().toString("[yyyy/MM/dd HH:mm:ss.zzz +00:00] ");
    const QStringList lines{
        R"([INFO] [lib.rs:88] ["Welcome to TiKV"])",
        R"([INFO] [lib.rs:93] ["Release Version:   8.5.1"])",
        R"([INFO] [util.rs:639] ["connecting to PD endpoint"] [endpoints=http://tickets-pd:2379])",
        R"([WARN] [common.rs:231] ["no enough disk space left to create the place holder file"])",
        R"([INFO] [engine.rs:93] ["Recovering raft logs takes 1.92s"])",
        R"([FATAL] [server.rs:1782] ["failed to create kv engine: IO error: No space left on device: While appending to file: /var/lib/tikv/db/004127.sst"])"};
    return QString(time + lines.join(u'\n' + time) + u'\n').toUtf8();
}

void setUpCrashingStore(Sandbox& sandbox)
{
    fixtures::Estate estate = operatedTidb({.ns = "support", .name = "tickets", .tidb = 1});
    markStoreDown(estate, "tickets", "102");
    sandbox.create(estate).orThrow();
    crashContainer(sandbox, "support", "tickets-tikv-1", {}, logOfAFullStore());
}

const bool crashingStoreRegistered
    = registerScene({.name = "crashing-store",
                     .description = "A store of TiDB cluster support/tickets keeps crashing, and its log says why.",
                     .standIns = withNodes({}),
                     .setUp = setUpCrashingStore});

// The node is the scene's own, so that the members of other scenes stay well.
void setUpLostNode(Sandbox& sandbox)
{
    const QString node = "node-9";
    const QString localClass = "local-nvme";
    fixtures::Estate estate = operatedTidb(
        {.ns = "maps", .name = "tiles", .tikv = 4, .tidb = 2, .storageClass = localClass, .localVolumes = true});
    for (const char* pod : {"tiles-tikv-3", "tiles-tidb-1"})
        estate.edit("Pod", pod).set("spec.nodeName", node);
    estate.edit("PersistentVolume", fixtures::volumeNameOf("maps", "tikv-tiles-tikv-3"))
        .set("spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values[0]", node);
    markStoreDown(estate, "tiles", "104");
    estate.edit("TidbCluster", "tiles").set("status.tidb.members.tiles-tidb-1.health", false);
    // Cordoned, so that no scheduler places another scene's pod there before it is lost.
    sandbox
        .create(fixtures::Estate{fixtures::node(node, "zone-c").set("spec.unschedulable", true),
                                 fixtures::localStorageClass(localClass)}
                + estate)
        .orThrow();
    loseNode(sandbox, node);
}

const bool lostNodeRegistered = registerScene(
    {.name = "lost-node",
     .description = "Node node-9 is lost, with two members of TiDB cluster maps/tiles and a local disk.",
     .standIns = withNodes({}),
     .setUp = setUpLostNode});

} // namespace
} // namespace tidewatch::sandbox
