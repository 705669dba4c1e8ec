#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/kubectl.h"
#include "core/mirror/history.h"
#include "core/rules/services/reachability.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch::services {
namespace {

/// Operators label a pod after it has started, and a failover leaves a role empty for a moment.
constexpr Duration labellingTime = 2min;

enum class LabelUse { Identity, OnePod, Leader, Follower };

LabelUse useOfLabel(const QString& key, const QString& value)
{
    static const QRegularExpression leader(u"\\A(primary|master|leader)\\z"_s);
    static const QRegularExpression follower(u"\\A(replica|secondary|slave|standby|follower|learner)s?\\z"_s);
    if (key.endsWith("pod-name"_L1) || key.endsWith("pod-index"_L1))
        return LabelUse::OnePod;
    if (leader.match(value).hasMatch())
        return LabelUse::Leader;
    return follower.match(value).hasMatch() || key.endsWith("role"_L1, Qt::CaseInsensitive) ? LabelUse::Follower
                                                                                            : LabelUse::Identity;
}

QString labelText(const StringMap& labels, const QString& key)
{
    return key + u'=' + labels.value(key);
}

Time lastRelabelled(const Snapshot& snapshot, const Pod& pod)
{
    const Condition* ready = findCondition(pod.conditions, u"Ready"_s);
    Time last = std::max(pod.created, ready ? ready->since.value_or(Time()) : Time());
    const auto isLabel = [](const FieldChange& field) { return field.path.startsWith("metadata.labels"_L1); };
    const std::shared_ptr<const History> history = snapshot.history(pod.ref());
    for (const Change& change : history ? history->changes : QList<Change>()) {
        if (!change.compared || std::ranges::any_of(change.fields, isLabel))
            last = std::max(last, change.seen);
    }
    return last;
}

const Finding* selectorDriftOf(const Reachability& reach, const Service& service)
{
    const Finding* drift = reach.findingAbout(Rule::ServiceDrift, service);
    const auto isSelector = [](const FieldAtFault& field) { return field.path.startsWith("spec.selector"_L1); };
    return drift && std::ranges::any_of(drift->fields, isSelector) ? drift : nullptr;
}

/// Another application's pod is often one label away, so it takes a second sign that the Service was made for this one.
bool isMeantFor(Reachability& reach, const Service& service, const NearMiss& miss)
{
    const Pod& pod = *miss.pod;
    const auto* set
        = pod.controller() ? reach.input.snapshot.find<StatefulSet>(pod.ns, pod.controller()->name) : nullptr;
    if (set && set->serviceName == service.name)
        return true;
    const bool sameOwner
        = set && set->controller() && service.controller() && set->controller()->uid == service.controller()->uid;
    const bool related = sameOwner || reach.selection.namesakesOf(service).contains(set)
        || (!pod.instanceLabel().isEmpty() && pod.instanceLabel() == service.instanceLabel());
    const bool listens = std::ranges::any_of(
        service.targets, [&](const Service::Target& target) { return declaresTarget(pod, target); });
    if (miss.keys.size() == 1 && service.selector.size() > 1 && !pod.labels.contains(miss.keys.first()))
        return related || listens;
    // An operator also keeps the Service of a component that is stopped, whose pods would differ by one label.
    if (reach.isOfDatabase(service))
        return selectorDriftOf(reach, service) && related && listens;
    return related && listens;
}

Finding nearMissFinding(const Service& service, const NearMiss& miss)
{
    const Pod& pod = *miss.pod;
    QStringList wanted;
    QStringList evidence;
    QList<FieldAtFault> fields;
    for (const QString& key : miss.keys) {
        wanted << labelText(service.selector, key);
        const bool has = pod.labels.contains(key);
        evidence << (has ? u"Pod %1 has %2 instead."_s.arg(pod.name, labelText(pod.labels, key))
                         : u"Pod %1 has no label %2."_s.arg(pod.name, key));
        fields.append(
            {"spec.selector[" + key + u']', has ? pod.labels.value(key) : QJsonValue(), service.selector.value(key)});
    }
    Finding finding = unreachableFinding(
        service, Verdict::NoPods,
        u"Service %1 reaches no pod: %2 nearly matches, but lacks %3 %4."_s.arg(
            service.name, pod.name, wanted.size() == 1 ? u"the label"_s : u"the labels"_s, listed(wanted)));
    const QStringList selector
        = textsOf(service.selector.keys(), [&](const QString& key) { return labelText(service.selector, key); });
    finding.evidence = QStringList{u"It selects %1."_s.arg(selector.join(u", "))} + evidence;
    finding.fields = fields;
    finding.related << pod.ref();
    finding.steps << ManualStep{u"Compare the pod's labels with the selector."_s,
                                kubectl(pod.ns, {u"get"_s, u"pod"_s, pod.name, u"--show-labels"_s})};
    const OwnerRef* owner = service.controller();
    finding.advice = owner
        ? u"Make the selector and the pod's labels agree, in %1 %2: its operator may undo a change to the Service."_s
              .arg(owner->kind, owner->name)
        : u"Correct the selector, or give the label to the pod's template."_s;
    return finding;
}

/// A database with no replicas is no fault, and neither is the Service of a pod that was scaled away.
std::optional<Finding> judgeEmptyRole(Reachability& reach, const Service& service, const QList<NearMiss>& misses)
{
    const QString key = misses.first().keys.first();
    if (useOfLabel(key, service.selector.value(key)) != LabelUse::Leader)
        return std::nullopt;
    Time settled = service.created;
    for (const NearMiss& miss : misses)
        settled = std::max(settled, lastRelabelled(reach.input.snapshot, *miss.pod));
    const ClusterSummary* database = reach.databaseOf(*misses.first().pod);
    if ((database && database->health > Health::Degraded) || !reach.hasCome(settled + labellingTime))
        return std::nullopt;

    Finding finding = nearMissFinding(service, misses.first());
    finding.summary = u"Service %1 reaches no pod, because none has the label %2."_s.arg(
        service.name, labelText(service.selector, key));
    finding.advice = u"The database gives that label to the member that takes writes. Find out from the members' logs "
                     "why none does. Do not set the label by hand."_s;
    if (database)
        finding.cause = {Rule::ClusterHealth, database->object};
    return finding;
}

std::optional<Finding> judgeMissingPods(const Reachability& reach, const Service& service,
                                        const QList<const Object*>& workloads)
{
    for (const Object* workload : workloads) {
        if (const Finding* down = reach.findingAbout(Rule::MemberDown, *workload)) {
            Finding finding = unreachableFinding(service, Verdict::NoPods,
                                                 u"Service %1 reaches no pod, because %2 %3 has none."_s.arg(
                                                     service.name, workload->resource->apiKind, workload->name));
            finding.evidence << down->summary;
            finding.advice = u"It will work again once those pods run."_s;
            finding.related << workload->ref();
            finding.cause = down->link();
            return finding;
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Finding> judgeEmptySelection(Reachability& reach, const Service& service)
{
    // The selector is right, and the workload is scaled to 0 or still starting.
    if (const QList<const Object*> workloads = reach.selection.workloadsOf(service); !workloads.isEmpty())
        return judgeMissingPods(reach, service, workloads);

    QList<NearMiss> misses = reach.selection.nearMissesOf(service);
    misses.removeIf([&](const NearMiss& miss) { return !reach.isMember(*miss.pod); });
    QList<NearMiss> ofRole = misses;
    ofRole.removeIf([&](const NearMiss& miss) {
        const QString& key = miss.keys.first();
        return miss.keys.size() > 1 || useOfLabel(key, service.selector.value(key)) == LabelUse::Identity;
    });
    if (!ofRole.isEmpty())
        return judgeEmptyRole(reach, service, ofRole);

    const auto isRoleKey
        = [&](const QString& key) { return useOfLabel(key, service.selector.value(key)) != LabelUse::Identity; };
    for (const NearMiss& miss : std::as_const(misses)) {
        if (!miss.pod->isServing() || std::ranges::all_of(miss.keys, isRoleKey) || !isMeantFor(reach, service, miss)
            || !reach.hasCome(std::max(service.created, miss.pod->created) + labellingTime))
            continue;
        Finding finding = nearMissFinding(service, miss);
        if (const Finding* drift = selectorDriftOf(reach, service))
            finding.cause = drift->link();
        return finding;
    }
    return std::nullopt;
}

} // namespace tidewatch::services
