#include "models/audit/waste_table.h"

#include "core/base/text.h"

#include <QLocale>

namespace tidewatch {
namespace {

const WasteDetail& wasteOf(const WasteRow& row)
{
    return *row.finding.detailAs<WasteDetail>();
}

Cell wasteObjectCell(const WasteRow& row)
{
    Cell cell = Cell::strong(row.finding.object.path(), row.finding.object.kind);
    cell.rank = row.rank; // the table starts sorted by this column
    return cell;
}

Cell wastePeriodCell(const WasteRow& row)
{
    const WasteDetail& waste = wasteOf(row);
    return Cell::ranked(double(waste.period.value_or(Duration::max()).count()), waste.describePeriod());
}

Cell wasteHeading(const QList<WasteRow>& rows)
{
    const UserWrites& user = rows.first().user;
    return Cell::strong(user.name,
                        u"wasted %1 on %2, %3 of all it wrote"_s.arg(counted(user.wasted, u"write"_s),
                                                                     counted(user.objects, u"object"_s),
                                                                     describeShare(user.share())));
}

} // namespace

TableSpec<WasteRow> wasteTable()
{
    using Fit = ColumnLayout::Fit;
    const auto count = [](const WasteRow& row) {
        return Cell::ranked(-double(row.finding.count), QLocale(QLocale::English).toString(row.finding.count));
    };
    const auto share
        = [](const WasteRow& row) { return Cell::ranked(-wasteOf(row).share, describeShare(wasteOf(row).share)); };
    return {
        .key = [](const WasteRow& row) { return row.finding.id(); },
        .columns
        = {{u"Object"_s, wasteObjectCell},
           {u"Verdict"_s, [](const WasteRow& row) { return Cell::verdict(row.finding); }},
           {u"Wasted"_s, count, Fit::Number},
           {u"Of user's writes"_s, share, Fit::Number},
           {u"Period"_s, wastePeriodCell},
           {u"User agent"_s, [](const WasteRow& row) { return Cell::muted(wasteOf(row).userAgent); }, Fit::Rest}},
        .groupKey = [](const WasteRow& row) { return row.user.name; },
        .heading = wasteHeading,
    };
}

QList<WasteRow> wasteRows(const AuditReport& report, qsizetype most)
{
    QList<WasteRow> rows;
    for (const UserWrites& user : report.users) {
        for (qint64 object = 0; object < user.objects && rows.size() < most; ++object)
            rows.append({int(rows.size()) + 1, report.findings.at(rows.size()), user});
    }
    return rows;
}

} // namespace tidewatch
