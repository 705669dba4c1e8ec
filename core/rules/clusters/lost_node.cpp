#include "core/domain/kubectl.h"
#include "core/mirror/records/reach.h"
#include "core/rules/clusters/fatal_line.h"
#include "core/rules/clusters/member_down.h"

#include <algorithm>

namespace tidewatch::member_down {
namespace {

struct LostNode {
    QString name;
    const Node* node = nullptr; ///< null if it is gone

    ObjectRef ref() const { return node ? node->ref() : ObjectRef{.kind = u"Node"_s, .name = name}; }
    QString describe() const { return u"node %1, which is %2"_s.arg(name, node ? u"not ready"_s : u"gone"_s); }
    QString evidence() const
    {
        if (!node)
            return u"The cluster has no node %1."_s.arg(name);
        return node->readiness && node->readiness->since
            ? u"Node %1 has not been ready since %2."_s.arg(name, formatTime(*node->readiness->since))
            : u"Node %1 is not ready."_s.arg(name);
    }
};

/// Drivers of local disks have keys of their own, such as `topology.topolvm.io/node` and `openebs.io/nodename`.
bool namesNodes(const LabelRequirement& requirement)
{
    static const QStringList endings{u"hostname"_s, u"node"_s, u"nodename"_s, u"nodeid"_s};
    return requirement.test == LabelRequirement::Test::In && !requirement.values.isEmpty()
        && endings.contains(requirement.key.section(u'/', -1), Qt::CaseInsensitive);
}

/// Set if the volume is tied to nodes by name, and none of them is ready. A zone with no node has lost no disk.
std::optional<LostNode> lostHomeOf(const Volume& volume, const QList<const Node*>& nodes)
{
    std::optional<LostNode> lost;
    for (const QList<LabelRequirement>& term : volume.nodeAffinity) {
        const auto tie = std::ranges::find_if(term, namesNodes);
        if (tie == term.end())
            return std::nullopt;
        if (!lost)
            lost = LostNode{tie->values.first()};
        for (const Node* node : nodes) {
            // A node that has lost the driver's label is still there.
            if (!tie->matches(node->labels) && !tie->values.contains(node->name))
                continue;
            if (node->ready)
                return std::nullopt;
            lost = LostNode{node->name, node};
        }
    }
    return lost;
}

std::optional<Diagnosis> diskOnLostNode(const Suspect& suspect, const QList<const Node*>& nodes)
{
    const Snapshot& snapshot = suspect.input.snapshot;
    for (const Claim* claim : claimsOf(snapshot, suspect.pod)) {
        const auto* volume = snapshot.find<Volume>({}, claim->volumeName);
        const std::optional<LostNode> lost = volume ? lostHomeOf(*volume, nodes) : std::nullopt;
        if (!lost)
            continue;
        Diagnosis diagnosis{
            .verdict = Verdict::Node,
            .cause = "its disk is on " + lost->describe(),
            .evidence = {u"PVC %1 is bound to PV %2, which no ready node can reach."_s.arg(claim->name, volume->name),
                         lost->evidence()},
            .advice = u"If node %1 can be brought back, do that: the data returns with it."_s.arg(lost->name),
            .related = {claim->ref(), volume->ref()},
            .node = lost->ref()};
        if (const std::optional<QString> why = suspect.pod.whyUnschedulable())
            diagnosis.evidence.append("The scheduler says: " + quotation(*why));
        adviseReplacement(suspect, u"If it is lost for good"_s, diagnosis);
        if (lost->node)
            diagnosis.related.append(lost->ref());
        if (lost->node && !diagnosis.steps.isEmpty())
            diagnosis.steps.prepend({u"Make sure that the machine is off, and delete Node %1."_s.arg(lost->name),
                                     kubectl({}, {"delete", "node", lost->name})});
        return diagnosis;
    }
    return std::nullopt;
}

Diagnosis podOnLostNode(const LostNode& lost, bool disksKnown)
{
    Diagnosis diagnosis{.verdict = Verdict::Node,
                        .cause = "it is on " + lost.describe(),
                        .evidence = {lost.evidence()},
                        .node = lost.ref()};
    if (lost.node) {
        diagnosis.related = {lost.node->ref()};
        diagnosis.advice
            = u"Bring node %1 back. If it is lost for good, make sure that the machine is off and delete the Node, so that the pod is made again elsewhere. Do not force the pod's deletion while the machine may still run it."_s
                  .arg(lost.name);
    } else {
        diagnosis.advice
            = u"Kubernetes removes such a pod within minutes, and it is made again elsewhere. If it stays, look at its finalizers."_s;
    }
    if (!disksKnown)
        diagnosis.evidence.append(u"Its PVCs or volumes cannot be read, so its disk may be tied to that node too."_s);
    return diagnosis;
}

} // namespace

std::optional<Diagnosis> lostNode(const Suspect& suspect)
{
    const Snapshot& snapshot = suspect.input.snapshot;
    const Pod& pod = suspect.pod;
    const auto* own = snapshot.find<Node>({}, pod.node);
    if ((own && own->ready) || !snapshot.isKnown(Kind::Node, {}))
        return std::nullopt;
    // Every cluster has a node, so a list without one is of a dump that left them out.
    const QList<const Node*> nodes = snapshot.all<Node>();
    if (nodes.isEmpty())
        return std::nullopt;

    const bool disksKnown = snapshot.gaps({Kind::Claim, Kind::Volume}, pod.ns).isEmpty();
    if (std::optional<Diagnosis> diagnosis = disksKnown ? diskOnLostNode(suspect, nodes) : std::nullopt)
        return diagnosis;
    return pod.node.isEmpty() ? std::nullopt : std::optional(podOnLostNode({pod.node, own}, disksKnown));
}

} // namespace tidewatch::member_down
