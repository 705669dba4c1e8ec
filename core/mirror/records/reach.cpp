#include "core/mirror/records/reach.h"

#include "core/mirror/records/placement.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/snapshot.h"

#include <algorithm>

namespace tidewatch {

QList<const Claim*> claimsOf(const Snapshot& snapshot, const Pod& pod)
{
    QList<const Claim*> claims;
    for (const PodVolume& volume : pod.volumes) {
        if (const auto* claim = snapshot.find<Claim>(pod.ns, volume.claimName))
            claims.append(claim);
    }
    return claims;
}

QList<const Volume*> volumesOf(const Snapshot& snapshot, const Pod& pod)
{
    QList<const Volume*> volumes;
    for (const Claim* claim : claimsOf(snapshot, pod)) {
        if (const auto* volume = snapshot.find<Volume>({}, claim->volumeName))
            volumes.append(volume);
    }
    return volumes;
}

bool canReach(const Node& node, const Volume& volume)
{
    // A term without expressions selects by fields, which are not read, so it counts for no node.
    return volume.nodeAffinity.isEmpty()
        || std::ranges::any_of(volume.nodeAffinity, [&](const QList<LabelRequirement>& term) {
               return !term.isEmpty() && meetsAll(term, node.labels);
           });
}

QList<const Node*> nodesReaching(const Snapshot& snapshot, const Volume& volume)
{
    QList<const Node*> nodes = snapshot.all<Node>();
    nodes.removeIf([&volume](const Node* node) { return !canReach(*node, volume); });
    return nodes;
}

QString hostOf(const Volume& volume)
{
    static const QStringList hostKeys{"hostname", "node", "nodename", "nodeid", "node-name"};
    if (volume.nodeAffinity.size() != 1)
        return {};
    for (const LabelRequirement& need : volume.nodeAffinity.first()) {
        if (need.test == LabelRequirement::Test::In && need.values.size() == 1
            && hostKeys.contains(need.key.section(u'/', -1), Qt::CaseInsensitive))
            return need.values.first();
    }
    return {};
}

} // namespace tidewatch
