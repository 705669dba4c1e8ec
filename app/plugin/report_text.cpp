#include "app/plugin/report_text.h"

#include "core/actions/action_request.h"
#include "core/base/text.h"
#include "core/operators/cluster_summary.h"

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

QString describeTrouble(const ClusterSummary& cluster)
{
    QStringList sentences{u"%1 is %2: %3."_s.arg(cluster.object.path(), toString(cluster.health), cluster.reason)};
    for (const ComponentSummary& component : cluster.components) {
        if (component.tolerance && component.ready < component.desired)
            sentences.append(component.toleranceText + u'.');
    }
    return (sentences + cluster.notes).join(u' ');
}

void printClusters(const Report& report)
{
    if (report.clusters.isEmpty()) {
        out().paragraph("", "No TiDB or KubeBlocks cluster was seen. Services and volumes are checked all the same.");
        return;
    }
    QList<Line> rows;
    for (const auto& cluster : report.clusters) {
        QStringList components;
        for (const ComponentSummary& component : cluster->components)
            components.append(u"%1 %2/%3"_s.arg(component.name, QString::number(component.ready),
                                                QString::number(component.desired)));
        rows.append({cluster->object.ns,
                     cluster->object.name,
                     (toString(cluster->operatorType) + u' ' + cluster->operatorVersion).trimmed(),
                     cluster->version,
                     {toString(cluster->health), styleOf(cluster->health)},
                     components.join(", "),
                     cluster->storage().describe()});
    }
    out().table({"NAMESPACE", "CLUSTER", "OPERATOR", "VERSION", "HEALTH", "READY", "STORAGE"}, rows);

    if (report.clusters.first()->health != Health::Healthy)
        out().print();
    for (const auto& cluster : report.clusters) {
        if (cluster->health != Health::Healthy)
            out().paragraph("", describeTrouble(*cluster));
    }
}

void printFinding(const Finding& finding, const QStringList& connectionFlags)
{
    out().print();
    out().print({{toString(finding.severity).toUpper().leftJustified(10), styleOf(finding.severity)},
                 {finding.object.kind + u' ' + finding.object.path(), Style::Bold},
                 {u"  %1: %2"_s.arg(toString(finding.rule), toString(finding.verdict)), Style::Dim}});
    out().paragraph("  ", finding.summary);
    for (const QString& fact : finding.evidence)
        out().paragraph("    - ", {fact, Style::Dim});
    if (!finding.advice.isEmpty())
        out().paragraph("  ", finding.advice);
    printOffers(out(), finding, connectionFlags);
}

void printGaps(const QList<Gap>& gaps)
{
    out().print();
    out().paragraph({"INCOMPLETE  ", Style::Yellow},
                    "Checks that need these lists did not run, or hold their verdict back:");
    for (const Gap& gap : gaps)
        out().paragraph("    - ",
                        gap.state == Coverage::State::Forbidden || gap.message.isEmpty()
                            ? gap.describe()
                            : gap.describe() + ": " + gap.message);
    if (std::ranges::any_of(gaps, [](const Gap& gap) {
            return gap.ns.isEmpty() && gap.state == Coverage::State::Forbidden
                && gap.resource->scope == Resource::Scope::Namespaced;
        }))
        out().paragraph("  ", "If you have rights in some namespaces only, name each with -n.");
}

QString tally(const QList<Finding>& findings)
{
    QStringList counts;
    for (const Severity severity : {Severity::Critical, Severity::Warning, Severity::Info}) {
        if (const auto count = std::ranges::count(findings, severity, &Finding::severity))
            counts.append(u"%1 %2"_s.arg(count).arg(toString(severity)));
    }
    return counts.isEmpty() ? u"No findings."_s
                            : u"%1: %2."_s.arg(counted(findings.size(), u"finding"_s), counts.join(", "));
}

} // namespace

void printOffers(const Console& console, const Finding& finding, const QStringList& connectionFlags)
{
    for (const Offer& offer : finding.actions) {
        console.paragraph("  ", offer.title + u':');
        console.print({"    ", {fixCommand(finding.object, offer, connectionFlags), Style::Green}});
    }
}

void printReport(const Report& report, const Session& session)
{
    const QStringList scope = session.state().snapshot.scope();
    out().print({{report.context, Style::Bold},
                 {u"  %1, %2"_s.arg(session.state().connection.server,
                                    scope.isEmpty() ? u"all namespaces"_s : "namespace " + listed(scope)),
                  Style::Dim}});
    out().print();
    printClusters(report);
    for (const Finding& finding : report.findings)
        printFinding(finding, session.options().commandFlags(report.context));
    if (!report.gaps.isEmpty())
        printGaps(report.gaps);
    out().print();
    out().print(
        {{tally(report.findings), Style::Bold},
         {session.options().watch || session.options().readsFiles() ? "" : " To see churn too, add --watch-for 90s.",
          Style::Dim}});
}

} // namespace tidewatch::plugin
