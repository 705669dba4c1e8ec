#pragma once

#include "core/domain/finding.h"
#include "core/mirror/coverage.h"
#include "core/mirror/history.h"

namespace tidewatch {

/// The changes of one object, whether or not they amount to a finding.
struct ChurnDetail : Detail {
    std::shared_ptr<const History> history;
    QList<Writer> writers;
    QList<int> writerOfChange; ///< for each change, its place in `writers`
    int lastMinute = 0;
    QString rhythm;    ///< "twice, 5 ms apart, every 30 s"; empty with too few changes, or once they have stopped
    Coverage coverage; ///< since when it was watched, and when not
    bool muted = false;
};

/// How changes at these times, oldest first, are spaced.
QString describeRhythm(const QList<Time>& times);

/// When changes at these times have stopped, as the next is well overdue.
Time endOfRhythm(const QList<Time>& times);
/// Older changes make no fight and no movement.
constexpr Duration churnMemory = 15min;

/// Fields that two writers keep taking from each other.
struct Fight {
    struct Field {
        QString path;
        QStringList values; ///< as JSON, the newest first; empty for "absent"
    };
    QList<Field> fields;      ///< empty if no fight is going on
    QList<qsizetype> changes; ///< the places in the history of those that take part, oldest first
    Time over;                ///< if nothing more happens by then, it has ended
    QList<qsizetype> settled; ///< the changes of fights that have ended
};
/// `stripped` holds the fields that the object's owner is known to remove, and `passing` those that it sets and
/// clears by itself.
Fight findFight(const History& history, const QStringList& ignored, const QStringList& stripped,
                const QStringList& passing, Time now);

/// An address or a port that keeps changing, or an object that keeps being made again.
struct Movement {
    QList<qsizetype> changes; ///< the places in the history of the moves; empty if it stays where it is
    QList<Fight::Field> fields;
    int remade = 0;
    bool neverReturns = false; ///< the values are new each time, so it is no tug between two
    Time over;
};
Movement findMovement(const History& history, const QStringList& ignored, Time now);

bool isStatusField(const QString& path);

} // namespace tidewatch
