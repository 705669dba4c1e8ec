#include "core/domain/gate.h"
#include "core/domain/kubectl.h"
#include "core/mirror/records/pod.h"
#include "core/operators/kubeblocks/facts.h"
#include "core/operators/kubeblocks/operator.h"

#include <algorithm>

namespace tidewatch::kubeblocks {
namespace {

Gate policyGate(const KubeBlocksCluster& cluster)
{
    return {
        .change = Verdict::Deletion,
        .clause = u"its terminationPolicy is DoNotTerminate"_s,
        .since = cluster.deleting,
        .patience = {},
        .evidence = {u"Kubernetes cannot take a deletion back. The database runs on until the policy is changed."_s},
        .advice
        = u"If the deletion was a mistake, leave the policy and move the data to a new Cluster. Any other policy deletes the pods at once, and Delete and WipeOut the PVCs too."_s,
        .steps = {{u"Only if it is meant to go, change the policy."_s,
                   kubectl(cluster.ns, {"edit", kubectlName(cluster.ref())})}}};
}

std::optional<Verdict> changeBy(const KubeBlocksOperation& operation, const ComponentSummary& component)
{
    static const QStringList rolling{u"Restart"_s, u"Upgrade"_s, u"VerticalScaling"_s, u"Reconfiguring"_s};
    if (operation.type == "HorizontalScaling"_L1)
        return memberIn(component, MemberState::Leaving) ? Verdict::ScaleIn : Verdict::ScaleOut;
    if (operation.type == "Start"_L1)
        return Verdict::Start;
    return rolling.contains(operation.type) ? std::optional(Verdict::Upgrade) : std::nullopt;
}

/// The phase alone is no sign of a rollout: it reads Updating whenever a pod is not ready.
bool isRollingOut(const Snapshot& snapshot, const KubeBlocksCluster& cluster, const KubeBlocksComponent& component)
{
    const auto lags = [&](const auto& set) {
        return set.updatedReplicas < snapshot.lookUp<Pod>(cluster.ns, Index::OwnerUid, set.uid).size();
    };
    const auto rolls = [&](const ReplicaGroup& group) {
        const auto* set = snapshot.find<KubeBlocksInstanceSet>(cluster.ns, group.workload());
        const auto* legacy = snapshot.find<StatefulSet>(cluster.ns, group.workload());
        return set ? !set->paused && lags(*set) : legacy && lags(*legacy);
    };
    return cluster.phase != KubeBlocksCluster::Phase::Running
        && std::ranges::any_of(groupsOf(snapshot, cluster, component), rolls);
}

std::optional<Gate> gateOfComponent(const Snapshot& snapshot, const ClusterSummary& database,
                                    const KubeBlocksCluster& cluster, const KubeBlocksComponent& component,
                                    const ComponentSummary& summary)
{
    using Phase = KubeBlocksComponent::Phase;
    const std::optional<Time> written = cluster.componentsOwner ? cluster.componentsOwner->time : std::nullopt;
    for (const KubeBlocksOperation* operation : unfinishedOperations(snapshot, cluster)) {
        const std::optional<Verdict> change = changeBy(*operation, summary);
        if (!change || operation->phase != KubeBlocksOperation::Phase::Running || !operation->concerns(component.name))
            continue;
        std::optional<Gate> gate
            = Underway{snapshot, database, summary, *change, operation->started.value_or(operation->created)}
                  .generalGate();
        if (gate) {
            gate->related.append(operation->ref());
            gate->steps.append(stepToDescribe(u"Read the progress of the operation."_s, operation->ref()));
        }
        return gate;
    }
    const Phase phase = component.phase == Phase::Unset ? cluster.phase : component.phase;
    if ((phase == Phase::Unset || phase == Phase::Creating || phase == Phase::Starting)
        && summary.ready < summary.desired)
        return Underway{snapshot, database, summary, Verdict::Start,
                        phase == Phase::Starting ? written : std::max(written, {cluster.created})}
            .generalGate();
    for (const PendingChange& change : database.pending.changes) {
        const std::optional<Verdict> kind = kindOf(change);
        if (change.component == component.name && kind && kind != Verdict::Upgrade)
            return Underway{snapshot, database, summary, *kind, written}.generalGate();
    }
    if (isRollingOut(snapshot, cluster, component))
        return Underway{snapshot, database, summary, Verdict::Upgrade, written}.generalGate();
    return std::nullopt;
}

} // namespace

QList<Gate> KubeBlocksOperator::gates(const Snapshot& snapshot, const ClusterSummary& database, Time) const
{
    const auto* cluster = snapshot.find<KubeBlocksCluster>(database.object);
    if (cluster->deleting && cluster->terminationPolicy == "DoNotTerminate"_L1)
        return {policyGate(*cluster)};
    QList<Gate> gates;
    for (const KubeBlocksComponent& component : cluster->components) {
        const ComponentSummary* summary = database.component(component.name);
        if (!summary || summary->health == Health::Suspended)
            continue;
        std::optional<Gate> gate = gateOfComponent(snapshot, database, *cluster, component, *summary);
        if (!gate)
            continue;
        // It makes no pod for a new member until it has restored or copied the data.
        if (gate->change != Verdict::Upgrade && gate->change != Verdict::ScaleIn
            && !memberIn(*summary, MemberState::Away))
            gate->patience = 2h;
        gates.append(*gate);
    }
    return gates;
}

} // namespace tidewatch::kubeblocks
