#include "core/operators/tidb_v2/facts.h"

#include "core/base/lists.h"
#include "core/operators/common/pd_config.h"

namespace tidewatch::tidb_v2 {
namespace {

template <typename T>
const T* controllerOf(const Snapshot& snapshot, const Object& object)
{
    const OwnerRef* owner = object.controller();
    return owner ? snapshot.find<T>(ObjectRef{owner->kind, object.ns, owner->name, owner->uid, owner->group}) : nullptr;
}

const TidbV2Part::Storage* storageNamed(const TidbV2Instance& instance, const QString& claim)
{
    return firstWhere(instance.volumes, [&](const auto& storage) { return claimName(instance, storage) == claim; });
}

const TidbV2Instance* instanceOf(const Snapshot& snapshot, const Object& podOrClaim)
{
    if (podOrClaim.controller())
        return controllerOf<TidbV2Instance>(snapshot, podOrClaim);
    if (!health::hasTidbV2Labels(podOrClaim))
        return nullptr;
    return firstWhere(snapshot.all<TidbV2Instance>(podOrClaim.ns), [&](const TidbV2Instance* instance) {
        return instance->name == podOrClaim.labels.value(u"pingcap.com/instance"_s)
            && (podName(*instance) == podOrClaim.name || storageNamed(*instance, podOrClaim.name));
    });
}

/// The operator itself finds a group's instances by their labels.
bool isInstanceOf(const TidbV2Instance& instance, const TidbV2Group& group)
{
    if (const OwnerRef* owner = instance.controller())
        return owner->uid == group.uid;
    return instance.labels.value(u"pingcap.com/group"_s) == group.name && instance.cluster == group.cluster
        && instance.component() == group.component();
}

} // namespace

std::optional<Seat> seatOf(const Snapshot& snapshot, const Object& podOrClaim)
{
    const TidbV2Instance* instance = instanceOf(snapshot, podOrClaim);
    if (!instance)
        return std::nullopt;
    Seat seat{.instance = instance, .cluster = snapshot.find<TidbV2Cluster>(instance->ns, instance->cluster)};
    for (const TidbV2Group* group : snapshot.all<TidbV2Group>(instance->ns)) {
        if (isInstanceOf(*instance, *group))
            seat.group = group;
    }
    if (podOrClaim.resource->kind == Kind::Claim)
        seat.storage = storageNamed(*instance, podOrClaim.name);
    return seat;
}

QList<const TidbV2Group*> groupsOf(const Snapshot& snapshot, const TidbV2Cluster& cluster)
{
    return allWhere(snapshot.all<TidbV2Group>(cluster.ns),
                    [&](const TidbV2Group* group) { return group->cluster == cluster.name; });
}

int copiesUnder(const QList<const TidbV2Group*>& groups)
{
    for (const TidbV2Group* group : groups) {
        if (group->maxReplicas)
            return *group->maxReplicas;
    }
    return defaultMaxReplicas;
}

QList<const TidbV2Instance*> instancesOf(const Snapshot& snapshot, const TidbV2Group& group)
{
    return allWhere(snapshot.all<TidbV2Instance>(group.ns),
                    [&](const TidbV2Instance* instance) { return isInstanceOf(*instance, group); });
}

bool isRolling(const TidbV2Group& group)
{
    return group.currentRevision != group.updateRevision
        || (!group.runningVersion.isEmpty() && group.runningVersion != group.version);
}

QString podName(const TidbV2Instance& instance)
{
    return instance.name.section(u'-', 0, -2) + u'-' + instance.component() + u'-' + instance.name.section(u'-', -1);
}

QString claimName(const TidbV2Instance& instance, const TidbV2Part::Storage& storage)
{
    return storage.name + u'-' + podName(instance);
}

QList<const OperatorDeployment*> installations(const Snapshot& snapshot)
{
    return deploymentsLabelled(snapshot, u"app.kubernetes.io/component"_s, u"tidb-operator"_s);
}

std::optional<QString> statusDoubt(const Snapshot& snapshot, const TidbV2Cluster& cluster)
{
    if (cluster.paused)
        return u"the cluster is paused, so the operator does not refresh its status"_s;
    if (hasNoReadyReplica(snapshot, installations(snapshot)))
        return u"the operator has no ready replica"_s;
    return std::nullopt;
}

} // namespace tidewatch::tidb_v2
