#include "core/timeline/excerpt.h"

#include "core/base/text.h"
#include "core/timeline/keeper.h"
#include "core/timeline/part_writer.h"

#include <QFileInfo>

namespace tidewatch::timeline {
namespace {

bool covers(const Query& query, const QString& ns)
{
    // Nodes and volumes are in no namespace, and matter to all.
    return query.namespaces.isEmpty() || query.namespaces.contains(ns) || (ns.isEmpty() && !query.isDatabase);
}

bool concerns(const Query& query, const Entry& entry)
{
    const ObjectRef& object = query.isDatabase ? entry.database : entry.object;
    const bool anyOperator = query.isDatabase && query.subject && query.subject->group.isEmpty();
    return entry.end >= query.since && covers(query, entry.object.ns)
        && (!query.subject
            || (object.name == query.subject->name
                && (anyOperator || (object.kind == query.subject->kind && object.group == query.subject->group))));
}

QList<Database::Row> rowsOfPart(Database& database, const QVariant& part, const Query& query)
{
    const QVariant since = stored(query.since);
    const int most = Query::mostEntries + 1;
    if (!query.subject) {
        return database.run(
            "SELECT start, end, key, detail, id FROM entries WHERE part = ? AND end >= ? ORDER BY +end DESC LIMIT ?",
            {part, since, most});
    }
    return database.run(query.isDatabase ? "SELECT start, end, key, detail, id FROM entries WHERE part = ? AND database"
                                           " IN (?, '*') AND end >= ? ORDER BY +end DESC LIMIT ?"
                                         : "SELECT start, end, key, detail, id FROM entries WHERE part = ? AND (object"
                                           " = ? OR database = '*') AND end >= ? ORDER BY +end DESC LIMIT ?",
                        {part, query.isDatabase ? query.subject->name : kindAndName(*query.subject), since, most});
}

/// One entry for each period, which names its namespaces unless it holds for all.
void addGaps(Excerpt& excerpt, const QMap<std::pair<Time, Time>, QStringList>& gaps, qsizetype namespaces)
{
    for (auto gap = gaps.cbegin(); gap != gaps.cend(); ++gap) {
        const auto [start, end] = gap.key();
        const QString where = gap->size() < namespaces ? u" namespace "_s + listed(*gap, 3) : QString();
        excerpt.entries.prepend(
            {.type = Entry::Type::Gap,
             .start = start,
             .end = end,
             .summary = u"Nothing was watching%1 for %2"_s.arg(where, describeDuration(end - start)),
             .namespaces = *gap});
    }
}

void addStored(Excerpt& excerpt, const State& state, const Query& query, const QString& path)
{
    Database database(path);
    QList<Database::Row> rows;
    QMap<std::pair<Time, Time>, QStringList> gaps;
    qsizetype namespaces = 0;
    database.run("BEGIN");
    for (const Database::Row& part :
         database.run("SELECT parts.id, namespace, since, until, ended FROM parts JOIN watches ON watches.id = watch"
                      " WHERE cluster = ? ORDER BY namespace",
                      {database.findCluster(state.connection.cluster)})) {
        const QString ns = part[1].toString();
        if (!covers(query, ns))
            continue;
        excerpt.keptSince = std::min(excerpt.keptSince.value_or(Time::max()), timeIn(part[2]));
        for (const Database::Row& row : rowsOfPart(database, part[0], query)) {
            if (!row[2].toString().isEmpty())
                rows.append(row);
            else if (!ns.isEmpty())
                gaps[{timeIn(row[0]), timeIn(row[1])}].append(ns);
        }
        const Time until = timeIn(part[3]);
        namespaces += ns.isEmpty() ? 0 : 1;
        if (!ns.isEmpty() && query.now - until > (part[4].toBool() && !query.watchedUntilNow ? 0s : longestSilence))
            gaps[{until, query.now}].append(ns);
    }
    database.run("COMMIT");
    if (const Result<> status = database.status(); !status)
        excerpt.problem = status.error();

    const auto column = [](int index) { return [index](const Database::Row& row) { return row[index].toLongLong(); }; };
    excerpt.cutShort = rows.size() > Query::mostEntries;
    if (excerpt.cutShort) {
        std::ranges::sort(rows, std::greater(), column(1));
        rows.resize(Query::mostEntries);
    }
    std::ranges::sort(rows, {}, column(4));
    for (const Database::Row& row : std::as_const(rows)) {
        if (Entry entry = entryIn(row); concerns(query, entry))
            excerpt.entries.append(std::move(entry));
    }
    addGaps(excerpt, gaps, namespaces);
}

void addEventsAndFixes(Excerpt& excerpt, const State& state, const Query& query)
{
    QHash<QString, qsizetype> storedEvents;
    for (qsizetype index = 0; index < excerpt.entries.size(); ++index) {
        if (excerpt.entries[index].type == Entry::Type::Event)
            storedEvents.insert(excerpt.entries[index].key, index);
    }
    for (auto part = state.parts.cbegin(); part != state.parts.cend(); ++part) {
        for (const Entry& event :
             covers(query, part.key()) ? warningsIn({state.snapshot, **part, part.key()}) : QList<Entry>()) {
            if (storedEvents.contains(event.key))
                excerpt.entries[storedEvents.value(event.key)] = event;
            else if (concerns(query, event))
                excerpt.entries.append(event);
        }
    }

    const Result<JournalContents> journal = state.connection.playback ? JournalContents() : readJournal();
    if (!journal) {
        excerpt.problem = excerpt.problem.value_or(journal.error());
        return;
    }
    for (const JournalRun& run : journal->runs) {
        if (run.started < query.since || !run.cluster().isSameAs(state.connection.cluster))
            continue;
        const ObjectRef& target = run.request.target;
        Entry entry{.type = Entry::Type::Fix,
                    .start = run.started,
                    .end = run.started,
                    .object = target,
                    .summary = printable(u"%1 (%2)"_s.arg(run.title, run.status())),
                    .writer = u"tidewatch"_s,
                    .key = "fix/" + run.id};
        if (const auto report = state.parts.value(target.ns))
            entry.database = databaseOf({state.snapshot, *report, target.ns}, target);
        // What a fix deleted belongs to no database any more, but the entry of its deletion says whose it was.
        for (const Entry& other : std::as_const(excerpt.entries)) {
            if (entry.database.name.isEmpty() && other.object.ns == target.ns && other.object.name == target.name
                && other.object.kind == target.kind)
                entry.database = other.database;
        }
        if (concerns(query, entry))
            excerpt.entries.append(entry);
    }
}

QStringList notesOn(const Excerpt& excerpt, Time since)
{
    QStringList notes;
    if (excerpt.problem)
        notes.append(QString(capitalized(excerpt.problem->message()) + ". " + excerpt.problem->hint).trimmed());
    else if (!excerpt.keptSince)
        notes.append(
            u"No history is kept of this yet. It grows while the window is open, or with timeline --follow-for."_s);
    else if (*excerpt.keptSince > since)
        notes.append(u"The history begins at %1."_s.arg(formatTime(*excerpt.keptSince)));
    if (excerpt.cutShort)
        notes.append(u"These are the newest %1 entries. Name a database, or a shorter time."_s.arg(Query::mostEntries));
    return notes;
}

} // namespace

Excerpt excerptOf(const State& state, const Query& query, const QString& path)
{
    Excerpt excerpt;
    if (!state.connection.playback && QFileInfo::exists(path))
        addStored(excerpt, state, query, path);
    addEventsAndFixes(excerpt, state, query);
    std::ranges::stable_sort(excerpt.entries, {}, &Entry::time);
    excerpt.notes = notesOn(excerpt, query.since);
    return excerpt;
}

Query lastDayOf(const ObjectRef& subject, bool isDatabase, Time now)
{
    return {.namespaces = {subject.ns}, .subject = subject, .isDatabase = isDatabase, .since = now - 24h, .now = now};
}

} // namespace tidewatch::timeline
