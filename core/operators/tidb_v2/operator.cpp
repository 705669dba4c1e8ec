#include "core/operators/tidb_v2/operator.h"

#include "core/domain/image.h"
#include "core/mirror/records/claim.h"
#include "core/operators/common/backup_records.h"
#include "core/operators/tidb_v2/facts.h"

namespace tidewatch::tidb_v2 {

TidbV2Operator::TidbV2Operator()
    : PdOperator({.id = u"tidb-v2"_s,
                  .product = u"TiDB Operator"_s,
                  .series = u"v2"_s,
                  .oldestTested = {2, 0},
                  .newestTested = {2, 0}})
{
}

bool TidbV2Operator::recognizes(const Object& object) const
{
    return object.resource->kind == TidbV2Cluster::kind || health::hasTidbV2Labels(object);
}

QList<QVersionNumber> TidbV2Operator::releases(const Snapshot& snapshot, const Object&) const
{
    QList<QVersionNumber> found;
    for (const OperatorDeployment* deployment : installations(snapshot)) {
        if (const std::optional<QVersionNumber> version = imageRelease(deployment->image))
            found.append(*version);
    }
    return found;
}

// Each instance has a pass of its own, so nothing queues behind a Service or another member's claim. A group may go on
// to other changes once its scale-in has been called off.
std::optional<Backlog> TidbV2Operator::backlogBehind(const Snapshot& snapshot, const Object& fault) const
{
    if (fault.resource->kind != TidbV2Cluster::kind)
        return std::nullopt;
    const QList<ClusterSummary> all = clusters(snapshot, fault.ns, Time());
    Backlog backlog{fault.ref(),
                    pendingChanges(snapshot, *std::ranges::find(all, fault.ref(), &ClusterSummary::object))};
    backlog.pending.changes.removeIf(
        [](const PendingChange& change) { return change.type == PendingChange::Type::ScaleIn; });
    return backlog;
}

bool TidbV2Operator::isServiceOf(const Object& service, const ObjectRef& database) const
{
    return health::hasTidbV2Labels(service) && service.labels.value(u"pingcap.com/cluster"_s) == database.name;
}

bool TidbV2Operator::backsUpTo(const Claim& claim) const
{
    return health::isTidbBackupClaim(claim);
}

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
