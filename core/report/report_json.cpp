#include "core/report/report.h"

#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/kubectl.h"
#include "core/domain/object_edit.h"
#include "core/report/wording.h"

#include <QJsonArray>
#include <QJsonDocument>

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

QJsonArray gapsJson(const Reports& reports)
{
    QJsonArray gaps;
    for (const Report& report : reports) {
        if (const std::optional<Error>& failure = report.failure)
            gaps.append(QJsonObject{{"context", report.context},
                                    {"resource", "*"},
                                    {"group", "*"},
                                    {"namespace", ""},
                                    {"reason", failure->kind == Error::Kind::Forbidden ? "forbidden" : "missing"},
                                    {"message", failure->message()}});
        for (const Gap& gap : report.gaps)
            gaps.append(QJsonObject{{"context", report.context},
                                    {"resource", gap.resource->plural},
                                    {"group", gap.resource->group},
                                    {"namespace", gap.ns},
                                    {"reason", gap.reason()},
                                    {"message", gap.message.isEmpty() ? gap.describe() : gap.message}});
    }
    return gaps;
}

QJsonObject memberJson(const MemberSummary& member)
{
    // A large estate has thousands, and Qt is quickest with Latin-1 keys in order.
    QJsonObject json;
    json.insert("name"_L1, member.name);
    json.insert("node"_L1, member.node);
    json.insert("reason"_L1, member.reason);
    json.insert("role"_L1, member.role);
    json.insert("state"_L1, toString(member.state));
    json.insert("store"_L1, member.storeId);
    return json;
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

QJsonObject pendingChangeJson(const PendingChange& change)
{
    return {{"type", toString(change.type)},
            {"component", change.component},
            {"from", change.from},
            {"to", change.to},
            {"summary", capitalized(change.clause) + u'.'},
            {"irreversible", change.irreversible},
            {"claims", jsonArrayOf(change.claims, [](const ObjectRef& claim) { return claim.name; })},
            {"waitsFor", change.waitsFor ? QJsonValue(toJson(*change.waitsFor)) : QJsonValue()}};
}

QJsonObject clusterJson(const Reported<ClusterSummary>& reported)
{
    const ClusterSummary* cluster = reported.item;
    return {{"context", reported.report->context},
            {"operator", cluster->operatorId()},
            {"namespace", cluster->object.ns},
            {"name", cluster->object.name},
            {"version", cluster->version},
            {"wantedVersion", cluster->wantedVersion},
            {"health", toString(cluster->health)},
            {"reason", cluster->reason},
            {"operatorVersion", cluster->operatorVersion},
            {"storageBytes", cluster->storage().bytes()},
            {"notes", QJsonArray::fromStringList(cluster->notes)},
            {"pendingChanges", jsonArrayOf(cluster->pending.changes, pendingChangeJson)},
            {"pendingGaps", QJsonArray::fromStringList(cluster->pending.gaps)},
            {"components", jsonArrayOf(cluster->components, componentJson)}};
}

QJsonObject findingJson(const Reported<Finding>& reported)
{
    QJsonObject json = toJson(*reported.item, reported.report->connectionFlags);
    json["context"] = reported.report->context;
    return json;
}

QJsonObject contextJson(const Report& report)
{
    return {{"name", report.context},
            {"server", report.server},
            {"serverVersion", report.serverVersion},
            {"source", report.source},
            {"namespaces", QJsonArray::fromStringList(report.namespaces)},
            {"read", !report.failure},
            {"complete", report.isComplete()}};
}

} // namespace

QJsonObject toJson(const Reports& reports)
{
    QJsonObject json{{"schema", reportSchema},
                     {"context", reports.size() == 1 ? reports.first().context : QString()},
                     {"contexts", jsonArrayOf(reports, contextJson)},
                     {"complete", std::ranges::all_of(reports, &Report::isComplete)},
                     {"gaps", gapsJson(reports)},
                     {"clusters", jsonArrayOf(clustersIn(reports), clusterJson)},
                     {"findings", jsonArrayOf(findingsIn(reports), findingJson)}};
    if (const QStringList notes = report::describeNotes(reports); !notes.isEmpty())
        json["notes"] = QJsonArray::fromStringList(notes);
    return json;
}

QJsonObject toJson(const Report& report)
{
    return toJson(Reports{report});
}

QJsonObject toJson(const Finding& finding, const QStringList& connection)
{
    const auto step = [&connection](const ManualStep& manual) {
        return QJsonObject{{"text", manual.text}, {"command", commandOf(manual, connection)}};
    };
    const std::optional<FindingLink>& cause = finding.cause;
    const auto field = [](const FieldAtFault& fault) {
        return QJsonObject{{"path", fault.path},
                           {"desired", orNull(maskedAt(fault.path, fault.desired))},
                           {"live", orNull(maskedAt(fault.path, fault.live))},
                           {"manager", fault.manager}};
    };
    const auto writer = [](const Writer& who) { return QJsonObject{{"name", who.name}, {"inferred", who.inferred}}; };
    const auto action = [](const Offer& offer) {
        return QJsonObject{{"id", toString(offer.request.action)},
                           {"title", offer.title},
                           {"flags", QJsonArray::fromStringList(optionFlags(offer.consented()))}};
    };
    QJsonObject json{{"rule", toString(finding.rule)},
                     {"verdict", toString(finding.verdict)},
                     {"severity", toString(finding.severity)},
                     {"object", toJson(finding.object)},
                     {"summary", finding.summary},
                     {"evidence", QJsonArray::fromStringList(finding.evidence)},
                     {"advice", finding.advice},
                     {"steps", jsonArrayOf(finding.steps, step)},
                     {"cause",
                      cause
                          ? QJsonValue(QJsonObject{{"rule", toString(cause->rule)}, {"object", toJson(cause->object)}})
                          : QJsonValue()},
                     {"fields", jsonArrayOf(finding.fields, field)},
                     {"writers", jsonArrayOf(finding.writers, writer)},
                     {"count", finding.count},
                     {"related", jsonArrayOf(finding.related, [](const ObjectRef& object) { return toJson(object); })},
                     {"actions", jsonArrayOf(finding.actions, action)}};
    if (const auto* patch = finding.detailAs<PatchForGit>())
        json["patch"] = patch->yaml;
    return json;
}

QJsonObject toJson(const ObjectRef& object)
{
    return {{"kind", object.kind}, {"namespace", object.ns}, {"name", object.name}, {"uid", object.uid}};
}

QString jsonText(const QJsonObject& document)
{
    // Qt escapes only the first 32 control characters. The others are spelt as JSON spells them.
    return withControlsSpeltOut(QString::fromUtf8(QJsonDocument(masked(document)).toJson()));
}

} // namespace tidewatch
