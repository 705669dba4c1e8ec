#include "core/rules/clusters/drain_check.h"

#include "core/base/lists.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/domain/gate.h"
#include "core/domain/kubectl.h"
#include "core/domain/operator.h"
#include "core/domain/roster.h"
#include "core/domain/runbook.h"
#include "core/mirror/catalogue.h"
#include "core/mirror/records/budget.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/reach.h"

#include <algorithm>

namespace tidewatch {
namespace {

/// Weighs one database against the loss of some nodes.
class DrainJudge {
public:
    DrainJudge(const Snapshot& snapshot, const QList<const Node*>& allNodes, const QStringList& nodes,
               const QSet<QString>& unsteadyPods, const std::shared_ptr<const ClusterSummary>& cluster)
        : m_snapshot(snapshot)
        , m_allNodes(allNodes)
        , m_nodes(nodes)
        , m_unsteadyPods(unsteadyPods)
        , m_cluster(*cluster)
        , m_drain{.cluster = cluster}
    {
    }

    DatabaseDrain judge()
    {
        for (const ComponentSummary& component : m_cluster.components) {
            // Each shard has a quorum of its own.
            QMap<QString, QList<const MemberSummary*>> leaving;
            for (const MemberSummary& member : component.members) {
                if (member.pod && m_nodes.contains(member.node))
                    leaving[component.isSharded ? member.group : QString()].append(&member);
            }
            for (const QList<const MemberSummary*>& members : std::as_const(leaving)) {
                weighLoss(component, members);
                for (const MemberSummary* member : members)
                    weighMember({m_cluster, component, *member});
            }
        }
        if (m_cluster.health == Health::Changing)
            add(DrainVerdict::Unknown,
                "Its operator may take another member away at any moment: " + m_cluster.reason + u'.',
                {u"Wait until that change is over."_s});
        weighBudgets();
        return conclusion();
    }

private:
    struct Point {
        DrainVerdict verdict;
        QString sentence;
        ManualStep step;
    };

    void add(DrainVerdict verdict, const QString& sentence, const ManualStep& step = {})
    {
        m_points.append({verdict, sentence, step});
    }

    void weighLoss(const ComponentSummary& component, const QList<const MemberSummary*>& leaving)
    {
        if (component.health == Health::Suspended)
            return add(DrainVerdict::Safe, component.title + " is stopped on purpose.");
        const QString names = listed(textsOf(leaving, &MemberSummary::name));
        const auto lost = std::ranges::count_if(leaving, &MemberSummary::isCountedOn);
        // The same for all of them, as they stand in for each other.
        const int spare = leaving.first()->spare;
        if (spare < 0 || lost > spare)
            return add(DrainVerdict::Outage, describeOutage(component, *leaving.first(), names),
                       {wayRound(component, names, spare)});
        if (const std::optional<QString> doubt = doubtAbout(component, *leaving.first()))
            return add(DrainVerdict::Unknown,
                       u"Whether %1 can spare %2 is not known: %3."_s.arg(component.title, names, *doubt),
                       {u"Fix that first, or ask the database itself whether all its members are well."_s});
        add(DrainVerdict::Safe, u"%1 can spare %2."_s.arg(component.title, names));
    }

    QString wayRound(const ComponentSummary& component, const QString& names, int spare) const
    {
        if (spare > 0)
            return m_nodes.size() > 1 ? u"Drain one node at a time, and check again before each."_s
                                      : u"Move %1 away one at a time, waiting for each to serve again."_s.arg(names);
        return (component.ready < component.desired ? u"Bring back the members of %1 that are away, and check again."_s
                                                    : u"Add members to %1 on other nodes, and check again."_s)
            .arg(component.title);
    }

    static QString describeOutage(const ComponentSummary& component, const MemberSummary& first, const QString& names)
    {
        if (first.spare < 0)
            return u"%1 is down already, and would also lose %2: %3."_s.arg(component.title, names, component.reason);
        const bool anyStays = std::ranges::count_if(component.members,
                                                    [&](const MemberSummary& member) {
                                                        return member.isCountedOn
                                                            && (!component.isSharded || member.group == first.group);
                                                    })
            > first.spare + 1;
        QString sentence
            = (anyStays ? u"Without %1, %2 would lose its quorum"_s : u"Without %1, no member of %2 would serve"_s)
                  .arg(names, component.title);
        if (const MemberSummary* away = memberIn(component, MemberState::Away))
            sentence += ": " + away->reason;
        return sentence + u'.';
    }

