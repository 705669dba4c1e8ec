#include "core/operators/tidb_v1/pending.h"

#include "core/domain/cluster_summary.h"
#include "core/operators/tidb_v1/claims.h"
#include "core/operators/tidb_v1/gates.h"
#include "core/operators/tidb_v1/operator.h"
#include "core/operators/tidb_v1/services.h"

namespace tidewatch::tidb_v1 {
namespace {

/// Where in a pass the operator is held up. Unset for its very start.
using PassPoint = std::optional<TidbComponent::Type>;

void noteGapsOfPass(PendingChanges& pending, const Snapshot& snapshot, const TidbCluster& cluster)
{
    pending.noteGaps(snapshot, {TidbCluster::kind, Kind::StatefulSet, Kind::Pod, Kind::Claim}, cluster.ns);
}

/// What a pass does from `from` on, in its order.
QList<PendingChange> restOfPass(const Snapshot& snapshot, const TidbCluster& cluster, PassPoint from)
{
    if (cluster.deleting)
        return {};
    QList<PendingChange> changes = from ? QList<PendingChange>() : pendingReclaimPolicy(snapshot, cluster);
    for (const TidbComponent& component : cluster.components) {
        if (component.type >= from)
            changes
                += pendingClaimDeletions(snapshot, cluster, component) + pendingForPods(snapshot, cluster, component);
    }
    changes += pendingDestruction(snapshot, cluster);
    for (const TidbComponent& component : cluster.components)
        changes += pendingForVolumes(snapshot, cluster, component);
    for (PendingChange& change : changes)
        change.avertedBy = change.type == PendingChange::Type::Destruction ? u"spec.enablePVReclaim to false"_s
                                                                           : u"spec.pvReclaimPolicy to Retain"_s;
    return changes;
}

Backlog backlogFrom(const Snapshot& snapshot, const TidbCluster& cluster, PassPoint from)
{
    Backlog backlog{.database = cluster.ref(),
                    .pending = {.changes = restOfPass(snapshot, cluster, from)},
                    .specDigest = cluster.specDigest};
    noteGapsOfPass(backlog.pending, snapshot, cluster);
    for (const TidbComponent& component : cluster.components) {
        if (component.type >= from && !component.suspended)
            backlog.uncompared.append(component.title());
    }
    return backlog;
}

/// The operator grows one member's volumes, and waits for them before it turns to the next.
std::optional<Backlog> backlogBehindGrowth(const Snapshot& snapshot, const Claim& claim)
{
    const std::optional<Seat> seat = seatOf(snapshot, claim);
    if (!seat || !seat->storage || claim.capacity.value_or(claim.request) >= claim.request
        || seat->storage->size != claim.request)
        return std::nullopt;
    Backlog backlog{.database = seat->cluster->ref(),
                    .pending = {.changes = pendingForVolumes(snapshot, *seat->cluster, *seat->component)}};
    backlog.pending.noteGaps(snapshot, {TidbCluster::kind, Kind::Claim}, claim.ns);
    if (backlog.pending.changes.isEmpty() && backlog.pending.gaps.isEmpty())
        return std::nullopt;
    return backlog;
}

std::optional<Backlog> backlogBehindClaim(const Snapshot& snapshot, const Claim& claim)
{
    const auto* cluster = snapshot.find<TidbCluster>(claim.ns, claim.instanceLabel());
    if (cluster && stopsSync(snapshot, *cluster, claim))
        return backlogFrom(snapshot, *cluster, std::nullopt);
    return backlogBehindGrowth(snapshot, claim);
}

/// What follows once the scale-in at which each pass ends has been called off.
std::optional<Backlog> backlogBehindScaleIn(Snapshot snapshot, const TidbCluster& cluster)
{
    const auto restored = std::make_shared<TidbCluster>(cluster);
    for (TidbComponent& component : restored->components) {
        if (leavingOrdinals(snapshot, cluster, component).isEmpty())
            continue;
        component.replicas = replicasToStay(component, *statefulSetOf(snapshot, cluster, component));
        snapshot.put(restored);
        return backlogFrom(snapshot, *restored, component.type);
    }
    return std::nullopt;
}

std::optional<Backlog> backlogBehindService(const Snapshot& snapshot, const Service& service)
{
    const TidbCluster* cluster = clusterOf(snapshot, service);
    if (!cluster || !mayStopSync(snapshot, *cluster, service))
        return std::nullopt;
    // Discovery comes before every component.
    const TidbComponent* component = componentOf(*cluster, service);
    return backlogFrom(snapshot, *cluster, component ? component->type : TidbComponent::Type::Tso);
}

} // namespace

PendingChanges TidbV1Operator::pendingChanges(const Snapshot& snapshot, const ClusterSummary& database) const
{
    const auto* cluster = snapshot.find<TidbCluster>(database.object);
    if (!cluster)
        return {};
    PendingChanges pending{.changes = restOfPass(snapshot, *cluster, std::nullopt)};
    noteGapsOfPass(pending, snapshot, *cluster);
    if (pending.changes.isEmpty())
        return pending;

    if (const Claim* lost = claimThatStopsSync(snapshot, *cluster)) {
        for (PendingChange& change : pending.changes)
            change.waitsFor = lost->ref();
    } else if (const std::optional<SyncBlock> block = blockedSync(snapshot, *cluster)) {
        const qsizetype held = restOfPass(snapshot, *cluster, block->component).size();
        for (qsizetype index = pending.changes.size() - held; index < pending.changes.size(); ++index)
            pending.changes[index].waitsFor = block->service;
    }
    return pending;
}

std::optional<Backlog> TidbV1Operator::backlogBehind(const Snapshot& snapshot, const Object& fault) const
{
    if (const auto* service = dynamic_cast<const Service*>(&fault))
        return backlogBehindService(snapshot, *service);
    if (const auto* cluster = dynamic_cast<const TidbCluster*>(&fault))
        return backlogBehindScaleIn(snapshot, *cluster);
    if (const auto* claim = dynamic_cast<const Claim*>(&fault))
        return backlogBehindClaim(snapshot, *claim);
    return std::nullopt;
}

} // namespace tidewatch::tidb_v1
