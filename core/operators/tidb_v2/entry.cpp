#include "core/operators/tidb_v2/entry.h"

#include "core/operators/common/backup_records.h"
#include "core/operators/common/operator_deployment.h"
#include "core/operators/tidb_v2/operator.h"
#include "core/operators/tidb_v2/records/tidb_v2.h"

namespace tidewatch::tidb_v2 {

CatalogueEntry entry()
{
    static const TidbV2Operator answers;
    const QString group = u"core.pingcap.com"_s;
    const QStringList versions{u"v1alpha1"_s};
    QList<Resource> resources{{TidbV2Cluster::kind, group, "clusters", "Cluster", versions}};
    for (const QString kind : {"PD", "TiKV", "TiDB", "TiFlash", "TiCDC", "TiProxy", "TSO", "Scheduling", "Scheduler"}) {
        const QString lower = kind.toLower();
        const QString plural = kind == "TiFlash" ? u"tiflashes"_s : kind == "TiProxy" ? u"tiproxies"_s : lower + u's';
        resources.append(Resource{TidbV2Group::kind, group, lower + "groups", kind + "Group", versions});
        resources.append(Resource{TidbV2Instance::kind, group, plural, kind, versions});
    }
    resources += {OperatorDeployment::resourceOfAll(), TidbBackup::resourceIn(u"br.pingcap.com"_s)};
    return {&answers, resources};
}

} // namespace tidewatch::tidb_v2
