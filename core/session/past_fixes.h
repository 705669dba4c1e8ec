#pragma once

#include "core/domain/journal_run.h"

#include <QSet>

namespace tidewatch {

/// The fixes of one cluster that have ended, whichever program made them. It reads the journal when that has changed.
class PastFixes {
public:
    const QList<JournalRun>& runs() const { return m_runs; }
    bool isOutOfDate() const;
    /// Returns the namespaces of the fixes that are new or gone.
    QSet<QString> update(const ClusterIdentity& cluster);

private:
    QList<JournalRun> m_runs;
    ClusterIdentity m_cluster;
    qint64 m_journalSize = 0; ///< it is only ever appended to
};

} // namespace tidewatch
