#include "core/domain/gate.h"
#include "core/operators/cloudnative_pg/operator.h"
#include "core/operators/cloudnative_pg/records.h"

#include <algorithm>

namespace tidewatch::cloudnative_pg {

QList<Gate> CloudNativePgOperator::gates(const Snapshot& snapshot, const ClusterSummary& database, Time) const
{
    using Phase = Cluster::Phase;
    const Cluster& cluster = *snapshot.find<Cluster>(database.object);
    const ComponentSummary& postgres = database.components.first();
    // A new instance may be copying data for hours, and a postponed rollout waits on purpose.
    if (cluster.isPaused || cluster.wantsHibernation || cluster.phase == Phase::Postponed
        || memberIn(postgres, MemberState::Joining))
        return {};
    std::optional<Time> began
        = std::max(cluster.instancesOwner ? cluster.instancesOwner->time : std::nullopt, cluster.unsettledSince);
    Verdict change = Verdict::Upgrade;
    if (cluster.currentPrimary.isEmpty() && postgres.ready == 0) {
        change = Verdict::Start;
        began = std::max(began, {cluster.created});
    } else if (cluster.phase == Phase::Creating) {
        change = Verdict::ScaleOut;
    } else if (cluster.phase != Phase::Restarting) {
        return pendingGates(snapshot, database, began);
    }
    const std::optional<Gate> gate = Underway{snapshot, database, postgres, change, began}.generalGate();
    return gate ? QList{*gate} : QList<Gate>();
}

} // namespace tidewatch::cloudnative_pg
