#include "core/operators/tidb_v1/entry.h"

#include "core/mirror/records/workload.h"
#include "core/operators/common/operator_deployment.h"
#include "core/operators/tidb_v1/operator.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"

namespace tidewatch::tidb_v1 {

CatalogueEntry entry()
{
    static const TidbV1Operator answers;
    const QList<Resource> resources{
        {.kind = TidbCluster::kind,
         .group = "pingcap.com",
         .plural = "tidbclusters",
         .apiKind = "TidbCluster",
         .versions = {"v1alpha1"},
         .shortName = "tc"},
        {StatefulSet::kind, "apps.pingcap.com", "statefulsets", "StatefulSet", {"v1"}},
        OperatorDeployment::resourceOfAll(),
    };
    return {
        .answers = &answers,
        .resources = resources,
        .annotations = {"tidb.pingcap.com/pod-name", "tidb.pingcap.com/pvc-defer-deleting"},
        .otherKinds
        = {"Backup", "BackupSchedule", "DMCluster", "Restore", "TidbDashboard", "TidbInitializer", "TidbMonitor"},
    };
}

} // namespace tidewatch::tidb_v1
