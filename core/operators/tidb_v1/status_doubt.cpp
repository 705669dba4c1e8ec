#include "core/base/lists.h"
#include "core/operators/tidb_v1/claims.h"

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

/// TiDB and Pump have no such flag, and TiCDC's only says whether every capture is ready.
bool reportsSynced(const TidbComponent& component)
{
    using Type = TidbComponent::Type;
    return component.type != Type::TiDb && component.type != Type::Pump && component.type != Type::TiCdc;
}

bool reportsQuorum(const TidbComponent& pd)
{
    const QList<TidbComponent::Member> voters = pd.members + pd.peers;
    return std::ranges::count(voters, true, &TidbComponent::Member::healthy) > voters.size() / 2;
}

} // namespace

bool getsReclaimPolicy(const TidbCluster& cluster, const Claim& claim)
{
    static const QStringList components{u"pd"_s, u"tikv"_s, u"tiflash"_s, u"tidb"_s, u"pump"_s};
    return hasBaseLabels(claim) && components.contains(componentLabel(claim))
        && !(cluster.enablePvReclaim && claim.annotations.contains(retiredMark));
}

bool stopsSync(const Snapshot& snapshot, const TidbCluster& cluster, const Claim& claim)
{
    return claim.phase == Claim::Phase::Lost && getsReclaimPolicy(cluster, claim)
        && !snapshot.find<Volume>({}, claim.volumeName);
}

const Claim* claimThatStopsSync(const Snapshot& snapshot, const TidbCluster& cluster)
{
    // That step selects by the cluster's name, even where its instance label is another.
    return firstWhere(snapshot.lookUp<Claim>(cluster.ns, Index::InstanceLabel, cluster.name),
                      [&](const Claim* claim) { return stopsSync(snapshot, cluster, *claim); });
}

QString notRefreshed(const TidbComponent& component)
{
    return u"the operator could not refresh %1's status"_s.arg(component.title());
}

std::optional<QString> syncFault(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
{
    if (installationOf(snapshot, cluster).running == false)
        return u"the operator has no ready replica"_s;
    if (const Claim* lost = claimThatStopsSync(snapshot, cluster))
        return u"the operator's sync stops at PVC %1, which has lost its volume"_s.arg(lost->name);
    if (const std::optional<SyncBlock> block = blockedSync(snapshot, cluster);
        block && block->component <= component.type)
        return u"the operator's sync stops at Service %1, whose update is refused"_s.arg(block->service.name);
    if (!component.hasStatus)
        return u"the operator has written no status for %1"_s.arg(component.title());
    if (reportsSynced(component) && !component.synced)
        return notRefreshed(component);
    if (cluster.paused && component.type == TidbComponent::Type::TiProxy)
        return u"the operator does not refresh TiProxy's status while the cluster is paused"_s;

    // Stores are read from PD. While the operator waits for PD it leaves their `synced` as it was.
    const TidbComponent* pd = cluster.component(TidbComponent::Type::Pd);
    if (component.hasStores() && pd && (!pd->synced || !reportsQuorum(*pd)))
        return u"the operator cannot read the stores from PD"_s;
    return std::nullopt;
}

bool isChanging(const TidbComponent& component)
{
    return component.phase == TidbComponent::Phase::Scale || component.phase == TidbComponent::Phase::Upgrade;
}

std::optional<QString> frozenBehind(const TidbCluster& cluster, const TidbComponent& component)
{
    for (const TidbComponent& earlier : cluster.components) {
        if (earlier.type < component.type && isChanging(earlier))
            return u"the operator's sync waits at %1, which is being %2"_s.arg(
                earlier.title(), earlier.phase == TidbComponent::Phase::Scale ? u"scaled"_s : u"upgraded"_s);
    }
    return std::nullopt;
}

std::optional<QString> statusDoubt(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
{
    const std::optional<QString> fault = syncFault(snapshot, cluster, component);
    return fault ? fault : frozenBehind(cluster, component);
}

} // namespace tidewatch::tidb_v1
