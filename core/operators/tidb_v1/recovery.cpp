#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/disk_use.h"
#include "core/domain/roster.h"
#include "core/operators/tidb_v1/failover.h"
#include "core/operators/tidb_v1/pending.h"

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

/// From there on PD places no more regions on a store, unless it says otherwise.
constexpr double defaultLowSpaceRatio = 0.8;

/// By the readings of that source, where there are any. False also where the use of a disk is not known.
bool lacksRoom(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component,
               const QString& source)
{
    const QStringList extra = extraPods(snapshot, cluster, component);
    double used = 0;
    double room = 0;
    for (const TidbComponent::Member& store : component.members) {
        const auto* claim
            = snapshot.find<Claim>(cluster.ns, component.storage.value(0).claimTemplate + u'-' + store.pod);
        const QList<DiskUse> readings = claim ? diskFactsOf(snapshot, *claim).readings : QList<DiskUse>();
        if (readings.isEmpty() && !extra.contains(store.pod))
            return false;
        const DiskUse* preferred = firstWith(readings, &DiskUse::source, source);
        const DiskUse disk = preferred ? *preferred : readings.value(0);
        used += double(disk.capacity - disk.available);
        const DiskUse* byPd = firstWhere(readings, [](const DiskUse& use) { return use.lowSpaceRatio.has_value(); });
        if (!extra.contains(store.pod))
            room += double(disk.capacity) * (byPd ? *byPd->lowSpaceRatio : defaultLowSpaceRatio);
    }
    // The stores of other clusters take their share, and their disks are not known.
    return used > room && component.peers.isEmpty();
}

} // namespace

QStringList extraPods(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
{
    QStringList pods;
    for (const int ordinal : wantedOrdinals(snapshot, cluster, component).mid(component.replicas))
        pods.append(cluster.podName(component, ordinal));
    return pods;
}

bool endsUnaided(const TidbComponent& component)
{
    return !component.hasStores() || component.recoversAlways || component.recoverByUid == component.failoverUid;
}

std::optional<QString> whyNotBack(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
{
    for (const int ordinal : wantedOrdinals(snapshot, cluster, component).mid(0, component.replicas)) {
        const QString pod = cluster.podName(component, ordinal);
        if (const QString absence = memberByPod(snapshot, cluster.ns, pod).absence; !absence.isEmpty())
            return absence;
        if (std::ranges::count(component.members, pod, &TidbComponent::Member::pod) == 0)
            return u"pod %1 is not a member"_s.arg(pod);
        // The old store of a pod that has a new disk counts too, as it does for the operator.
        for (const TidbComponent::Member& member : component.members) {
            if (member.pod == pod && !member.healthy)
                return component.hasStores() ? u"store %1 on %2 is %3"_s.arg(member.id, pod, member.state)
                                             : pod + u" is unhealthy"_s;
        }
        const std::optional<MemberLoad> load
            = component.hasStores() ? memberLoadOf(snapshot, cluster.ns, pod) : std::nullopt;
        if (load && load->state != "Up"_L1)
            return u"PD says that the store on %1 is %2"_s.arg(pod, load->state);
    }
    return std::nullopt;
}

std::optional<QString> barToRecovery(const Snapshot& snapshot, const TidbCluster& cluster,
                                     const TidbComponent& component)
{
    if (cluster.deleting || cluster.paused || cluster.recoveryMode || component.suspended)
        return u"TidbCluster %1 is paused, suspended, being restored or being deleted"_s.arg(cluster.name);
    if (std::optional<QString> doubt = statusDoubt(snapshot, cluster, component))
        return doubt;
    for (const TidbComponent& other : cluster.components) {
        if (other.phase == TidbComponent::Phase::Upgrade || other.replacingVolumes
            || !leavingOrdinals(snapshot, cluster, other).isEmpty())
            return u"%1 is being upgraded, scaled in or given new volumes"_s.arg(other.title());
    }
    if (!component.evictingLeaders.isEmpty())
        return u"the leaders of %1 are being evicted"_s.arg(listed(component.evictingLeaders));
    if (const auto* offline = firstWith(component.members, &TidbComponent::Member::state, "Offline"_L1))
        return u"store %1 is being removed"_s.arg(offline->id);
    const qsizetype staying
        = component.replicas + std::ranges::count(component.peers, true, &TidbComponent::Member::healthy);
    if (const int copies = copiesOf(snapshot, cluster); component.type == TidbComponent::Type::TiKv && staying < copies)
        return u"%1 cannot hold %2 copies of each region"_s.arg(counted(staying, u"store"_s)).arg(copies);
    // Only PD knows that `limits.storage` caps a store, and the kubelet's figure is the newer.
    if (lacksRoom(snapshot, cluster, component, u"pd"_s) || lacksRoom(snapshot, cluster, component, u"kubelet"_s))
        return u"the stores that stay have no room for the data of %1, so its drain could not finish"_s.arg(
            listed(extraPods(snapshot, cluster, component)));
    return std::nullopt;
}

} // namespace tidewatch::tidb_v1
