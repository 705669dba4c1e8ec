#include "core/report/story.h"

#include "core/mirror/records/pod.h"
#include "core/mirror/records/reach.h"
#include "core/rules/clusters/member_detail.h"
#include "core/rules/clusters/membership.h"
#include "core/sources/object_events.h"

#include <QJsonArray>

#include <algorithm>

namespace tidewatch {
namespace {

// Each costs a request, and nobody reads more.
constexpr qsizetype mostWitnesses = 16;
constexpr qsizetype mostLogs = 6;

bool namesSameObject(const ObjectRef& a, const ObjectRef& b)
{
    return a.kind == b.kind && a.group == b.group && a.ns == b.ns && a.name == b.name;
}

bool isAmong(const QList<ObjectRef>& objects, const ObjectRef& object)
{
    return std::ranges::any_of(objects, [&](const ObjectRef& other) { return namesSameObject(object, other); });
}

/// The subject, and the pods, claims and volumes that it stands or falls with.
QList<ObjectRef> circleOf(const Snapshot& snapshot, const ObjectRef& subject)
{
    QList<ObjectRef> circle{subject};
    QList<const Claim*> claims;
    const auto* volume = snapshot.find<Volume>(subject);
    if (const auto* pod = snapshot.find<Pod>(subject))
        claims = claimsOf(snapshot, *pod);
    else if (const auto* claim = snapshot.find<Claim>(volume && volume->claim ? *volume->claim : subject))
        claims = {claim};
    for (const Claim* claim : std::as_const(claims)) {
        circle.append(claim->ref());
        if (const auto* bound = snapshot.find<Volume>({}, claim->volumeName))
            circle.append(bound->ref());
        for (const Pod* user : snapshot.lookUp<Pod>(claim->ns, Index::ClaimName, claim->name))
            circle.append(user->ref());
    }
    return circle;
}

/// Narrows a report down to one object.
class StoryTeller {
public:
    StoryTeller(const State& state, const ObjectRef& subject)
        : m_state(state)
        , m_story{.subject = subject, .report = reportOf(state), .snapshot = state.snapshot}
        , m_all(std::exchange(m_story.report.findings, {}))
        , m_circle(circleOf(state.snapshot, subject))
    {
    }

    Story tell()
    {
        m_story.report.clusters.clear();
        for (const Finding& finding : m_all) {
            if (finding.rule == Rule::NodeTrouble && namesSameObject(finding.object, m_story.subject))
                m_circle += finding.related;
        }
        for (const std::shared_ptr<const PartReport>& part : m_state.parts)
            findDatabases(*part);
        chooseFindings();
        chooseWitnesses();
        chooseLogs();
        return m_story;
    }

private:
    bool isNode() const { return m_story.subject.kind == "Node"_L1; }

    bool concerns(const MemberSummary& member) const
    {
        if (isNode() && member.node == m_story.subject.name)
            return true;
        return (member.pod && isAmong(m_circle, *member.pod))
            || std::ranges::any_of(member.claims,
                                   [this](const MemberClaim& claim) { return isAmong(m_circle, claim.object); });
    }

    void findDatabases(const PartReport& part)
    {
        const Membership membership(m_state.snapshot, part);
        const qsizetype own = membership.indexOf(m_story.subject);
        for (qsizetype index = 0; index < part.clusters.size(); ++index) {
            const ClusterSummary& cluster = *part.clusters[index];
            const bool isSubject = namesSameObject(cluster.object, m_story.subject);
            const qsizetype before = m_story.members.size();
            for (const ComponentSummary& component : cluster.components)
                std::ranges::copy_if(component.members, std::back_inserter(m_story.members),
                                     [&](const MemberSummary& member) { return isSubject || concerns(member); });
            if (index == own || m_story.members.size() > before)
                m_story.report.clusters.append(part.clusters[index]);
            for (const Finding& finding : isSubject ? part.findings : QList<Finding>()) {
                if (membership.indexOf(finding.object) == index || isAmong(finding.related, cluster.object))
                    m_circle.append(finding.object);
            }
        }
    }

    /// The findings on its circle, all that follows from those, and all that any of them rests on.
    void chooseFindings()
    {
        QHash<QString, const Finding*> chosen;
        const auto keyOf = [](const FindingLink& link) {
            return QStringList{toString(link.rule), link.object.kind, link.object.path()}.join(u'|');
        };
        QList<ObjectRef> pods;
        for (const MemberSummary& member : std::as_const(m_story.members))
            pods += member.pod ? QList{*member.pod} : QList<ObjectRef>();
        pods += m_circle;
        const auto follows = [&](const Finding& finding) {
            if (finding.cause && chosen.contains(keyOf(*finding.cause)))
                return true;
            return finding.rule == Rule::ClusterHealth && std::ranges::any_of(chosen, [&](const Finding* cause) {
                       return isAmong(finding.related, cause->object);
                   });
        };
        const auto growBy = [&](const auto& belongs) {
            for (qsizetype size = -1; size != chosen.size();) {
                size = chosen.size();
                for (const Finding& finding : m_all) {
                    if (!chosen.contains(keyOf(finding.link())) && belongs(finding))
                        chosen.insert(keyOf(finding.link()), &finding);
                }
            }
        };
        growBy([&](const Finding& finding) { return isAmong(m_circle, finding.object) || follows(finding); });
        growBy([&](const Finding& finding) {
            if (finding.rule == Rule::NodeTrouble
                && std::ranges::any_of(finding.related, [&](const ObjectRef& pod) { return isAmong(pods, pod); }))
                return true;
            return std::ranges::any_of(chosen, [&](const Finding* effect) {
                return effect->cause && keyOf(*effect->cause) == keyOf(finding.link())
                    && (effect->rule != Rule::ClusterHealth || isAmong(m_circle, effect->object));
            });
        });
        std::ranges::copy_if(m_all, std::back_inserter(m_story.report.findings),
                             [&](const Finding& finding) { return chosen.contains(keyOf(finding.link())); });
    }

