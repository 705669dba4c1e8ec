#include "core/domain/ordinal.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/operators/kubeblocks/facts.h"

#include <QMap>
#include <QSet>

#include <algorithm>

namespace tidewatch::kubeblocks {
namespace {

/// The instance template of each ordinal that has an object of this kind.
template <typename T>
QMap<int, QString> ordinalsHeldBy(const Snapshot& snapshot, const ReplicaGroup& group)
{
    QMap<int, QString> held;
    for (const T* object : snapshot.lookUp<T>(group.cluster->ns, Index::InstanceLabel, group.cluster->name)) {
        const std::optional<Seat> seat
            = componentLabel(*object) == group.name ? seatOf(snapshot, *object) : std::nullopt;
        if (!seat)
            continue;
        if (const std::optional<int> ordinal = ordinalAfter(group.workload(), seat->pod))
            held.insert(*ordinal, flatTemplateOf(snapshot, *object, seat->pod));
    }
    return held;
}

} // namespace

QString flatTemplateOf(const Snapshot& snapshot, const Object& podOrClaim, const QString& pod)
{
    const auto* running = snapshot.find<Pod>(podOrClaim.ns, pod);
    return (running ? running->labels : podOrClaim.labels).value(u"apps.kubeblocks.io/instance-template"_s);
}

QStringList wantedFlatPods(const Snapshot& snapshot, const ReplicaGroup& group, int replicas)
{
    const auto* set = snapshot.find<KubeBlocksInstanceSet>(group.cluster->ns, group.workload());
    QList<KubeBlocksComponent::InstanceTemplate> templates = group.component->instanceTemplates;
    qint64 ownReplicas = replicas;
    for (const KubeBlocksComponent::InstanceTemplate& instances : std::as_const(templates))
        ownReplicas -= std::max(instances.replicas, 0);
    templates.append(
        {.replicas = int(std::max<qint64>(ownReplicas, 0)), .ordinals = set ? set->defaultOrdinals : QList<int>()});
    std::ranges::sort(templates, {}, &KubeBlocksComponent::InstanceTemplate::name);

    const QMap<int, QString> pods = ordinalsHeldBy<Pod>(snapshot, group);
    const QMap<int, QString> claims = ordinalsHeldBy<Claim>(snapshot, group);
    QSet<int> taken;
    for (const QString& pod : group.component->offlineInstances)
        taken.insert(ordinalAfter(group.workload(), pod).value_or(-1));
    QList<int> reserved = taken.values() + pods.keys();
    for (const KubeBlocksComponent::InstanceTemplate& instances : std::as_const(templates))
        reserved += instances.ordinals;

    QList<int> wanted;
    for (const KubeBlocksComponent::InstanceTemplate& instances : std::as_const(templates)) {
        const QList<int> fresh = instances.ordinals.isEmpty() ? lowestOrdinals(replicas, reserved) : instances.ordinals;
        int missing = instances.replicas;
        for (const int ordinal : pods.keys(instances.name) + claims.keys(instances.name) + fresh) {
            if (missing > 0 && !taken.contains(ordinal)) {
                taken.insert(ordinal);
                wanted.append(ordinal);
                --missing;
            }
        }
    }
    std::ranges::sort(wanted);
    QStringList names;
    for (const int ordinal : std::as_const(wanted))
        names.append(group.workload() + u'-' + QString::number(ordinal));
    return names;
}

} // namespace tidewatch::kubeblocks
