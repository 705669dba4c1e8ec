#include "core/domain/standing.h"
#include "core/mirror/records/claim.h"
#include "core/operators/common/pd_guards.h"
#include "core/operators/tidb_v2/facts.h"
#include "core/operators/tidb_v2/operator.h"

namespace tidewatch::tidb_v2 {
namespace {

Check instanceGone(const Snapshot& snapshot, const Claim& claim)
{
    if (const auto seat = seatOf(snapshot, claim)) {
        return Check::failed(
            Check::Id::NotWanted,
            u"it belongs to %1 %2, which still exists"_s.arg(seat->instance->resource->apiKind, seat->instance->name));
    }
    return Check::passed(Check::Id::NotWanted, u"the instance that it was made for is gone"_s);
}

Check clusterAtRest(const TidbV2Cluster& cluster)
{
    if (cluster.suspended)
        return Check::failed(Check::Id::AtRest,
                             u"cluster %1 is suspended and needs its PVCs to resume"_s.arg(cluster.name));
    if (cluster.paused || cluster.deleting) {
        return Check::failed(
            Check::Id::AtRest,
            u"cluster %1 is %2"_s.arg(cluster.name, cluster.paused ? u"paused"_s : u"being deleted"_s));
    }
    return Check::passed(Check::Id::AtRest,
                         u"cluster %1 is not suspended, paused or being deleted"_s.arg(cluster.name));
}

/// A claim's name ends in `<group>-<component>-<suffix>`, which is its pod's. PD names a member after its instance.
pd::Holder holderOf(const QString& claimName, const QString& group, const QString& component)
{
    return {.pod = group + (component == "pd"_L1 ? QString() : u'-' + component) + u'-' + claimName.section(u'-', -1)};
}

} // namespace

std::optional<Standing> TidbV2Operator::claimStanding(const Snapshot& snapshot, const Claim& claim) const
{
    if (!claim.labels.contains(u"pingcap.com/managed-by"_s))
        return std::nullopt;
    Standing standing{.cluster = claim.labels.value(u"pingcap.com/cluster"_s)};
    Check known
        = Check::unproven(Check::Id::Cluster, u"its cluster is gone, so this may be the only copy of a database"_s);
    if (const auto* cluster = snapshot.find<TidbV2Cluster>(claim.ns, standing.cluster)) {
        standing.owner = cluster->ref();
        known = Check::passed(Check::Id::Cluster, u"it belongs to cluster %1"_s.arg(cluster->name));
        standing.checks.append(clusterAtRest(*cluster));
    }
    standing.checks += {
        known.given(snapshot, {TidbV2Cluster::kind}, claim.ns),
        instanceGone(snapshot, claim).given(snapshot, {TidbV2Instance::kind}, claim.ns),
        Check::unproven(Check::Id::Marked,
                        u"TiDB Operator 2 deletes the PVCs that it retires, so someone kept this one"_s),
        outsideEverySet(snapshot, claim),
    };
    if (const std::optional<pd::Pd> pd = answeringPd(snapshot, standing.owner))
        pd::guardClaim(*pd,
                       holderOf(claim.name, claim.labels.value(u"pingcap.com/group"_s),
                                claim.labels.value(u"pingcap.com/component"_s)),
                       standing);
    return standing;
}

// The operator makes a missing claim again, empty, so a pod that runs on one of that name proves nothing.
std::optional<Standing> TidbV2Operator::volumeStanding(const Snapshot& snapshot, const Volume& volume) const
{
    if (!volume.claim)
        return std::nullopt;
    const ObjectRef& claim = *volume.claim;
    for (const TidbV2Instance* instance : snapshot.all<TidbV2Instance>(claim.ns)) {
        const QString pod = podName(*instance);
        if (!claim.name.endsWith(u'-' + pod))
            continue;
        const auto* cluster = snapshot.find<TidbV2Cluster>(claim.ns, instance->cluster);
        return Standing{.cluster = instance->cluster,
                        .owner = cluster ? cluster->ref() : instance->ref(),
                        .pod = pod,
                        .needs = {{u"it may hold the data of %1 %2, which still exists"_s.arg(
                            instance->resource->apiKind, instance->name)}}};
    }
    for (const TidbV2Group* group : snapshot.all<TidbV2Group>(claim.ns)) {
        if (!claim.name.section(u'-', 0, -2).endsWith(u"-%1-%2"_s.arg(group->name, group->component())))
            continue;
        const Check left = Check::passed(
            Check::Id::Cluster,
            u"it was a volume of %1 %2, and its instance is gone"_s.arg(group->resource->apiKind, group->name));
        Standing standing{.cluster = group->cluster,
                          .owner = group->ref(),
                          .checks = {left.given(snapshot, {TidbV2Instance::kind}, claim.ns)}};
        const auto* cluster = snapshot.find<TidbV2Cluster>(claim.ns, group->cluster);
        if (const std::optional<pd::Pd> pd = cluster ? answeringPd(snapshot, cluster->ref()) : std::nullopt)
            pd::guardVolume(*pd, holderOf(claim.name, group->name, group->component()), standing);
        return standing;
    }
    return std::nullopt;
}

} // namespace tidewatch::tidb_v2
