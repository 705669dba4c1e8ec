#include "core/report/timeline_report.h"

#include <QJsonArray>

namespace tidewatch {

QJsonObject toJson(const timeline::Excerpt& excerpt)
{
    QJsonArray entries;
    for (const timeline::Entry& entry : excerpt.entries) {
        QJsonArray fields;
        for (const FieldChange& field : entry.fields)
            fields.append(QJsonObject{{"path", field.path}, {"before", field.before}, {"after", field.after}});
        entries.append(QJsonObject{{"time", formatTime(entry.time())},
                                   {"type", toString(entry.type)},
                                   {"object", toJson(entry.object)},
                                   {"summary", entry.describe()},
                                   {"writer", entry.writer},
                                   {"database", entry.database.name},
                                   {"from", formatTime(entry.start)},
                                   {"until", formatTime(entry.end)},
                                   {"count", entry.count},
                                   {"fields", fields}});
    }
    return {{"schema", reportSchema},
            {"entries", entries},
            {"keptSince", excerpt.keptSince ? QJsonValue(formatTime(*excerpt.keptSince)) : QJsonValue()}};
}

void report::writeExcerpt(Markup& markup, const timeline::Excerpt& excerpt, int level, const QString& title)
{
    markup.heading(level, {{title}});
    QList<TableRow> rows;
    for (const timeline::Entry& entry : excerpt.entries) {
        rows.append({Text{formatTime(entry.time()), Look::Muted}, Text{toString(entry.type)},
                     Text{entry.object.name.isEmpty() ? QString() : timeline::kindAndName(entry.object)},
                     Text{entry.describe()}, Text{entry.writer}});
    }
    if (!rows.isEmpty())
        markup.table({"Time", "Type", "Object", "What happened", "By"}, rows);
    for (const QString& note : excerpt.notes)
        markup.paragraph({{note, Look::Muted}});
}

} // namespace tidewatch
