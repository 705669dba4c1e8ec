#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/mirror/records/placement.h"
#include "core/mirror/records/reach.h"
#include "core/rules/clusters/fatal_line.h"
#include "core/rules/clusters/member_down.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace tidewatch::member_down {
namespace {

/// A requirement that no node meets.
struct Unmet {
    QString clause;
    QString advice;
};

constexpr char correctThePlacement[] = "Label a node to match, or correct the requirement where the pod is declared.";
constexpr char makeRoom[] = "Add a node that is large enough, move other pods away, or lower the request.";

QString describeNeed(const LabelRequirement& need)
{
    using Test = LabelRequirement::Test;
    switch (need.test) {
    case Test::In: return need.key + u'=' + need.values.join(" or ");
    case Test::NotIn: return need.key + " other than " + need.values.join(" or ");
    case Test::DoesNotExist: return "no " + need.key;
    default: return need.key;
    }
}

std::optional<Unmet> unmetLabel(const Placement& placement, const QList<const Node*>& nodes)
{
    QList<LabelRequirement> needs = placement.nodeSelector;
    if (placement.nodeAffinity.size() == 1)
        needs += placement.nodeAffinity.first().labels;
    for (const LabelRequirement& need : std::as_const(needs)) {
        if (std::ranges::none_of(nodes, [&](const Node* node) { return need.matches(node->labels); }))
            return Unmet{u"no node has the label %1, which it requires"_s.arg(describeNeed(need)), correctThePlacement};
    }
    return std::nullopt;
}

std::optional<Unmet> unmetRequest(const Placement& placement, const QList<const Node*>& nodes)
{
    const auto exceeds = [&](Quantity request, std::optional<Quantity> Node::*room, const QString& what) {
        Quantity most;
        for (const Node* node : nodes)
            most = std::max(most, (node->*room).value_or(request));
        return request > most ? std::optional(Unmet{
                   u"it requests %1 %2, and no node has more than %3"_s.arg(request.describe(), what, most.describe()),
                   makeRoom})
                              : std::nullopt;
    };
    const std::optional<Unmet> cpu = exceeds(placement.cpuRequest, &Node::cpu, u"CPU"_s);
    return cpu ? cpu : exceeds(placement.memoryRequest, &Node::memory, u"of memory"_s);
}

/// Its disks may leave it only nodes that are closed to it.
std::optional<Unmet> unmetByDisks(const Suspect& suspect, const Placement& placement, QList<const Node*> nodes,
                                  QStringList& evidence)
{
    for (const Volume* volume : volumesOf(suspect.input.snapshot, suspect.pod)) {
        if (nodes.removeIf([volume](const Node* node) { return !canReach(*node, *volume); }) == 0)
            continue;
        if (nodes.isEmpty()) {
            const QStringList needs = textsOf(volume->nodeAffinity.value(0), describeNeed);
            return Unmet{u"its PV %1 needs a node with %2, and there is none"_s.arg(volume->name, listed(needs)),
                         u"Add such a node. The disk cannot move, so keep its PVC."_s};
        }
        const QStringList names = textsOf(nodes, &Node::name);
        evidence.append(u"Its PV %1 can be used only on %2."_s.arg(volume->name, listed(names, 3)));
        if (const std::optional<QString> bar = nodes.size() == 1 ? placement.barTo(*nodes.first()) : std::nullopt)
            return Unmet{u"its disk ties it to node %1, which %2"_s.arg(names.first(), *bar),
                         u"Open that node to it again. The disk cannot move, so keep its PVC."_s};
    }
    return std::nullopt;
}

/// One part of the scheduler's count of nodes, as what those nodes lack. Empty for a part that is not known.
std::optional<Unmet> objectionIn(const QString& part, const Placement& placement)
{
    const auto lacking = [](const QString& what, Quantity request) {
        return Unmet{"too little free " + what
                         + (request > Quantity() ? " for its request of " + request.describe() : QString()),
                     makeRoom};
    };
    if (part.startsWith("Insufficient cpu"_L1))
        return lacking(u"CPU"_s, placement.cpuRequest);
    if (part.startsWith("Insufficient memory"_L1))
        return lacking(u"memory"_s, placement.memoryRequest);
    if (part.startsWith("Insufficient "_L1))
        return lacking(part.section(u' ', 1), {});
    if (part.contains("taint"_L1))
        return Unmet{
            QString("an untolerated taint " + part.section(u'{', 1).section(u'}', 0, 0).remove(u' ')).trimmed(),
            u"Remove the taint, or let the pod tolerate it."_s};
    static constexpr std::array<const char*, 3> known[] = {
        {"anti-affinity", "a pod that its anti-affinity rules out", "Each member needs a node of its own: add one."},
        {"volume node affinity", "no access to its PV", ""},
        {"PersistentVolume's node affinity", "no access to its PV", ""},
        {"persistent volumes to bind", "no free PV for its PVC", "Add or free a PV of the PVC's class and size."},
        {"enough free storage", "too little free storage for its PVC", "Add or free storage of the PVC's class."},
        {"node affinity/selector", "labels that its nodeSelector or node affinity rules out", correctThePlacement},
        {"pod affinity", "none of the pods that its affinity asks for", "Start those pods, or correct the affinity."},
        {"topology spread", "a place that its topology spread rules out",
         "Add a node in the zone that has the fewest."},
        {"were unschedulable", "a cordon", "Uncordon a node."},
        {"Too many pods", "no room for another pod", makeRoom},
        {"max volume count", "no room for another volume", makeRoom},
        {"free ports", "its host port in use", "Add a node, or change the port."},
    };
    for (const auto& [sign, clause, advice] : known) {
        if (part.contains(QLatin1StringView(sign)))
            return Unmet{clause, advice};
    }
    return std::nullopt;
}

/// From "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) were unschedulable. preemption: ..."
std::optional<Unmet> unmetByCount(const QString& message, const Placement& placement)
{
    static const QRegularExpression tally(uR"([:,] (\d+) (.+?)(?=, \d+ |\.?\z))"_s);
    QStringList clauses;
    QStringList advice;
    for (const QRegularExpressionMatch& part : tally.globalMatch(message.section(" preemption:", 0, 0))) {
        const Unmet unmet = objectionIn(part.captured(2), placement).value_or(Unmet{quotation(part.captured(2)), {}});
        clauses.append(counted(part.captured(1).toLongLong(), u"node has"_s, u"nodes have"_s) + u' ' + unmet.clause);
        advice.append(unmet.advice);
    }
    advice.removeAll(QString());
    advice.removeDuplicates();
    return clauses.isEmpty() ? std::nullopt : std::optional(Unmet{listed(clauses), advice.join(u' ')});
}

/// A claim that waits for its first consumer is unbound whatever keeps the pod back, so the scheduler has to say so.
std::optional<Unmet> unmetClaim(const Suspect& suspect, const QString& message, Diagnosis& diagnosis)
{
    static const QRegularExpression ofClaims(
        u"persistentvolumeclaim|persistent volumes to bind|VolumeBinding|enough free storage"_s,
        QRegularExpression::CaseInsensitiveOption);
    const Snapshot& snapshot = suspect.input.snapshot;
    if (!ofClaims.match(message).hasMatch() || !snapshot.isKnown(Kind::Claim, suspect.pod.ns))
        return std::nullopt;
    for (const PodVolume& volume : suspect.pod.volumes) {
        const auto* claim = snapshot.find<Claim>(suspect.pod.ns, volume.claimName);
        if (volume.claimName.isEmpty() || (claim && claim->phase == Claim::Phase::Bound && !claim->deleting))
            continue;
        if (!claim || claim->deleting)
            return Unmet{
                u"its PVC %1 %2"_s.arg(volume.claimName, claim ? u"is being deleted"_s : u"does not exist"_s),
                u"If the data is still wanted, restore the PVC first. Otherwise delete the pod, and its controller makes both again, with an empty disk."_s};
        diagnosis.related.append(claim->ref());
        return Unmet{u"its PVC %1 has no PV"_s.arg(claim->name),
                     u"It needs %1 of class %2. The PVC's events say why none is made or bound."_s.arg(
                         claim->request.describe(), claim->storageClass.value_or(u"(default)"_s))};
    }
    return std::nullopt;
}

std::optional<Unmet> whatIsUnmet(const Suspect& suspect, const QString& message, Diagnosis& diagnosis)
{
    const Snapshot& snapshot = suspect.input.snapshot;
    const Placement placement = suspect.pod.placement ? *suspect.pod.placement : Placement();
    const QList<const Node*> nodes = snapshot.isKnown(Kind::Node, {}) ? snapshot.all<Node>() : QList<const Node*>();
    std::optional<Unmet> unmet;
    if (!nodes.isEmpty()) {
        unmet = unmetLabel(placement, nodes);
        unmet = unmet ? unmet : unmetRequest(placement, nodes);
        unmet = unmet ? unmet : unmetByDisks(suspect, placement, nodes, diagnosis.evidence);
    }
    unmet = unmet ? unmet : unmetClaim(suspect, message, diagnosis);
    return unmet ? unmet : unmetByCount(message, placement);
}

} // namespace

