#include "models/fleet/fleet_tables.h"

#include "core/base/text.h"
#include "models/clusters/cluster_row.h"

#include <algorithm>

namespace tidewatch {
namespace {

constexpr Duration slowAfter = 10s;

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
    if (row.isLive() && !row.gaps.isEmpty())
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

QString describeContexts(const QList<ContextRow>& contexts)
{
    const auto incomplete = std::ranges::count(contexts, false, &ContextRow::isComplete);
    const QString all = counted(contexts.size(), u"context"_s);
    return incomplete == 0 ? all + u", all live"_s : u"%1 of %2 not fully read"_s.arg(incomplete).arg(all);
}

Cell contextCell(const QString& name, ContextColor color)
{
    return {.text = name, .look = Cell::Look::Strong, .toolTip = name, .drawn = int(color)};
}

TableSpec<FleetRow> fleetTable()
{
    using Fit = ColumnLayout::Fit;
    const auto state = [](const FleetRow& row) {
        Cell cell = Cell::badge(toneOf(row.cluster->health), capitalized(toString(row.cluster->health)));
        cell.note = row.live ? QString() : u"not live"_s;
        return cell;
    };
    return {
        .key = [](const FleetRow& row) { return row.context + u'|' + row.cluster->object.group + u'|' + row.cluster->object.path(); },
        .object = [](const FleetRow& row) { return row.cluster->object; },
        .columns = {
            {u"State"_s, state, Fit::Contents, 170},
            {u"Context"_s, [](const FleetRow& row) { return contextCell(row.context, row.color); }},
            {u"Name"_s, [](const FleetRow& row) { return Cell::strong(row.cluster->object.name); }},
            {u"Kind"_s, [](const FleetRow& row) { return Cell::muted(row.cluster->object.kind); }},
            {u"Namespace"_s, [](const FleetRow& row) { return Cell::muted(row.cluster->object.ns); }},
            {u"Summary"_s, [](const FleetRow& row) { return Cell{asSentence(*row.cluster, row.cluster->reason)}; }, Fit::Rest},
        },
    };
}

} // namespace tidewatch
