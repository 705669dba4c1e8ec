#include "core/base/text.h"
#include "core/mirror/named_within.h"
#include "core/mirror/records/workload.h"
#include "core/operators/tidb_v1/claims.h"

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

// Whether the operator honours delete slots depends on a flag of its own, so both readings have to agree.
Check ordinalNotWanted(const Seat& seat)
{
    const TidbComponent& component = *seat.component;
    const int wanted = wantedReplicas(component);
    QString wish
        = u"TidbCluster %1 wants %2"_s.arg(seat.cluster->name, counted(wanted, component.title() + u" replica"_s));
    if (wanted > component.replicas)
        wish += u" (%1 for failover or as spares)"_s.arg(wanted - component.replicas);
    if (!mayBeAmong(seat.ordinal, wanted, component.deleteSlots))
        return Check::passed(Check::Id::NotWanted, u"%1, which leaves out ordinal %2"_s.arg(wish).arg(seat.ordinal));
    const QString proviso = component.deleteSlots.contains(seat.ordinal)
        ? u" as soon as its delete slot is dropped or ignored"_s
        : QString();
    return Check::failed(Check::Id::NotWanted,
                         u"%1, which includes ordinal %2"_s.arg(wish).arg(seat.ordinal) + proviso);
}

Check outsideOwnSet(const Snapshot& snapshot, const Seat& seat, const Claim& claim)
{
    const QString name = seat.cluster->statefulSetName(*seat.component);
    if (Check others = outsideEverySet(snapshot, claim, name); others.holds())
        return others;
    bool exists = false;
    for (const StatefulSet* set : namedWithin<StatefulSet>(snapshot, claim.ns, claim.name)) {
        if (set->name != name)
            continue;
        if (mayBeAmong(seat.ordinal, set->replicas, set->deleteSlots, set->firstOrdinal))
            return Check::failed(Check::Id::OutsideSet,
                                 u"StatefulSet %1 wants ordinal %2"_s.arg(name).arg(seat.ordinal));
        exists = exists || !set->deleting;
    }
    if (!exists) {
        return Check::unknown(Check::Id::OutsideSet,
                              u"StatefulSet %1 is absent, as it is in a suspension or an expansion"_s.arg(name));
    }
    return Check::passed(Check::Id::OutsideSet, u"StatefulSet %1 leaves out ordinal %2"_s.arg(name).arg(seat.ordinal));
}

Check componentSettled(const TidbComponent& component)
{
    using Phase = TidbComponent::Phase;
    const auto unsettled
        = [&](const QString& state) { return Check::failed(Check::Id::Settled, component.title() + u' ' + state); };
    if (component.suspended || component.phase == Phase::Suspend)
        return unsettled(u"is suspended and needs its PVCs to resume"_s);
    if (component.replacingVolumes)
        return unsettled(u"is replacing its volumes"_s);
    if (component.phase == Phase::Scale)
        return unsettled(u"is scaling"_s);
    if (component.phase == Phase::Upgrade)
        return unsettled(u"is being upgraded"_s);
    if (component.phase != Phase::Normal)
        return Check::unknown(Check::Id::Settled, u"the status gives no known phase for %1"_s.arg(component.title()));
    return Check::passed(Check::Id::Settled, u"%1 is in phase Normal"_s.arg(component.title()));
}

bool hasTombstone(const TidbComponent& component, const QString& id)
{
    return !id.isEmpty()
        && std::ranges::any_of(component.tombstones, [&](const auto& store) { return store.id == id; });
}

Check statusSynced(const Snapshot& snapshot, const Seat& seat, const QString& id)
{
    const TidbComponent& own = *seat.component;
    const TidbComponent* pd = own.hasStores() ? seat.cluster->component(TidbComponent::Type::Pd) : nullptr;
    for (const TidbComponent* component : {&own, pd}) {
        if (!component)
            continue;
        if (component->isListedByPd() && !component->synced)
            return Check::unknown(Check::Id::Synced, u"the status of %1 is not synced"_s.arg(component->title()));
        if (const auto doubt = statusDoubt(snapshot, *seat.cluster, *component))
            return Check::unknown(Check::Id::Synced,
                                  u"the status of %1 may be out of date: %2"_s.arg(component->title(), *doubt));
    }
    if (own.isListedByPd() && own.members.isEmpty() && own.replicas > 0)
        return Check::unknown(Check::Id::Synced, u"the status lists no %1 member at all"_s.arg(own.title()));
    // A pod with no store is marked without a tombstone, and can still register one before it goes.
    if (own.hasStores() && own.podsSeen > wantedReplicas(own) && !hasTombstone(own, id))
        return Check::unknown(
            Check::Id::Synced,
            u"the status of %1 was written before the pods that are leaving had gone"_s.arg(own.title()));
    return Check::passed(Check::Id::Synced,
                         own.isListedByPd()
                             ? u"the status of %1 is synced with PD"_s.arg(own.title())
                             : u"nothing suggests that the status of %1 is out of date"_s.arg(own.title()));
}

