#include "core/report/report.h"

#include "core/operators/cluster_summary.h"

namespace tidewatch {
namespace {

template <typename T, typename Convert>
QJsonArray jsonArrayOf(const QList<T>& items, Convert convert)
{
    QJsonArray array;
    for (const T& item : items)
        array.append(convert(item));
    return array;
}

// QJsonObject drops a key whose value is undefined, and the contract has it always present.
QJsonValue orNull(const QJsonValue& value)
{
    return value.isUndefined() ? QJsonValue() : value;
}

QJsonObject gapJson(const Gap& gap)
{
    return {{"resource", gap.resource->plural},
            {"group", gap.resource->group},
            {"namespace", gap.ns},
            {"reason", gap.reason()},
            {"message", gap.message.isEmpty() ? gap.describe() : gap.message}};
}

QJsonObject memberJson(const MemberSummary& member)
{
    return {{"name", member.name}, {"state", toString(member.state)}, {"reason", member.reason},
            {"role", member.role}, {"store", member.storeId},         {"node", member.node}};
}

QJsonObject componentJson(const ComponentSummary& component)
{
    return {{"name", component.name},
            {"ready", component.ready},
            {"desired", component.desired},
            {"health", toString(component.health)},
            {"reason", component.reason},
            {"tolerates", component.tolerance ? QJsonValue(*component.tolerance) : QJsonValue()},
            {"members", jsonArrayOf(component.members, memberJson)}};
}

QJsonObject clusterJson(const std::shared_ptr<const ClusterSummary>& cluster)
{
    return {{"operator", toString(cluster->operatorType)},
            {"namespace", cluster->object.ns},
            {"name", cluster->object.name},
            {"version", cluster->version},
            {"health", toString(cluster->health)},
            {"reason", cluster->reason},
            {"operatorVersion", cluster->operatorVersion},
            {"storageBytes", cluster->storage().bytes()},
            {"notes", QJsonArray::fromStringList(cluster->notes)},
            {"components", jsonArrayOf(cluster->components, componentJson)}};
}

} // namespace

Report reportOf(const State& state)
{
    Report report{
        .context = state.connection.context, .gaps = state.snapshot.gaps(), .findings = allFindings(state.parts)};
    for (const auto& part : state.parts)
        report.clusters += part->clusters;
    std::ranges::stable_sort(report.clusters, [](const auto& a, const auto& b) {
        return std::tie(a->health, a->object.ns, a->object.name) < std::tie(b->health, b->object.ns, b->object.name);
    });
    return report;
}

QJsonObject toJson(const Report& report)
{
    return {{"schema", reportSchema},
            {"context", report.context},
            {"complete", report.gaps.isEmpty()},
            {"gaps", jsonArrayOf(report.gaps, gapJson)},
            {"clusters", jsonArrayOf(report.clusters, clusterJson)},
            {"findings", jsonArrayOf(report.findings, [](const Finding& finding) { return toJson(finding); })}};
}

QJsonObject toJson(const Finding& finding)
{
    const auto field = [](const FieldAtFault& fault) {
        return QJsonObject{{"path", fault.path},
                           {"desired", orNull(fault.desired)},
                           {"live", orNull(fault.live)},
                           {"manager", fault.manager}};
    };
    const auto writer = [](const Writer& who) { return QJsonObject{{"name", who.name}, {"inferred", who.inferred}}; };
    const auto action = [](const Offer& offer) {
        return QJsonObject{
            {"id", toString(offer.action)}, {"title", offer.title}, {"flags", QJsonArray::fromStringList(offer.flags)}};
    };
    return {{"rule", toString(finding.rule)},
            {"verdict", toString(finding.verdict)},
            {"severity", toString(finding.severity)},
            {"object", toJson(finding.object)},
            {"summary", finding.summary},
            {"evidence", QJsonArray::fromStringList(finding.evidence)},
            {"advice", finding.advice},
            {"fields", jsonArrayOf(finding.fields, field)},
            {"writers", jsonArrayOf(finding.writers, writer)},
            {"count", finding.count},
            {"related", jsonArrayOf(finding.related, [](const ObjectRef& object) { return toJson(object); })},
            {"actions", jsonArrayOf(finding.actions, action)}};
}

QJsonObject toJson(const ObjectRef& object)
{
    return {{"kind", object.kind}, {"namespace", object.ns}, {"name", object.name}, {"uid", object.uid}};
}

} // namespace tidewatch
