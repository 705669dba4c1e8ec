#include "models/timeline/entry_table.h"

#include "models/clusters/cluster_row.h"
#include "models/journal_table.h"

namespace tidewatch {

using timeline::Entry;

Tone toneOf(const Entry& entry)
{
    switch (entry.type) {
    case Entry::Type::Event: return Tone::Warning;
    case Entry::Type::Change: return Tone::Info;
    case Entry::Type::Health: return toneOf(entry.health.value_or(Health::Unknown));
    case Entry::Type::Finding: return entry.severity ? toneOf(*entry.severity) : Tone::Good;
    case Entry::Type::Fix: return Tone::Good;
    case Entry::Type::Gap: break;
    }
    return Tone::Unknown;
}

QString titleOf(const Entry& entry)
{
    return entry.type == Entry::Type::Finding && !entry.severity ? u"Finding ended"_s : asWords(toString(entry.type));
}

QString rowKeyOf(const Entry& entry)
{
    return QStringList{QString::number(entry.start.time_since_epoch().count()), entry.object.ns, entry.key,
                       entry.namespaces.value(0), entry.count == 1 ? entry.fields.value(0).after : QString()}
        .join(u'|');
}

TableSpec<Entry> entryTable()
{
    using Fit = ColumnLayout::Fit;
    const auto time = [](const Entry& entry) {
        return Cell::ranked(-double(entry.time().time_since_epoch().count()), localTimeText(entry.time()));
    };
    return {
        .key = rowKeyOf,
        .columns = {
            {u"Time"_s, time},
            {u"Type"_s, [](const Entry& entry) { return Cell::status(toneOf(entry), titleOf(entry)); }},
            {u"Object"_s, [](const Entry& entry) { return Cell::strong(entry.object.name, entry.object.ns); }},
            {u"What happened"_s, [](const Entry& entry) { return Cell{entry.describe()}; }, Fit::Rest, 320},
            {u"By"_s, [](const Entry& entry) { return Cell::muted(entry.writer); }, Fit::Contents, 0, true},
        },
    };
}

} // namespace tidewatch
