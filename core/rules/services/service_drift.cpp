#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/deployer.h"
#include "core/rules/services/verdicts.h"

namespace tidewatch::services {
namespace {

QString describeManager(const FieldDiff& row)
{
    const FieldOwner& owner = row.owner;
    if (owner.manager.isEmpty())
        return {};
    // The time of a contested key moves with every pass.
    const bool dated = owner.time && row.difference != Difference::Contested;
    return u" Its field manager is %1%2."_s.arg(owner.manager,
                                                dated ? ", which last wrote at " + formatTime(*owner.time) : QString());
}

QString describeDrift(const FieldDiff& row, const Baseline& baseline)
{
    const QString field
        = capitalized(row.field.group == Field::Group::Spec ? "field " + row.field.path() : row.field.describe());
    const QString live = spokenValue(row.field, row.live);
    const QString wanted = spokenValue(row.field, row.wanted());
    if (row.live.isUndefined())
        return u"%1 is missing; %2 has it as %3."_s.arg(field, baseline.title, wanted);
    if (row.wanted().isUndefined())
        return u"%1 is %2; %3 does not declare it."_s.arg(field, live, baseline.title) + describeManager(row);
    return u"%1 is %2; %3 has it as %4."_s.arg(field, live, baseline.title, wanted) + describeManager(row);
}

Finding driftFinding(const Inspection& inspection, Verdict verdict, Severity severity, const FieldDiffs& rows)
{
    Finding finding = findingAbout(inspection, Rule::ServiceDrift, verdict, severity, rows);
    for (const FieldDiff& row : rows) {
        if (row.desired != row.live)
            finding.evidence << describeDrift(row, *inspection.baseline);
        const QString& manager = row.owner.manager;
        if (verdict != Verdict::Pending && !manager.isEmpty() && !firstWith(finding.writers, &Writer::name, manager))
            finding.writers.append({manager});
    }
    finding.evidence << inspection.baseline->notes;
    return finding;
}

Finding contestedFinding(const Inspection& inspection, const FieldDiffs& rows, bool blocked)
{
    const Baseline& baseline = *inspection.baseline;
    Finding finding = driftFinding(inspection, Verdict::Contested, Severity::Warning, rows);
    // A removal leaves no trace in managedFields.
    finding.writers.append({baseline.managers.first(), true});

    QStringList controllers;
    for (const FieldDiff& row : rows) {
        if (!row.controller.isEmpty() && !controllers.contains(row.controller))
            controllers << row.controller;
    }
    finding.summary = u"The operator %1 %2 of Service %3 at every sync%4."_s.arg(
        blocked ? u"tries to strip"_s : u"strips"_s, listFields(rows), inspection.service->name,
        controllers.isEmpty() || blocked
            ? u", because %1 does not declare it that way"_s.arg(baseline.title)
            : u", and %1 %2 it back"_s.arg(listed(controllers), controllers.size() == 1 ? u"puts"_s : u"put"_s));
    if (!blocked) {
        finding.evidence << u"While anything puts it back, each sync costs two writes that wake every controller that "
                            "watches Services, and two reads differ only in resourceVersion."_s;
    }

    finding.advice = u"%1 has no field for this Service's labels. Stop whatever adds them."_s.arg(baseline.title);

    return finding;
}

QString adviceOnEdit(const Inspection& inspection)
{
    const Baseline& baseline = *inspection.baseline;
    if (baseline.isOperator()) {
        return u"Restore the declared values. If the change was meant, it can last only in %1, or in a Service of "
               "your own: the operator may undo it at any write."_s.arg(baseline.title);
    }
    if (const std::optional<Deployer> deployer = deployerOf(*inspection.service))
        return u"Restore the declared values. If the change was meant, the lasting fix is in %1."_s.arg(
            deployer->title());
    return u"Restore the declared values. If the change was meant, put it in the manifest and apply that."_s;
}

Finding editedFinding(const Inspection& inspection, const FieldDiffs& rows)
{
    const Baseline& baseline = *inspection.baseline;
    Finding finding = driftFinding(inspection, Verdict::Edited, Severity::Warning, rows);
    finding.summary = u"Someone changed %1 of Service %2 away from %3."_s.arg(listFields(rows),
                                                                              inspection.service->name, baseline.title);
    finding.advice = adviceOnEdit(inspection);
    finding.offer(Action::RestoreFields, "Restore " + counted(rows.size(), u"edited field"_s),
                  trafficRisks(rows).isEmpty() ? QList<Consent>() : QList{consent::risk});
    return finding;
}

Finding pendingFinding(const Inspection& inspection, const FieldDiffs& rows)
{
    const Baseline& baseline = *inspection.baseline;
    Finding finding = driftFinding(inspection, Verdict::Pending, Severity::Info, rows);
    finding.summary = u"%1 has yet to be applied to %2 of Service %3."_s.arg(
        capitalized(baseline.title), listFields(rows), inspection.service->name);
    if (!baseline.isOperator())
        finding.advice = u"Finish the upgrade, or roll the release back."_s;
    else if (!baseline.idle.isEmpty())
        finding.advice = u"It will wait for as long as %1."_s.arg(baseline.idle);
    else
        finding.advice = u"The operator's next sync should do it. If this lasts, read the operator's log."_s;
    return finding;
}

} // namespace

QStringList trafficRisks(const FieldDiffs& edited)
{
    QStringList risks;
    for (const FieldDiff& row : edited) {
        if (row.field.group == Field::Group::Selector)
            risks << u"sends traffic to other pods"_s;
        else if (row.field.isSpec("type"_L1))
            risks << u"changes the type from %1 to %2"_s.arg(row.live.toString(), row.wanted().toString());
        else if (row.field.isWholePort() && row.desired.isUndefined())
            risks << "closes " + row.field.describe();
        else if (row.field.isSpec("externalName"_L1) || row.field.isSpec("externalIPs"_L1))
            risks << "changes " + row.field.path();
    }
    risks.removeDuplicates();
    return risks;
}

std::optional<Finding> judgeDrift(const Inspection& inspection, bool blocked)
{
    if (const FieldDiffs rows = inspection.fields(Difference::Contested); !rows.isEmpty())
        return contestedFinding(inspection, rows, blocked);
    if (const FieldDiffs rows = inspection.fields(Difference::Edited); !rows.isEmpty())
        return editedFinding(inspection, rows);
    if (const FieldDiffs rows = inspection.fields(Difference::Pending); !rows.isEmpty() && !blocked)
        return pendingFinding(inspection, rows);
    return std::nullopt;
}

} // namespace tidewatch::services
