#pragma once

#include "core/domain/state.h"
#include "core/report/prices.h"
#include "core/rules/disks/outlook.h"

#include <QJsonObject>

namespace tidewatch {

/// A database's claim, or a claim or volume that was left over.
struct StoredVolume {
    QString context;
    QString ns;
    QString claim; ///< for a released volume, the one that it had
    QString volume;
    QString cluster;
    QString storageClass;
    qint64 capacity = 0;
    disks::OutlookPtr outlook; ///< null if its use is unknown
    QString source;            ///< in words, with its age
    std::optional<Verdict> leftover;

    bool isWaste() const { return leftover == Verdict::Safe || leftover == Verdict::Review; }
};
QList<StoredVolume> storedVolumes(const State& state);
/// What fills first comes first, then the fullest.
void sortByUrgency(QList<StoredVolume>& volumes);

struct StorageTotals {
    qint64 capacity = 0;
    qint64 leftover = 0;
    std::optional<double> leftoverCost; ///< of those whose class has a price
    QStringList unpriced;               ///< the classes of the others

    /// "The leftovers cost 24.00 a month."; empty with no price.
    QString describeCost() const;
};
StorageTotals totalsOf(const QList<StoredVolume>& volumes, const Prices& prices);

QJsonObject toJson(const QList<StoredVolume>& volumes, const StorageTotals& totals);
QString toCsv(const QList<StoredVolume>& volumes);
/// The heading, and then a row of words for each.
QList<QStringList> inWords(const QList<StoredVolume>& volumes, bool withContext);
QString describe(const StorageTotals& totals);
QString toMarkdown(const QList<QStringList>& volumesInWords, const QStringList& remarks);

} // namespace tidewatch
