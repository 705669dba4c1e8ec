#pragma once

#include "core/domain/rule.h"
#include "core/timeline/entry.h"

namespace tidewatch::timeline {

/// Something that the timeline follows, as it is now: an object, a warning event, a database's health or a finding.
struct Sighting {
    Entry entry; ///< what is entered if it is new, without its times
    ObjectPtr source;
    QString verdict;

    /// What is compared with the last known state. For an object that is what it declares, with no secret.
    QString value() const;
};

/// One namespace at one moment.
struct PartView {
    const Snapshot& snapshot;
    const PartReport& report;
    QString ns;
};

/// Leaves out what is the same in `other`.
QList<Sighting> sightingsIn(const PartView& view, const PartView* other = nullptr);
/// The warning events about the databases and their objects.
QList<Entry> warningsIn(const PartView& view);
/// Empty for an object of no database.
ObjectRef databaseOf(const PartView& view, const ObjectRef& object);

/// The changes to what an object declares: as the watch saw them since `earlier`, else as one change from the value
/// that was last known.
QList<Change> declaredChanges(const Sighting& sighting, const QString& known, const Snapshot& snapshot,
                              const Snapshot* earlier, Time now);

} // namespace tidewatch::timeline
