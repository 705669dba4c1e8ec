#include "core/operators/tidb_v1/claims.h"

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/ordinal.h"
#include "core/domain/roster.h"
#include "core/mirror/named_within.h"
#include "core/mirror/records/pod.h"
#include "core/operators/common/pd_guards.h"
#include "core/operators/tidb_v1/operator.h"

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

QString podNameOn(const Object& object)
{
    const QString key = u"tidb.pingcap.com/pod-name"_s;
    return object.annotations.value(key, object.labels.value(key));
}

pd::Holder holderOf(const Object& claimOrVolume, const QString& pod)
{
    return {claimOrVolume.labels.value(u"tidb.pingcap.com/store-id"_s),
            claimOrVolume.labels.value(u"tidb.pingcap.com/member-id"_s), pod};
}

bool cleanerCovers(const QString& component)
{
    return component == u"pd" || component == u"tikv" || component == u"tiflash";
}

// A StatefulSet mounts a claim by its name alone, whatever its labels say.
QList<Seat> seatsNamed(const Snapshot& snapshot, const QString& ns, const QString& claimName)
{
    QList<Seat> seats;
    for (const TidbCluster* cluster : namedWithin<TidbCluster>(snapshot, ns, claimName)) {
        for (const TidbComponent& component : cluster->components) {
            for (const TidbComponent::Storage& storage : component.storage) {
                if (const auto ordinal
                    = ordinalAfter(storage.claimTemplate + u'-' + cluster->statefulSetName(component), claimName))
                    seats.append({cluster, &component, *ordinal, &storage});
            }
        }
    }
    return seats;
}

// Every cluster that has a reason to think of the claim as its own.
QList<const TidbCluster*> claimants(const Snapshot& snapshot, const Claim& claim, const QList<Seat>& seats)
{
    const bool labelled = hasBaseLabels(claim);
    const QString instance = claim.instanceLabel();
    const QString pod = podNameOn(claim);
    QList<const TidbCluster*> clusters = snapshot.all<TidbCluster>(claim.ns);
    clusters.removeIf([&](const TidbCluster* cluster) {
        const auto mounts = [&](const TidbComponent& component) {
            return component.namedClaims.contains(claim.name)
                || (pod.startsWith(cluster->name) && ordinalAfter(cluster->statefulSetName(component), pod));
        };
        return !(labelled && cluster->instance() == instance)
            && std::ranges::find(seats, cluster, &Seat::cluster) == seats.end()
            && std::ranges::none_of(cluster->components, mounts);
    });
    return clusters;
}

bool namedLikeAMember(const QString& claimName)
{
    return parseTidbComponent(claimName.section(u'-', -2, -2))
        && ordinalAfter(claimName.section(u'-', 0, -2), claimName);
}

Check labelledAsMember(const Claim& claim, const Seat& seat)
{
    if (!hasBaseLabels(claim) || claim.instanceLabel() != seat.cluster->instance()
        || componentLabel(claim) != seat.component->name()) {
        return Check::unproven(Check::Id::Labels,
                               u"it lacks the labels that the operator gives a %1 PVC of %2"_s.arg(
                                   seat.component->title(), seat.cluster->name));
    }
    return Check::passed(Check::Id::Labels,
                         u"it has the labels of a %1 PVC of %2"_s.arg(seat.component->title(), seat.cluster->name));
}

Check namedAsMember(const Claim& claim, const Seat& seat)
{
    const QString pod = seat.cluster->podName(*seat.component, seat.ordinal);
    if (const QString user = podNameOn(claim); !user.isEmpty() && user != pod)
        return Check::failed(Check::Id::Name,
                             u"it is named for pod %1, but pod %2 was the last to use it"_s.arg(pod, user));
    return Check::passed(Check::Id::Name, u"it is claim template %1 of pod %2"_s.arg(seat.storage->claimTemplate, pod));
}

Check markedAsRetired(const Claim& claim, const std::optional<Time>& retired)
{
    if (!claim.annotations.contains(retiredMark))
        return Check::unproven(Check::Id::Marked, u"the operator never marked it as retired"_s);
    if (!retired)
        return Check::unknown(Check::Id::Marked, u"its annotation %1 does not hold a time"_s.arg(retiredMark));
    const QString component = componentLabel(claim);
    if (component == u"tiproxy" || component == u"tso" || component == u"scheduling")
        return Check::unproven(Check::Id::Marked,
                               u"the operator marks no %1 PVC, so someone else marked this one"_s.arg(component));
    return Check::passed(Check::Id::Marked, u"the operator marked it as retired at %1"_s.arg(formatTime(*retired)));
}

Check clusterAtRest(const TidbCluster& cluster)
{
    const auto busy = [&](const QString& state) {
        return Check::failed(Check::Id::AtRest, u"TidbCluster %1 is %2"_s.arg(cluster.name, state));
    };
    if (cluster.deleting)
        return busy(u"being deleted"_s);
    if (cluster.paused)
        return busy(u"paused"_s);
    if (cluster.recoveryMode)
        return busy(u"in recovery mode"_s);
    return Check::passed(Check::Id::AtRest,
                         u"TidbCluster %1 is not paused, recovering or being deleted"_s.arg(cluster.name));
}

