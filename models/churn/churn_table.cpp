#include "models/churn/churn_table.h"

namespace tidewatch {

Tone ChurnRow::tone() const
{
    return finding ? toneOf(finding->severity) : detail->muted ? Tone::Paused : Tone::Good;
}

QString ChurnRow::state() const
{
    if (finding)
        return asWords(toString(finding->verdict));
    return detail->muted ? u"Muted"_s : detail->lastMinute > 0 ? u"Normal"_s : u"Quiet"_s;
}

QList<ChurnRow> churnRows(const PartReport& report)
{
    QList<ChurnRow> rows;
    for (const auto& detail : report.detailsOf<ChurnDetail>()) {
        const auto finding = std::ranges::find(report.findings, DetailPtr(detail), &Finding::detail);
        rows.append({detail, finding == report.findings.end() ? std::nullopt : std::optional(*finding)});
    }
    return rows;
}

TableSpec<ChurnRow> churnTable()
{
    const auto state = [](const ChurnRow& row) {
        Cell cell = row.finding ? Cell::badge(row.tone(), row.state()) : Cell::status(row.tone(), row.state());
        constexpr double aboveAnyRate = 1e6;
        cell.rank
            = (row.finding ? double(row.tone()) : double(Tone::Neutral) + (row.detail->muted ? 1 : 0)) * aboveAnyRate
            - row.detail->lastMinute;
        return cell;
    };
    const auto sparkline = [](const ChurnRow& row) {
        return Cell{.rank = -double(row.detail->history->total), .drawn = row.detail->history->total};
    };
    return {
        .key = [](const ChurnRow& row) { return row.object().uid; },
        .object = &ChurnRow::object,
        .columns = {
            {u"State"_s, state},
            {u"Name"_s, [](const ChurnRow& row) { return Cell::strong(row.object().name, row.object().kind); }},
            {u"Namespace"_s, [](const ChurnRow& row) { return Cell::muted(row.object().ns); }},
            {u"Per minute"_s, [](const ChurnRow& row) { return Cell::ranked(-row.detail->lastMinute, QString::number(row.detail->lastMinute)); }, ColumnLayout::Fit::Number},
            {u"Last 2 minutes"_s, sparkline, ColumnLayout::Fit::Contents, 170},
            {u"Rhythm"_s, [](const ChurnRow& row) { return Cell::muted(row.detail->rhythm); }, ColumnLayout::Fit::Rest},
        },
    };
}

} // namespace tidewatch
