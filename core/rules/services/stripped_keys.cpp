#include "core/mirror/history.h"
#include "core/rules/services/verdicts.h"
#include "core/rules/services/writers.h"

#include <QJsonDocument>

namespace tidewatch::services {
namespace {

/// A controller puts its key back within milliseconds. This leaves room for a slow one.
constexpr Duration longestAbsence = 5s;

std::optional<Field> keyAtPath(const QString& path)
{
    const QString name = path.section(u'[', 1).chopped(path.endsWith(u']') ? 1 : 0);
    for (const Field::Group group : {Field::Group::Label, Field::Group::Annotation}) {
        if (const Field key{group, name}; key.path() == path)
            return key;
    }
    return std::nullopt;
}

/// The latest change that set the field.
const Change* lastSetting(const History& history, const QString& path)
{
    const auto sets = [&](const FieldChange& field) { return field.path == path && !field.after.isEmpty(); };
    const auto found = std::find_if(history.changes.rbegin(), history.changes.rend(),
                                    [&](const Change& change) { return std::ranges::any_of(change.fields, sets); });
    return found == history.changes.rend() ? nullptr : &*found;
}

std::optional<FieldDiff> strippedKey(const FieldChange& removal, const History& history, const Inspection& inspection)
{
    const Baseline& baseline = *inspection.baseline;
    const std::optional<Field> key = removal.after.isEmpty() ? keyAtPath(removal.path) : std::nullopt;
    if (!key || !baseline.strips(*key) || std::ranges::count(inspection.diff.fields, *key, &FieldDiff::field) > 0)
        return std::nullopt;
    const Change* setting = lastSetting(history, removal.path);
    const std::optional<KnownWriter> writer = knownWriterOf(*key, {});
    if (setting ? baseline.isOwnManager(setting->writer) : !writer)
        return std::nullopt;
    // A long value is kept in part only, and is then no longer JSON.
    const QJsonValue value = QJsonDocument::fromJson('[' + removal.before.toUtf8() + ']')[0];
    return FieldDiff{.field = *key,
                     .live = value.toString(removal.before),
                     .difference = Difference::Contested,
                     .owner = setting ? FieldOwner{setting->writer, setting->seen} : FieldOwner(),
                     .controller = writer ? writer->name : QString()};
}

} // namespace

bool changedJustNow(const Service& service, const Snapshot& snapshot, Time now)
{
    const std::shared_ptr<const History> history = snapshot.history(service.ref());
    return history && !history->changes.isEmpty() && now < history->changes.last().seen + longestAbsence;
}

std::optional<Time> recallStrippedKeys(Inspection& inspection, const Snapshot& snapshot, Time now)
{
    const std::shared_ptr<const History> history = snapshot.history(inspection.service->ref());
    if (!history)
        return std::nullopt;
    std::optional<Time> until;
    // Several controllers put their keys back one at a time, so the removal need not be the latest change.
    for (auto change = history->changes.rbegin();
         change != history->changes.rend() && now < change->seen + longestAbsence; ++change) {
        for (const FieldChange& field : change->fields) {
            if (const std::optional<FieldDiff> row = strippedKey(field, *history, inspection)) {
                FieldDiffs& rows = inspection.diff.fields;
                rows.insert(std::ranges::find_if(rows, [&](const FieldDiff& next) { return row->field < next.field; }),
                            *row);
                until = change->seen + longestAbsence;
            }
        }
    }
    return until;
}

} // namespace tidewatch::services