// For a claim of one cluster that none of its claim templates would make.
Check withoutSeat(const TidbCluster& cluster, const Claim& claim)
{
    const auto type = hasBaseLabels(claim) ? parseTidbComponent(componentLabel(claim)) : std::nullopt;
    if (!type || cluster.component(*type)) {
        return Check::failed(
            Check::Id::Name,
            u"no claim template of TidbCluster %1 gives this name, so its pods may share it"_s.arg(cluster.name));
    }
    const QString removed
        = u"%1 was removed from the spec of TidbCluster %2"_s.arg(componentLabel(claim), cluster.name);
    if (*type == TidbComponent::Type::Pd || *type == TidbComponent::Type::TiKv)
        return Check::unknown(Check::Id::Cluster, removed + u", and nothing shows that its data moved elsewhere"_s);
    return Check::unproven(Check::Id::Cluster, removed + u", so its status can no longer be read"_s);
}

QList<Check> membershipChecks(const Snapshot& snapshot, const Claim& claim, const QList<const TidbCluster*>& clusters,
                              const QList<Seat>& seats)
{
    if (clusters.isEmpty()) {
        return {Check::unproven(
                    Check::Id::Cluster,
                    u"TidbCluster %1 is gone, so this may be the only copy of a database"_s.arg(claim.instanceLabel())),
                outsideEverySet(snapshot, claim)};
    }
    if (clusters.size() > 1 || seats.size() > 1) {
        const QStringList names = textsOf(clusters, &TidbCluster::name);
        return {Check::unknown(Check::Id::Cluster,
                               u"its name or labels fit more than one member of %1"_s.arg(listed(names))),
                outsideEverySet(snapshot, claim)};
    }
    const TidbCluster& cluster = *clusters.first();
    if (seats.isEmpty())
        return {withoutSeat(cluster, claim), outsideEverySet(snapshot, claim), clusterAtRest(cluster)};
    const Seat& seat = seats.first();
    return QList{labelledAsMember(claim, seat), namedAsMember(claim, seat),
                 Check::passed(Check::Id::Cluster,
                               u"TidbCluster %1 alone matches it, and has %2 in its spec"_s.arg(
                                   cluster.name, seat.component->title())),
                 clusterAtRest(cluster)}
    + seatChecks(snapshot, seat, claim);
}

void fillInOwner(Standing& standing, const TidbCluster& cluster, const QString& component)
{
    standing.cluster = cluster.name;
    standing.owner = cluster.ref();
    standing.enforcedPolicy = cluster.pvReclaimPolicy;
    standing.policyField = u"pvReclaimPolicy"_s;
    standing.reclaimField = u"enablePVReclaim"_s;
    if (cleanerCovers(component))
        standing.ownerReclaims = cluster.enablePvReclaim;
}

// Why a member that the status does not list may exist all the same.
std::optional<QString> memberListDoubt(const Snapshot& snapshot, const Seat& seat)
{
    const TidbComponent& component = *seat.component;
    if (component.suspended || component.phase == TidbComponent::Phase::Suspend)
        return component.title() + u" is suspended"_s;
    if (const auto doubt = statusDoubt(snapshot, *seat.cluster, component))
        return doubt;
    if (const QList<Gap> gaps = snapshot.gaps({Kind::Service}, seat.cluster->ns); !gaps.isEmpty())
        return gaps.first().describe();
    if (component.members.isEmpty() && component.replicas > 0)
        return u"the status lists no %1 member at all"_s.arg(component.title());
    return std::nullopt;
}

// Such a member has its own copy, as after a restore from a snapshot. One that PD refuses, on an empty claim, is still
// listed as Up for most of a minute, so its pod has to stay Ready for longer.
std::optional<Time> provesOwnCopyAt(const Snapshot& snapshot, const TidbComponent::Member& member,
                                    const ObjectRef& claim)
{
    constexpr Duration statusLag = 2min;
    const Claim* successor = snapshot.find<Claim>(claim.ns, claim.name);
    const Pod* pod = snapshot.find<Pod>(claim.ns, member.pod);
    if (!member.healthy || !successor || successor->phase != Claim::Phase::Bound || !pod
        || !snapshot.isKnown(Kind::Pod, claim.ns) || !memberByPod(snapshot, claim.ns, member.pod).absence.isEmpty())
        return std::nullopt;
    const Condition* ready = findCondition(pod->conditions, u"Ready"_s);
    return ready && ready->since ? std::optional(*ready->since + statusLag) : std::nullopt;
}

