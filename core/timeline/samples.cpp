#include "core/timeline/samples.h"

#include "core/domain/disk_use.h"
#include "core/mirror/store.h"
#include "core/rules/disks/outlook.h"
#include "core/timeline/database.h"

#include <QFileInfo>

namespace tidewatch::timeline {
namespace {

constexpr Duration betweenSamples = 10min;

} // namespace

void sampleDisks(Database& database, qint64 part, const PartReport& report)
{
    for (const disks::OutlookPtr& outlook : report.detailsOf<disks::Outlook>()) {
        const DiskUse& use = outlook->use;
        const QString& claim = outlook->claim.uid;
        const qint64 latest
            = database.number("SELECT max(time) FROM samples WHERE part = ? AND claim = ?", {part, claim});
        if (use.time - timeIn(latest) >= betweenSamples)
            database.run("INSERT INTO samples VALUES (?, ?, ?, ?, ?)",
                         {part, claim, stored(use.time), use.available, use.capacity});
    }
}

bool recallPastUse(Store& store, const Connection& connection, const PartReports& reports, const QStringList& parts)
{
    const Time now = connection.clock().now();
    QList<ObjectRef> claims;
    for (const QString& ns : connection.playback ? QStringList() : parts) {
        const auto report = store.snapshot().hasAnswers(ns) ? reports.value(ns) : nullptr;
        for (const disks::OutlookPtr& outlook :
             report ? report->detailsOf<disks::Outlook>() : QList<disks::OutlookPtr>()) {
            const Answer<DiskHistory> recalled = recalledUseOf(outlook->claim).in(store.snapshot());
            if (recalled ? now - recalled.time >= betweenSamples : !outlook->history)
                claims.append(outlook->claim);
        }
    }
    if (claims.isEmpty() || !QFileInfo::exists(timelinePath()))
        return false;

    Database database(timelinePath());
    const qint64 cluster = database.findCluster(connection.cluster);
    for (const ObjectRef& claim : std::as_const(claims)) {
        DiskHistory history{u"timeline"_s, now};
        for (const Database::Row& row :
             database.run("SELECT time, capacity, available FROM parts JOIN samples ON part = id"
                          " WHERE cluster = ? AND namespace = ? AND claim = ? AND time >= ? ORDER BY time",
                          {cluster, claim.ns, claim.uid, stored(now - 7 * 24h)}))
            history.samples.append({timeIn(row[0]), row[1].toLongLong(), row[2].toLongLong()});
        const SourceKey key = recalledUseOf(claim).key;
        store.setAnswer(claim.ns, key.name(), key.version, recalledAnswer(history));
    }
    return true;
}

} // namespace tidewatch::timeline
