#include "core/report/wording.h"

#include "core/base/text.h"
#include "core/domain/cluster_summary.h"

#include <QMap>

namespace tidewatch::report {
namespace {

QString contextLead(const Reports& reports, const Report& report)
{
    return reports.size() > 1 ? report.context + ": " : QString();
}

QString describeState(const ClusterSummary& cluster)
{
    QStringList sentences{u"%1 is %2: %3."_s.arg(cluster.object.path(), toString(cluster.health), cluster.reason)};
    for (const ComponentSummary& component : cluster.components) {
        if (component.tolerance && component.ready < component.desired)
            sentences.append(component.toleranceText + u'.');
    }
    return (sentences + cluster.notes).join(u' ');
}

QStringList clusterCells(const Report& report, const ClusterSummary& cluster)
{
    QStringList components;
    for (const ComponentSummary& component : cluster.components)
        components.append(
            u"%1 %2/%3"_s.arg(component.name, QString::number(component.ready), QString::number(component.desired)));
    return {cluster.object.ns,
            cluster.object.name,
            (cluster.operatorId() + u' ' + cluster.operatorVersion).trimmed(),
            cluster.describeVersion(),
            toString(cluster.health),
            components.join(", "),
            cluster.storage().describe(),
            cluster.created == Time() ? u"unknown"_s : shortDuration(report.time - cluster.created),
            QString::number(report.findingsPerCluster.value(&cluster))};
}

} // namespace

QString describeScope(const Report& report)
{
    return report.namespaces.isEmpty() ? u"all namespaces"_s : "namespace " + listed(report.namespaces);
}

QString tally(const Reports& reports)
{
    QStringList counts;
    qint64 total = 0;
    for (const Severity severity : {Severity::Critical, Severity::Warning, Severity::Info}) {
        qint64 count = 0;
        for (const Report& report : reports)
            count += std::ranges::count(report.findings, severity, &Finding::severity);
        if (count > 0)
            counts.append(u"%1 %2"_s.arg(count).arg(toString(severity)));
        total += count;
    }
    const QString found
        = total == 0 ? u"No findings."_s : u"%1: %2."_s.arg(counted(total, u"finding"_s), counts.join(", "));
    const auto unread = std::ranges::count_if(reports, [](const Report& report) { return report.failure.has_value(); });
    return unread == 0 ? found : found + u" %1 could not be read."_s.arg(counted(unread, u"context"_s));
}

QStringList describeGaps(const Reports& reports)
{
    QStringList lines;
    for (const Report& report : reports) {
        const QString lead = contextLead(reports, report);
        if (const std::optional<Error>& failure = report.failure) {
            const QString cause = failure->message();
            lines.append(lead + "nothing could be read: " + cause + (cause.endsWith(u'.') ? "" : ".")
                         + (failure->hint.isEmpty() ? QString() : u' ' + failure->hint));
        }
        QStringList undumped; // any dump lacks dozens of kinds
        for (const Gap& gap : report.gaps) {
            const bool saysAll = gap.state == Coverage::State::Forbidden || gap.message.isEmpty();
            if (gap.state == Coverage::State::NotInDump && saysAll)
                undumped.append(gap.resource->qualifiedName());
            else
                lines.append(lead + gap.describe() + (saysAll ? QString() : ": " + gap.message));
        }
        undumped.removeDuplicates();
        if (!undumped.isEmpty())
            lines.append(lead + u"not in the dump, because none exists or none was asked for: "_s
                         + undumped.join(u", "));
    }
    return lines;
}

QStringList describeNotes(const Reports& reports)
{
    QStringList lines;
    for (const Report& report : reports) {
        for (const QString& note : report.notes)
            lines.append(contextLead(reports, report) + note);
    }
    return lines;
}

QString adviceOnGaps(const Reports& reports)
{
    for (const Report& report : reports) {
        for (const Gap& gap : report.gaps) {
            if (gap.ns.isEmpty() && gap.state == Coverage::State::Forbidden
                && gap.resource->scope == Resource::Scope::Namespaced)
                return u"If you have rights in some namespaces only, name each with -n."_s;
        }
    }
    return {};
}

ClusterTable clusterTableOf(const Reports& reports)
{
    const bool several = reports.size() > 1;
    ClusterTable table{
        .header = {"Namespace", "Cluster", "Operator", "Version", "Health", "Ready", "Storage", "Age", "Findings"}};
    if (several)
        table.header.prepend(u"Context"_s);
    table.healthColumn = table.header.indexOf("Health");
    QMap<QString, QStringList> noted;
    for (const auto& [report, cluster] : clustersIn(reports)) {
        table.rows.append({cluster, clusterCells(*report, *cluster)});
        if (several)
            table.rows.last().cells.prepend(report->context);
        if (cluster->health == Health::Healthy) {
            for (const QString& note : cluster->notes)
                noted[note].append((several ? report->context + u'/' : QString()) + cluster->object.path());
        } else if (!cluster->needsAttention()) {
            table.remarks.append(contextLead(reports, *report) + describeState(*cluster));
        }
    }
    for (const auto& [note, clusters] : std::as_const(noted).asKeyValueRange())
        table.remarks.append(listed(clusters, 3) + ": " + note);
    return table;
}

} // namespace tidewatch::report
