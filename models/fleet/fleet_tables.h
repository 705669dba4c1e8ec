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
    bool isComplete() const { return connection.phase == Connection::Phase::Live && gaps.isEmpty(); }
    Cell state() const;
};
TableSpec<ContextRow> contextTable();

/// A cluster or a finding, in any context.
struct FleetRow {
    QString context;
    ContextColor color = ContextColor::None;
    ObjectRef object;
    Cell state;
    QString sentence;
    std::optional<Finding> finding; ///< for a cluster, the one on its health
    bool isCluster = false;
};
/// The rows of a context that is not `live` say so.
QList<FleetRow> fleetRows(const QString& context, ContextColor color, bool live, const PartReport& report);
TableSpec<FleetRow> fleetTable();

/// In both tables. Its cells hold their ContextColor in `drawn`.
inline constexpr int contextColumn = 1;

} // namespace tidewatch
