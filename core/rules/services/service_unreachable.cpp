#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/kubectl.h"
#include "core/domain/operator.h"
#include "core/mirror/records/event.h"
#include "core/rules/services/reachability.h"

#include <algorithm>

namespace tidewatch::services {
namespace {

/// Clouds take a few minutes to make or remove a load balancer.
constexpr Duration balancerTime = 10min;
/// A first try often fails, while a subnet or a right that was just made has not spread yet.
constexpr Duration failingBalancerTime = 2min;

/// Adds what the Service's controller has said, and returns the latest of it.
QString quoteController(Finding& finding, const Snapshot& snapshot, const Service& service)
{
    constexpr qsizetype mostEvents = 2;
    QStringList said;
    for (const Event* event : eventsAbout(snapshot, service.ref()).mid(0, mostEvents)) {
        if (service.deleting && event->lastSeen < *service.deleting)
            break;
        said << event->message;
        finding.evidence << u"Event %1, last seen at %2: %3"_s.arg(event->reason, formatTime(event->lastSeen),
                                                                   event->message);
    }
    JsonParser parser;
    const Result<JsonView> json = parser.parse(service.json.unpacked());
    for (const Condition& condition : decodeConditions(json ? (*json)["status"]["conditions"] : JsonView())) {
        if (!condition.isTrue && !condition.message.isEmpty()) {
            said << condition.message;
            finding.evidence << u"Condition %1: %2"_s.arg(condition.type, condition.message);
        }
    }
    if (said.isEmpty())
        finding.evidence << (areEventsKnown(snapshot, service.ref()) ? u"It has no warning event."_s
                                                                     : u"Its events are not known."_s);
    finding.steps << ManualStep{u"Read all its events."_s,
                                kubectl(service.ns, {u"describe"_s, u"service"_s, service.name})};
    return said.value(0);
}

bool servesMembers(Reachability& reach, const Service& service, const QList<const Pod*>& pods)
{
    return reach.isOfDatabase(service)
        || std::ranges::any_of(pods, [&](const Pod* pod) { return reach.isMember(*pod); });
}

std::optional<Finding> judgeTerminating(Reachability& reach, const Service& service)
{
    if (service.finalizers.isEmpty() || !reach.hasCome(*service.deleting + balancerTime))
        return std::nullopt;
    const auto isSet = [](const Object* workload) { return workload->resource->kind == Kind::StatefulSet; };
    if (!servesMembers(reach, service, reach.selection.podsOf(service))
        && std::ranges::none_of(reach.selection.workloadsOf(service), isSet))
        return std::nullopt;
    Finding finding = unreachableFinding(service, Verdict::Terminating,
                                         u"Service %1 has been Terminating for %2, held by the %3 %4."_s.arg(
                                             service.name, describeDuration(reach.input.now - *service.deleting),
                                             service.finalizers.size() == 1 ? u"finalizer"_s : u"finalizers"_s,
                                             listed(service.finalizers)));
    finding.evidence << u"It was deleted at %1. Until it has gone, no Service of that name can be made."_s.arg(
        formatTime(*service.deleting));
    quoteController(finding, reach.input.snapshot, service);
    finding.advice = u"Fix the controller that owns the finalizer first: check that it runs, and read its log. "
                     "Removing the finalizer by hand can leave the load balancer behind, open and billed."_s;
    return finding;
}

/// An old Service may only just have been made a load balancer.
Time balancerWantedSince(const Service& service, Time now)
{
    JsonParser parser;
    const Result<JsonView> json = parser.parse(service.json.unpacked());
    const std::optional<FieldOwner> owner = json ? findFieldOwner(*json, {"spec", "type"}) : std::nullopt;
    return owner && owner->time && *owner->time <= now + 1min ? std::max(*owner->time, service.created)
                                                              : service.created;
}

std::optional<Finding> judgeAddress(Reachability& reach, const Service& service)
{
    if (!service.awaitsAddress)
        return std::nullopt;
    const Time now = reach.input.now;
    const Time since = balancerWantedSince(service, now);
    const bool fails = !eventsAbout(reach.input.snapshot, service.ref()).isEmpty();
    if (!reach.hasCome(since + (fails ? failingBalancerTime : balancerTime)))
        return std::nullopt;
    Finding finding = unreachableFinding(
        service, Verdict::NoAddress,
        u"Service %1 has had no load balancer address for %2."_s.arg(service.name, describeDuration(now - since)));
    finding.advice = quoteController(finding, reach.input.snapshot, service).isEmpty()
        ? u"Check that a load balancer controller runs in this cluster, and that it serves this Service's class."_s
        : u"Fix what the load balancer's controller reports. It tries again by itself, so do not delete the Service."_s;
    finding.evidence << u"Clients inside the cluster can still use its cluster IP."_s;
    return finding;
}

std::optional<Finding> judgeReadiness(const Reachability& reach, const Service& service, const QList<const Pod*>& pods)
{
    if (service.publishesUnready || std::ranges::any_of(pods, &Pod::isServing))
        return std::nullopt;
    // Without a member that is down, they are starting or restarting.
    for (const Pod* pod : pods) {
        const Finding* down = reach.findingAbout(Rule::MemberDown, *pod);
        if (!down)
            continue;
        Finding finding = unreachableFinding(
            service, Verdict::NoPods,
            u"Service %1 reaches no pod, because %2."_s.arg(
                service.name,
                pods.size() == 1 ? pod->name + " is not Ready" : u"none of its %1 pods is Ready"_s.arg(pods.size())));
        finding.evidence << down->summary;
        finding.advice = u"It will work again once one of them is Ready."_s;
        for (const Pod* selected : pods)
            finding.related << selected->ref();
        finding.cause = down->link();
        return finding;
    }
    return std::nullopt;
}

// Only a name can be checked. A container may listen on a number that it does not declare.
std::optional<Finding> judgePorts(const Service& service, const QList<const Pod*>& pods)
{
    QStringList names;
    QStringList numbers;
    for (const Service::Target& target : service.targets) {
        if (!target.name.isEmpty()
            && std::ranges::none_of(pods, [&](const Pod* pod) { return declaresTarget(*pod, target); })) {
            names << target.name;
            numbers << QString::number(target.port);
        }
    }
    if (names.isEmpty() || service.headless)
        return std::nullopt;
    Finding finding
        = unreachableFinding(service, Verdict::NoPort,
                             u"Service %1 reaches nothing on port %2: none of its pods has a port named %3."_s.arg(
                                 service.name, listed(numbers), listed(names)));
    // Charts and operators often list the port of an exporter that is switched off.
    const auto isMetrics
        = [](const QString& name) { return name.contains("metrics"_L1) || name.contains("exporter"_L1); };
    if (names.size() < service.targets.size() && std::ranges::all_of(names, isMetrics))
        finding.severity = Severity::Info;
    QStringList declared;
    for (const Container& container : pods.first()->containers) {
        for (const Container::Port& port : container.ports)
            declared << (port.name.isEmpty() ? QString::number(port.number)
                                             : u"%1 (%2)"_s.arg(port.name).arg(port.number));
    }
    finding.evidence << u"Pod %1 declares %2."_s.arg(pods.first()->name,
                                                     declared.isEmpty() ? u"no port"_s : listed(declared));
    finding.advice = u"Set the Service's targetPort to a name that the pods declare, or to the port's number."_s;
    finding.related << pods.first()->ref();
    return finding;
}

std::optional<Finding> judgeReach(Reachability& reach, const Service& service)
{
    if (service.deleting)
        return judgeTerminating(reach, service);
    if (service.selector.isEmpty() || service.type == Service::Type::ExternalName)
        return std::nullopt;
    const QList<const Pod*> pods = reach.selection.podsOf(service);
    if (pods.isEmpty())
        return reach.input.snapshot.isKnown(Kind::Pod, service.ns) ? judgeEmptySelection(reach, service) : std::nullopt;
    const bool mayFail = service.awaitsAddress || std::ranges::none_of(pods, &Pod::isServing)
        || std::ranges::any_of(service.targets, [](const Service::Target& target) { return !target.name.isEmpty(); });
    if (!mayFail || !servesMembers(reach, service, pods))
        return std::nullopt;
    if (std::optional<Finding> finding = judgeAddress(reach, service))
        return finding;
    if (!reach.input.snapshot.isKnown(Kind::Pod, service.ns))
        return std::nullopt;
    const std::optional<Finding> unready = judgeReadiness(reach, service, pods);
    return unready ? unready : judgePorts(service, pods);
}

void findUnreachableServices(const RuleInput& input, PartReport& report)
{
    Reachability reach{input, report};
    const bool hasMembers
        = !report.clusters.isEmpty() || !input.snapshot.objects(Kind::StatefulSet, input.ns).isEmpty();
    for (const Service* service : input.snapshot.all<Service>(input.ns)) {
        std::optional<Finding> finding = hasMembers || service->deleting ? judgeReach(reach, *service) : std::nullopt;
        if (!finding)
            continue;
        if (finding->verdict == Verdict::Terminating || finding->verdict == Verdict::NoAddress)
            report.recheckAt(input.now + 1min); // it says for how long
        report.findings.append(*finding);
    }
}

const DeclaredRule serviceUnreachable({.run = findUnreachableServices,
                                       .gives = {Rule::ServiceUnreachable},
                                       .reads = {Kind::Service, Kind::Pod, Kind::StatefulSet},
                                       .stage = RuleStage::Effects});

} // namespace

bool Reachability::isOfDatabase(const Object& object) const
{
    return std::ranges::any_of(input.snapshot.catalogue().operators(), [&](const Operator* candidate) {
        return !candidate->profile().product.isEmpty() && candidate->recognizes(object);
    });
}

bool Reachability::isMember(const Pod& pod) const
{
    // A database's backups and other jobs carry its labels too.
    const QString owner = pod.controller() ? pod.controller()->kind : QString();
    return owner == "StatefulSet"_L1 || (owner != "Job"_L1 && isOfDatabase(pod));
}

const ClusterSummary* Reachability::databaseOf(const Object& object)
{
    if (!membership)
        membership.emplace(input.snapshot, report);
    const qsizetype index = membership->indexOf(object.ref());
    return index < 0 ? nullptr : report.clusters.at(index).get();
}

const Finding* Reachability::findingAbout(Rule rule, const Object& object) const
{
    return firstWhere(report.findings,
                      [&](const Finding& finding) { return finding.rule == rule && finding.object == object.ref(); });
}

Finding unreachableFinding(const Service& service, Verdict verdict, const QString& summary)
{
    return {.rule = Rule::ServiceUnreachable,
            .verdict = verdict,
            .severity = Severity::Warning,
            .object = service.ref(),
            .summary = summary};
}

} // namespace tidewatch::services
