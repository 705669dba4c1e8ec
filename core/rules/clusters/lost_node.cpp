#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/mirror/records/node.h"
#include "core/mirror/records/volume.h"
#include "core/mirror/records/workload.h"
#include "core/rules/clusters/member_down.h"

#include <algorithm>

namespace tidewatch::member_down {
namespace {

struct LostNode {
    QString name;
    const Node* node = nullptr; ///< null if it is gone

    QString describe() const { return u"node %1, which is %2"_s.arg(name, node ? u"not ready"_s : u"gone"_s); }
    QString evidence() const
    {
        if (!node)
            return u"The cluster has no node %1."_s.arg(name);
        return node->readinessChanged
            ? u"Node %1 has not been ready since %2."_s.arg(name, formatTime(*node->readinessChanged))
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

/// Why the disk may hold data that no other member has, as a clause.
std::optional<QString> whyIrreplaceable(const Snapshot& snapshot, const Absentee& absentee)
{
    const Pod& pod = *absentee.pod;
    const QString alone = u"no other member serves"_s;
    if (!absentee.component) {
        const OwnerRef* owner = pod.controller();
        const auto* set
            = snapshot.find<StatefulSet>(ObjectRef{owner->kind, pod.ns, owner->name, owner->uid, owner->group});
        return set && set->readyReplicas == 0 ? std::optional(alone) : std::nullopt;
    }
    bool othersServe = false;
    for (const MemberSummary& other : absentee.component->members) {
        if (other.name == pod.name)
            continue;
        if (other.state <= MemberState::Restarting)
            return other.reason;
        othersServe |= other.up;
    }
    if (!othersServe)
        return alone;
    return absentee.component->health == Health::Down ? std::optional(absentee.component->title + " has no quorum")
                                                      : std::nullopt;
}

QString adviceOnLostDisk(const Snapshot& snapshot, const Absentee& absentee, const Claim& claim, const LostNode& lost)
{
    QString advice = u"If node %1 can be brought back, do that: the data returns with it."_s.arg(lost.name);
    if (const std::optional<QString> doubt = whyIrreplaceable(snapshot, absentee))
        return advice
            + u" Do not replace the member or delete its claim now, since this disk may hold the only good copy: %1."_s
                  .arg(*doubt);

    QStringList steps
        = askOperators(&Operator::replacementSteps, snapshot, *absentee.pod)
              .value_or(QStringList{
                  u"Make sure that the other members hold all of its data, and that the database can rebuild an empty member."_s,
                  u"Only then delete claim %1 without waiting, and after that the pod."_s.arg(claim.name)});
    if (lost.node)
        steps.prepend(u"Make sure that the machine is off, and delete Node %1."_s.arg(lost.name));
    advice += u" If it is lost for good:"_s;
    for (int number = 0; const QString& step : std::as_const(steps))
        advice += u" (%1) %2"_s.arg(QString::number(++number), step);
    return advice;
}

std::optional<Diagnosis> diskOnLostNode(const Snapshot& snapshot, const Absentee& absentee,
                                        const QList<const Node*>& nodes)
{
    const Pod& pod = *absentee.pod;
    for (const PodVolume& declared : pod.volumes) {
        const auto* claim = snapshot.find<Claim>(pod.ns, declared.claimName);
        const Volume* volume = claim ? snapshot.find<Volume>({}, claim->volumeName) : nullptr;
        const std::optional<LostNode> lost = volume ? lostHomeOf(*volume, nodes) : std::nullopt;
        if (!lost)
            continue;
        Diagnosis diagnosis{.verdict = Verdict::Node,
                            .cause = "its disk is on " + lost->describe(),
                            .evidence = {u"Claim %1 is bound to volume %2, which no ready node can reach."_s.arg(
                                             claim->name, volume->name),
                                         lost->evidence()},
                            .advice = adviceOnLostDisk(snapshot, absentee, *claim, *lost),
                            .related = {claim->ref(), volume->ref()}};
        if (const std::optional<QString> why = pod.whyUnschedulable())
            diagnosis.evidence.append("The scheduler says: " + *why);
        if (lost->node)
            diagnosis.related.append(lost->node->ref());
        return diagnosis;
    }
    return std::nullopt;
}

Diagnosis podOnLostNode(const LostNode& lost, bool disksKnown)
{
    Diagnosis diagnosis{
        .verdict = Verdict::Node, .cause = "it is on " + lost.describe(), .evidence = {lost.evidence()}};
    if (lost.node) {
        diagnosis.related = {lost.node->ref()};
        diagnosis.advice
            = u"Bring node %1 back. If it is lost for good, make sure that the machine is off and delete the Node, so "
              u"that "
              "the pod is made again elsewhere. Do not force the pod's deletion while the machine may still run it."_s
                  .arg(lost.name);
    } else {
        diagnosis.advice
            = u"Kubernetes removes such a pod within minutes, and it is made again elsewhere. If it stays, look at its finalizers."_s;
    }
    if (!disksKnown)
        diagnosis.evidence.append(u"Its claims or volumes cannot be read, so its disk may be tied to that node too."_s);
    return diagnosis;
}

} // namespace

std::optional<Diagnosis> lostNode(const RuleInput& input, const Absentee& absentee)
{
    const Snapshot& snapshot = input.snapshot;
    const Pod& pod = *absentee.pod;
    const auto* own = snapshot.find<Node>({}, pod.node);
    if ((own && own->ready) || !snapshot.isKnown(Kind::Node, {}))
        return std::nullopt;
    // Every cluster has a node, so a list without one is of a dump that left them out.
    const QList<const Node*> nodes = snapshot.all<Node>();
    if (nodes.isEmpty())
        return std::nullopt;

    const bool disksKnown = snapshot.gaps({Kind::Claim, Kind::Volume}, pod.ns).isEmpty();
    if (std::optional<Diagnosis> diagnosis = disksKnown ? diskOnLostNode(snapshot, absentee, nodes) : std::nullopt)
        return diagnosis;
    return pod.node.isEmpty() ? std::nullopt : std::optional(podOnLostNode({pod.node, own}, disksKnown));
}

} // namespace tidewatch::member_down
