#include "core/timeline/keeper.h"

#include "core/timeline/part_writer.h"
#include "core/timeline/samples.h"

namespace tidewatch::timeline {
namespace {

// Some findings come only from watching, so their absence means nothing until then.
constexpr Duration settlingTime = 2min;

const PartReport& reportIn(const State& state, const QString& ns)
{
    static const PartReport none;
    const auto report = state.parts.value(ns);
    return report ? *report : none;
}

void forgetBefore(Database& database, Time cutOff)
{
    database.run("DELETE FROM entries WHERE end < ?", {stored(cutOff)});
    database.run("DELETE FROM samples WHERE time < ?", {stored(cutOff)});
    database.run("UPDATE parts SET since = ? WHERE since < ?", {stored(cutOff), stored(cutOff)});
    database.run("DELETE FROM known WHERE part IN (SELECT parts.id FROM parts JOIN watches ON watches.id = watch"
                 " WHERE until < ?)",
                 {stored(cutOff)});
    database.run("DELETE FROM parts WHERE watch IN (SELECT id FROM watches WHERE until < ?)", {stored(cutOff)});
    database.run("DELETE FROM watches WHERE until < ?", {stored(cutOff)});
}

void keepWithin(Database& database, qint64 bytes)
{
    const auto used = [&] {
        return (database.number("PRAGMA page_count") - database.number("PRAGMA freelist_count"))
            * database.number("PRAGMA page_size");
    };
    while (used() > bytes) {
        const qint64 oldestTenth = database.number(
            "SELECT end FROM entries ORDER BY end LIMIT 1 OFFSET (SELECT count(*) / 10 FROM entries)");
        if (oldestTenth == 0)
            break;
        forgetBefore(database, Time(Duration(oldestTenth + 1)));
    }
    // Qt runs a statement that gives no columns for one step only, and each step frees one page.
    for (qint64 free = database.number("PRAGMA freelist_count"); free > 0 && database.status(); --free)
        database.run("PRAGMA incremental_vacuum(1)");
}

} // namespace

Keeper::Keeper(QString path)
    : m_path(std::move(path))
{
}

Keeper::~Keeper()
{
    endWatch();
}

void Keeper::endWatch()
{
    if (m_database && m_watch)
        m_database->run("UPDATE watches SET ended = 1 WHERE id = ?", {m_watch});
    m_watch = 0;
    m_earlier.reset();
}

Result<> Keeper::keep(const State& state, const QSet<QString>& changedParts, Time now, const TimelineLimits& limits)
{
    const bool sees = limits.enabled && state.connection.phase == Connection::Phase::Live;
    if (!sees || now - m_latest > longestSilence)
        endWatch();
    if (!sees)
        return {};
    if (!m_database)
        m_database = std::make_unique<Database>(m_path);

    Database& database = *m_database;
    database.run("BEGIN IMMEDIATE");
    // The row is gone if the timeline was cleared.
    if (!database.number("UPDATE watches SET until = ? WHERE id = ? AND NOT ended RETURNING id",
                         {stored(now), m_watch}))
        beginWatch(state, now);
    const bool settles = !m_settled && now - m_since >= settlingTime;
    m_settled |= settles;
    const bool whole = !m_earlier || settles;
    const QStringList mine = m_parts.keys();
    for (const QString& ns : whole ? QSet(mine.begin(), mine.end()) : changedParts) {
        if (m_parts.contains(ns))
            keepPart(state, ns, whole, now);
    }
    takeOverParts(state, now);
    for (const QString& ns : m_earlier ? changedParts.values() : m_parts.keys()) {
        if (m_parts.contains(ns))
            sampleDisks(database, m_parts.value(ns), reportIn(state, ns));
    }
    if (now - m_pruned > 1h || now < m_pruned) {
        m_pruned = now;
        forgetBefore(database, now - limits.age());
    }
    keepWithin(database, limits.bytes());
    database.run("COMMIT");

    m_latest = now;
    m_earlier = state;
    Result<> status = database.status();
    if (!status) {
        m_database.reset();
        endWatch();
    }
    return status;
}

void Keeper::beginWatch(const State& state, Time now)
{
    const ClusterIdentity& identity = state.connection.cluster;
    m_cluster = m_database->findCluster(identity);
    if (!m_cluster) {
        m_cluster = m_database->number("INSERT INTO clusters(server, uid, authority) VALUES (?, ?, ?) RETURNING id",
                                       {identity.server, identity.uid, identity.authority});
    } else if (!identity.uid.isEmpty()) {
        m_database->run("UPDATE clusters SET server = ?, uid = ?, authority = ? WHERE id = ?",
                        {identity.server, identity.uid, identity.authority, m_cluster});
    }
    m_watch = m_database->number("INSERT INTO watches(until, ended) VALUES (?, 0) RETURNING id", {stored(now)});
    m_since = now;
    m_settled = false;
    m_parts.clear();
    m_earlier.reset();
}

void Keeper::takeOverParts(const State& state, Time now)
{
    Database& database = *m_database;
    QSet<QString> present;
    for (const Database::Row& row :
         database.run("SELECT parts.id, namespace, until, ended, watch FROM parts JOIN watches ON watches.id = watch"
                      " WHERE cluster = ? AND watch != ?",
                      {m_cluster, m_watch})) {
        const QString ns = row[1].toString();
        const Time until = timeIn(row[2]);
        const bool ended = row[3].toBool();
        present.insert(ns);
        m_parts.remove(ns);
        if ((!ns.isEmpty() && !state.snapshot.inScope(ns)) || (!ended && now - until <= longestSilence))
            continue;
        database.run("UPDATE watches SET ended = 1 WHERE id = ?", {row[4]});
        database.run("UPDATE parts SET watch = ? WHERE id = ?", {m_watch, row[0]});
        m_parts.insert(ns, row[0].toLongLong());
        PartWriter writer(database, row[0].toLongLong(), {state.snapshot, reportIn(state, ns), ns}, now);
        if (!ended || m_since > until)
            writer.enterGapSince(std::min(until, now));
        writer.reconcile(m_settled);
    }

    for (auto part = state.parts.cbegin(); part != state.parts.cend(); ++part) {
        const PartReport& report = **part;
        if (m_parts.contains(part.key()) || present.contains(part.key())
            || (report.clusters.isEmpty() && report.findings.isEmpty()))
            continue;
        const qint64 id
            = database.number("INSERT INTO parts(cluster, namespace, since, watch) VALUES (?, ?, ?, ?) RETURNING id",
                              {m_cluster, part.key(), stored(m_since), m_watch});
        m_parts.insert(part.key(), id);
        PartWriter writer(database, id, {state.snapshot, report, part.key()}, now);
        if (!m_earlier)
            writer.takeAsFirstSight();
        writer.reconcile(m_settled);
    }
}

void Keeper::keepPart(const State& state, const QString& ns, bool whole, Time now)
{
    PartWriter writer(*m_database, m_parts.value(ns), {state.snapshot, reportIn(state, ns), ns}, now);
    if (m_earlier)
        writer.follow({m_earlier->snapshot, reportIn(*m_earlier, ns), ns});
    if (whole)
        writer.reconcile(m_settled);
}

} // namespace tidewatch::timeline
