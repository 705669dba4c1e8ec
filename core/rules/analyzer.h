#pragma once

#include "core/domain/rule.h"

#include <QSet>

namespace tidewatch {

/// Runs the rules, again only for the parts that changed, so that a change costs the same in any size of estate.
class Analyzer {
public:
    /// Returns the parts whose report was replaced or removed. Parts that asked for a recheck by `now` run too.
    QStringList update(const Snapshot& snapshot, const QSet<QString>& changedParts, Time now,
                       const RuleSettings& settings);
    QStringList updateAll(const Snapshot& snapshot, Time now, const RuleSettings& settings);
    /// They count from the next run of each part.
    void setPastFixes(const QList<JournalRun>& runs) { m_pastFixes = runs; }

    const PartReports& reports() const { return m_reports; }

private:
    PartReports m_local; ///< before the estate rules
    PartReports m_reports;
    Time m_latest;
    QList<JournalRun> m_pastFixes;
};

PartReports analyze(const Snapshot& snapshot, Time now, const RuleSettings& settings = {});

} // namespace tidewatch
