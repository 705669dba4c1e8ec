#include "core/base/text.h"
#include "core/operators/tidb_v1/services.h"
#include "core/rules/services/verdicts.h"

namespace tidewatch {

namespace services {
namespace {

/// The records that decide all that is said of a Service, if they are known to be few. A TidbCluster and its Service
/// are enough, except for a load balancer, whose class depends on the operator's version too.
QList<ObjectPtr> decidingRecords(const Snapshot& snapshot, const Service& service)
{
    const TidbCluster* cluster = service.controller() ? tidb_v1::clusterOf(snapshot, service) : nullptr;
    if (!cluster || service.type == Service::Type::LoadBalancer)
        return {};
    return {snapshot.find(*service.resource, service.ns, service.name),
            snapshot.find(*cluster->resource, cluster->ns, cluster->name)};
}

void checkService(const RuleInput& input, const Service& service, const QList<ObjectPtr>& deciding, PartReport& report)
{
    const bool recent = changedJustNow(service, input.snapshot, input.now);
    Inspection inspection = inspect(input.snapshot, service, input.settings, recent ? Rows::All : Rows::IfAnyDiffers);

    std::optional<Finding> blocked;
    std::optional<Finding> drift;
    if (inspection.baseline && !service.deleting) {
        if (const std::optional<Time> until = recallStrippedKeys(inspection, input.snapshot, input.now))
            report.recheckAt(*until);
        // A node port can be taken or freed in any namespace.
        if (!inspection.wantedPorts.isEmpty())
            report.recheckAt(input.now + 10s);
        blocked = judgeBlocked(inspection, input.snapshot);
        drift = judgeDrift(inspection, input.snapshot, blocked && blocked->verdict == Verdict::Blocked);
    }
    if (!blocked && !drift) {
        inspection.diff.fields = {};
        if (inspection.baseline && inspection.baseline->source == Baseline::Source::TidbCluster
            && inspection.probes.isEmpty())
            inspection.diff.settledBy = deciding;
    }

    const DetailPtr detail = std::make_shared<const ServiceDiff>(std::move(inspection.diff));
    for (const std::optional<Finding>& finding : {blocked, drift}) {
        if (finding) {
            report.findings << *finding;
            report.findings.last().detail = detail;
        }
    }
    report.details << detail;
    if (!service.deleting)
        report.probes << inspection.probes;
}

} // namespace
} // namespace services

void checkServices(const RuleInput& input, PartReport& report)
{
    using namespace services;
    QHash<const Object*, std::shared_ptr<const ServiceDiff>> settled;
    const PartReport none;
    for (const auto& diff : (input.earlier ? *input.earlier : none).detailsOf<ServiceDiff>()) {
        if (!diff->settledBy.isEmpty())
            settled.insert(diff->settledBy.first().get(), diff);
    }
    for (const Service* service : input.snapshot.all<Service>(input.ns)) {
        const QList<ObjectPtr> deciding = decidingRecords(input.snapshot, *service);
        if (const auto known = settled.value(service); known && known->settledBy == deciding)
            report.details << known;
        else
            checkService(input, *service, deciding, report);
    }
}

namespace services {

const TidbCluster* declaringCluster(const Inspection& inspection, const Snapshot& snapshot)
{
    if (!inspection.baseline || inspection.baseline->source != Baseline::Source::TidbCluster)
        return nullptr;
    const TidbCluster* cluster = tidb_v1::clusterOf(snapshot, *inspection.service);
    return cluster && tidb_v1::isTidbService(*cluster, *inspection.service) ? cluster : nullptr;
}

Finding findingAbout(const Inspection& inspection, Rule rule, Verdict verdict, Severity severity,
                     const FieldDiffs& atFault)
{
    const auto orNull = [](const QJsonValue& value) { return value.isUndefined() ? QJsonValue() : value; };
    Finding finding{.rule = rule, .verdict = verdict, .severity = severity, .object = inspection.service->ref()};
    for (const FieldDiff& row : atFault)
        finding.fields.append({row.field.path(), orNull(row.wanted()), orNull(row.live), row.owner.manager});
    if (inspection.baseline->owner)
        finding.related << *inspection.baseline->owner;
    return finding;
}

void offerUnmanaging(Finding& finding, const TidbCluster& cluster)
{
    finding.offer(Action::UnmanageService, u"Stop TidbCluster %1 from managing the Service"_s.arg(cluster.name));
}

QString listFields(const FieldDiffs& rows)
{
    QStringList names;
    for (const FieldDiff& row : rows)
        names << row.field.describe();
    return listed(names, 3);
}

QString spokenValue(const Field& field, const QJsonValue& value)
{
    constexpr qsizetype longest = 80;
    const QString text = value.isUndefined() ? u"unset"_s : displayValue(field, value);
    const QString shortened = text.size() > longest ? text.left(longest) + u'…' : text;
    return value.toString().isEmpty() ? shortened : u'"' + shortened + u'"';
}

} // namespace services
} // namespace tidewatch
