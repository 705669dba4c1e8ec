#pragma once

#include "core/audit/audit.h"
#include "core/audit/decoder.h"
#include "core/audit/kinds.h"
#include "core/audit/ledger.h"
#include "core/io/files.h"

namespace tidewatch::audit {

/// Gathers any number of streams into one report.
class LogReader {
public:
    /// A stream is refused after `longestGap` bytes with no event, or a small gzip file could take hours.
    explicit LogReader(const Catalogue& catalogue, qint64 longestGap = qint64(256) << 20)
        : m_longestGap(longestGap)
        , m_ledger(kindsByResource(catalogue))
    {
    }

    Result<> read(const io::File& file);
    Result<AuditReport> finish();

private:
    void noteSkipped(const QString& name, const EntryCounts& counts);

    qint64 m_longestGap;
    Ledger m_ledger;
    qint64 m_events = 0;
    qint64 m_skipped = 0;
    QStringList m_notes;
    QStringList m_otherMembers;
    QStringList m_withoutEvents;
    QStringList m_skippedWithoutEvents;
};

} // namespace tidewatch::audit
