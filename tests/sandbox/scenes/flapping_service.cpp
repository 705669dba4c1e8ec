#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

void setUpFlap(Sandbox& sandbox)
{
    fixtures::Estate estate = fixtures::namespaceNamed("payments").label(loadBalancerLabel, "metallb")
        + operatedTidb({.ns = "payments", .name = "ledger", .service = QJsonObject{{"type", "LoadBalancer"}}});
    if (sandbox.options().withoutStandIns)
        estate.edit("Service", "ledger-tidb").annotate(metalLbPoolAnnotation, "default");
    sandbox.create(estate).orThrow();
}

bool isFlapping(Sandbox& sandbox)
{
    return !sandbox.api().get("Service", "payments", "ledger-tidb").annotationValue(metalLbPoolAnnotation).isEmpty();
}

const bool flappingServiceRegistered = registerScene(
    {.name = "flapping-service",
     .description = "TiDB Operator and MetalLB fight over an annotation of Service payments/ledger-tidb.",
     .standIns = withNodes({"tidb-operator", "metallb"}),
     .setUp = setUpFlap,
     .isEstablished = isFlapping});

} // namespace
} // namespace tidewatch::sandbox
