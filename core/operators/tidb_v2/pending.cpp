#include "core/domain/cluster_summary.h"
#include "core/domain/pending_changes.h"
#include "core/operators/tidb_v2/facts.h"
#include "core/operators/tidb_v2/operator.h"

#include <algorithm>

namespace tidewatch::tidb_v2 {
namespace {

std::optional<PendingChange> scalingOfGroup(const Snapshot& snapshot, const TidbV2Group& group, const QString& title)
{
    const int running = int(instancesOf(snapshot, group).size());
    const int wanted = group.deleting ? 0 : std::max(0, group.replicas);
    const bool surges = group.volumes.isEmpty() && running == wanted + 1 && isRolling(group);
    if (running == wanted || surges)
        return std::nullopt;
    return scaling({group.component(), title}, running, wanted,
                   group.volumes.isEmpty() ? Leaver::Stateless : Leaver::TakesClaims);
}

} // namespace

PendingChanges TidbV2Operator::pendingChanges(const Snapshot& snapshot, const ClusterSummary& database) const
{
    const auto* cluster = snapshot.find<TidbV2Cluster>(database.object);
    if (!cluster || cluster->deleting)
        return {};
    PendingChanges pending;
    pending.noteGaps(snapshot, {TidbV2Cluster::kind, TidbV2Group::kind, TidbV2Instance::kind, Kind::Pod, Kind::Claim},
                     cluster->ns);
    const QList<const TidbV2Group*> groups = snapshot.isKnown(TidbV2Instance::kind, cluster->ns)
        ? groupsOf(snapshot, *cluster)
        : QList<const TidbV2Group*>();
    for (const ComponentSummary& component : database.components) {
        const auto hasPod = [](const MemberSummary& member) { return member.pod.has_value(); };
        if (cluster->suspended && std::ranges::any_of(component.members, hasPod))
            pending.changes.append(suspension({component.name, component.title}));
        for (const TidbV2Group* group : groups) {
            if (group->component() != component.name)
                continue;
            if (const auto change = scalingOfGroup(snapshot, *group, component.title + " group " + group->name))
                pending.changes.append(*change);
        }
    }
    pending.changes += changesToMembers(snapshot, database);
    return pending;
}

} // namespace tidewatch::tidb_v2
