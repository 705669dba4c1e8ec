#include "tests/sandbox/mishaps.h"
#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

void failOverForReal(Sandbox& sandbox, const fixtures::TidbOptions& options)
{
    const Api& api = sandbox.api();
    const Manifest cluster = stageTidb(sandbox, options);
    crashContainer(sandbox, options.ns, "routes-tikv-1");
    await("the failover", [&] { return isReady(api.get("Pod", options.ns, "routes-tikv-3")); });
    api.remove(api.get("Pod", options.ns, "routes-tikv-1")).orThrow();
    await("the store to come back", [&] { return conditionOf(api.get(cluster), "Ready").text("status") == "True"; });
}

void setUpFailover(Sandbox& sandbox)
{
    fixtures::TidbOptions options{.ns = "shipping", .name = "routes", .tidb = 1};
    if (sandbox.cast().contains("tidb-operator"))
        return failOverForReal(sandbox, options);
    options.tikv += 1;
    fixtures::Estate estate = operatedTidb(options);
    const QJsonObject failure{
        {"podName", "routes-tikv-1"}, {"storeID", "102"}, {"createdAt", fixtures::ago(std::chrono::hours(3))}};
    estate.edit("TidbCluster", options.name)
        .set("spec.tikv.replicas", 3)
        .set("status.tikv.failoverUID", "6f1c1d52-8a0e-4d0b-9a53-2f6c7e41b9d7")
        .merge("status.tikv.failureStores", {{"102", failure}});
    sandbox.create(estate).orThrow();
}

const bool failoverRegistered = registerScene(
    {.name = "failover",
     .description = "A store of shipping/routes was Down and is back. The fourth that the operator added for it stays.",
     .standIns = withNodes({"tidb-operator"}),
     .setUp = setUpFailover});

} // namespace
} // namespace tidewatch::sandbox
