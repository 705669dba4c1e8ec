#include "tests/fixtures/gitops.h"
#include "tests/sandbox/crds.h"
#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

void setUpDeployedTidb(Sandbox& sandbox)
{
    sandbox.install({minimalCrd("argoproj.io", "Application", {"v1alpha1"}, false)}).orThrow();
    const Manifest cluster = stageTidb(sandbox, {.ns = "venues", .name = "seats", .pd = 1, .tidb = 1});
    const Manifest application = fixtures::argoApplication("venues", cluster).set("spec.source.path", "git");
    const Manifest declared = Manifest(QJsonObject{{"apiVersion", cluster.apiVersion()}, {"kind", cluster.kind()}})
                                  .set("metadata", QJsonObject{{"name", cluster.name()}, {"namespace", cluster.ns()}})
                                  .annotate(fixtures::argoTrackingKey, fixtures::argoTrackingId(application, cluster))
                                  .set("spec.tikv.requests", cluster.at("spec.tikv.requests"))
                                  .set("spec.tidb.service", cluster.at("spec.tidb.service"));
    const Manifest commit
        = Manifest("v1", "ConfigMap", "git", "first").set("data[seats.yaml]", fixtures::compactJson(declared.json()));
    sandbox.create({application, commit}).orThrow();
}

bool isDeployed(Sandbox& sandbox)
{
    return !sandbox.api().get("TidbCluster", "venues", "seats").annotationValue(fixtures::argoTrackingKey).isEmpty();
}

const bool revertedFixRegistered = registerScene(
    {.name = "reverted-fix",
     .description = "Argo CD deploys venues/seats, and undoes a size that is set on claim tikv-seats-tikv-0. To commit "
                    "the patch: kubectl -n git create configmap fix --from-file patch.yaml",
     .standIns = withNodes({"tidb-operator", "resizer", "argo-cd"}),
     .setUp = setUpDeployedTidb,
     .isEstablished = isDeployed});

} // namespace
} // namespace tidewatch::sandbox
