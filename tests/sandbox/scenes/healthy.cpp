#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

void setUpHealthyClusters(Sandbox& sandbox)
{
    const fixtures::KubeBlocksRelease release = sandbox.options().kubeBlocks;
    sandbox
        .create(operatedTidb({.ns = "accounts", .name = "users", .tiflash = 1}) + fixtures::kubeBlocksOperator(release)
                + fixtures::kubeBlocksCluster({.ns = "catalog", .name = "products", .release = release}))
        .orThrow();
}

const bool healthyRegistered = registerScene(
    {.name = "healthy",
     .description = "Nothing is wrong with TiDB cluster accounts/users or KubeBlocks cluster catalog/products.",
     .standIns = withNodes({"tidb-operator", "kubeblocks"}),
     .setUp = setUpHealthyClusters});

} // namespace
} // namespace tidewatch::sandbox
