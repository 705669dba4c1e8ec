#include "tests/fixtures/monitoring.h"
#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/scenes/parts.h"

namespace tidewatch::sandbox {
namespace {

void setUpFillingStore(Sandbox& sandbox)
{
    const QString ns = "telemetry";
    stageTidb(sandbox, {.ns = ns, .name = "readings", .tidb = 1, .storage = "500Gi"});
    sandbox.create(fixtures::tidbMonitor(ns)).orThrow();
    const auto use = [&](int ordinal, qint64 used, qint64 growthPerDay) {
        sandbox.backends().setUse(
            ns, "tikv-readings-tikv-" + QString::number(ordinal),
            {.usedBytes = used * gibibyte, .growthPerDay = growthPerDay * gibibyte, .sawTooth = 6 * gibibyte});
    };
    use(0, 240, 3);
    use(1, 385, 35);
    use(2, 255, 4);
}

const bool fillingStoreRegistered
    = registerScene({.name = "filling-store",
                     .description = "The disk of store telemetry/readings-tikv-1 will be full in three days.",
                     .standIns = withNodes({"tidb-operator", "resizer"}),
                     .setUp = setUpFillingStore});

} // namespace
} // namespace tidewatch::sandbox
