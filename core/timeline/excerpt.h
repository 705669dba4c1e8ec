#pragma once

#include "core/actions/journal.h"
#include "core/domain/state.h"
#include "core/timeline/database.h"
#include "core/timeline/entry.h"

namespace tidewatch::timeline {

struct Query {
    static constexpr int mostEntries = 20'000;

    QStringList namespaces; ///< empty for all
    /// A database, with its objects; or any other object, alone. A database with no group is any of that name.
    std::optional<ObjectRef> subject;
    bool isDatabase = false;
    Time since;
    Time now;
    bool watchedUntilNow = false; ///< the caller has only just stopped watching
};
Query lastDayOf(const ObjectRef& subject, bool isDatabase, Time now);

/// What is known of a period.
struct Excerpt {
    QList<Entry> entries;          ///< oldest first
    std::optional<Time> keptSince; ///< unset if nothing has ever been kept of these namespaces
    bool cutShort = false;         ///< it holds only the newest Query::mostEntries
    std::optional<Error> problem;  ///< why the stored part, or the fixes, are missing
    QStringList notes;             ///< all that it lacks, as sentences
};

/// Joins what is stored of the state's cluster, the warning events that the server still has, and the journal's fixes.
/// It makes no file, and it blocks.
Excerpt excerptOf(const State& state, const Query& query, const QString& path = timelinePath());

} // namespace tidewatch::timeline
