#include "core/operators/kubeblocks/facts.h"

#include "core/base/lists.h"
#include "core/domain/ordinal.h"
#include "core/mirror/records/pod.h"

#include <QJsonDocument>
#include <QJsonObject>

#include "core/domain/image.h"
#include <algorithm>

namespace tidewatch::kubeblocks {
namespace {

const KubeBlocksComponent* componentIn(const KubeBlocksCluster& cluster, const Object& object)
{
    const QString name = componentLabel(object);
    // Not every release puts the sharding's label on claims. A shard's suffix has no hyphen.
    const QString sharding = object.labels.value(u"apps.kubeblocks.io/sharding-name"_s, name.section(u'-', 0, -2));
    const KubeBlocksComponent* found = nullptr;
    for (const KubeBlocksComponent& component : cluster.components) {
        if (!component.shards && component.name == name)
            return &component;
        if (component.shards && component.name == sharding)
            found = &component;
    }
    return found;
}

/// A shard can move to another template, and its claims then keep their old labels, so its workload's come first.
const KubeBlocksComponent* shardTemplateOf(const Snapshot& snapshot, const ReplicaGroup& group, const Object& object)
{
    const std::vector<KubeBlocksComponent>& variants = group.component->shardTemplates;
    if (variants.empty())
        return group.component;
    const Object* set = snapshot.find<KubeBlocksInstanceSet>(object.ns, group.workload());
    const QString name = (set ? *set : object).labels.value(u"apps.kubeblocks.io/shard-template"_s);
    const auto found = std::ranges::find(variants, name, &KubeBlocksComponent::shardTemplate);
    return found == variants.end() ? group.component : &*found;
}

/// `stem` is what comes before the ordinal in a pod's name.
std::optional<Seat> seatUnder(const ReplicaGroup& group, const QString& stem, const QList<ClaimTemplate>& templates,
                              const Object& podOrClaim)
{
    if (podOrClaim.resource->kind == Kind::Pod)
        return ordinalAfter(stem, podOrClaim.name) ? std::optional(Seat{group, podOrClaim.name}) : std::nullopt;
    for (const ClaimTemplate& storage : templates) {
        if (ordinalAfter(storage.name + u'-' + stem, podOrClaim.name))
            return Seat{group, podOrClaim.name.sliced(storage.name.size() + 1), &storage};
    }
    return std::nullopt;
}

/// What a stop up to 0.9.0 recorded before it set the replicas to zero.
std::optional<int> replicasBeforeStop(const KubeBlocksCluster& cluster, const KubeBlocksComponent& component)
{
    if (component.replicas != 0)
        return std::nullopt;
    const QByteArray recorded = cluster.annotations.value(u"kubeblocks.io/snapshot-for-start"_s).toUtf8();
    const QJsonValue replicas = QJsonDocument::fromJson(recorded).object().value(component.name);
    return replicas.isDouble() ? std::optional(replicas.toInt()) : std::nullopt;
}

QStringList podsUnder(const QString& stem, int replicas, QList<int> ordinals, const QStringList& offline)
{
    QList<int> skipped;
    for (const QString& pod : offline) {
        if (const std::optional<int> ordinal = ordinalAfter(stem, pod))
            skipped.append(*ordinal);
    }
    if (ordinals.isEmpty())
        ordinals = lowestOrdinals(replicas, skipped);
    QStringList pods;
    for (const int ordinal : std::as_const(ordinals)) {
        if (pods.size() < replicas && !skipped.contains(ordinal))
            pods.append(stem + u'-' + QString::number(ordinal));
    }
    return pods;
}

} // namespace

bool hasBaseLabels(const Object& object)
{
    return object.labels.value(u"app.kubernetes.io/managed-by"_s) == "kubeblocks"_L1
        && !object.instanceLabel().isEmpty();
}

QString componentLabel(const Object& object)
{
    return object.labels.value(u"apps.kubeblocks.io/component-name"_s);
}

QString roleLabel(const Object& pod)
{
    return pod.labels.value(u"kubeblocks.io/role"_s);
}

std::optional<ReplicaGroup> groupOf(const Snapshot& snapshot, const Object& object)
{
    if (!hasBaseLabels(object) || componentLabel(object).isEmpty())
        return std::nullopt;
    const auto* cluster = snapshot.find<KubeBlocksCluster>(object.ns, object.instanceLabel());
    const KubeBlocksComponent* component = cluster ? componentIn(*cluster, object) : nullptr;
    if (!component)
        return std::nullopt;
    ReplicaGroup group{cluster, component, componentLabel(object)};
    group.component = shardTemplateOf(snapshot, group, object);
    return group;
}

QList<ReplicaGroup> groupsOf(const Snapshot& snapshot, const KubeBlocksCluster& cluster,
                             const KubeBlocksComponent& component)
{
    if (!component.shards)
        return {{&cluster, &component, component.name}};
    QMap<QString, ReplicaGroup> shards;
    const auto collect = [&](const auto& objects) {
        for (const Object* object : objects) {
            if (const std::optional<ReplicaGroup> group = groupOf(snapshot, *object); group
                && group->cluster == &cluster && group->component->shards && group->component->name == component.name)
                shards.insert(group->name, *group);
        }
    };
    collect(snapshot.lookUp<KubeBlocksInstanceSet>(cluster.ns, Index::InstanceLabel, cluster.name));
    collect(snapshot.lookUp<StatefulSet>(cluster.ns, Index::InstanceLabel, cluster.name));
    collect(snapshot.lookUp<Pod>(cluster.ns, Index::InstanceLabel, cluster.name));
    return shards.values();
}

std::optional<Seat> seatOf(const Snapshot& snapshot, const Object& podOrClaim)
{
    const std::optional<ReplicaGroup> group = groupOf(snapshot, podOrClaim);
    if (!group)
        return std::nullopt;
    const KubeBlocksComponent& component = *group->component;
    for (const KubeBlocksComponent::InstanceTemplate& instances : component.instanceTemplates) {
        for (const QList<ClaimTemplate>* templates : {&instances.claimTemplates, &component.claimTemplates}) {
            const QString stem = component.flatOrdinals ? group->workload() : group->workload() + u'-' + instances.name;
            std::optional<Seat> seat = seatUnder(*group, stem, *templates, podOrClaim);
            if (seat && (!component.flatOrdinals || flatTemplateOf(snapshot, podOrClaim, seat->pod) == instances.name))
                return seat;
        }
    }
    return seatUnder(*group, group->workload(), component.claimTemplates, podOrClaim);
}

bool isStopped(const KubeBlocksCluster& cluster, const KubeBlocksComponent& component)
{
    using Phase = KubeBlocksComponent::Phase;
    return component.stop || replicasBeforeStop(cluster, component) || component.phase == Phase::Stopping
        || component.phase == Phase::Stopped;
}

QStringList wantedPods(const Snapshot& snapshot, const ReplicaGroup& group)
{
    const KubeBlocksComponent& component = *group.component;
    const int replicas = std::max(0, replicasBeforeStop(*group.cluster, component).value_or(component.replicas));
    if (component.flatOrdinals)
        return wantedFlatPods(snapshot, group, replicas);

    QStringList templated;
    for (const KubeBlocksComponent::InstanceTemplate& instances : component.instanceTemplates)
        templated += podsUnder(group.workload() + u'-' + instances.name, instances.replicas, instances.ordinals,
                               component.offlineInstances);

    const auto* set = snapshot.find<KubeBlocksInstanceSet>(group.cluster->ns, group.workload());
    return podsUnder(group.workload(), replicas - int(templated.size()), set ? set->defaultOrdinals : QList<int>(),
                     component.offlineInstances)
        + templated;
}

QList<const OperatorDeployment*> installations(const Snapshot& snapshot)
{
    return deploymentsLabelled(snapshot, u"app.kubernetes.io/name"_s, u"kubeblocks"_s);
}

QList<QVersionNumber> releases(const Snapshot& snapshot)
{
    QList<QVersionNumber> found;
    for (const OperatorDeployment* deployment : installations(snapshot)) {
        if (const auto version = parseRelease(deployment->labels.value(u"app.kubernetes.io/version"_s)))
            found.append(*version);
    }
    return found;
}

bool isOperatorDown(const Snapshot& snapshot)
{
    return hasNoReadyReplica(snapshot, installations(snapshot));
}

QList<const KubeBlocksOperation*> unfinishedOperations(const Snapshot& snapshot, const KubeBlocksCluster& cluster)
{
    const auto isUnfinished
        = [&](const KubeBlocksOperation* one) { return one->cluster == cluster.name && one->isUnfinished(); };
    QList<const KubeBlocksOperation*> operations
        = allWhere(snapshot.all<KubeBlocksOperation>(cluster.ns), isUnfinished);
    std::ranges::stable_sort(operations, {}, &KubeBlocksOperation::created);
    return operations;
}

} // namespace tidewatch::kubeblocks
