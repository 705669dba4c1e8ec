#include "tests/fixtures/mishaps.h"
#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

// Without failover, the stall stays the only trouble.
void setUpStalledUpgrade(Sandbox& sandbox)
{
    const Manifest cluster = stageTidb(sandbox, {.ns = "logistics", .name = "parcels", .tidb = 1});
    const QJsonObject change{{"version", unreleasedVersion}, {"maxFailoverCount", 0}};
    sandbox.api().patch(cluster, Manifest().set("spec.tikv", change)).orThrow();
}

// Once the upgrade has got stuck, all that tells since when is dated back.
bool hasLongBeenStalled(Sandbox& sandbox)
{
    const Api& api = sandbox.api();
    const QString since = fixtures::ago(std::chrono::minutes(40));
    const Manifest cluster = api.get("TidbCluster", "logistics", "parcels");
    const Manifest pod = api.get("Pod", "logistics", "parcels-tikv-2");
    QString changed;
    for (const Manifest& store : cluster.items("status.tikv.stores")) {
        if (store.text("podName") == pod.name() && store.text("state") == "Down")
            changed = "status.tikv.stores." + store.text("id") + ".lastTransitionTime";
    }
    if (changed.isEmpty() || !pod.has("status.containerStatuses[0].state.waiting"))
        return false;
    if (cluster.text(changed) == since)
        return true;
    api.patchStatus(pod, fixtures::asUnpullable(pod, since).map("status")).orThrow();
    const auto backdate
        = [&](Manifest& latest) { latest.set(changed, since).set("status.conditions[0].lastTransitionTime", since); };
    api.edit(cluster, backdate).orThrow();
    // A pass that was under way may write the old time again.
    sandbox.standIn("tidb-operator").step();
    return false;
}

const bool stalledUpgradeRegistered = registerScene(
    {.name = "stalled-upgrade",
     .description = "The TiKV upgrade of logistics/parcels waits at its first pod, whose version has no image.",
     .standIns = withNodes({"tidb-operator"}),
     .setUp = setUpStalledUpgrade,
     .isEstablished = hasLongBeenStalled});

} // namespace
} // namespace tidewatch::sandbox
