#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/roster.h"
#include "core/mirror/records/storage.h"
#include "core/operators/cloudnative_pg/facts.h"
#include "core/operators/cloudnative_pg/operator.h"

#include <algorithm>

namespace tidewatch::cloudnative_pg {
namespace {

Roster::Member memberOf(const Snapshot& snapshot, const Cluster& cluster, const Instance& instance)
{
    Roster::Member member = memberByPod(snapshot, cluster.ns, instance.name);
    member.leader = instance.name == cluster.currentPrimary;
    if (cluster.isFenced(instance.name))
        std::tie(member.absence, member.down) = std::pair(u"instance %1 is fenced"_s.arg(instance.name), false);
    return member;
}

/// A claim whose request the operator fails to raise ends each of its passes before it makes a pod.
std::optional<QString> refusedGrowth(const Snapshot& snapshot, const Cluster& cluster, const Claim& claim)
{
    const Cluster::Storage* storage = storageOf(cluster, claim.name);
    if (!cluster.growsClaims || !storage || storage->size <= claim.request)
        return std::nullopt;
    const auto* storageClass = snapshot.find<StorageClass>({}, claim.storageClass.value_or(QString()));
    if (storageClass && storageClass->allowsExpansion)
        return std::nullopt;
    return u"the operator stops at PVC %1, whose StorageClass is not seen to allow growth"_s.arg(claim.name);
}

/// Clauses.
QStringList whyNoNewPod(const Snapshot& snapshot, const Cluster& cluster, const QList<Instance>& instances,
                        const Pod& pod)
{
    QStringList reasons;
    if (const std::optional<QString> doubt = statusDoubt(snapshot, cluster))
        reasons.append(*doubt);
    if (cluster.deleting || cluster.wantsHibernation)
        reasons.append(u"Cluster %1 is %2"_s.arg(cluster.name, cluster.deleting ? "being deleted" : "to hibernate"));
    // Each pod that is out of space ends the pass.
    const bool anotherIsDown = std::ranges::any_of(
        instances, [&](const Instance& other) { return other.pod && other.pod != &pod && !other.pod->ready; });
    if (cluster.phase == Cluster::Phase::Stuck || (cluster.phase == Cluster::Phase::OutOfSpace && anotherIsDown))
        reasons.append(cluster.describePhase());
    for (const Instance& instance : instances) {
        for (const Claim* claim : instance.claims) {
            if (const std::optional<QString> refusal = refusedGrowth(snapshot, cluster, *claim))
                reasons.append(*refusal);
            if (instance.pod == &pod && cluster.unusableClaims.contains(claim->name))
                reasons.append(u"the operator lists PVC %1 as unusable"_s.arg(claim->name));
            if (instance.pod == &pod && isResizing(*claim) && hasResizeDeadlock(snapshot, cluster) == true)
                reasons.append(
                    u"this release of CloudNativePG makes no pod while PVC %1 is Resizing, as 1.27.4, 1.28.2 and later ones do"_s
                        .arg(claim->name));
        }
    }
    return reasons;
}

/// What `kubectl cnpg promote` writes. The operator reads the time to the microsecond.
kube::Patch promotion(const QString& primary, const QString& successor, const QString& time)
{
    return kube::Patch()
        .test(u"/status/currentPrimary"_s, primary)
        .test(u"/status/targetPrimary"_s, primary)
        .test(u"/status/phase"_s, u"Cluster in healthy state"_s)
        .add(u"/status/phase"_s, u"Switchover in progress"_s)
        .add(u"/status/phaseReason"_s, u"Switching over to "_s + successor)
        .add(u"/status/targetPrimaryTimestamp"_s, time)
        .add(u"/status/targetPrimary"_s, successor);
}

/// A primary is never taken away while a replica can take over in good order.
void protectPrimary(const Cluster& cluster, const Pod& pod, Roster& roster)
{
    const Roster::Member* replica = firstWith(roster.members, &Roster::Member::leader, false);
    if (!replica) {
        if (cluster.hasBudgets)
            roster.effects.append(
                u"PodDisruptionBudget %1-primary refuses to evict the only instance. Add a second instance, or set spec.enablePDB to false."_s
                    .arg(cluster.name));
        return;
    }
    if (!pod.ready) {
        roster.obstacles.append(
            u"pod %1 is the primary and is not Ready, so it cannot hand over, and a failover would lose the commits that no replica has"_s
                .arg(pod.name));
        return;
    }
    const auto patchAt = [primary = pod.name, successor = replica->pod](const QString& time) {
        return promotion(primary, successor, time);
    };
    roster.switchover = Roster::Switchover{
        .successor = replica->pod,
        .write = {.target = cluster.ref(), .patch = patchAt(u"the time of sending"_s), .ofStatus = true},
        .stamp = [patchAt](kube::Write& write,
                           Time now) { write.patch = patchAt(formatTime(now).replace(u'Z', ".000000Z"_L1)); },
        .effect
        = u"Before %1 restarts, the primary switches over to %2. That closes every connection to the primary, and writes fail until %2 has caught up and taken over. It stays the primary."_s
              .arg(pod.name, replica->pod)};
}

} // namespace

std::optional<Roster> CloudNativePgOperator::roster(const Snapshot& snapshot, const Pod& pod) const
{
    if (!isControlledByACluster(pod))
        return std::nullopt;
    const Cluster* cluster = clusterOf(snapshot, pod);
    if (!cluster)
        return Roster{.title = "pod " + pod.name,
                      .obstacles = {u"pod %1 belongs to CloudNativePG, and %2"_s.arg(
                          pod.name, gapInClusters(snapshot, pod.ns).value_or(u"its Cluster is gone"_s))}};

    const QList<Instance> instances = instancesOf(snapshot, *cluster);
    Roster roster{.title = "PostgreSQL of " + cluster->name,
                  .database = cluster->ref(),
                  .operatorDown = isOperatorDown(snapshot)};
    for (const Instance& instance : instances)
        roster.members.append(memberOf(snapshot, *cluster, instance));
    for (const QString& reason : whyNoNewPod(snapshot, *cluster, instances, pod))
        roster.obstacles.append(u"nothing would create pod %1 again: %2"_s.arg(pod.name, reason));
    if (!snapshot.isKnown(Installation::kind, {}))
        roster.unchecked.append(
            u"only CloudNativePG creates pod %1 again, and whether it runs cannot be seen"_s.arg(pod.name));
    if (cluster->isFenced(pod.name))
        roster.obstacles.append(u"instance %1 is fenced, and would not start"_s.arg(pod.name));
    if (cluster->currentPrimary.isEmpty())
        roster.obstacles.append(u"Cluster %1 names no primary"_s.arg(cluster->name));
    if (cluster->isChangingPrimary())
        roster.delays.append(u"the primary of %1 is changing"_s.arg(cluster->name));
    if (cluster->phase != Cluster::Phase::Healthy)
        roster.unrest.append(cluster->describePhase());
    else if (instances.size() != cluster->instances)
        roster.unrest.append(u"Cluster %1 is being scaled"_s.arg(cluster->name));

    roster.requireSpare(instances.size(), 0);
    if (cluster->awaitedReplicas > 0 && instances.size() - 2 < cluster->awaitedReplicas)
        roster.risks.append(u"each commit waits for %1, so writes stop while an instance is away"_s.arg(
            counted(cluster->awaitedReplicas, u"synchronous replica"_s)));
    if (!hasResizeDeadlock(snapshot, *cluster).has_value())
        roster.effects.append(
            u"Before 1.27.4 and 1.28.2, CloudNativePG makes no new pod while its PVC is Resizing, and its release cannot be seen. If the pod stays away, mount-once brings it back."_s);
    if (pod.name == cluster->currentPrimary)
        protectPrimary(*cluster, pod, roster);
    return roster;
}

} // namespace tidewatch::cloudnative_pg
