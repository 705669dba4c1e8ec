#pragma once

#include "core/domain/state.h"
#include "core/preferences/context_marks.h"
#include "models/keyed_model.h"

namespace tidewatch {

/// A sentence; empty for no gap.
QString describeGaps(const QList<Gap>& gaps, qsizetype most = 3);

/// One open context, as the overview lists it.
struct ContextRow {
    QString name;
    ContextMark mark;
    Connection connection;
    QStringList scope; ///< empty for all namespaces
    bool waitsForLogin = false;
    Duration waited{}; ///< since it began to connect
    QList<Gap> gaps;
    int clusters = 0;
    int findings = 0;
    Tone worstFinding = Tone::Neutral;

    /// Whether its rows are all that there is to know.
    bool isComplete() const { return isLive() && gaps.isEmpty(); }
    bool isLive() const { return connection.phase == Connection::Phase::Live; }
    /// Whether the rows of other tables look the same under both.
    bool looksLike(const ContextRow& other) const
    {
        return name == other.name && mark.color == other.mark.color && isLive() == other.isLive();
    }
    Cell state() const;
};
TableSpec<ContextRow> contextTable();

/// "4 contexts, all live", or how many are not fully read.
QString describeContexts(const QList<ContextRow>& contexts);

/// A database, in any context.
struct FleetRow {
    QString context;
    ContextColor color = ContextColor::None;
    bool live = true;
    std::shared_ptr<const ClusterSummary> cluster;
};

TableSpec<FleetRow> fleetTable();

Cell contextCell(const QString& name, ContextColor color);
/// In every table that spans the contexts.
inline constexpr int contextColumn = 1;

} // namespace tidewatch
