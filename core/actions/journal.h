#pragma once

#include "core/base/result.h"
#include "core/domain/journal_run.h"

namespace tidewatch {

struct JournalContents {
    QList<JournalRun> runs; ///< oldest first
    int damagedLines = 0;
};

/// `$XDG_STATE_HOME/tidewatch/journal.jsonl`
QString journalPath();
/// A journal that does not exist yet is empty.
Result<JournalContents> readJournal(const QString& path = journalPath());

} // namespace tidewatch
