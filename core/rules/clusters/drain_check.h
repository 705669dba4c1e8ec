#pragma once

#include "core/domain/rule.h"

#include <QHash>
#include <QSet>

namespace tidewatch {

struct Node;

/// Worst first.
enum class DrainVerdict { Outage, Unknown, Risky, Safe };
QString toString(DrainVerdict verdict);

struct DatabaseDrain {
    std::shared_ptr<const ClusterSummary> cluster;
    DrainVerdict verdict = DrainVerdict::Safe;
    QString reason;   ///< sentences
    QStringList pods; ///< its members on those nodes
    QList<ManualStep> steps;
};

struct DrainAnswer {
    DrainVerdict verdict = DrainVerdict::Safe;
    QList<DatabaseDrain> databases; ///< those with a member on the nodes, worst first
    QStringList gaps;               ///< clauses on what could not be read; any makes the verdict unknown or worse
    QStringList notes;              ///< sentences on what was not judged
};

/// Answers "may I drain these nodes?" from what the rules have said of a snapshot. It never drains.
/// Making one walks the estate once; an answer then costs what the databases on its nodes cost.
class DrainCheck {
public:
    DrainCheck(const Snapshot& snapshot, const PartReports& parts);

    DrainAnswer of(const QStringList& nodes) const;

private:
    void addPart(const QString& ns, const PartReport& part);

    Snapshot m_snapshot;
    QList<const Node*> m_allNodes;
    QHash<QString, QList<std::shared_ptr<const ClusterSummary>>> m_databasesByNode;
    QHash<QString, QStringList> m_strangersByNode; ///< pods with state, of no database that Tidewatch knows
    QSet<QString> m_unsteadyPods;                  ///< by UID
    QStringList m_gaps;
};

} // namespace tidewatch
