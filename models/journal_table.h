#pragma once

#include "core/actions/journal.h"
#include "models/keyed_model.h"

namespace tidewatch {

/// A run, seen in the light of the runs after it.
struct JournalRow {
    JournalRun run;
    bool askedAgain = false; ///< a later run of the same request took over from it
    bool undone = false;

    bool canFinish() const { return run.isUnfinished() && !askedAgain; }
    bool canUndo() const;
    Tone tone() const;
    QString status() const;
};

/// Takes the runs oldest first.
QList<JournalRow> journalRows(const QList<JournalRun>& runs);
/// Newest first.
TableSpec<JournalRow> journalTable();
/// In the user's time zone.
QString localTimeText(Time time);

} // namespace tidewatch
