#include "tests/fixtures/tidb.h"
#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/sandbox.h"

namespace tidewatch::sandbox {
namespace {

Launch prepareTidbOperator(const Stage& stage)
{
    Manifest deployment = fixtures::tidbOperator('v' + stage.version);
    const std::chrono::milliseconds period = stage.sandbox.options().period;
    QStringList arguments{"-tidb-discovery-image=pingcap/tidb-operator:v" + stage.version, "-kube-client-qps=200",
                          "-kube-client-burst=200", "-resync-duration=" + goDuration(period),
                          // There is no rival, and a loaded machine must not cost it the lease.
                          "-leader-lease-duration=10m", "-leader-renew-deadline=9m", "-leader-retry-period=1m"};
    // Upstream waits 5 minutes, which is ten of its periods.
    for (const QString& component : QStringList{"pd", "tikv", "tiflash", "tidb"}) {
        arguments.append('-' + component + "-failover-period=" + goDuration(10 * period));
        deployment.append("spec.template.spec.containers[0].command", arguments.last());
    }
    stage.sandbox.create(deployment).orThrow();
    stage.sandbox.standIn("tidb-members");
    stage.sandbox.backends().relayToPd();
    return {arguments, {{"NAMESPACE", "tidb-admin"}, {"AWS_EC2_METADATA_DISABLED", "true"}}};
}

const bool tidbOperatorProgramRegistered
    = registerProgram({.name = "tidb-operator",
                       .executable = "tidb-controller-manager",
                       .user = "system:serviceaccount:tidb-admin:tidb-controller-manager",
                       .prepare = prepareTidbOperator});

} // namespace
} // namespace tidewatch::sandbox
