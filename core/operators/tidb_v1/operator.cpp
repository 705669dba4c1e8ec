#include "core/operators/tidb_v1/operator.h"

#include "core/domain/plan.h"
#include "core/operators/common/backup_records.h"
#include "core/operators/common/operator_deployment.h"
#include "core/operators/common/tidb.h"
#include "core/operators/tidb_v1/claims.h"

namespace tidewatch {

// Each is defined in the file of its action's name.
namespace services {
Result<Plan> planDeclareInCluster(const PlanInput& input);
Result<Plan> planUnmanageService(const PlanInput& input);
Result<Plan> planManageService(const PlanInput& input);
} // namespace services
Result<Plan> planEnableReclaim(const PlanInput& input);
Result<Plan> planRecoverFailover(const PlanInput& input);

namespace tidb_v1 {

TidbV1Operator::TidbV1Operator()
    : PdOperator({.id = u"tidb-v1"_s,
                  .product = u"TiDB Operator"_s,
                  .series = u"v1"_s,
                  .oldestTested = {1, 5},
                  .newestTested = {1, 6},
                  .alsoReads = {Kind::Service},
                  .retiredMark = retiredMark})
{
}

QList<RegisteredAction> TidbV1Operator::actions() const
{
    using enum RegisteredAction::Trait;
    return {{Action::DeclareInCluster, services::planDeclareInCluster, Harmless},
            {Action::UnmanageService, services::planUnmanageService, Harmless},
            {Action::ManageService, services::planManageService},
            {Action::EnableReclaim, planEnableReclaim, AsksDatabase | EndsClaims},
            {Action::RecoverFailover, planRecoverFailover, OfDatabase | AsksDatabase | AsksDisks | EndsClaims}};
}

bool TidbV1Operator::recognizes(const Object& object) const
{
    return object.resource->kind == TidbCluster::kind || hasBaseLabels(object);
}

QList<QVersionNumber> TidbV1Operator::releases(const Snapshot& snapshot, const Object& object) const
{
    if (const auto* cluster = dynamic_cast<const TidbCluster*>(&object))
        return possibleReleases(snapshot, cluster);
    const QString ns = object.homeNamespace();
    QList<const TidbCluster*> owners = snapshot.lookUp<TidbCluster>(ns, Index::InstanceLabel, object.instanceLabel());
    if (const auto* named = snapshot.find<TidbCluster>(ns, object.instanceLabel());
        named && named->instanceLabel().isEmpty())
        owners.append(named);
    return possibleReleases(snapshot, owners.size() == 1 ? owners.first() : nullptr);
}

bool TidbV1Operator::backsUpTo(const Claim& claim) const
{
    return health::isTidbBackupClaim(claim);
}

void TidbV1Operator::recallMarks(const Volume& volume, StringMap& labels, StringMap& annotations) const
{
    for (const auto& [from, to] : {std::pair(&volume.labels, &labels), std::pair(&volume.annotations, &annotations)}) {
        for (const StringMap::EntryPtr& entry : *from) {
            if (entry->key.startsWith(u"tidb.pingcap.com/"))
                to->insert(entry->key, entry->value);
        }
    }
    if (const QString key = u"tidb.pingcap.com/pod-name"_s; annotations.contains(key))
        labels.insert(key, annotations.value(key));
}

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

} // namespace tidb_v1
} // namespace tidewatch
