#include "core/mirror/records/pod.h"
#include "core/operators/common/pd_config.h"
#include "core/operators/tidb_v1/facts.h"
#include "core/operators/tidb_v1/operator.h"

namespace tidewatch::tidb_v1 {
namespace {

bool asksForEviction(const Pod& pod)
{
    const auto has = [&pod](QLatin1StringView key) { return pod.annotations.contains(key); };
    return has("tidb.pingcap.com/evict-leader"_L1) || has("tidb.pingcap.com/evict-leader-for-resize"_L1)
        || has("tidb.pingcap.com/replace-volume"_L1)
        || (has("evictLeaderBeginTime"_L1) && !has("tidb.pingcap.com/tikv-evict-leader-end-at"_L1));
}

void addStorePods(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& tikv, pd::Address& address)
{
    const bool changes = tikv.phase != TidbComponent::Phase::Normal || tikv.replacingVolumes;
    for (const int ordinal : wantedOrdinals(snapshot, cluster, tikv)) {
        const QString name = cluster.podName(tikv, ordinal);
        const Pod* pod = snapshot.find<Pod>(cluster.ns, name);
        address.storePods.append(name);
        if (changes || !pod || !pod->isServing() || asksForEviction(*pod) || tikv.evictingLeaders.contains(name))
            address.restartingPods.append(name);
    }
}

std::optional<pd::Address> addressOfPd(const Snapshot& snapshot, const TidbCluster& cluster)
{
    const bool hasOwn = cluster.component(TidbComponent::Type::Pd) != nullptr;
    if (!hasOwn && !cluster.joins)
        return std::nullopt;
    const ObjectRef home = hasOwn ? cluster.ref() : *cluster.joins;
    const auto* host = snapshot.find<TidbCluster>(home);
    pd::Address address{.database = cluster.ref(),
                        .service = {u"Service"_s, home.ns, home.name + "-pd"},
                        .clusterId = cluster.clusterId.isEmpty() && host ? host->clusterId : cluster.clusterId,
                        .tls = cluster.tls};
    address.joinsUnknown = !host && address.clusterId.isEmpty();
    if (const TidbComponent* tikv = cluster.component(TidbComponent::Type::TiKv))
        addStorePods(snapshot, cluster, *tikv, address);
    return address;
}

} // namespace

int copiesOf(const Snapshot& snapshot, const TidbCluster& cluster)
{
    // The spec's value counts only until somebody sets another with pd-ctl.
    if (snapshot.hasAnswers(cluster.ns)) {
        const std::optional<pd::Address> address = addressOfPd(snapshot, cluster);
        if (const Answer<int> copies = address ? pd::Pd(snapshot, *address).copies() : Answer<int>())
            return *copies;
    }
    const TidbCluster* joined = cluster.joins ? snapshot.find<TidbCluster>(*cluster.joins) : nullptr;
    return (joined ? joined : &cluster)->maxReplicas.value_or(defaultMaxReplicas);
}

std::optional<pd::Address> TidbV1Operator::pdOf(const Snapshot& snapshot, const ObjectRef& database) const
{
    const auto* cluster = snapshot.find<TidbCluster>(database);
    return cluster ? addressOfPd(snapshot, *cluster) : std::nullopt;
}

std::optional<PdOperator::StoreSeat> TidbV1Operator::storeSeatOf(const Snapshot& snapshot,
                                                                 const Object& podOrClaim) const
{
    const std::optional<Seat> seat = seatOf(snapshot, podOrClaim);
    if (!seat || !seat->component->hasStores())
        return std::nullopt;
    // A store reports the disk of its data. TiFlash adds up several, which is the figure of no one claim.
    const auto isData = [](const TidbComponent::Storage& storage) { return !storage.claimTemplate.contains(u'-'); };
    if (seat->storage && (!isData(*seat->storage) || std::ranges::count_if(seat->component->storage, isData) > 1))
        return std::nullopt;
    return StoreSeat{seat->cluster->ref(), seat->cluster->podName(*seat->component, seat->ordinal)};
}

} // namespace tidewatch::tidb_v1
