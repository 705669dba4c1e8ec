#include "core/operators/tidb_v1/entry.h"

#include "core/mirror/records/workload.h"
#include "core/operators/common/backup_records.h"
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
        TidbBackup::resourceIn(u"pingcap.com"_s),
        Resource{TidbBackupSchedule::kind, "pingcap.com", "backupschedules", "BackupSchedule", {"v1alpha1"}}.noted(
            u"TiDB's backup schedules are not checked"_s),
    };
    return {
        .answers = &answers,
        .resources = resources,
        .annotations
        = {"tidb.pingcap.com/pod-name", "tidb.pingcap.com/pvc-defer-deleting",
           "app.kubernetes.io/auto-failure-recovery", "tidb.pingcap.com/pd-check-", "tidb.pingcap.com/tikv-check-",
           "tidb.pingcap.com/pd-min-ready", "tidb.pingcap.com/tikv-min-ready", "tidb.pingcap.com/tidb-min-ready",
           "tidb.pingcap.com/tiflash-min-ready"},
        .otherKinds = {"DMCluster", "Restore", "TidbDashboard", "TidbInitializer", "TidbMonitor"},
    };
}

} // namespace tidewatch::tidb_v1
