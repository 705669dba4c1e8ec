#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/mirror/records/workload.h"
#include "core/rules/clusters/fatal_line.h"
#include "core/rules/clusters/member_down.h"
#include "core/sources/object_events.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch::member_down {
namespace {

struct CreationRefusal {
    const char* sign;
    const char* cause;
    const char* advice;
};

/// The last fits any message.
constexpr CreationRefusal creationRefusals[] = {
    {"exceeded quota", "a ResourceQuota is used up", "Raise the quota, or free what counts against it."},
    {"failed quota", "a ResourceQuota demands requests or limits that the pod lacks", "Set them on every container."},
    {"PodSecurity", "Pod Security refuses it", "Correct its security context, or the namespace's pod-security labels."},
    {"failed calling webhook", "an admission webhook does not answer", "Bring that webhook back."},
    {"admission webhook", "an admission webhook refuses it", "Meet that webhook's rule, or exempt the namespace."},
    {"usage per ", "a LimitRange refuses it", "Bring its requests and limits within the LimitRange."},
    {"serviceaccount", "its ServiceAccount does not exist", "Create it, or correct its name."},
    {"", "the API server refuses it", "Correct what the message names, where the pod is declared."},
};

Finding refusalFinding(const ObjectRef& workload, const QStringList& pods, const Event& event, Time now)
{
    const CreationRefusal& refusal = *std::ranges::find_if(creationRefusals, [&](const CreationRefusal& candidate) {
        return event.message.contains(QLatin1StringView(candidate.sign));
    });
    return {.rule = Rule::MemberDown,
            .verdict = Verdict::NotCreated,
            .severity = Severity::Warning,
            .object = workload,
            .summary = u"%1 %2 cannot make pod %3: %4."_s.arg(workload.kind, workload.name, pods.first(),
                                                              QString::fromUtf8(refusal.cause)),
            .evidence
            = {u"%1, %2 ago: %3"_s.arg(event.reason, describeDuration(now - event.lastSeen), quotation(event.message)),
               u"It lacks %1."_s.arg(listed(pods))},
            .advice
            = QString::fromUtf8(refusal.advice) + " Its controller tries again by itself, after up to 17 minutes."};
}

/// An event outlives its cause, so one that names a pod counts only while that pod is missing.
const Event* refusalAmong(const QList<const Event*>& events, const QStringList& missing)
{
    static const QRegularExpression refused(u"is forbidden|is invalid|admission webhook|failed calling webhook"_s);
    static const QRegularExpression named(uR"x((?:\bPod |\bpods ")([-.\w]+-\w+))x"_s);
    return firstWhere(events, [&](const Event* event) {
        const QString pod = named.match(event->message).captured(1);
        return event->warning && (event->reason == "FailedCreate"_L1 || refused.match(event->message).hasMatch())
            && (pod.isEmpty() || missing.contains(pod));
    });
}

void reportRefusal(const RuleInput& input, const ObjectRef& workload, const QStringList& missing,
                   const QList<const Event*>& events, PartReport& report)
{
    if (const Event* refusal = missing.isEmpty() ? nullptr : refusalAmong(events, missing)) {
        report.findings.append(refusalFinding(workload, missing, *refusal, input.now));
        report.recheckAt(input.now + 30s);
    }
}

void checkStatefulSet(const RuleInput& input, const StatefulSet& set, PartReport& report)
{
    const QList<const Event*> warnings = eventsAbout(input.snapshot, set.ref());
    if (warnings.isEmpty() || set.deleting)
        return;
    QStringList missing;
    for (const int ordinal : set.ordinals()) {
        if (const QString name = set.name + u'-' + QString::number(ordinal); !input.snapshot.find<Pod>(set.ns, name))
            missing.append(name);
    }
    reportRefusal(input, set.ref(), missing, warnings, report);
}

/// What makes the member's pod: its own resource, the controller of its siblings, or else the database itself.
ObjectRef makerOf(const Snapshot& snapshot, const Post& post)
{
    if (post.member.instance)
        return *post.member.instance;
    for (const MemberSummary& sibling : post.component.members) {
        const Pod* pod = sibling.pod && sibling.group == post.member.group ? snapshot.find<Pod>(*sibling.pod) : nullptr;
        if (pod && pod->controller())
            return pod->controllerRef();
    }
    return post.cluster.object;
}

/// The mirror follows the warnings of StatefulSets only. Those of other workloads are asked for.
void checkOtherMakers(const RuleInput& input, const ClusterSummary& cluster, PartReport& report)
{
    QMap<QString, std::pair<ObjectRef, QStringList>> missingByMaker;
    for (const ComponentSummary& component : cluster.components) {
        for (const MemberSummary& member : component.members) {
            if (!member.lacksPod || input.snapshot.find<StatefulSet>(input.ns, member.name.section(u'-', 0, -2)))
                continue;
            const ObjectRef maker = makerOf(input.snapshot, {cluster, component, member});
            missingByMaker[maker.uid].first = maker;
            missingByMaker[maker.uid].second.append(member.name);
        }
    }
    for (const auto& [maker, missing] : std::as_const(missingByMaker)) {
        const EventsOf events{maker};
        report.questions.append(events.question());
        reportRefusal(input, maker, missing, events.in(input.snapshot), report);
    }
}

} // namespace

void findPodsNotCreated(const RuleInput& input, PartReport& report)
{
    for (const StatefulSet* set : input.snapshot.all<StatefulSet>(input.ns))
        checkStatefulSet(input, *set, report);
    for (const std::shared_ptr<const ClusterSummary>& cluster : std::as_const(report.clusters)) {
        if (cluster->health <= Health::Changing)
            checkOtherMakers(input, *cluster, report);
    }
}

} // namespace tidewatch::member_down
