#include "app/plugin/report_text.h"

#include "core/domain/action_request.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/kubectl.h"
#include "core/operators/catalogue.h"
#include "core/report/story_wording.h"
#include "core/report/wording.h"
#include "core/rules/claims/leftover.h"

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

void printClusters(const Reports& reports)
{
    const report::ClusterTable table = report::clusterTableOf(reports);
    if (table.rows.isEmpty()) {
        out().paragraph("", report::noClusters);
        return;
    }
    QList<Line> rows;
    for (const report::ClusterTable::Row& row : table.rows) {
        rows.append(Line(row.cells.begin(), row.cells.end()));
        rows.last()[table.healthColumn].style = styleOf(row.cluster->health);
    }
    out().table(table.header, rows);

    if (!table.remarks.isEmpty())
        out().print();
    for (const QString& remark : table.remarks)
        out().paragraph("", remark);
}

void printHead(const Finding& finding, Severity severity, const QString& contextLead)
{
    out().print();
    out().print({{toString(severity).toUpper().leftJustified(10), styleOf(severity)},
                 {contextLead + finding.object.describe(), Style::Bold},
                 {u"  %1: %2"_s.arg(toString(finding.rule), toString(finding.verdict)), Style::Dim}});
    out().paragraph("  ", finding.summary);
}

void printInFull(const Finding& finding, const QStringList& connectionFlags)
{
    printHead(finding, finding.severity, {});
    for (const QString& fact : finding.evidence)
        out().paragraph("    - ", {fact, Style::Dim});
    if (!finding.advice.isEmpty())
        out().paragraph("  ", finding.advice);
    printSteps(finding.steps, connectionFlags);
    printOffers(out(), finding.actions, connectionFlags);
}

/// The first few facts. A leftover's are its checks, and its summary has the one that decides.
QStringList chiefEvidence(const Finding& finding)
{
    constexpr qsizetype mostFacts = 3;
    return finding.detailAs<Leftover>() ? QStringList() : finding.evidence.mid(0, mostFacts);
}

QString explainCommandFor(const Finding& finding, const Report& scanned)
{
    const ObjectRef& object = finding.object;
    const Resource* resource = standardCatalogue().find(object.group, object.kind);
    if (!resource)
        return {};
    QString type = resource->shortName.isEmpty() ? resource->qualifiedName() : resource->shortName;
    if (resource->kind == Kind::Pod || resource->kind == Kind::Node)
        type = object.kind.toLower();
    QStringList words{"tidewatch", "explain", type + u'/' + object.name};
    // What holds the disk that a claim waits for may be in any namespace.
    if (finding.rule == Rule::StarvedClaim && scanned.namespaces.isEmpty())
        words << "-A";
    else if (!object.ns.isEmpty())
        words << "-n" << object.ns;
    return commandOf({{}, kubectl({}, words)}, scanned.readFlags);
}

/// What is on offer for its cause and for the effects, each once.
QList<Offer> offersFor(const Incident& incident)
{
    QList<Offer> all = incident.cause->actions;
    for (const Finding* effect : incident.effects) {
        for (const Offer& offer : effect->actions) {
            const auto isSame = [&offer](const Offer& other) {
                return other.request.action == offer.request.action && other.request.target == offer.request.target;
            };
            if (std::ranges::none_of(all, isSame))
                all.append(offer);
        }
    }
    return all;
}

void printInShort(const Incident& incident, const Report& scanned, const QString& contextLead)
{
    constexpr qsizetype mostEffects = 6;
    const Finding& cause = *incident.cause;
    const QStringList facts = chiefEvidence(cause);
    printHead(cause, incident.severity, contextLead);
    for (const QString& fact : facts)
        out().paragraph("    - ", {fact, Style::Dim});
    for (const Finding* effect : incident.effects.mid(0, mostEffects))
        out().paragraph({"    so: ", styleOf(effect->severity)}, effect->summary);
    if (incident.effects.size() > mostEffects)
        out().print({{u"    and %1 more"_s.arg(incident.effects.size() - mostEffects), Style::Dim}});
    if (!cause.advice.isEmpty())
        out().paragraph("  ", cause.advice);
    printOffers(out(), offersFor(incident), scanned.connectionFlags);

    const bool hasMore = !cause.steps.isEmpty() || !incident.effects.isEmpty() || cause.rule == Rule::MemberDown
        || (facts.size() < cause.evidence.size() && !facts.isEmpty());
    if (const QString command = hasMore ? explainCommandFor(cause, scanned) : QString(); !command.isEmpty())
        out().print({"  More: ", {command, Style::Green}});
}

void printTextTable(const report::TextTable& table)
{
    if (table.rows.isEmpty())
        return;
    QList<Line> rows;
    for (const QStringList& cells : table.rows)
        rows.append(Line(cells.begin(), cells.end()));
    out().print();
    out().table(table.header, rows);
}

void printNotes(const Reports& reports)
{
    const QStringList notes = report::describeNotes(reports);
    if (!notes.isEmpty())
        out().print();
    for (const QString& note : notes)
        out().paragraph({"note: ", Style::Yellow}, note);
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

void printOffers(const Console& console, const QList<Offer>& offers, const QStringList& connectionFlags)
{
    for (const Offer& offer : offers) {
        console.paragraph("  ", offer.title + u':');
        console.print({"    ", {fixCommand(offer.consented(), connectionFlags), Style::Green}});
    }
}

void printContext(const Report& scanned)
{
    out().print({{scanned.context, Style::Bold},
                 scanned.failure
                     ? Span("  could not be read", Style::Yellow)
                     : Span(u"  %1, %2"_s.arg(scanned.server, report::describeScope(scanned)), Style::Dim)});
}

void printSteps(const QList<ManualStep>& steps, const QStringList& connectionFlags)
{
    for (int number = 0; const ManualStep& step : steps) {
        out().paragraph(u"  %1. "_s.arg(++number), step.text);
        if (!step.command.isEmpty())
            out().print({"       ", {commandOf(step, connectionFlags), Style::Green}});
    }
}

void printStory(const Story& story)
{
    const Reports reports{story.report};
    printContext(story.report);
    out().print();
    out().paragraph("", {report::verdictOf(story), Style::Bold});
    if (!story.report.clusters.isEmpty()) {
        out().print();
        printClusters(reports);
    }
    printTextTable(report::memberTableOf(story));
    for (const Incident& incident : story.incidents()) {
        for (const Finding* finding : QList{incident.cause} + incident.effects)
            printInFull(*finding, story.report.connectionFlags);
    }
    printTextTable(report::eventTableOf(story));
    for (const Story::Log& log : story.logs()) {
        out().print();
        out().print({{report::titleOfLog(log.of), Style::Bold}});
        for (const QString& line : report::endOfLog(log))
            out().print({"  ", {line, Style::Dim}});
    }
    printGaps(reports);
    printNotes(reports);
}

void printReports(const Reports& reports)
{
    for (const Report& scanned : reports)
        printContext(scanned);
    out().print();
    printClusters(reports);
    for (const auto& [scanned, incident] : incidentsIn(reports))
        printInShort(incident, *scanned, reports.size() > 1 ? scanned->context + ": " : QString());
    printGaps(reports);
    printNotes(reports);
    out().print();
    const bool couldWatch = std::ranges::none_of(
        reports, [](const Report& scanned) { return scanned.watched || !scanned.source.isEmpty(); });
    out().print({{report::tally(reports), Style::Bold},
                 {couldWatch ? " To see churn too, add --watch-for 90s." : "", Style::Dim}});
}

} // namespace tidewatch::plugin
