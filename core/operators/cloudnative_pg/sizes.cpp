#include "core/domain/sizing.h"
#include "core/operators/cloudnative_pg/facts.h"
#include "core/operators/cloudnative_pg/operator.h"

namespace tidewatch::cloudnative_pg {
namespace {

/// The operator's pass ends before it comes to the claims in each of these states.
void findHoldup(const Snapshot& snapshot, const Cluster& cluster, SizeControl& control)
{
    const auto holdUp = [&control](const QString& clause, const QString& remedy, bool passes = false) {
        std::tie(control.holdup, control.remedy, control.holdupPasses) = std::tie(clause, remedy, passes);
    };
    if (const std::optional<QString> doubt = statusDoubt(snapshot, cluster))
        return holdUp(*doubt, u"Let the operator work again."_s);
    if (!cluster.growsClaims)
        return holdUp(
            u"Cluster %1 has spec.storage.resizeInUseVolumes off, so only new PVCs get a new size"_s.arg(cluster.name),
            u"Turn it on, or replace the instances one at a time."_s);
    if (cluster.wantsHibernation)
        return holdUp(u"Cluster %1 is hibernated"_s.arg(cluster.name),
                      u"Set its annotation cnpg.io/hibernation to off."_s);
    if (cluster.phase == Cluster::Phase::OutOfSpace)
        return holdUp(u"the operator grows no PVC while PostgreSQL is stopped for lack of space"_s,
                      u"Raise spec.resources.requests.storage of the full PVC yourself, to the size in the Cluster."_s);
    if (cluster.phase == Cluster::Phase::Stuck)
        return holdUp(cluster.describePhase(), u"Fix that first."_s);
    if (cluster.isChangingPrimary())
        return holdUp(u"the primary of %1 is changing"_s.arg(cluster.name), u"Wait for the new primary."_s, true);
    for (const Instance& instance : instancesOf(snapshot, cluster)) {
        if (instance.pod && (instance.pod->deleting || instance.pod->phase == Pod::Phase::Pending)) {
            control.blocker = instance.pod->ref();
            return holdUp(u"the operator grows no PVC while pod %1 is %2"_s.arg(
                              instance.name, instance.pod->deleting ? "Terminating" : "Pending"),
                          u"Get pod %1 running."_s.arg(instance.name), true);
        }
    }
    if (cluster.phase == Cluster::Phase::Creating)
        holdUp(u"the operator grows no PVC while it sets up a new instance"_s,
               u"Wait for that instance's job to end."_s, true);
}

} // namespace

std::optional<Sizing> CloudNativePgOperator::sizing(const Snapshot& snapshot, const Claim& claim) const
{
    const Cluster* cluster = clusterOf(snapshot, claim);
    const Cluster::Storage* storage = cluster ? storageOf(*cluster, claim.name) : nullptr;
    if (!storage)
        return std::nullopt;
    return Sizing{.owner = cluster->ref(),
                  .cluster = cluster->name,
                  .component = u"PostgreSQL"_s,
                  .claimTemplate = storage->title,
                  .size = storage->size,
                  .sizeOwner = storage->sizeOwner,
                  .rollout = Sizing::Rollout::AllAtOnce,
                  .loweringBar = u"CloudNativePG's validating webhook refuses every smaller size in a Cluster"_s};
}

std::optional<SizeControl> CloudNativePgOperator::sizeControl(const Snapshot& snapshot, const Claim& claim) const
{
    if (!isControlledByACluster(claim))
        return std::nullopt;
    if (const std::optional<QString> gap = gapInClusters(snapshot, claim.ns))
        return SizeControl{.danger = u"it belongs to CloudNativePG, and "_s + *gap};
    const Cluster* cluster = clusterOf(snapshot, claim);
    const Cluster::Storage* storage = cluster ? storageOf(*cluster, claim.name) : nullptr;
    if (!storage)
        return SizeControl{.danger = u"it belongs to CloudNativePG, but no Cluster declares it"_s};
    SizeControl control{.pointer = storage->pointer, .premises = storage->premises};
    findHoldup(snapshot, *cluster, control);
    return control;
}

std::optional<bool> CloudNativePgOperator::awaitsResize(const Snapshot& snapshot, const Claim& claim) const
{
    if (!isControlledByACluster(claim) || !isResizing(claim) || hasResizeDeadlock(snapshot, claim) == false)
        return std::nullopt;
    const Cluster* cluster = clusterOf(snapshot, claim);
    return !cluster || !cluster->wantsHibernation;
}

} // namespace tidewatch::cloudnative_pg
