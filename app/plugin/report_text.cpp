#include "app/plugin/report_text.h"

#include "core/domain/action_request.h"
#include "core/domain/cluster_summary.h"
#include "core/report/wording.h"

namespace tidewatch::plugin {
namespace {

Style styleOf(Severity severity)
{
    return severity == Severity::Critical ? Style::Red : severity == Severity::Warning ? Style::Yellow : Style::Blue;
}

Style styleOf(Health health)
{
    switch (health) {
    case Health::Down: return Style::Red;
    case Health::Degraded:
    case Health::Unknown: return Style::Yellow;
    case Health::Changing: return Style::Blue;
    case Health::Suspended: return Style::Dim;
    case Health::Healthy: break;
    }
    return Style::Green;
}

void printContext(const Report& scanned)
{
    out().print({{scanned.context, Style::Bold},
                 scanned.failure
                     ? Span("  could not be read", Style::Yellow)
                     : Span(u"  %1, %2"_s.arg(scanned.server, report::describeScope(scanned)), Style::Dim)});
}

void printClusters(const Reports& reports)
{
    report::ClusterTable table = report::clusterTableOf(reports);
    if (table.rows.isEmpty()) {
        out().paragraph("", report::noClusters);
        return;
    }
    for (QString& title : table.header)
        title = title.toUpper();
    QList<Line> rows;
    for (const report::ClusterTable::Row& row : std::as_const(table.rows)) {
        rows.append(Line(row.cells.begin(), row.cells.end()));
        rows.last()[table.healthColumn].style = styleOf(row.cluster->health);
    }
    out().table(table.header, rows);

    if (!table.remarks.isEmpty())
        out().print();
    for (const QString& remark : std::as_const(table.remarks))
        out().paragraph("", remark);
}

void printFinding(const Finding& finding, const QString& contextLead, const QStringList& connectionFlags)
{
    out().print();
    out().print({{toString(finding.severity).toUpper().leftJustified(10), styleOf(finding.severity)},
                 {contextLead + finding.object.kind + u' ' + finding.object.path(), Style::Bold},
                 {u"  %1: %2"_s.arg(toString(finding.rule), toString(finding.verdict)), Style::Dim}});
    out().paragraph("  ", finding.summary);
    for (const QString& fact : finding.evidence)
        out().paragraph("    - ", {fact, Style::Dim});
    if (!finding.advice.isEmpty())
        out().paragraph("  ", finding.advice);
    printOffers(out(), finding, connectionFlags);
}

void printGaps(const Reports& reports)
{
    const QStringList gaps = report::describeGaps(reports);
    if (gaps.isEmpty())
        return;
    out().print();
    out().paragraph({"INCOMPLETE  ", Style::Yellow}, report::gapsLead);
    for (const QString& gap : gaps)
        out().paragraph("    - ", gap);
    if (const QString advice = report::adviceOnGaps(reports); !advice.isEmpty())
        out().paragraph("  ", advice);
}

} // namespace

void printOffers(const Console& console, const Finding& finding, const QStringList& connectionFlags)
{
    for (const Offer& offer : finding.actions) {
        console.paragraph("  ", offer.title + u':');
        console.print({"    ", {fixCommand(offer.consented(), connectionFlags), Style::Green}});
    }
}

void printReports(const Reports& reports)
{
    for (const Report& scanned : reports)
        printContext(scanned);
    out().print();
    printClusters(reports);
    for (const auto& [scanned, finding] : findingsIn(reports))
        printFinding(*finding, reports.size() > 1 ? scanned->context + ": " : QString(), scanned->connectionFlags);
    printGaps(reports);
    const QStringList notes = report::describeNotes(reports);
    if (!notes.isEmpty())
        out().print();
    for (const QString& note : notes)
        out().paragraph({"note: ", Style::Yellow}, note);
    out().print();
    const bool couldWatch = std::ranges::none_of(
        reports, [](const Report& scanned) { return scanned.watched || !scanned.source.isEmpty(); });
    out().print({{report::tally(reports), Style::Bold},
                 {couldWatch ? " To see churn too, add --watch-for 90s." : "", Style::Dim}});
}

} // namespace tidewatch::plugin
