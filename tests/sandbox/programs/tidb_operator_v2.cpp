#include "tests/fixtures/tidb_v2.h"
#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/sandbox.h"

namespace tidewatch::sandbox {
namespace {

Launch prepareTidbOperatorV2(const Stage& stage)
{
    stage.sandbox.create(fixtures::tidbV2Operator('v' + stage.version)).orThrow();
    stage.sandbox.standIn("tidb-members");
    stage.sandbox.backends().relayToPd();
    return {{"--leader-elect=false", "--metrics-bind-address=0", "--health-probe-bind-address=0"},
            {{"AWS_EC2_METADATA_DISABLED", "true"}}};
}

// It shares no kind with v1, so it is a program of its own, and not a newer release that would take over v1's scenes.
const bool tidbOperatorV2ProgramRegistered = registerProgram({.name = "tidb-operator-v2",
                                                              .executable = "tidb-operator",
                                                              .user = "system:serviceaccount:tidb-system:tidb-operator",
                                                              .prepare = prepareTidbOperatorV2});

} // namespace
} // namespace tidewatch::sandbox
