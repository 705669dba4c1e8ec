#include "core/domain/standing.h"
#include "core/mirror/named_within.h"
#include "core/mirror/records/workload.h"
#include "core/operators/cloudnative_pg/facts.h"
#include "core/operators/cloudnative_pg/operator.h"

#include <QRegularExpression>

#include <algorithm>

// The operator deletes the claims that it gives up, so it never retires one, and none is ever `safe`.
namespace tidewatch::cloudnative_pg {
namespace {

/// Why a claim that has no pod may still be wanted, as a clause.
std::optional<QString> whyWanted(const Snapshot& snapshot, const Cluster& cluster, const Claim& claim)
{
    const QString instance = instanceOfClaim(cluster.name, claim.name);
    const QString status = claim.annotations.value(claimStatusAnnotation);
    if (cluster.wantsHibernation)
        return u"Cluster %1 is hibernated, and needs it to wake"_s.arg(cluster.name);
    if (clusterOf(snapshot, claim) != &cluster || instance.isEmpty()) {
        if (status != "detached"_L1)
            return u"it has the label of Cluster %1, which may adopt it"_s.arg(cluster.name);
        if (!isSettled(snapshot, cluster))
            return u"it was taken out of Cluster %1, which is not whole without it"_s.arg(cluster.name);
        return std::nullopt;
    }
    if (cluster.isFenced(instance))
        return u"instance %1 is fenced, which keeps its data as it is"_s.arg(instance);
    if (cluster.unusableClaims.contains(claim.name))
        return u"Cluster %1 lists it as unusable, which only means that it does not fit with the other PVCs of %2"_s
            .arg(cluster.name, instance);
    if (status == "initializing"_L1)
        return u"Cluster %1 is filling it for the new instance %2"_s.arg(cluster.name, instance);
    return u"it is dangling: Cluster %1 wants instance %2, and has yet to make a pod for it"_s.arg(cluster.name,
                                                                                                   instance);
}

/// Not every role may list Clusters, and that must not hold every volume in sight.
bool mayBeOfUnseenCluster(const Snapshot& snapshot, const ObjectRef& claim)
{
    static const QRegularExpression shape(uR"(.-[1-9]\d*(-wal|-tbs-.+)?\z)"_s);
    // A file that never held Clusters has them among the custom resources, whose gaps are minded for all operators.
    const auto failed = [](const Gap& gap) {
        return gap.state != Coverage::State::NotInDump
            && (gap.state != Coverage::State::Missing || !gap.message.isEmpty());
    };
    return std::ranges::any_of(snapshot.gaps({Cluster::kind}, claim.ns), failed) && shape.match(claim.name).hasMatch()
        && std::ranges::none_of(namedWithin<StatefulSet>(snapshot, claim.ns, claim.name),
                                [&](const StatefulSet* set) { return claimOrdinalIn(*set, claim.name).has_value(); });
}

} // namespace

std::optional<Standing> CloudNativePgOperator::claimStanding(const Snapshot& snapshot, const Claim& claim) const
{
    if (!recognizes(claim))
        return std::nullopt;
    const QString name = isControlledByACluster(claim) ? claim.controller()->name : claim.labels.value(clusterLabel);
    const auto* cluster = snapshot.find<Cluster>(claim.ns, name);
    Standing standing{.cluster = name, .pod = instanceOfClaim(name, claim.name), .unclaimed = !cluster};
    Check check = Check::unproven(
        Check::Id::Cluster,
        u"Cluster %1 is gone, so this may be the only copy of a database, which a new Cluster of that name would adopt"_s
            .arg(name));
    if (cluster) {
        standing.owner = cluster->ref();
        const std::optional<QString> reason = whyWanted(snapshot, *cluster, claim);
        check = reason ? Check::failed(Check::Id::NotWanted, *reason)
                       : Check::unproven(Check::Id::Marked,
                                         u"someone took it out of Cluster %1 and kept it on purpose"_s.arg(name));
    }
    standing.checks = {check.given(snapshot, {Cluster::kind}, claim.ns), outsideEverySet(snapshot, claim)};
    return standing;
}

std::optional<Standing> CloudNativePgOperator::volumeStanding(const Snapshot& snapshot, const Volume& volume) const
{
    if (!volume.claim)
        return std::nullopt;
    const ObjectRef& claim = *volume.claim;
    const Check known = Check::passed(Check::Id::Cluster, u"it was a volume of an instance that is gone"_s)
                            .given(snapshot, {Cluster::kind}, claim.ns);
    for (const Cluster* cluster : snapshot.all<Cluster>(claim.ns)) {
        const QString instance = instanceOfClaim(cluster->name, claim.name);
        if (instance.isEmpty())
            continue;
        Standing standing{.cluster = cluster->name, .owner = cluster->ref(), .pod = instance, .checks = {known}};
        if (volume.created < cluster->created)
            standing.needs
                = {{u"it is older than Cluster %1, and may be the only copy of an earlier database of that name"_s.arg(
                    cluster->name)}};
        else if (!isSettled(snapshot, *cluster))
            standing.needs = {{u"it may hold the data of Cluster %1, which is not whole"_s.arg(cluster->name)}};
        return standing;
    }
    if (mayBeOfUnseenCluster(snapshot, claim))
        return Standing{.checks = {known}, .unclaimed = true};
    return std::nullopt;
}

} // namespace tidewatch::cloudnative_pg
