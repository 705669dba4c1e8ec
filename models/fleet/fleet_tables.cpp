#include "models/fleet/fleet_tables.h"

#include "core/base/text.h"
#include "models/clusters/cluster_row.h"

#include <QHash>

namespace tidewatch {
namespace {

constexpr Duration slowAfter = 10s;

QString clusterKey(const ObjectRef& cluster)
{
    return cluster.group + u'|' + cluster.path();
}

Cell contextCell(const QString& name, ContextColor color)
{
    return {.text = name, .look = Cell::Look::Strong, .toolTip = name, .drawn = int(color)};
}

QString failureWord(const std::optional<Error>& error)
{
    switch (error ? error->kind : Error::Kind::Cancelled) {
    case Error::Kind::Network: return u"Unreachable"_s;
    case Error::Kind::Credentials: return u"Login failed"_s;
    case Error::Kind::Forbidden: return u"Forbidden"_s;
    default: return u"Not connected"_s;
    }
}

Cell contextDetails(const ContextRow& row)
{
    if (row.waitsForLogin)
        return {u"Open this context to see what its login plugin asks for."_s};
    if (row.connection.error && !row.connection.error->message().isEmpty())
        return {capitalized(row.connection.error->message())};
    if (row.connection.phase == Connection::Phase::Live && !row.gaps.isEmpty())
        return {describeGaps(row.gaps)};
    Cell cell = Cell::muted(row.connection.server);
    if (!row.scope.isEmpty())
        cell.note = u"·  only in "_s + listed(row.scope, 3);
    return cell;
}

// Among contexts in one state, the one with the worst finding comes first.
Cell rankedState(const ContextRow& row)
{
    Cell cell = row.state();
    cell.rank = int(cell.tone) * 10 + int(row.worstFinding);
    return cell;
}

Cell contextAccess(const ContextRow& row)
{
    const QString readOnly = row.mark.readOnly ? u"Read-only"_s : QString();
    if (!row.connection.insecure)
        return {readOnly};
    Cell cell = Cell::status(Tone::Warning, u"Insecure"_s);
    cell.note = readOnly;
    cell.toolTip = u"The server's certificate is not checked."_s;
    return cell;
}

// Zero would read as good news where nothing could be read.
Cell contextCount(const ContextRow& row, int count, Tone tone)
{
    if (count == 0)
        return Cell::muted(row.isComplete() ? u"0"_s : u"?"_s);
    const QString text = QString::number(count);
    return tone == Tone::Neutral ? Cell::ranked(count, text) : Cell::status(tone, text);
}

} // namespace

QString describeGaps(const QList<Gap>& gaps, qsizetype most)
{
    QStringList causes;
    for (const Gap& gap : gaps)
        causes.append(gap.describe());
    causes.removeDuplicates();
    return causes.isEmpty() ? QString() : u"Some checks could not run: %1."_s.arg(listed(causes, most));
}

Cell ContextRow::state() const
{
    if (waitsForLogin)
        return Cell::badge(Tone::Warning, u"Waiting for a login"_s);
    switch (connection.phase) {
    case Connection::Phase::Connecting:
    case Connection::Phase::Loading:
        if (waited >= slowAfter)
            return Cell::badge(Tone::Warning, u"Slow"_s);
        return Cell::badge(Tone::Busy, connection.phase == Connection::Phase::Loading ? u"Loading"_s : u"Connecting"_s);
    case Connection::Phase::Live:
        return isComplete() ? Cell::badge(Tone::Good, u"Live"_s) : Cell::badge(Tone::Warning, u"Partly read"_s);
    case Connection::Phase::Stale: return Cell::badge(Tone::Warning, u"Stale"_s);
    case Connection::Phase::Failed: break;
    }
    return Cell::badge(Tone::Critical, failureWord(connection.error));
}

TableSpec<ContextRow> contextTable()
{
    using Fit = ColumnLayout::Fit;
    return {
        .key = &ContextRow::name,
        .columns = {
            {u"Connection"_s, rankedState, Fit::Contents, 170},
            {u"Context"_s, [](const ContextRow& row) { return contextCell(row.name, row.mark.color); }},
            {u"Server"_s, contextDetails, Fit::Rest},
            {u"Access"_s, contextAccess},
            {u"Clusters"_s, [](const ContextRow& row) { return contextCount(row, row.clusters, Tone::Neutral); }, Fit::Number},
            {u"Findings"_s, [](const ContextRow& row) { return contextCount(row, row.findings, row.worstFinding); }, Fit::Number},
        },
    };
}

QList<FleetRow> fleetRows(const QString& context, ContextColor color, bool live, const PartReport& report)
{
    QList<FleetRow> rows;
    QHash<QString, qsizetype> clusterRowByKey;
    for (const std::shared_ptr<const ClusterSummary>& cluster : report.clusters) {
        const Cell health = Cell::badge(toneOf(cluster->health), capitalized(toString(cluster->health)));
        clusterRowByKey.insert(clusterKey(cluster->object), rows.size());
        rows.append(
            {context, color, cluster->object, health, asSentence(*cluster, cluster->reason), std::nullopt, true});
    }
    for (const Finding& finding : report.findings) {
        if (finding.rule == Rule::ClusterHealth) {
            rows[clusterRowByKey.value(clusterKey(finding.object))].finding = finding;
            continue;
        }
        Cell verdict = Cell::verdict(finding);
        // Away from the Claims page, the word alone would read as "nothing to do".
        if (finding.verdict == Verdict::Safe)
            verdict.text = u"Safe to delete"_s;
        rows.append({context, color, finding.object, verdict, finding.summary, finding});
    }
    if (!live) {
        for (FleetRow& row : rows)
            row.state.note = u"not live"_s;
    }
    return rows;
}

TableSpec<FleetRow> fleetTable()
{
    using Fit = ColumnLayout::Fit;
    return {
        .key = [](const FleetRow& row) {
            return row.context + u'|' + (row.finding && !row.isCluster ? row.finding->id() : clusterKey(row.object));
        },
        .columns = {
            {u"State"_s, &FleetRow::state, Fit::Contents, 170},
            {u"Context"_s, [](const FleetRow& row) { return contextCell(row.context, row.color); }},
            {u"Name"_s, [](const FleetRow& row) { return Cell::strong(row.object.name); }},
            {u"Kind"_s, [](const FleetRow& row) { return Cell::muted(row.object.kind); }},
            {u"Namespace"_s, [](const FleetRow& row) { return Cell::muted(row.object.ns); }},
            {u"Summary"_s, [](const FleetRow& row) { return Cell{row.sentence}; }, Fit::Rest},
        },
    };
}

} // namespace tidewatch
