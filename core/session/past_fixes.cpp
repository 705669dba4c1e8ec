#include "core/session/past_fixes.h"

#include "core/actions/journal.h"

#include <QFileInfo>

namespace tidewatch {

bool PastFixes::isOutOfDate() const
{
    return !m_cluster.server.isEmpty() && QFileInfo(journalPath()).size() != m_journalSize;
}

QSet<QString> PastFixes::update(const ClusterIdentity& cluster)
{
    if (cluster.server.isEmpty() || (std::exchange(m_cluster, cluster) == cluster && !isOutOfDate()))
        return {};
    m_journalSize = QFileInfo(journalPath()).size();
    // The Journal page and every fix say so if it cannot be read.
    const Result<JournalContents> journal = readJournal();
    QList<JournalRun> runs = journal ? journal->runs : QList<JournalRun>();
    runs.removeIf([&](const JournalRun& run) { return run.running || !run.cluster().isSameAs(cluster); });

    QHash<QString, QString> differing;
    for (const JournalRun& run : std::exchange(m_runs, runs) + runs) {
        if (!differing.remove(run.id))
            differing.insert(run.id, run.request.target.ns);
    }
    return {differing.cbegin(), differing.cend()};
}

} // namespace tidewatch