    std::optional<QString> doubtAbout(const ComponentSummary& component, const MemberSummary& leaving) const
    {
        if (!component.tolerance || component.health == Health::Unknown)
            return component.reason;
        for (const MemberSummary& member : component.members) {
            if (member.up && member.pod && !m_nodes.contains(member.node) && m_unsteadyPods.contains(member.pod->uid))
                return member.name + " is Ready just now, but it or its node is in trouble";
        }
        // What would hold up its restart, such as the database's own word that copies are missing.
        const auto* pod = leaving.up ? m_snapshot.find<Pod>(*leaving.pod) : nullptr;
        const QStringList unrest = pod ? rosterOf(m_snapshot, *pod).unrest : QStringList();
        return unrest.isEmpty() ? std::nullopt : std::optional(unrest.first());
    }

    bool hasOtherHome(const Volume& volume) const
    {
        if (volume.nodeAffinity.isEmpty())
            return volume.source != Volume::Source::HostPath && volume.source != Volume::Source::Local;
        return hostOf(volume).isEmpty() && std::ranges::any_of(m_allNodes, [&](const Node* node) {
                   return node->ready && !node->cordoned && !m_nodes.contains(node->name) && canReach(*node, volume);
               });
    }

    void weighMember(const Post& post)
    {
        const auto* pod = m_snapshot.find<Pod>(*post.member.pod);
        m_drain.pods.append(post.member.name);
        if (!pod || post.component.health == Health::Suspended)
            return;
        m_pods.append(pod);
        for (const Volume* volume : volumesOf(m_snapshot, *pod)) {
            if (hasOtherHome(*volume))
                continue;
            add(DrainVerdict::Risky,
                u"The disk of %1 is tied to node %2 (PV %3), so it stays down until that node is back."_s.arg(
                    pod->name, pod->node, volume->name),
                {u"If node %1 is not coming back, move the data of %2 to another member first."_s.arg(pod->node,
                                                                                                      pod->name)});
            break;
        }
        if (const Runbook* runbook = m_cluster.runBy->runbook(); runbook && post.member.up)
            m_preparations += runbook->stepsBeforeDrain(m_snapshot, post);
        else if (post.member.up && post.member.leads)
            m_preparations.append(
                {u"%1 is the %2. Switch over to another member first."_s.arg(pod->name, post.member.role)});
    }

    void weighBudgets()
    {
        QHash<const Pod*, QString> covered;
        for (const DisruptionBudget* budget : m_snapshot.all<DisruptionBudget>(m_cluster.object.ns)) {
            QStringList held;
            for (const Pod* pod : std::as_const(m_pods)) {
                if (!budget->covers(*pod) || pod->phase != Pod::Phase::Running || pod->deleting)
                    continue;
                if (covered.contains(pod))
                    add(DrainVerdict::Risky,
                        u"Both PodDisruptionBudgets %1 and %2 select %3, and the server evicts no such pod."_s.arg(
                            covered[pod], budget->name, pod->name),
                        {u"Let only one budget select %1."_s.arg(pod->name)});
                covered.insert(pod, budget->name);
                if (pod->ready || !(budget->isMet || budget->freesUnready))
                    held.append(pod->name);
            }
            if (held.size() > budget->allowed)
                add(DrainVerdict::Risky,
                    u"PodDisruptionBudget %1 allows %2 now, so the drain will wait at %3."_s.arg(
                        budget->name, counted(budget->allowed, u"eviction"_s), listed(held)),
                    {u"See what budget %1 is waiting for."_s.arg(budget->name),
                     kubectl(budget->ns, {"describe", "pdb", budget->name})});
        }
    }

    DatabaseDrain conclusion()
    {
        for (const Gap& gap : m_snapshot.gaps(
                 {Kind::Pod, Kind::Claim, Kind::Volume, Kind::Node, DisruptionBudget::kind}, m_cluster.object.ns))
            add(DrainVerdict::Unknown, u"Not all could be checked: %1."_s.arg(gap.describe()));
        std::ranges::stable_sort(m_points, {}, &Point::verdict);
        m_drain.verdict = m_points.first().verdict;
        QStringList sentences;
        for (const Point& point : std::as_const(m_points)) {
            // What a drain would merely hold up is of no interest while it must not begin.
            if (m_drain.verdict < DrainVerdict::Risky && point.verdict != m_drain.verdict)
                break;
            sentences.append(point.sentence);
            if (!point.step.text.isEmpty()
                && std::ranges::count(m_drain.steps, point.step.text, &ManualStep::text) == 0)
                m_drain.steps.append(point.step);
        }
        m_drain.reason = sentences.join(u' ');
        if (m_drain.verdict >= DrainVerdict::Risky)
            m_drain.steps += m_preparations;
        return m_drain;
    }

