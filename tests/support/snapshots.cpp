#include "tests/support/snapshots.h"

#include "core/mirror/records/surveyed.h"
#include "core/operators/catalogue.h"

#include <QJsonDocument>

namespace tidewatch::testing {
namespace {

ObjectPtr putDecoded(Snapshot& snapshot, const QJsonObject& object, KeepJson keep)
{
    static thread_local JsonParser parser;
    const JsonView json = *parser.parse(QJsonDocument(object).toJson(QJsonDocument::Compact));
    const QString group = object["apiVersion"].toString().section(u'/', -2, -2);
    ObjectPtr record;
    const QString kind = object["kind"].toString();
    // An operator's Deployment is in two lists.
    for (const Resource* resource : standardCatalogue().resources()) {
        if (resource->apiKind != kind || resource->group != group || !resource->selects(json))
            continue;
        const ObjectPtr decoded = decodeObject(*resource, json, keep);
        snapshot.put(decoded);
        record = record ? record : decoded;
    }
    if (const Resource* other = standardCatalogue().find(group, kind); other && other->kind == Kind::Other) {
        record = decodeObject(*other, json, keep);
        snapshot.put(record);
    }
    if (!record && standardCatalogue().isCustom(group, kind) && json["metadata"]["namespace"]) {
        record = decodeObject(customResource(group, kind.toLower() + u's', kind), json, keep);
        snapshot.put(record);
    }
    return record;
}

QStringList gistOf(const PartReports& reports, bool withWords)
{
    QStringList lines;
    for (const Finding& finding : allFindings(reports)) {
        lines << finding.id() << toString(finding.verdict) << toString(finding.severity);
        if (withWords)
            lines << finding.summary << finding.evidence << finding.advice;
    }
    return lines;
}

} // namespace

Snapshot snapshotOf(const QList<QJsonObject>& objects)
{
    Snapshot snapshot(standardCatalogue());
    QList<kube::ApiResource> served;
    for (const Resource* resource : standardCatalogue().resources()) {
        snapshot.setCoverage(*resource, {}, {.state = Coverage::State::Live});
        served.append({resource->group, resource->versions.first(), resource->plural, resource->apiKind,
                       resource->scope != Resource::Scope::Cluster});
    }
    for (const Resource* resource : surveyedResources())
        snapshot.setCoverage(*resource, {}, {.state = Coverage::State::Live});
    for (const QJsonObject& object : objects) {
        const ObjectPtr record = putDecoded(snapshot, object, KeepJson::IfNeeded);
        if (record && record->resource->versions.size() > 1)
            served[standardCatalogue().resources().indexOf(record->resource)].version
                = object["apiVersion"].toString().section(u'/', -1);
    }
    snapshot.setServed(served);
    return snapshot;
}

Snapshot snapshotOfEstate(const fixtures::Estate& estate)
{
    QList<QJsonObject> objects;
    for (const fixtures::Manifest& object : estate)
        objects.append(object.json());
    return snapshotOf(objects);
}

Snapshot withGap(const Snapshot& whole, Kind kind, Coverage::State state)
{
    Snapshot snapshot = whole;
    for (const Resource* resource : standardCatalogue().resources() + surveyedResources()) {
        if (resource->kind != kind)
            continue;
        snapshot.setCoverage(*resource, {}, {.state = state});
        if (state != Coverage::State::Stale) {
            for (const ObjectPtr& object : snapshot.collection(*resource, {}))
                snapshot.remove(object);
        }
    }
    // Each custom kind has a resource of its own.
    for (const QString& ns :
         kind == Kind::Custom && state != Coverage::State::Stale ? whole.namespaces() : QStringList()) {
        for (const Object* object : whole.objects(kind, ns))
            snapshot.remove(whole.find(*object->resource, ns, object->name));
    }
    return snapshot;
}

ObjectPtr putObject(Snapshot& snapshot, const QJsonObject& object)
{
    return putDecoded(snapshot, object, KeepJson::Always);
}

PartReports analyzeAndAge(const Snapshot& snapshot, Time now, const RuleSettings& settings)
{
    PartReports reports = analyze(snapshot, now, settings);
    Time rerun = now + 1000h;
    for (const auto& report : std::as_const(reports))
        rerun = std::min(rerun, report->validUntil.value_or(rerun));
    // Words that count minutes may lag by one.
    const bool withWords = rerun > now + 5min;
    const QStringList aged = gistOf(analyze(snapshot, std::max(now, rerun - 1ms), settings), withWords);
    if (aged != gistOf(reports, withWords))
        throw std::runtime_error("with time alone the findings became " + aged.join(" | ").toStdString());
    return reports;
}

QList<Finding> findingsOf(Rule rule, const Snapshot& snapshot, Time now, const RuleSettings& settings)
{
    QList<Finding> findings = allFindings(analyzeAndAge(snapshot, now, settings));
    findings.removeIf([rule](const Finding& finding) { return finding.rule != rule; });
    return findings;
}

PlanInput planInputOf(const ActionRequest& request, const Snapshot& snapshot, Time now)
{
    return {.request = request, .snapshot = snapshot, .findings = allFindings(analyze(snapshot, now)), .now = now};
}

} // namespace tidewatch::testing
