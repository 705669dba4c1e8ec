#pragma once

#include "core/domain/cluster_summary.h"
#include "core/domain/finding.h"
#include "core/mirror/history.h"

#include <QJsonObject>

namespace tidewatch::timeline {

/// One thing that happened, or one time in which nothing was watching.
struct Entry {
    enum class Type { Event, Change, Health, Finding, Fix, Gap };

    Type type = Type::Event;
    /// They differ for a gap, for what was repeated, and for what happened at some moment within a gap.
    Time start;
    Time end;
    bool withinGap = false;
    ObjectRef database; ///< empty for a gap, and for an object of no database
    ObjectRef object;
    QString summary;
    QString writer;
    int count = 1;
    QString key; ///< the same for the repeats of an event or a change, and for both ends of a finding

    QList<FieldChange> fields;        ///< of a change; the latest, if it was repeated
    std::optional<Health> health;     ///< from then on
    std::optional<Health> formerly;   ///< unset where the database was first seen
    std::optional<Severity> severity; ///< set where a finding begins
    QStringList namespaces;           ///< of a gap

    /// Where it stands among the others.
    Time time() const { return withinGap ? end : start; }
    /// The summary, with how often and how surely.
    QString describe() const;
};
QString toString(Entry::Type type);

/// All that is not a column of its own in the store.
QJsonObject detailOf(const Entry& entry);
Entry entryOfDetail(const QByteArray& json);

/// The last changes and fixes to the database in the hour before the finding began, oldest first. `entries` are
/// oldest first too. Empty if they do not say when it began.
QList<Entry> shortlyBefore(const QList<Entry>& entries, const Finding& finding, const ObjectRef& database);
/// A finding keeps this key whichever verdict it has, and when its object is made again.
QString keyOf(const Finding& finding);
/// "StatefulSet/db"
QString kindAndName(const ObjectRef& object);

} // namespace tidewatch::timeline
