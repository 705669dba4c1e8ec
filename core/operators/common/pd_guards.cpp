#include "core/operators/common/pd_guards.h"

#include "core/base/text.h"
#include "core/domain/roster.h"
#include "core/domain/standing.h"

namespace tidewatch::pd {
namespace {

QString describeStore(const Store& store)
{
    return u"store %1 (%2) as %3"_s.arg(store.id, store.pod(), store.state);
}

/// A clause, if PD still counts on the data.
std::optional<QString> stillKnown(const Pd& pd, const Holder& holder)
{
    const Answer<QList<Store>> stores = pd.storesHoweverOld();
    for (const Store& store : stores ? *stores : QList<Store>()) {
        if (!store.isTombstone() && (store.id == holder.storeId || store.runsIn(pd.address().database.ns, holder.pod)))
            return u"PD itself lists %1, so its data is still needed"_s.arg(describeStore(store));
    }
    const Answer<QList<Member>> members = pd.members();
    for (const Member& member : members ? *members : QList<Member>()) {
        if ((!holder.memberId.isEmpty() && member.id == holder.memberId)
            || (!holder.pod.isEmpty() && member.name.section(u'.', 0, 0) == holder.pod))
            return u"PD itself lists member %1, so its data is still needed"_s.arg(member.name);
    }
    return std::nullopt;
}

} // namespace

void guardClaim(const Pd& pd, const Holder& holder, Standing& standing)
{
    const std::optional<QString> fact = stillKnown(pd, holder);
    if (!fact)
        return;
    const auto check = std::ranges::find(standing.checks, Check::Id::NoMember, &Check::id);
    if (check == standing.checks.end())
        standing.checks.append(Check::failed(Check::Id::NoMember, *fact));
    else if (check->answer != Check::Answer::Failed)
        *check = Check::failed(Check::Id::NoMember, *fact);
}

void guardVolume(const Pd& pd, const Holder& holder, Standing& standing)
{
    // A need that the operator's status gives knows when a successor has proved to have its own copy.
    if (!standing.needs.isEmpty())
        return;
    // The pod may have a new store by now, on a new volume.
    const bool hasId = !holder.storeId.isEmpty() || !holder.memberId.isEmpty();
    if (const auto fact = stillKnown(pd, {holder.storeId, holder.memberId, hasId ? QString() : holder.pod}))
        standing.needs.append({*fact});
}

void guardRestart(const Pd& pd, const QString& pod, Roster& roster)
{
    // A member that is down has nothing more to lose.
    const Roster::Member* own = roster.member(pod);
    const std::optional<Store> ownStore = own && own->down ? pd.storeOf(pod) : std::nullopt;
    const QString spared = ownStore ? ownStore->id : QString();

    const Answer<QList<Store>> stores = pd.stores();
    for (const Store& store : stores ? *stores : QList<Store>()) {
        if (store.state != "Up"_L1 && !store.isTombstone() && store.id != spared && !store.isTiflash)
            roster.unrest.append(u"PD itself lists "_s + describeStore(store));
    }
    for (const auto& [regions, fault] :
         {std::pair(pd.downPeers(), "down"_L1), std::pair(pd.pendingPeers(), "pending"_L1)}) {
        if (!regions || regions->count == 0 || regions->stores == QStringList{spared})
            continue;
        const QString where = regions->stores.isEmpty() ? QString() : " on store " + listed(regions->stores, 3);
        roster.unrest.append(
            u"PD counts %1 with a %2 peer%3"_s.arg(counted(regions->count, u"region"_s), fault, where));
    }
}

} // namespace tidewatch::pd
