#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/kubectl.h"
#include "core/domain/rule.h"
#include "core/mirror/records/node.h"
#include "core/rules/clusters/fatal_line.h"
#include "core/rules/clusters/node_tenant.h"

namespace tidewatch {
namespace {

using Tenants = QList<std::shared_ptr<const NodeTenant>>;

/// "3 members of shop/db and shop/queue"
QString describeTenants(const Tenants& tenants)
{
    QStringList owners = textsOf(tenants, [](const auto& tenant) { return tenant->owner.path(); });
    owners.removeDuplicates();
    return counted(tenants.size(), u"member"_s) + " of " + listed(owners, 3);
}

QStringList podsWithDisks(const Tenants& tenants)
{
    QStringList pods;
    for (const auto& tenant : tenants) {
        if (tenant->diskIsThere)
            pods.append(tenant->pod.path());
    }
    return pods;
}

QString describeCondition(const Condition& condition, const QString& state, Time now)
{
    const QString words = condition.message.isEmpty() ? condition.reason : condition.message;
    return "It has " + state + (condition.since ? " for " + describeDuration(now - *condition.since) : QString())
        + (words.isEmpty() ? u"."_s : ": " + quotation(words));
}

void tellOfLoss(const Node* node, const Tenants& tenants, Time now, Finding& finding)
{
    const QString& name = finding.object.name;
    const QStringList tied = podsWithDisks(tenants);
    finding.verdict = node ? Verdict::NotReady : Verdict::Gone;
    finding.summary = (node ? u"Node %1 is not ready, and holds %2."_s : u"Node %1 is gone, and held %2."_s)
                          .arg(name, describeTenants(tenants));
    finding.evidence = {!node ? u"The cluster has no Node of that name."_s
                              : describeCondition(node->readiness.value_or(Condition()), u"not been ready"_s, now)};
    if (!tied.isEmpty())
        finding.evidence.append(u"Local disks tie %1 to it."_s.arg(listed(tied)));

    finding.advice = node
        ? u"Bring the machine or its kubelet back if you can: its members then return with their data."_s
        : tied.isEmpty()
        ? u"Kubernetes removes its pods within minutes, and they are made again elsewhere."_s
        : u"If the machine still exists, join it again under the same name: its members then return with their data."_s;
    if (node) {
        finding.steps = {
            {u"Find out whether the machine runs, and why its kubelet is silent or unwell."_s,
             kubectl({}, {"describe", "node", name})},
            {u"Only if it is lost for good, and surely off: delete the Node, so that its pods are made again elsewhere."_s,
             kubectl({}, {"delete", "node", name})}};
    }
    if (!tied.isEmpty())
        finding.advice
            += u" A member with a local disk cannot move. Its own finding says whether and how to replace it."_s;
}

void tellOfPressure(const Node& node, const Tenants& tenants, Time now, Finding& finding)
{
    static const StringMap shortages{
        {"MemoryPressure", "memory"}, {"DiskPressure", "disk space"}, {"PIDPressure", "process IDs"}};
    QStringList lacking;
    for (const Condition& pressure : node.pressures) {
        lacking.append(shortages.value(pressure.type));
        finding.evidence.append(describeCondition(pressure, "reported " + pressure.type, now));
    }
    finding.verdict = Verdict::Pressure;
    finding.summary
        = u"Node %1 is short of %2, and may evict %3."_s.arg(node.name, listed(lacking), describeTenants(tenants));
    finding.advice
        = u"Free %1 there, starting with pods that are no database. Restart no member on it meanwhile: the node may not take it back."_s
              .arg(listed(lacking));
    finding.steps = {{u"See what runs there, and what it requests."_s, kubectl({}, {"describe", "node", node.name})}};
}

void findNodeTrouble(const RuleInput& input, PartReport& report)
{
    QMap<QString, Tenants> byNode;
    for (const std::shared_ptr<const PartReport>& part : input.estate) {
        for (const auto& tenant : part->informsCluster ? part->detailsOf<NodeTenant>() : Tenants())
            byNode[tenant->node.name].append(tenant);
    }
    for (const Tenants& tenants : std::as_const(byNode)) {
        Finding finding{.rule = Rule::NodeTrouble, .severity = Severity::Warning, .object = tenants.first()->node};
        for (const auto& tenant : tenants)
            finding.related.append(tenant->pod);
        if (const auto* node = input.snapshot.find<Node>({}, finding.object.name); node && node->ready)
            tellOfPressure(*node, tenants, input.now, finding);
        else
            tellOfLoss(node, tenants, input.now, finding);
        report.findings.append(finding);
        report.recheckAt(input.now + 30s); // its evidence counts minutes
    }
}

const DeclaredRule nodeTrouble({.run = findNodeTrouble,
                                .gives = {Rule::NodeTrouble},
                                .reads = {Kind::Node, Kind::Pod},
                                .reach = RegisteredRule::Reach::Cluster});

} // namespace
} // namespace tidewatch
