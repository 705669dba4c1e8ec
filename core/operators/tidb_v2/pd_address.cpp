#include "core/mirror/records/pod.h"
#include "core/operators/tidb_v2/facts.h"
#include "core/operators/tidb_v2/operator.h"

namespace tidewatch::tidb_v2 {
namespace {

void addInstancePods(const Snapshot& snapshot, const TidbV2Group& group, pd::Address& address)
{
    for (const TidbV2Instance* instance : instancesOf(snapshot, group)) {
        const QString name = podName(*instance);
        const Pod* pod = snapshot.find<Pod>(group.ns, name);
        address.storePods.append(name);
        if (!pod || !pod->isServing() || instance->offline || instance->deleting
            || instance->currentRevision != instance->updateRevision || group.currentRevision != group.updateRevision)
            address.restartingPods.append(name);
    }
}

} // namespace

std::optional<pd::Address> TidbV2Operator::pdOf(const Snapshot& snapshot, const ObjectRef& database) const
{
    const auto* cluster = snapshot.find<TidbV2Cluster>(database);
    if (!cluster)
        return std::nullopt;
    pd::Address address{.database = cluster->ref(), .clusterId = cluster->id, .tls = cluster->tls};
    for (const TidbV2Group* group : groupsOf(snapshot, *cluster)) {
        if (group->component() == "tikv"_L1)
            addInstancePods(snapshot, *group, address);
        if (group->component() == "pd"_L1 && group->replicas > 0 && address.service.name.isEmpty()) {
            address.service = {u"Service"_s, group->ns, group->name + "-pd"};
            address.port = group->ports.value(u"client"_s, address.port);
        }
    }
    return address.service.name.isEmpty() ? std::nullopt : std::optional(address);
}

std::optional<PdOperator::StoreSeat> TidbV2Operator::storeSeatOf(const Snapshot& snapshot,
                                                                 const Object& podOrClaim) const
{
    const std::optional<Seat> seat = seatOf(snapshot, podOrClaim);
    if (!seat || !seat->cluster || !QStringList{u"tikv"_s, u"tiflash"_s}.contains(seat->instance->component()))
        return std::nullopt;
    // Of several volumes, the one with the data goes by that name.
    if (seat->storage && seat->instance->volumes.size() > 1 && seat->storage->name != "data"_L1)
        return std::nullopt;
    return StoreSeat{seat->cluster->ref(), podName(*seat->instance)};
}

} // namespace tidewatch::tidb_v2
