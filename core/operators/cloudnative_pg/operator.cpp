#include "core/operators/cloudnative_pg/operator.h"

#include "core/domain/cluster_summary.h"
#include "core/mirror/records/volume.h"
#include "core/operators/cloudnative_pg/facts.h"

namespace tidewatch::cloudnative_pg {
namespace {

/// The operator removes first the instances that have no pod, then the newest that are ready, and never the primary.
void nameLeavingClaims(const Snapshot& snapshot, const Cluster& cluster, PendingChange& scaleIn)
{
    QList<Instance> instances = instancesOf(snapshot, cluster);
    qsizetype leaving = instances.size() - cluster.instances;
    instances.removeIf([&](const Instance& instance) { return instance.name == cluster.currentPrimary; });
    std::ranges::reverse(instances);
    // One that is not ready now may be by then, or have no pod. So it may go, and spares no other.
    for (const Instance& instance : std::as_const(instances)) {
        if (instance.pod && instance.pod->isServing() && leaving-- <= 0)
            continue;
        for (const Claim* claim : instance.claims) {
            scaleIn.claims.append(claim->ref());
            const auto* volume = snapshot.find<Volume>({}, claim->volumeName);
            if (!volume || volume->policy != ReclaimPolicy::Retain)
                scaleIn.effect = PendingChange::Effect::DestroysData;
        }
    }
    scaleIn.avertedBy = u"spec.instances to %1"_s.arg(scaleIn.from);
}

} // namespace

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
    if (postgres.members.size() > cluster->instances)
        nameLeavingClaims(snapshot, *cluster, pending.changes.last());
    pending.changes += changesToMembers(snapshot, database);
    return pending;
}

// It neither scales nor rolls out while an instance has no pod.
std::optional<Backlog> CloudNativePgOperator::backlogBehind(const Snapshot& snapshot, const Object& fault) const
{
    const auto* claim = dynamic_cast<const Claim*>(&fault);
    const Cluster* cluster = claim ? clusterOf(snapshot, *claim) : nullptr;
    if (const auto gap
        = claim && awaitsResize(snapshot, *claim) == true ? gapInClusters(snapshot, claim->ns) : std::nullopt)
        return Backlog{.database = {u"Cluster"_s, claim->ns, claim->controller()->name}, .pending = {.gaps = {*gap}}};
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

CatalogueEntry entry()
{
    static const CloudNativePgOperator answers;
    const Resource clusters{Cluster::kind, apiGroup, "clusters", "Cluster", {"v1"}};
    const Resource installations{.kind = Installation::kind,
                                 .group = "apps",
                                 .plural = "deployments",
                                 .apiKind = "Deployment",
                                 .versions = {"v1"},
                                 .scope = Resource::Scope::AnyNamespace,
                                 .need = Resource::Need::Optional,
                                 .labelSelector = "app.kubernetes.io/name in (cloudnative-pg)",
                                 .subject = "cloudnative-pg"};
    return {.answers = &answers,
            .resources = {clusters.noted("databases of CloudNativePG are not shown"), installations},
            .annotations = {"cnpg.io/fencedInstances", "cnpg.io/hibernation", "cnpg.io/operatorVersion",
                            "cnpg.io/pvcStatus", "cnpg.io/reconciliationLoop"},
            .otherKinds = {"Pooler", "ScheduledBackup"}};
}

} // namespace tidewatch::cloudnative_pg
