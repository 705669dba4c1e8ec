#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

void setUpStuckExpansion(Sandbox& sandbox)
{
    const fixtures::KubeBlocksRelease release = sandbox.options().kubeBlocks;
    fixtures::Estate estate
        = fixtures::kubeBlocksCluster({.ns = "analytics",
                                       .name = "polar",
                                       .release = release,
                                       .definition = "polardbx",
                                       .version = "2.3.0",
                                       .components = {{.name = "gms", .storage = "21Gi", .hasRoles = true},
                                                      {.name = "dn", .storage = "21Gi", .hasRoles = true},
                                                      {.name = "cn", .storage = "21Gi", .mountsData = false}}});
    estate.edit("PersistentVolumeClaim", "data-polar-cn-0").set("status.capacity.storage", "20Gi");
    fixtures::awaitNodeResize(estate, "data-polar-cn-0", "21Gi", std::chrono::minutes(7));
    estate += fixtures::volumeExpansion(estate.get("Cluster", "polar"), "cn", "21Gi");
    sandbox.create(fixtures::kubeBlocksOperator(release) + estate).orThrow();
}

const bool stuckExpansionRegistered = registerScene(
    {.name = "stuck-expansion",
     .description = "Claim analytics/data-polar-cn-0 cannot finish growing, because no container mounts it.",
     .standIns = withNodes({"kubeblocks", "resizer"}),
     .setUp = setUpStuckExpansion});

} // namespace
} // namespace tidewatch::sandbox