std::optional<Diagnosis> unschedulable(const Suspect& suspect)
{
    const Pod& pod = suspect.pod;
    if (!pod.node.isEmpty() || pod.ready)
        return std::nullopt;
    const Condition* scheduled = findCondition(pod.conditions, u"PodScheduled"_s);
    const Time since = scheduled ? scheduled->since.value_or(pod.created) : pod.created;
    const std::optional<QString> message = pod.whyUnschedulable();
    // Every pod is without a node for a moment.
    if (!suspect.isOverdue(since, message ? 0min : 2min))
        return std::nullopt;

    Diagnosis diagnosis{.verdict = Verdict::Unschedulable,
                        .cause = u"no node takes it"_s,
                        .evidence = {u"It has waited for a node for %1."_s.arg(suspect.ageOf(since))},
                        .advice
                        = u"Add a node that meets its requirements, or correct them where the pod is declared."_s};
    if (scheduled && !scheduled->message.isEmpty())
        diagnosis.evidence.prepend("The scheduler says: " + quotation(scheduled->message));
    if (!message) {
        diagnosis.cause = u"no scheduler has tried to place it"_s;
        diagnosis.advice = u"Check that the scheduler in its schedulerName runs, and that it has no schedulingGates."_s;
    } else if (const std::optional<Unmet> unmet = whatIsUnmet(suspect, *message, diagnosis)) {
        diagnosis.cause = "it cannot be scheduled, as " + unmet->clause;
        diagnosis.advice = unmet->advice.isEmpty() ? diagnosis.advice : unmet->advice;
    }
    return diagnosis;
}

} // namespace tidewatch::member_down
