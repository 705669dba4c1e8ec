#include "core/base/text.h"
#include "core/mirror/records/pod.h"
#include "core/operators/common/pd_config.h"
#include "core/operators/tidb_v1/facts.h"
#include "core/operators/tidb_v1/operator.h"

#include <algorithm>

namespace tidewatch {
namespace {

QString claimsThenPodStep(const TidbComponent& component, const Pod& pod)
{
    QStringList claims;
    for (const TidbComponent::Storage& storage : component.storage)
        claims.append(storage.claimTemplate + u'-' + pod.name);
    return u"Only then delete %1 %2 without waiting, and after that pod %3. Never delete the volume first."_s.arg(
        claims.size() == 1 ? u"claim"_s : u"claims"_s, listed(claims), pod.name);
}

QStringList storeReplacement(const TidbCluster& cluster, const TidbComponent& component, const Pod& pod)
{
    QStringList steps;
    if (component.type == TidbComponent::Type::TiKv) {
        const int copies = cluster.maxReplicas.value_or(defaultMaxReplicas);
        if (copies < 2)
            return {u"Restore from a backup: PD keeps one copy of each region, so no other store has this data."_s};
        const auto others
            = std::ranges::count_if(component.members + component.peers, [&](const TidbComponent::Member& store) {
                  return store.healthy && store.pod != pod.name;
              });
        steps.append(
            others < copies
                ? u"Scale TiKV out until %1 other stores are Up, one for each copy of a region; there are %2."_s
                      .arg(copies)
                      .arg(others)
                : u"Check that the other stores have room for its data."_s);
    }
    for (const TidbComponent::Member& store : component.members) {
        if (store.pod != pod.name)
            continue;
        steps.append(
            store.state == "Offline"_L1
                ? u"Wait until store %1, which is being removed, is Tombstone."_s.arg(store.id)
                : u"Run \"store delete %1\" in pd-ctl, and wait until the store is Tombstone."_s.arg(store.id));
    }
    steps.append(claimsThenPodStep(component, pod));
    steps.append(u"Wait until the new pod has a store that is Up, then end any failover or scale-out."_s);
    return steps;
}

} // namespace

std::optional<QStringList> TidbV1Operator::replacementSteps(const Snapshot& snapshot, const Pod& pod) const
{
    const std::optional<tidb_v1::Seat> seat = tidb_v1::seatOf(snapshot, pod);
    if (!seat)
        return std::nullopt;
    const TidbComponent& component = *seat->component;
    if (component.hasStores())
        return storeReplacement(*seat->cluster, component, pod);
    if (component.type == TidbComponent::Type::Pd)
        return QStringList{
            u"Run \"member delete name %1\" in pd-ctl, unless failover has removed the member."_s.arg(pod.name),
            claimsThenPodStep(component, pod)};
    return std::nullopt;
}

} // namespace tidewatch