Check memberHasLeft(const Seat& seat, const QString& id)
{
    const TidbComponent& component = *seat.component;
    const QString pod = seat.cluster->podName(component, seat.ordinal);
    const auto sameId = [&](const auto& entry) { return !id.isEmpty() && entry.id == id; };
    const auto describe = [&](const auto& entry) {
        return component.hasStores() ? u"store %1 of pod %2"_s.arg(entry.id, entry.pod) : u"member "_s + entry.pod;
    };
    const auto present = [&](const TidbComponent::Member& member) {
        return Check::failed(Check::Id::NoMember,
                             u"%1 is %2, so its data is still needed"_s.arg(
                                 describe(member), member.state.isEmpty() ? u"in the cluster"_s : member.state));
    };
    for (const TidbComponent::Member& member : component.members) {
        const bool drainedPump = component.type == TidbComponent::Type::Pump && member.state == u"offline";
        if ((member.pod == pod || sameId(member)) && !drainedPump)
            return present(member);
    }
    // Peers may have the same pod names, in another namespace or Kubernetes cluster.
    if (const auto peer = std::ranges::find_if(component.peers, sameId); peer != component.peers.end())
        return present(*peer);
    for (const TidbComponent::Failure& failure : component.failures) {
        if (failure.pod == pod || sameId(failure))
            return Check::failed(Check::Id::NoMember,
                                 u"%1 is listed as failed, and may recover"_s.arg(describe(failure)));
    }
    const QString noun = component.hasStores() ? u"store"_s : u"member"_s;
    return Check::passed(Check::Id::NoMember,
                         id.isEmpty() ? u"no %1 runs on pod %2"_s.arg(noun, pod)
                                      : u"no live or failed %1 has id %2 or pod %3"_s.arg(noun, id, pod));
}

// The operator also marks the claim of a pod that has no store, such as one that crashes on another database's disk.
// It writes scale-in-time on a TiKV claim only once it has seen the tombstone, which PD forgets after 30 days.
Check storeWasRetired(const TidbComponent& component, const Claim& claim, const QString& id)
{
    if (!component.hasStores())
        return Check::passed(Check::Id::Tombstone, u"%1 leaves no tombstones"_s.arg(component.title()));
    if (hasTombstone(component, id))
        return Check::passed(Check::Id::Tombstone, u"store %1 is Tombstone"_s.arg(id));
    if (component.type == TidbComponent::Type::TiKv && claim.annotations.contains(u"tidb.pingcap.com/scale-in-time"_s))
        return Check::passed(Check::Id::Tombstone,
                             u"its annotation scale-in-time shows that the operator saw its store's tombstone"_s);
    const QString lack = id.isEmpty() ? u"it has no store id"_s : u"PD lists no tombstone for store "_s + id;
    return Check::unproven(Check::Id::Tombstone, lack + u", so nothing shows that its data moved elsewhere"_s);
}

// A marked claim can be mounted again and fill with data. Only the PD of that time would know its store.
Check ofPresentDatabase(const TidbCluster& cluster, const Claim& claim)
{
    const QString id = claim.labels.value(u"tidb.pingcap.com/cluster-id"_s);
    if (id.isEmpty() || cluster.clusterId.isEmpty())
        return Check::passed(Check::Id::SameDatabase, u"no cluster id ties it to another database"_s);
    if (id == cluster.clusterId)
        return Check::passed(Check::Id::SameDatabase, u"it has the cluster's own id, %1"_s.arg(id));
    return Check::unproven(
        Check::Id::SameDatabase,
        u"it is from an earlier cluster of this name (id %1), so this may be the only copy of a database"_s.arg(id));
}

} // namespace

QString memberIdOn(const Object& claimOrVolume, const TidbComponent& component)
{
    if (!component.isListedByPd())
        return {};
    return claimOrVolume.labels.value(component.hasStores() ? u"tidb.pingcap.com/store-id"_s
                                                            : u"tidb.pingcap.com/member-id"_s);
}

QList<Check> seatChecks(const Snapshot& snapshot, const Seat& seat, const Claim& claim)
{
    const QString id = memberIdOn(claim, *seat.component);
    const Check synced = statusSynced(snapshot, seat, id);
    Check member = memberHasLeft(seat, id);
    if (synced.holds() && !member.holds())
        member = Check::unknown(Check::Id::NoMember, u"the list of members may be out of date"_s);
    return {
        ordinalNotWanted(seat),
        outsideOwnSet(snapshot, seat, claim),
        componentSettled(*seat.component),
        synced.given(snapshot, {Kind::Service}, claim.ns), // a refused update of one would freeze the status
        member,
        storeWasRetired(*seat.component, claim, id),
        ofPresentDatabase(*seat.cluster, claim),
    };
}

} // namespace tidewatch::tidb_v1
