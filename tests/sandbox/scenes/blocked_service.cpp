#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

bool isBlocked(Sandbox& sandbox)
{
    return !sandbox.standIn("tidb-operator").log().filter("carts-tidb").filter("may not change once set").isEmpty();
}

void blockTheRealOperator(Sandbox& sandbox, const fixtures::TidbOptions& options)
{
    sandbox.standIn("aws-load-balancer");
    const Manifest cluster = declareTidb(sandbox, options);
    await("the refusal of Service carts-tidb", [&] { return isBlocked(sandbox); });
    sandbox.api().patch(cluster, Manifest().set("spec.tidb.replicas", 3)).orThrow();
}

void setUpBlockage(Sandbox& sandbox)
{
    const fixtures::TidbOptions options{.ns = "checkout",
                                        .name = "carts",
                                        .version = "v7.5.1",
                                        .operatorVersion = "v1.5.2",
                                        .service
                                        = QJsonObject{{"type", "LoadBalancer"}, {"externalTrafficPolicy", "Local"}}};
    sandbox.create(fixtures::namespaceNamed(options.ns).label(loadBalancerLabel, "aws")).orThrow();
    if (sandbox.cast().contains("tidb-operator"))
        return blockTheRealOperator(sandbox, options);
    fixtures::Estate estate = operatedTidb(options);
    // The refusal comes before the status in a pass, so TiDB's has never been filled in.
    const Manifest cluster = estate.edit("TidbCluster", options.name)
                                 .set("spec.tidb.replicas", 3)
                                 .set("status.tidb", fixtures::jsonObject(R"({"statefulSet": {"replicas": 0}})"))
                                 .set("status.conditions[0]",
                                      fixtures::condition("Ready", false, fixtures::ago(std::chrono::days(3)),
                                                          "TiDBUnhealthy", "TiDB(s) are not healthy"));

    // As first created: the operator has yet to record the node ports, and that is the update that is refused.
    const Manifest firstWish = fixtures::tidbServices(cluster, "tidb", options.operatorVersion).last();
    Manifest& service = estate.edit("Service", "carts-tidb")
                            .annotate(fixtures::tidbLastApplied, fixtures::compactJson(firstWish.map("spec")));
    if (sandbox.options().withoutStandIns)
        service.set("spec.loadBalancerClass", awsLoadBalancerClass);
    else
        sandbox.standIn("aws-load-balancer");
    sandbox.create(estate).orThrow();
}

const bool blockedServiceRegistered = registerScene(
    {.name = "blocked-service",
     .description = "The server refuses the operator's update of Service checkout/carts-tidb, and a third TiDB waits.",
     .standIns = withNodes({"tidb-operator", "aws-load-balancer"}),
     .setUp = setUpBlockage,
     .isEstablished = isBlocked});

} // namespace
} // namespace tidewatch::sandbox
