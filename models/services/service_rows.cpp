#include "models/services/service_rows.h"

#include "core/base/text.h"

namespace tidewatch::services {
namespace {

Cell faultsCell(const ServiceRow& row)
{
    QStringList paths;
    if (row.finding) {
        for (const FieldAtFault& field : row.finding->fields)
            paths << field.path;
    }
    return Cell::code(paths.join(", "));
}

Cell differenceCell(const FieldDiff& row)
{
    struct Look {
        Tone tone;
        const char* meaning;
    };
    static const QMap<Difference, Look> looks{
        {Difference::None, {Tone::Neutral, "The live value is the declared one."}},
        {Difference::Defaulted, {Tone::Neutral, "The API server fills this in when it is left out."}},
        {Difference::Allocated, {Tone::Neutral, "The API server chose this value, and keeps it through updates."}},
        {Difference::Controller, {Tone::Neutral, "A controller that is known to write this field added it."}},
        {Difference::Undeclared, {Tone::Neutral, "Someone else added it, and the owner leaves it alone."}},
        {Difference::Pending, {Tone::Info, "The owner has yet to apply what it declares."}},
        {Difference::Edited, {Tone::Warning, "Someone changed a declared field."}},
        {Difference::Contested, {Tone::Warning, "The owner removes this at every sync."}},
        {Difference::Immutable,
         {Tone::Critical, "The owner's update would change this, and the server does not allow it."}},
    };
    const Look look = looks[row.difference];
    const QString word = asWords(toString(row.difference));
    Cell cell = deservesAttention(row) ? Cell::badge(look.tone, word) : Cell::muted(word);
    cell.toolTip = QString::fromLatin1(look.meaning);
    cell.rank = deservesAttention(row) ? -int(row.difference) : 0;
    return cell;
}

Cell fieldNameCell(const FieldDiff& row)
{
    static const QMap<Field::Group, QString> maps{
        {Field::Group::Selector, "selector"}, {Field::Group::Label, "label"}, {Field::Group::Annotation, "annotation"}};
    const Field& field = row.field;
    Cell cell = Cell::code(maps.contains(field.group) ? field.name : field.path());
    cell.note = maps.value(field.group);
    cell.toolTip = field.path();
    cell.rank = int(field.group);
    return cell;
}

Cell fieldValueCell(const FieldDiff& row, const QJsonValue& value)
{
    return value.isUndefined() ? Cell::muted(u"—"_s) : Cell::code(displayValue(row.field, value));
}

Cell managerCell(const FieldDiff& row)
{
    if (row.owner.manager.isEmpty())
        return Cell::muted(row.live.isUndefined() ? QString() : row.controller);
    return {.text = row.owner.manager, .note = row.controller};
}

} // namespace

Cell ServiceRow::state() const
{
    if (finding)
        return Cell::verdict(*finding);
    return diff->baseline.isEmpty() ? Cell::status(Tone::Neutral, u"Not compared"_s)
                                    : Cell::status(Tone::Good, u"As declared"_s);
}

QList<ServiceRow> serviceRowsOf(const PartReport& report)
{
    QHash<QString, QList<const Finding*>> findings;
    for (const Finding& finding : report.findings) {
        if (finding.rule == Rule::ServiceBlocked || finding.rule == Rule::ServiceDrift
            || finding.rule == Rule::ServiceUnreachable)
            findings[finding.object.name] << &finding;
    }
    QList<ServiceRow> rows;
    for (const std::shared_ptr<const ServiceDiff>& diff : report.detailsOf<ServiceDiff>()) {
        const QList<const Finding*> own = findings.value(diff->service.name);
        if (own.isEmpty())
            rows.append({diff});
        for (const Finding* finding : own)
            rows.append({diff, *finding, own.indexOf(finding)});
    }
    return rows;
}

TableSpec<ServiceRow> serviceTable()
{
    return {
        // A fixed Service keeps its key, and so stays selected.
        .key = [](const ServiceRow& row) { return row.diff->service.path() + u'/' + QString::number(row.place); },
        .object = [](const ServiceRow& row) { return row.diff->service; },
        .columns = {
            {u"State"_s, [](const ServiceRow& row) { return row.state(); }},
            {u"Namespace"_s, [](const ServiceRow& row) { return Cell::muted(row.diff->service.ns); }},
            {u"Service"_s, [](const ServiceRow& row) { return Cell::strong(row.diff->service.name); }},
            {u"Type"_s, [](const ServiceRow& row) { return Cell{row.diff->type}; }},
            {u"Address"_s, [](const ServiceRow& row) { return Cell::muted(row.diff->address == "None"_L1 ? u"headless"_s : row.diff->address); }},
            {u"Declared by"_s, [](const ServiceRow& row) { return Cell{capitalized(row.diff->baseline)}; }},
            {u"Fields at fault"_s, faultsCell, ColumnLayout::Fit::Rest, 220},
        }};
}

TableSpec<FieldDiff> fieldTable()
{
    return {.key = [](const FieldDiff& row) { return row.field.path(); },
            .columns = {
                {u"Difference"_s, differenceCell},
                {u"Field"_s, fieldNameCell},
                {u"Desired"_s, [](const FieldDiff& row) { return fieldValueCell(row, row.desired); }},
                {u"Last applied"_s, [](const FieldDiff& row) { return fieldValueCell(row, row.lastApplied); }},
                {u"Live"_s, [](const FieldDiff& row) { return fieldValueCell(row, row.live); }},
                {u"Manager"_s, managerCell, ColumnLayout::Fit::Rest},
                {u"Wrote"_s, [](const FieldDiff& row) { return row.owner.time ? Cell::age(*row.owner.time) : Cell(); }},
            }};
}

bool deservesAttention(const FieldDiff& row)
{
    return row.difference >= Difference::Undeclared;
}

} // namespace tidewatch::services