    void chooseWitnesses()
    {
        QList<ObjectRef> candidates{m_story.subject};
        for (const Finding& finding : std::as_const(m_story.report.findings)) {
            if (finding.severity > Severity::Info)
                candidates.append(finding.object);
        }
        for (const MemberSummary& member : std::as_const(m_story.members)) {
            if (member.pod && !member.up)
                candidates.append(*member.pod);
        }
        for (const ObjectRef& object : candidates + m_circle) {
            if (m_story.witnesses.size() < mostWitnesses && !isAmong(m_story.witnesses, object))
                m_story.witnesses.append(object);
        }
    }

    void wantLog(const LogOf& log)
    {
        const bool known = std::ranges::any_of(m_story.wantedLogs, [&](const LogOf& other) {
            return other.pod == log.pod && other.container == log.container && other.previous == log.previous;
        });
        if (!known && m_story.wantedLogs.size() < mostLogs)
            m_story.wantedLogs.append(log);
    }

    void chooseLogs()
    {
        const auto* pod = m_state.snapshot.find<Pod>(m_story.subject);
        for (const Finding& finding : std::as_const(m_story.report.findings)) {
            if (const auto* detail = finding.detailAs<MemberLog>())
                wantLog(detail->log);
            if (finding.verdict == Verdict::OutOfMemory && !finding.detail)
                wantLogsOf(m_state.snapshot.find<Pod>(finding.object));
        }
        wantLogsOf(pod);
    }

    /// Those that its kubelet can have.
    void wantLogsOf(const Pod* pod)
    {
        const Node* node = pod ? m_state.snapshot.find<Node>({}, pod->node) : nullptr;
        if (!pod || pod->node.isEmpty() || (node && !node->ready))
            return;
        const auto restarted
            = std::ranges::find_if(pod->troubled, [](const ContainerState& one) { return one.restarts > 0; });
        const QString name = restarted == pod->troubled.end() ? pod->mainContainer() : restarted->name;
        const auto state = std::ranges::find(pod->troubled, name, &ContainerState::name);
        const bool untroubled = state == pod->troubled.end();
        if (!untroubled && state->restarts > 0 && state->phase != ContainerState::Phase::Terminated)
            wantLog({pod->ref(), name, true});
        if (untroubled ? pod->phase != Pod::Phase::Pending : state->phase != ContainerState::Phase::Waiting)
            wantLog({pod->ref(), name, false});
    }

    const State& m_state;
    Story m_story;
    const QList<Finding> m_all;
    QList<ObjectRef> m_circle;
};

} // namespace

QList<Incident> Story::incidents() const
{
    QList<Incident> all = foldUnderCauses(report.findings);
    std::ranges::stable_sort(all, std::greater(), [this](const Incident& incident) {
        return std::ranges::any_of(QList{incident.cause} + incident.effects, [this](const Finding* finding) {
            return namesSameObject(finding->object, subject);
        });
    });
    return all;
}

QList<Question> Story::questions() const
{
    QList<Question> questions;
    for (const LogOf& log : wantedLogs)
        questions.append(log.question());
    for (const ObjectRef& object : witnesses)
        questions.append(EventsOf{object}.question());
    return questions;
}

QList<Story::Happening> Story::events() const
{
    QList<Happening> all;
    for (const ObjectRef& object : witnesses) {
        for (const Event* event : EventsOf{object}.in(snapshot))
            all.append({object, event});
    }
    std::ranges::stable_sort(all, {}, [](const Happening& happening) { return happening.event->lastSeen; });
    return all;
}

QList<Story::Log> Story::logs() const
{
    QList<Log> read;
    for (const LogOf& log : wantedLogs) {
        if (const Answer<PodLog> answer = log.in(snapshot))
            read.append({log, answer->lines});
    }
    return read;
}

Story storyOf(const State& state, const ObjectRef& subject)
{
    return StoryTeller(state, subject).tell();
}

QJsonObject toJson(const Story& story)
{
    QJsonArray events;
    for (const auto& [object, event] : story.events())
        events.append(QJsonObject{{"time", formatTime(event->lastSeen)},
                                  {"type", event->warning ? "Warning" : "Normal"},
                                  {"reason", event->reason},
                                  {"message", event->message},
                                  {"count", event->count},
                                  {"object", toJson(object)}});
    QJsonArray logs;
    for (const auto& [log, lines] : story.logs())
        logs.append(QJsonObject{{"pod", log.pod.name},
                                {"namespace", log.pod.ns},
                                {"container", log.container},
                                {"previous", log.previous},
                                {"lines", QJsonArray::fromStringList(lines)}});
    QJsonObject json = toJson(story.report);
    json.insert("object"_L1, toJson(story.subject));
    json.insert("events"_L1, events);
    json.insert("logs"_L1, logs);
    return json;
}

} // namespace tidewatch
