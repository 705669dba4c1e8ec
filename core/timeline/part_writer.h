#pragma once

#include "core/timeline/database.h"
#include "core/timeline/sightings.h"

namespace tidewatch::timeline {

/// Enters how one namespace differs from its last known state, and makes what it sees the known one.
class PartWriter {
public:
    PartWriter(Database& database, qint64 part, PartView view, Time now);

    /// What differs from here on is entered as changed within that gap.
    void enterGapSince(Time since);
    /// With no known state, the objects are not new.
    void takeAsFirstSight() { m_firstSight = true; }

    /// Compares everything. Until the watch has `settled`, the findings that only watching gives do not end.
    void reconcile(bool settled);
    /// Compares what has changed since `earlier`.
    void follow(const PartView& earlier);

private:
    struct Known {
        QString value;
        Entry entry;
    };

    std::optional<Known> knownAs(const QString& key);
    void see(const Sighting& sighting, const Snapshot* earlier);
    bool seeObject(const Sighting& sighting, const std::optional<Known>& known, const Snapshot* earlier);
    void miss(const QString& key);
    void enterChange(Entry entry, const Change& change);
    void enterNow(Entry entry);
    void enter(const Entry& entry);
    QList<std::pair<qint64, Entry>> recent(const Entry& like, Time since);

    Database& m_database;
    qint64 m_part;
    PartView m_view;
    Time m_now;
    std::optional<Time> m_gapSince;
    bool m_firstSight = false;
};

/// The entry of a row that holds `start, end, key, detail` from the column `first` on.
Entry entryIn(const Database::Row& row, qsizetype first = 0);

} // namespace tidewatch::timeline