std::optional<Need> needOfVolume(const Snapshot& snapshot, const Seat& seat, const Volume& volume,
                                 const ObjectRef& claim)
{
    const TidbComponent& component = *seat.component;
    if (!component.isListedByPd())
        return std::nullopt;
    const QString noun = component.hasStores() ? u"store"_s : u"PD member"_s;
    if (const auto doubt = memberListDoubt(snapshot, seat))
        return Need{
            u"nothing shows that its %1 has left TidbCluster %2, because %3"_s.arg(noun, seat.cluster->name, *doubt)};

    const QString id = memberIdOn(volume, component);
    const QString pod = seat.cluster->podName(component, seat.ordinal);
    const auto isIts = [&](const auto& entry) { return id.isEmpty() ? entry.pod == pod : entry.id == id; };
    const QString holding = id.isEmpty() ? u"it may hold the data of the %1 of pod %2"_s.arg(noun, pod)
                                         : u"it holds the data of %1 %2"_s.arg(noun, id);
    const QString stillThere = u"%1, which is still part of TidbCluster %2"_s.arg(holding, seat.cluster->name);
    const auto members = std::ranges::count_if(component.members, isIts);
    // Peers may have the same pod names, in another namespace or Kubernetes cluster.
    if (members > 1 || (!id.isEmpty() && std::ranges::any_of(component.peers, isIts)))
        return Need{stillThere};
    if (std::ranges::any_of(component.failures, isIts))
        return Need{holding + u", which is listed as failed and may recover"_s};
    if (members == 1)
        return Need{stillThere, provesOwnCopyAt(snapshot, *std::ranges::find_if(component.members, isIts), claim)};
    return std::nullopt;
}

} // namespace

QList<const Claim*> claimsOpenToCleaner(const Snapshot& snapshot, const TidbCluster& cluster)
{
    QList<const Claim*> claims = snapshot.all<Claim>(cluster.ns);
    claims.removeIf([&](const Claim* claim) {
        return claim->instanceLabel() != cluster.instance() || !cleanerCovers(componentLabel(*claim))
            || !claim->annotations.contains(retiredMark) || claim->phase == Claim::Phase::Pending;
    });
    return claims;
}

std::optional<Standing> TidbV1Operator::claimStanding(const Snapshot& snapshot, const Claim& claim) const
{
    const QList<Seat> seats = seatsNamed(snapshot, claim.ns, claim.name);
    const QList<const TidbCluster*> clusters = claimants(snapshot, claim, seats);
    const bool mayBeUnseen = !snapshot.isKnown(TidbCluster::kind, claim.ns)
        && (namedLikeAMember(claim.name) || !podNameOn(claim).isEmpty());
    if (clusters.isEmpty() && !hasBaseLabels(claim) && !mayBeUnseen)
        return std::nullopt;

    Standing standing{.cluster = claim.instanceLabel(), .pod = podNameOn(claim)};
    for (const Check& check : membershipChecks(snapshot, claim, clusters, seats))
        standing.checks.append(check.given(snapshot, {TidbCluster::kind}, claim.ns));
    standing.retired = parseTime(claim.annotations.value(retiredMark));
    standing.checks.append(markedAsRetired(claim, standing.retired));
    if (clusters.size() == 1)
        fillInOwner(standing, *clusters.first(), componentLabel(claim));
    if (seats.size() == 1)
        standing.pod = seats.first().cluster->podName(*seats.first().component, seats.first().ordinal);
    if (const std::optional<pd::Pd> pd = answeringPd(snapshot, standing.owner))
        pd::guardClaim(*pd, holderOf(claim, standing.pod), standing);
    return standing;
}

std::optional<Standing> TidbV1Operator::volumeStanding(const Snapshot& snapshot, const Volume& volume) const
{
    if (!volume.claim)
        return std::nullopt;
    const ObjectRef& claim = *volume.claim;
    const QList<Seat> seats = seatsNamed(snapshot, claim.ns, claim.name);
    const bool mayBeUnseen = !snapshot.isKnown(TidbCluster::kind, claim.ns) && namedLikeAMember(claim.name);
    if (seats.isEmpty() && !hasBaseLabels(volume) && !mayBeUnseen)
        return std::nullopt;

    Standing standing{.cluster = volume.instanceLabel(), .pod = podNameOn(volume)};
    Check known = Check::unproven(
        Check::Id::Cluster, u"no TidbCluster has a PVC of that name now, so this may be the only copy of a database"_s);
    for (const Seat& seat : seats) {
        fillInOwner(standing, *seat.cluster, seat.component->name());
        known
            = Check::passed(Check::Id::Cluster,
                            u"it was a %1 volume of TidbCluster %2"_s.arg(seat.component->title(), seat.cluster->name));
        if (const std::optional<Need> need = needOfVolume(snapshot, seat, volume, claim))
            standing.needs.append(*need);
    }
    standing.checks = {known.given(snapshot, {TidbCluster::kind}, claim.ns)};
    if (const std::optional<pd::Pd> pd = answeringPd(snapshot, standing.owner))
        pd::guardVolume(*pd, holderOf(volume, standing.pod), standing);
    return standing;
}

} // namespace tidewatch::tidb_v1
