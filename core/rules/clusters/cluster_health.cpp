#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/rule.h"
#include "core/rules/clusters/membership.h"

#include <algorithm>

namespace tidewatch {
namespace {

bool isClaimOfMemberWithoutPod(const ObjectRef& claim, const ClusterSummary& cluster)
{
    return std::ranges::any_of(cluster.components, [&](const ComponentSummary& component) {
        return std::ranges::any_of(component.members, [&](const MemberSummary& member) {
            return member.lacksPod && std::ranges::count(member.claims, claim, &MemberClaim::object) > 0;
        });
    });
}

/// The nearer that a finding comes to explaining the health, the lower. Unset if it does not explain it.
std::optional<int> rankAsCause(const Finding& finding, const ClusterSummary& cluster)
{
    if (finding.rule == Rule::ServiceBlocked && finding.verdict == Verdict::Blocked
        && cluster.health == Health::Unknown)
        return 0;
    if (finding.rule == Rule::StalledChange)
        return 3;
    // An operator may make no pod for a claim that is resizing, while the resize waits for a pod.
    if (finding.verdict == Verdict::NoConsumer && finding.severity > Severity::Info
        && isClaimOfMemberWithoutPod(finding.object, cluster))
        return 2;
    if (finding.rule != Rule::MemberDown || cluster.health == Health::Unknown)
        return std::nullopt;
    for (const ComponentSummary& component : cluster.components) {
        if (component.reason == cluster.reason
            && std::ranges::count(component.members, finding.object, &MemberSummary::pod) > 0)
            return 1;
    }
    return 2;
}

QList<const MemberSummary*> membersAwayFrom(const ClusterSummary& cluster)
{
    QList<const MemberSummary*> away;
    for (const ComponentSummary& component : cluster.components) {
        for (const MemberSummary& member : component.members) {
            if (member.state == MemberState::Away)
                away.append(&member);
        }
    }
    return away;
}

/// What the summary leaves out, each thing once.
QStringList healthEvidence(const ClusterSummary& cluster, const QList<const MemberSummary*>& away)
{
    constexpr qsizetype mostMembers = 6;
    QStringList evidence;
    QString said = cluster.reason;
    const auto add = [&](const QString& clause) {
        if (!said.contains(clause))
            evidence.append(asSentence(cluster, clause));
        said += u'\n' + clause;
    };
    for (const ComponentSummary& component : cluster.components) {
        if (component.health <= Health::Changing)
            add(component.reason);
    }
    for (const MemberSummary* member : away.mid(0, mostMembers))
        add(member->reason);
    if (away.size() > mostMembers)
        add(u"%1 members are away in all"_s.arg(away.size()));
    for (const ComponentSummary& component : cluster.components) {
        if (component.tolerance && component.ready < component.desired)
            add(component.toleranceText);
    }
    return evidence + cluster.notes;
}

QString healthAdvice(const ClusterSummary& cluster, const QList<const MemberSummary*>& away,
                     const QList<ObjectRef>& causes)
{
    QStringList explained;
    for (const ObjectRef& cause : causes)
        explained.append(cause.kind + u' ' + cause.name);
    QStringList withPod;
    QStringList withoutPod;
    for (const MemberSummary* member : away) {
        if (member->pod && !causes.contains(*member->pod))
            withPod.append(member->name);
        else if (member->lacksPod)
            withoutPod.append(member->name);
    }
    QStringList sentences;
    if (!explained.isEmpty())
        sentences.append(u"Start with the finding on %1."_s.arg(listed(explained, 3)));
    if (!withPod.isEmpty())
        sentences.append(u"Read the events and the last log of %1."_s.arg(listed(withPod, 3)));
    if (!withoutPod.isEmpty())
        sentences.append(u"The events of its workload, or the operator's log, say why no pod is made for %1."_s.arg(
            listed(withoutPod, 3)));
    if (!cluster.advice.isEmpty())
        sentences.append(cluster.advice);
    else if (cluster.health == Health::Unknown)
        sentences.append(
            u"Until that is fixed a fault may go unseen, so ask the database itself before you change anything."_s);
    return sentences.join(u' ');
}

/// `findings` are those that explain it.
Finding healthFinding(const ClusterSummary& cluster, QList<Finding> findings)
{
    std::ranges::stable_sort(findings, {},
                             [&cluster](const Finding& finding) { return rankAsCause(finding, cluster); });
    QList<ObjectRef> causes;
    QList<ObjectRef> nodes;
    for (const Finding& finding : std::as_const(findings)) {
        if (finding.object != cluster.object)
            causes.append(finding.object);
        if (finding.cause && finding.cause->rule == Rule::NodeTrouble && !nodes.contains(finding.cause->object))
            nodes.append(finding.cause->object);
    }
    const bool down = cluster.health == Health::Down;
    const bool unknown = cluster.health == Health::Unknown;
    const QString state = unknown ? u"The health of database %1 is unknown"_s.arg(cluster.object.name)
                                  : u"Database %1 is %2"_s.arg(cluster.object.name, toString(cluster.health));
    const QList<const MemberSummary*> away = membersAwayFrom(cluster);
    return {.rule = Rule::ClusterHealth,
            .verdict = down ? Verdict::Down
                : unknown   ? Verdict::Unknown
                            : Verdict::Degraded,
            .severity = down ? Severity::Critical : Severity::Warning,
            .object = cluster.object,
            .summary = state + ": " + cluster.reason + (cluster.reason.endsWith(u'.') ? "" : "."),
            .evidence = healthEvidence(cluster, away),
            .advice = healthAdvice(cluster, away, causes),
            .related = causes + nodes,
            .cause = findings.isEmpty() ? std::nullopt : std::optional(findings.first().link())};
}

} // namespace

void findUnhealthyClusters(const RuleInput& input, PartReport& report)
{
    if (std::ranges::none_of(report.clusters, [](const auto& cluster) { return cluster->needsAttention(); }))
        return;
    const Membership membership(input.snapshot, report);
    QList<QList<Finding>> causes(report.clusters.size());
    for (const Finding& finding : std::as_const(report.findings)) {
        const qsizetype index = membership.indexOf(finding.object);
        if (index >= 0 && rankAsCause(finding, *report.clusters.at(index)))
            causes[index].append(finding);
    }
    for (qsizetype index = 0; index < report.clusters.size(); ++index) {
        if (const ClusterSummary& cluster = *report.clusters.at(index); cluster.needsAttention())
            report.findings.append(healthFinding(cluster, causes.at(index)));
    }
}

const DeclaredRule
    clusterHealthRule({.run = findUnhealthyClusters, .gives = {Rule::ClusterHealth}, .stage = RuleStage::Health});

} // namespace tidewatch
