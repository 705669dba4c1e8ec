#include "core/operators/cloudnative_pg/operator.h"

#include "core/domain/cluster_summary.h"
#include "core/operators/cloudnative_pg/facts.h"

namespace tidewatch::cloudnative_pg {

CloudNativePgOperator::CloudNativePgOperator()
    : Operator(
        {.id = u"cloudnative-pg"_s, .product = u"CloudNativePG"_s, .oldestTested = {1, 30}, .newestTested = {1, 30}})
{
}

bool CloudNativePgOperator::recognizes(const Object& object) const
{
    return object.resource->kind == Cluster::kind || object.labels.contains(clusterLabel)
        || isControlledByACluster(object);
}

QList<QVersionNumber> CloudNativePgOperator::releases(const Snapshot& snapshot, const Object& object) const
{
    return releasesAt(snapshot, object);
}

PendingChanges CloudNativePgOperator::pendingChanges(const Snapshot& snapshot, const ClusterSummary& database) const
{
    const auto* cluster = snapshot.find<Cluster>(database.object);
    if (!cluster || cluster->deleting)
        return {};
    PendingChanges pending;
    pending.noteGaps(snapshot, {Cluster::kind, Kind::Pod, Kind::Claim}, cluster->ns);
    const ComponentSummary& postgres = database.components.first();
    if (const int present = int(postgres.members.size()); present != cluster->instances)
        pending.changes.append(
            scaling({postgres.name, postgres.title}, present, cluster->instances, Leaver::TakesClaims));
    pending.changes += changesToMembers(snapshot, database);
    return pending;
}

// It neither scales nor rolls out while an instance has no pod.
std::optional<Backlog> CloudNativePgOperator::backlogBehind(const Snapshot& snapshot, const Object& fault) const
{
    const auto* claim = dynamic_cast<const Claim*>(&fault);
    const Cluster* cluster = claim ? clusterOf(snapshot, *claim) : nullptr;
    if (!cluster || awaitsResize(snapshot, *claim) != true
        || snapshot.find<Pod>(claim->ns, instanceOfClaim(cluster->name, claim->name)))
        return std::nullopt;
    // What is pending does not depend on the time.
    for (const ClusterSummary& database : clusters(snapshot, cluster->ns, Time())) {
        if (database.object == cluster->ref())
            return Backlog{database.object,
                           pendingChanges(snapshot, database),
                           {database.components.first().title},
                           size_t(cluster->generation)};
    }
    return std::nullopt;
}

} // namespace tidewatch::cloudnative_pg
