#include "core/base/text.h"
#include "core/domain/action_request.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/kubectl.h"
#include "core/report/markup.h"
#include "core/report/story_wording.h"
#include "core/report/timeline_report.h"
#include "core/report/wording.h"
#include "core/rules/claims/leftover.h"
#include "core/rules/services/service_diff.h"

namespace tidewatch::report {
namespace {

constexpr int sectionLevel = 2;
constexpr int findingLevel = 3;
constexpr int partLevel = 4;

Text badgeOf(Severity severity)
{
    const Look look = severity == Severity::Critical ? Look::Critical
        : severity == Severity::Warning              ? Look::Warning
                                                     : Look::Info;
    return {capitalized(toString(severity)), look};
}

Look lookOf(Health health)
{
    switch (health) {
    case Health::Down: return Look::Critical;
    case Health::Degraded:
    case Health::Unknown: return Look::Warning;
    case Health::Changing:
    case Health::Suspended: return Look::Info;
    case Health::Healthy: break;
    }
    return Look::Good;
}

QString ruleAndVerdict(const Finding& finding)
{
    return toString(finding.rule) + ": " + toString(finding.verdict);
}

void writeContexts(Markup& markup, const Reports& reports)
{
    QList<TableRow> rows;
    for (const Report& report : reports) {
        const Text state = report.failure ? Text{u"not read"_s, Look::Critical}
            : report.gaps.isEmpty()       ? Text{u"complete"_s, Look::Good}
                                          : Text{u"incomplete"_s, Look::Warning};
        rows.append({Text{report.context, Look::Strong}, Text{report.server, Look::Code}, Text{report.serverVersion},
                     Text{report.failure ? QString() : describeScope(report)}, Text{formatTime(report.time)}, state});
    }
    markup.table({"Context", "Server", "Kubernetes", "Scope", "Time", "Scan"}, rows);
    for (const Report& report : reports) {
        if (!report.source.isEmpty())
            markup.paragraph({{report.source}});
    }
}

void writeGaps(Markup& markup, const Reports& reports)
{
    const QStringList gaps = describeGaps(reports);
    if (gaps.isEmpty())
        return;
    markup.heading(sectionLevel, {{u"This report is incomplete"_s}});
    markup.paragraph({{QString::fromLatin1(gapsLead)}});
    markup.bullets(gaps);
    if (const QString advice = adviceOnGaps(reports); !advice.isEmpty())
        markup.paragraph({{advice}});
}

void writeWhatWasRead(Markup& markup, const Reports& reports)
{
    writeContexts(markup, reports);
    writeGaps(markup, reports);
    if (const QStringList notes = describeNotes(reports); !notes.isEmpty())
        markup.bullets(notes);
}

void writeClusters(Markup& markup, const Reports& reports)
{
    markup.heading(sectionLevel, {{u"Databases"_s}});
    const ClusterTable table = clusterTableOf(reports);
    if (table.rows.isEmpty())
        return markup.paragraph({{QString::fromLatin1(noClusters)}});
    QList<TableRow> rows;
    for (const ClusterTable::Row& row : table.rows) {
        TableRow& cells = rows.emplace_back();
        for (const QString& cell : row.cells)
            cells.append(Text{cell, cells.size() == table.healthColumn ? lookOf(row.cluster->health) : Look::Plain});
    }
    markup.table(table.header, rows);
    if (!table.remarks.isEmpty())
        markup.bullets(table.remarks);
}

void writeIndex(Markup& markup, const QList<Reported<Finding>>& findings)
{
    QList<TableRow> rows;
    for (int number = 0; const auto& [report, finding] : findings)
        rows.append({badgeOf(finding->severity), Text{report->context},
                     Text{finding->object.describe(), Look::Plain, ++number}, Text{ruleAndVerdict(*finding)}});
    markup.table({"Severity", "Context", "Object", "Verdict"}, rows);
}

void writeRemedy(Markup& markup, const Report& report, const Finding& finding)
{
    if (finding.advice.isEmpty() && finding.actions.isEmpty() && finding.steps.isEmpty())
        return;
    markup.heading(partLevel, {{u"What to do"_s}});
    if (!finding.advice.isEmpty())
        markup.paragraph({{finding.advice}});
    for (int number = 0; const ManualStep& step : finding.steps) {
        markup.paragraph({{u"Step %1:"_s.arg(++number), Look::Strong}, {step.text}});
        if (!step.command.isEmpty())
            markup.code({commandOf(step, report.connectionFlags)});
    }
    for (const Offer& offer : finding.actions) {
        markup.paragraph({{offer.title + u':'}});
        markup.code({fixCommand(offer.consented(), report.connectionFlags)});
    }
    const auto* diff = finding.detailAs<services::ServiceDiff>();
    if (diff && finding.rule == Rule::ServiceBlocked && !diff->separateManifest.isEmpty()) {
        markup.paragraph({{u"A separate Service for the same pods:"_s}});
        markup.code(diff->separateManifest.trimmed().split(u'\n'));
    }
}

/// Each cause is followed by its effects.
void writeFindings(Markup& markup, const Reports& reports)
{
    QList<Reported<Finding>> findings;
    for (const auto& [report, incident] : incidentsIn(reports)) {
        for (const Finding* finding : QList{incident.cause} + incident.effects)
            findings.append({report, finding});
    }
    if (!findings.isEmpty())
        markup.heading(sectionLevel, {{u"Findings"_s}});
    if (findings.size() > 1)
        writeIndex(markup, findings);
    for (int number = 0; const auto& [report, finding] : findings) {
        markup.beginCard(++number, badgeOf(finding->severity).look);
        writeFinding(markup, *report, *finding);
        markup.endCard();
    }
}

void writeTextTable(Markup& markup, const QString& title, const TextTable& table)
{
    if (table.rows.isEmpty())
        return;
    QList<TableRow> rows;
    for (const QStringList& cells : table.rows) {
        TableRow& row = rows.emplace_back();
        for (const QString& cell : cells)
            row.append(Text{cell});
    }
    markup.heading(sectionLevel, {{title}});
    markup.table(table.header, rows);
}

} // namespace

QString titleOfReports(const Reports& reports)
{
    QStringList names;
    for (const Report& report : reports)
        names.append(report.context);
    return "Tidewatch report: " + listed(names, 3);
}

void writeFinding(Markup& markup, const Report& report, const Finding& finding)
{
    markup.heading(findingLevel, {badgeOf(finding.severity), {finding.object.describe()}});
    markup.paragraph({{finding.summary}});
    markup.paragraph({{ruleAndVerdict(finding) + ", in context", Look::Muted},
                      {report.context, Look::Code},
                      {"at " + formatTime(report.time) + u'.', Look::Muted},
                      {report.source, Look::Muted}});
    if (const std::optional<FindingLink>& cause = finding.cause)
        markup.paragraph(
            {{u"It follows from the %1 finding on %2."_s.arg(toString(cause->rule), cause->object.describe())}});
    writePicture(markup, finding, report.time);

    // A leftover's checklist is its evidence.
    QStringList evidence = finding.evidence;
    if (const auto* leftover = finding.detailAs<Leftover>()) {
        for (const QString& check : leftover->evidence())
            evidence.removeOne(check);
    }
    if (!evidence.isEmpty()) {
        markup.heading(partLevel, {{u"How we know"_s}});
        markup.bullets(evidence);
    }
    writeRemedy(markup, report, finding);

    QStringList related;
    for (const ObjectRef& object : finding.related)
        related.append(object.describe());
    constexpr qsizetype mostRelated = 12;
    if (!related.isEmpty())
        markup.paragraph({{"Related: " + listed(related, mostRelated), Look::Muted}});
}

void writeStory(Markup& markup, const Story& story, const timeline::Excerpt& past)
{
    const Reports reports{story.report};
    markup.heading(1, {{story.subject.describe()}});
    markup.paragraph({{verdictOf(story), Look::Strong}});
    writeWhatWasRead(markup, reports);
    if (!story.report.clusters.isEmpty())
        writeClusters(markup, reports);
    writeTextTable(markup, u"Members"_s, memberTableOf(story));
    writeFindings(markup, reports);
    writeTextTable(markup, u"Events"_s, eventTableOf(story));
    for (const Story::Log& log : story.logs()) {
        markup.heading(sectionLevel, {{titleOfLog(log.of)}});
        markup.code(endOfLog(log));
    }
    writeExcerpt(markup, past, sectionLevel, u"The last day"_s);
}

void writeReports(Markup& markup, const Reports& reports)
{
    markup.heading(1, {{titleOfReports(reports)}});
    const bool complete = std::ranges::all_of(reports, &Report::isComplete);
    markup.paragraph({{tally(reports) + (complete ? "" : " Not every check could run."), Look::Strong}});
    writeWhatWasRead(markup, reports);
    writeClusters(markup, reports);

    writeFindings(markup, reports);

    const bool watched = std::ranges::any_of(reports, &Report::watched);
    markup.paragraph(
        {{u"Written by Tidewatch " TIDEWATCH_VERSION "."_s, Look::Muted},
         {watched ? QString() : u"Nothing was watched, so this report cannot show churn."_s, Look::Muted}});
}

} // namespace tidewatch::report
