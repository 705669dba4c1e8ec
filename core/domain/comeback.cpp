#include "core/domain/comeback.h"

#include "core/mirror/records/placement.h"
#include "core/mirror/records/reach.h"
#include "core/mirror/records/workload.h"

#include <algorithm>

namespace tidewatch {
namespace {

void removeShunned(QList<const Node*>& nodes, const Snapshot& snapshot, const Pod& pod,
                   const Placement::Aversion& aversion)
{
    const QString& key = aversion.topologyKey;
    QStringList taken;
    for (const Pod* other : snapshot.all<Pod>(pod.ns)) {
        if (other->uid == pod.uid || other->hasFinished() || !meetsAll(aversion.selector, other->labels))
            continue;
        if (const Node* node = snapshot.find<Node>({}, other->node); node && node->labels.contains(key))
            taken.append(node->labels.value(key));
    }
    nodes.removeIf(
        [&](const Node* node) { return node->labels.contains(key) && taken.contains(node->labels.value(key)); });
}

} // namespace

std::optional<QString> placementObstacle(const Snapshot& snapshot, const Pod& pod)
{
    const Node* own = snapshot.find<Node>({}, pod.node);
    const Placement placement = pod.placement ? *pod.placement : Placement();
    const std::optional<QString> bar = own ? placement.barTo(*own) : std::nullopt;
    if (!bar)
        return std::nullopt;
    const QString closed = u"node %1 %2, and "_s.arg(own->name, *bar);

    QList<const Node*> others = snapshot.all<Node>();
    others.removeIf([&](const Node* node) { return !node->ready || placement.barTo(*node); });
    if (others.isEmpty())
        return closed + u"no other node takes the pod"_s;
    for (const PodVolume& podVolume : pod.volumes) {
        const auto* claim = snapshot.find<Claim>(pod.ns, podVolume.claimName);
        if (!claim)
            continue;
        const auto* volume = snapshot.find<Volume>({}, claim->volumeName);
        if (!volume)
            return closed + u"PV %1 cannot be read to see whether it is tied there"_s.arg(claim->volumeName);
        others.removeIf([volume](const Node* node) { return !canReach(*node, *volume); });
        if (others.isEmpty())
            return closed + u"no other node that takes the pod can mount PV %1"_s.arg(volume->name);
    }
    for (const Placement::Aversion& aversion : placement.aversions)
        removeShunned(others, snapshot, pod, aversion);
    if (others.isEmpty())
        return closed + u"the pod's anti-affinity rules out every other node that would take it"_s;
    return std::nullopt;
}

std::optional<QString> creationDelay(const Snapshot& snapshot, const Pod& pod)
{
    const OwnerRef* controller = pod.controller();
    const auto* set = controller ? snapshot.find<StatefulSet>(pod.ns, controller->name) : nullptr;
    if (!set || set->uid != controller->uid || set->parallel)
        return std::nullopt;
    for (const int ordinal : set->ordinals()) {
        const QString name = set->name + u'-' + QString::number(ordinal);
        if (name == pod.name)
            break;
        if (const Pod* earlier = snapshot.find<Pod>(pod.ns, name); !earlier || !earlier->isServing())
            return u"StatefulSet %1 starts its pods in order, and would not create %2 again until %3 is Ready"_s.arg(
                set->name, pod.name, name);
    }
    return std::nullopt;
}

} // namespace tidewatch
