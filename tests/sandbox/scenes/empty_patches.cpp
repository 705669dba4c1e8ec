#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

void setUpRelease(Sandbox& sandbox)
{
    fixtures::Estate estate;
    for (Manifest object : {fixtures::service("search", "indexer"), fixtures::service("search", "indexer-metrics"),
                            fixtures::deployment("search", "indexer", "example/indexer:2.4")}) {
        estate += object.label("app.kubernetes.io/managed-by", "Helm")
                      .annotate("meta.helm.sh/release-name", "indexer")
                      .annotate("meta.helm.sh/release-namespace", "search");
    }
    sandbox.create(estate).orThrow();
}

const bool emptyPatchesRegistered
    = registerScene({.name = "empty-patches",
                     .description = "A Helm operator patches three objects in namespace search with {} on every pass.",
                     .standIns = {"helm-operator"},
                     .setUp = setUpRelease});

} // namespace
} // namespace tidewatch::sandbox
