#include "core/timeline/excerpt.h"
#include "tests/bench/estate.h"
#include "tests/bench/figures.h"
#include "tests/bench/parts.h"
#include "tests/bench/programs.h"

#include <QJsonDocument>

namespace tidewatch::bench {
namespace {

constexpr int storedEntries = 1'000'000;
constexpr int storedDatabases = 100;

ObjectRef databaseNumber(int index)
{
    return {"TidbCluster", namespaceOfCluster(index), nameOfCluster(index), {}, "pingcap.com"};
}

void fillTimeline(const QString& path, const ClusterIdentity& cluster, Time now)
{
    using timeline::stored;
    const Duration kept = 14 * 24h;
    timeline::Database file(path);
    file.run("BEGIN");
    file.run("INSERT INTO clusters(id, server, uid, authority) VALUES (1, ?, ?, '')", {cluster.server, cluster.uid});
    file.run("INSERT INTO watches(id, until, ended) VALUES (1, ?, 0)", {stored(now)});
    for (int index = 0; index < storedDatabases; index += clustersPerNamespace)
        file.run("INSERT INTO parts VALUES (?, 1, ?, ?, 1)",
                 {index / clustersPerNamespace, namespaceOfCluster(index), stored(now - kept)});
    for (int number = 0; number < storedEntries; ++number) {
        const int index = number % storedDatabases;
        const ObjectRef database = databaseNumber(index);
        const QVariant time = stored(now - kept + kept * number / storedEntries);
        const timeline::Entry entry{.type = timeline::Entry::Type::Change,
                                    .database = database,
                                    .object = database,
                                    .summary = "spec.tidb.replicas: 2 to 3",
                                    .writer = "kubectl-edit",
                                    .fields = {{"spec.tidb.replicas", "2", "3"}}};
        file.run("INSERT INTO entries(part, database, object, key, start, end, detail) VALUES (?, ?, ?, ?, ?, ?, ?)",
                 {index / clustersPerNamespace, database.name, timeline::kindAndName(database), QString::number(number),
                  time, time,
                  QString::fromUtf8(QJsonDocument(timeline::detailOf(entry)).toJson(QJsonDocument::Compact))});
    }
    file.run("COMMIT");
    require(bool(file.status()), "to fill the timeline");
}

} // namespace

void measureTimeline(const Server&)
{
    const QString path = scratchFile("million.sqlite");
    const State state{.connection = {.cluster = {"https://bench.example", "bench"}}};
    const Time now = localNow();
    fillTimeline(path, state.connection.cluster, now);
    QList<Cost> runs;
    for (int index = 0; index < storedDatabases; index += 11) {
        const auto start = std::chrono::steady_clock::now();
        const timeline::Excerpt day
            = timeline::excerptOf(state, timeline::lastDayOf(databaseNumber(index), true, now), path);
        runs.append({std::chrono::steady_clock::now() - start});
        require(std::abs(day.entries.size() - storedEntries / storedDatabases / 14) <= 1, "a day's entries");
    }
    QFile::remove(path);
    printTarget("A database's last day, from a timeline of a million entries", show(median(runs).time), "200 ms",
                median(runs).time <= 200ms);
}

} // namespace tidewatch::bench