    const Snapshot& m_snapshot;
    const QList<const Node*>& m_allNodes;
    const QStringList& m_nodes;
    const QSet<QString>& m_unsteadyPods;
    const ClusterSummary& m_cluster;
    DatabaseDrain m_drain;
    QList<const Pod*> m_pods;
    QList<Point> m_points;
    QList<ManualStep> m_preparations;
};

/// Behind any of these, a database may be on the nodes unseen.
QStringList gapsThatHideDatabases(const Snapshot& snapshot)
{
    QList<Kind> kinds = snapshot.catalogue().kindsAbout(Topic::Health);
    kinds << Kind::Pod << Kind::Node;
    QStringList gaps;
    for (const QString& ns : snapshot.scope().isEmpty() ? QStringList{QString()} : snapshot.scope()) {
        for (const Gap& gap : snapshot.gaps(kinds, ns))
            gaps.append(gap.describe());
    }
    for (const Gap& gap : snapshot.gaps()) {
        if (kinds.contains(gap.resource->kind))
            gaps.append(gap.describe());
    }
    gaps.removeDuplicates();
    return gaps;
}

} // namespace

QString toString(DrainVerdict verdict)
{
    static constexpr Named<DrainVerdict> names[] = {{DrainVerdict::Outage, "outage"},
                                                    {DrainVerdict::Unknown, "unknown"},
                                                    {DrainVerdict::Risky, "risky"},
                                                    {DrainVerdict::Safe, "safe"}};
    return nameIn(names, verdict);
}

DrainCheck::DrainCheck(const Snapshot& snapshot, const PartReports& parts)
    : m_snapshot(snapshot)
    , m_allNodes(snapshot.all<Node>())
    , m_gaps(gapsThatHideDatabases(snapshot))
{
    for (const auto [ns, part] : parts.asKeyValueRange())
        addPart(ns, *part);
}

void DrainCheck::addPart(const QString& ns, const PartReport& part)
{
    QSet<QString> members;
    for (const std::shared_ptr<const ClusterSummary>& cluster : part.clusters) {
        for (const ComponentSummary& component : cluster->components) {
            for (const MemberSummary& member : component.members) {
                members.insert(member.name);
                if (auto& there = m_databasesByNode[member.node];
                    member.pod && (there.isEmpty() || there.last() != cluster))
                    there.append(cluster);
            }
        }
    }
    for (const Pod* pod : m_snapshot.all<Pod>(ns)) {
        if (!members.contains(pod->name) && !pod->hasFinished() && pod->controller()
            && (pod->controller()->kind == "StatefulSet"_L1 || !claimsOf(m_snapshot, *pod).isEmpty()))
            m_strangersByNode[pod->node].append(pod->ref().path());
    }
    for (const Finding& finding : part.findings) {
        if (finding.rule == Rule::MemberDown)
            m_unsteadyPods.insert(finding.object.uid);
        for (const ObjectRef& pod : finding.verdict == Verdict::NotReady ? finding.related : QList<ObjectRef>())
            m_unsteadyPods.insert(pod.uid);
    }
}

DrainAnswer DrainCheck::of(const QStringList& nodes) const
{
    DrainAnswer answer{.verdict = m_gaps.isEmpty() ? DrainVerdict::Safe : DrainVerdict::Unknown, .gaps = m_gaps};
    QSet<const ClusterSummary*> judged;
    QStringList strangers;
    for (const QString& node : nodes) {
        strangers += m_strangersByNode.value(node);
        for (const std::shared_ptr<const ClusterSummary>& cluster : m_databasesByNode.value(node)) {
            if (judged.contains(cluster.get()))
                continue;
            judged.insert(cluster.get());
            answer.databases.append(DrainJudge(m_snapshot, m_allNodes, nodes, m_unsteadyPods, cluster).judge());
            answer.verdict = std::min(answer.verdict, answer.databases.last().verdict);
        }
    }
    std::ranges::sort(answer.databases, {}, [](const DatabaseDrain& drain) {
        return std::tie(drain.verdict, drain.cluster->object.ns, drain.cluster->object.name);
    });
    if (!strangers.isEmpty())
        answer.notes.append(
            u"Not checked, as they belong to no database that Tidewatch knows: %1."_s.arg(listed(strangers)));
    if (!m_snapshot.scope().isEmpty())
        answer.notes.append(u"Only namespace %1 was looked at."_s.arg(listed(m_snapshot.scope())));
    return answer;
}

} // namespace tidewatch
