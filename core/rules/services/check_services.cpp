#include "core/base/text.h"
#include "core/operators/tidb_v1/services.h"
#include "core/rules/services/verdicts.h"

namespace tidewatch {

void checkServices(const RuleInput& input, PartReport& report)
{
    using namespace services;
    for (const Service* service : input.snapshot.all<Service>(input.ns)) {
        Inspection inspection = inspect(input.snapshot, *service, input.settings);
        std::optional<Finding> blocked;
        std::optional<Finding> drift;
        if (inspection.baseline && !service->deleting) {
            if (const std::optional<Time> until = recallStrippedKeys(inspection, input.snapshot, input.now))
                report.recheckAt(*until);
            blocked = judgeBlocked(inspection, input.snapshot);
            drift = judgeDrift(inspection, input.snapshot, blocked && blocked->verdict == Verdict::Blocked);
        }
        const DetailPtr detail = std::make_shared<const ServiceDiff>(std::move(inspection.diff));
        for (const std::optional<Finding>& finding : {blocked, drift}) {
            if (finding) {
                report.findings << *finding;
                report.findings.last().detail = detail;
            }
        }
        report.details << detail;
        if (!service->deleting)
            report.probes << inspection.probes;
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

Offer unmanageOffer(const TidbCluster& cluster)
{
    return {Action::UnmanageService, u"Stop TidbCluster %1 from managing the Service"_s.arg(cluster.name)};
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
