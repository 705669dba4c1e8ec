#pragma once

#include "core/audit/audit.h"
#include "core/audit/decoder.h"
#include "core/audit/ledger.h"

namespace tidewatch::audit {

/// Gathers any number of streams into one report.
class LogReader {
public:
    /// Gives the next block, and an empty one at the end.
    using Source = std::function<Result<QByteArrayView>()>;

    Result<> read(const QString& name, const Source& source);
    Result<AuditReport> finish();

private:
    void noteSkipped(const QString& name, const EntryCounts& counts);

    Ledger m_ledger;
    qint64 m_events = 0;
    qint64 m_skipped = 0;
    bool m_fromGke = false;
    QStringList m_notes;
    QStringList m_withoutEvents;
    QStringList m_skippedWithoutEvents;
};

} // namespace tidewatch::audit
