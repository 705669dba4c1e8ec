#include "core/timeline/part_writer.h"

#include "core/base/text.h"
#include "core/mirror/catalogue.h"

#include <QSet>

namespace tidewatch::timeline {
namespace {

// So many changes to the same fields, each this soon after the last, are one entry. Fewer may be a fix and its undoing.
constexpr int changesOfFight = 5;
constexpr Duration longestPauseInFight = 10min;

QString detailText(const Entry& entry)
{
    return QString::fromUtf8(toCompactJson(detailOf(entry)));
}

QString describeFields(const QList<FieldChange>& fields)
{
    QStringList phrases;
    for (const FieldChange& field : fields) {
        phrases.append(field.before.isEmpty()      ? u"%1 set to %2"_s.arg(field.path, field.after)
                           : field.after.isEmpty() ? u"%1 removed"_s.arg(field.path)
                                                   : u"%1: %2 → %3"_s.arg(field.path, field.before, field.after));
    }
    return printable(listed(phrases, 3));
}

QStringList pathsIn(const QList<FieldChange>& fields)
{
    QStringList paths;
    for (const FieldChange& field : fields)
        paths.append(field.path);
    paths.sort();
    return paths;
}

} // namespace

Entry entryIn(const Database::Row& row, qsizetype first)
{
    Entry entry = entryOfDetail(row[first + 3].toByteArray());
    entry.start = timeIn(row[first]);
    entry.end = timeIn(row[first + 1]);
    entry.key = row[first + 2].toString();
    return entry;
}

PartWriter::PartWriter(Database& database, qint64 part, PartView view, Time now)
    : m_database(database)
    , m_part(part)
    , m_view(std::move(view))
    , m_now(now)
{
}

void PartWriter::enterGapSince(Time since)
{
    m_gapSince = since;
    enter({.type = Entry::Type::Gap, .start = since, .end = m_now});
}

void PartWriter::reconcile(bool settled)
{
    QSet<QString> seen;
    for (const Sighting& sighting : sightingsIn(m_view)) {
        seen.insert(sighting.entry.key);
        see(sighting, nullptr);
    }
    const auto needsWatching = [](const QString& key) {
        return std::ranges::any_of(
            std::array{Rule::WriteChurn, Rule::DiskSpace, Rule::LeftoverEviction},
            [&](Rule rule) { return key.startsWith(u"finding/%1/"_s.arg(tidewatch::toString(rule))); });
    };
    for (const Database::Row& row : m_database.run("SELECT key FROM known WHERE part = ?", {m_part})) {
        if (const QString key = row[0].toString(); !seen.contains(key) && (settled || !needsWatching(key)))
            miss(key);
    }
}

void PartWriter::follow(const PartView& earlier)
{
    QSet<QString> seen;
    for (const Sighting& sighting : sightingsIn(m_view, &earlier)) {
        seen.insert(sighting.entry.key);
        see(sighting, &earlier.snapshot);
    }
    for (const Sighting& sighting : sightingsIn(earlier, &m_view)) {
        if (!seen.contains(sighting.entry.key))
            miss(sighting.entry.key);
    }
}

std::optional<PartWriter::Known> PartWriter::knownAs(const QString& key)
{
    const QList<Database::Row> rows
        = m_database.run("SELECT value, detail FROM known WHERE part = ? AND key = ?", {m_part, key});
    if (rows.isEmpty())
        return std::nullopt;
    Known known{rows[0][0].toString(), entryOfDetail(rows[0][1].toByteArray())};
    known.entry.key = key;
    return known;
}

void PartWriter::see(const Sighting& sighting, const Snapshot* earlier)
{
    const std::optional<Known> known = knownAs(sighting.entry.key);
    Entry entry = sighting.entry;
    if (entry.type == Entry::Type::Change) {
        if (!seeObject(sighting, known, earlier))
            return;
    } else if (known && known->value == sighting.value()) {
        return;
    } else if (entry.type == Entry::Type::Event) {
        for (const auto& [id, repeated] : known ? recent(entry, entry.start) : QList<std::pair<qint64, Entry>>())
            m_database.run("DELETE FROM entries WHERE id = ?", {id});
        enter(entry);
    } else {
        entry.formerly = known ? known->entry.health : std::nullopt;
        if (m_firstSight)
            entry.summary.prepend("When first seen: ");
        enterNow(entry);
    }
    m_database.run("REPLACE INTO known VALUES (?, ?, ?, ?)",
                   {m_part, entry.key, sighting.value(), detailText(sighting.entry)});
}

bool PartWriter::seeObject(const Sighting& sighting, const std::optional<Known>& known, const Snapshot* earlier)
{
    Entry entry = sighting.entry;
    if (known && known->entry.object.uid == entry.object.uid) {
        const QList<Change> changes = declaredChanges(sighting, known->value, m_view.snapshot, earlier, m_now);
        for (const Change& change : changes)
            enterChange(entry, change);
        return !changes.isEmpty();
    }
    // An old object can be new here, where its list could not be read before.
    const bool isNew = sighting.source->created >= m_gapSince.value_or(m_now) - 1min;
    if (known || (isNew && !m_firstSight)) {
        entry.summary = known ? u"Deleted and created again"_s : u"Created"_s;
        enterChange(entry, {.seen = m_now});
    }
    return true;
}

void PartWriter::miss(const QString& key)
{
    const std::optional<Known> known = knownAs(key);
    if (!known)
        return;
    Entry entry = known->entry;
    if (entry.type != Entry::Type::Event) {
        // Unknown is not gone.
        const Resource* resource = m_view.snapshot.catalogue().find(entry.object.group, entry.object.kind);
        if (!resource || !m_view.snapshot.isKnown(resource->kind, entry.object.ns))
            return;
    }
    if (entry.type == Entry::Type::Finding) {
        entry.summary.prepend("Ended: ");
        entry.severity.reset();
        enterNow(entry);
    } else if (entry.type == Entry::Type::Change && !m_view.snapshot.find(entry.object)) {
        entry.summary = u"Deleted"_s;
        enterChange(entry, {.seen = m_now});
    }
    m_database.run("DELETE FROM known WHERE part = ? AND key = ?", {m_part, key});
}

void PartWriter::enterChange(Entry entry, const Change& change)
{
    const QStringList paths = pathsIn(change.fields);
    entry.key += u'/' + paths.join(u' ');
    entry.fields = change.fields;
    entry.writer = printable(change.writer);
    if (!paths.isEmpty())
        entry.summary = describeFields(change.fields);
    if (m_gapSince)
        return enterNow(entry);

    entry.start = entry.end = change.seen;
    const auto earlier = recent(entry, entry.end - longestPauseInFight);
    int count = 1;
    for (const auto& [id, like] : earlier)
        count += like.count;
    if (count >= changesOfFight) {
        QStringList writers{entry.writer};
        for (const auto& [id, like] : earlier) {
            entry.start = std::min(entry.start, like.start);
            writers += like.writer.split(", ");
            m_database.run("DELETE FROM entries WHERE id = ?", {id});
        }
        writers.removeAll(QString());
        writers.removeDuplicates();
        writers.sort();
        entry.writer = writers.mid(0, changesOfFight).join(", ");
        entry.count = count;
        entry.summary = paths.isEmpty() ? u"Keeps being deleted and created"_s
                                        : printable(u"Keeps changing: "_s + listed(paths, 3));
    }
    enter(entry);
}

void PartWriter::enterNow(Entry entry)
{
    entry.withinGap = m_gapSince.has_value();
    entry.start = m_gapSince.value_or(m_now);
    entry.end = m_now;
    enter(entry);
}

void PartWriter::enter(const Entry& entry)
{
    m_database.run("INSERT INTO entries(part, database, object, key, start, end, detail) VALUES (?, ?, ?, ?, ?, ?, ?)",
                   {m_part, entry.type == Entry::Type::Gap ? u"*"_s : entry.database.name, kindAndName(entry.object),
                    entry.key, stored(entry.start), stored(entry.end), detailText(entry)});
}

QList<std::pair<qint64, Entry>> PartWriter::recent(const Entry& like, Time since)
{
    QList<std::pair<qint64, Entry>> entries;
    for (const Database::Row& row : m_database.run(
             "SELECT id, start, end, key, detail FROM entries WHERE part = ? AND database = ? AND end >= ? AND key = ?",
             {m_part, like.database.name, stored(since), like.key})) {
        if (Entry entry = entryIn(row, 1); !entry.withinGap)
            entries.append({row[0].toLongLong(), std::move(entry)});
    }
    return entries;
}

} // namespace tidewatch::timeline
