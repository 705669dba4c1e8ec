#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/domain/rule.h"
#include "core/rules/services/verdicts.h"

namespace tidewatch::services {
namespace {

void checkService(const RuleInput& input, const Service& service, PartReport& report)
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
        blocked = judgeBlocked(inspection);
        drift = judgeDrift(inspection, blocked && blocked->verdict == Verdict::Blocked);
        for (const Operator* candidate : input.snapshot.catalogue().operators()) {
            for (std::optional<Finding>* finding : {&blocked, &drift}) {
                if (*finding)
                    candidate->adviseOnService(input.snapshot, inspection, **finding);
            }
        }
    }
    if (!blocked && !drift) {
        inspection.diff.fields = {};
        if (inspection.baseline && inspection.baseline->restsOnOwnerAlone && inspection.questions.isEmpty())
            inspection.diff.settledBy = {input.snapshot.find(service.ref()),
                                         input.snapshot.find(inspection.baseline->owner.value_or(ObjectRef()))};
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
        report.questions << inspection.questions;
}

void checkServices(const RuleInput& input, PartReport& report)
{
    QHash<const Object*, std::shared_ptr<const ServiceDiff>> settled;
    const PartReport none;
    for (const auto& diff : (input.earlier ? *input.earlier : none).detailsOf<ServiceDiff>()) {
        if (!diff->settledBy.isEmpty())
            settled.insert(diff->settledBy.first().get(), diff);
    }
    const auto isCurrent = [&input](const ObjectPtr& record) {
        return input.snapshot.find(*record->resource, record->ns, record->name) == record;
    };
    for (const Service* service : input.snapshot.all<Service>(input.ns)) {
        if (const auto known = settled.value(service); known && std::ranges::all_of(known->settledBy, isCurrent))
            report.details << known;
        else
            checkService(input, *service, report);
    }
}

} // namespace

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

QString listFields(const FieldDiffs& rows)
{
    return listed(textsOf(rows, [](const FieldDiff& row) { return row.field.describe(); }), 3);
}

QString spokenValue(const Field& field, const QJsonValue& value)
{
    constexpr qsizetype longest = 80;
    const QString text = value.isUndefined() ? u"unset"_s : displayValue(field, value);
    const QString shortened = text.size() > longest ? text.left(longest) + u'…' : text;
    return value.toString().isEmpty() ? shortened : u'"' + shortened + u'"';
}

const DeclaredRule serviceComparisonRule({.run = checkServices,
                                          .gives = {Rule::ServiceBlocked, Rule::ServiceDrift},
                                          .reads = {Kind::Service},
                                          .topics = {Topic::Services}});

} // namespace tidewatch::services
