#pragma once

#include "core/rules/clusters/drain_check.h"
#include "models/clusters/lanes.h"

namespace tidewatch {

/// A member that runs on a node, or has a disk in it.
struct HeldMember {
    std::shared_ptr<const ClusterSummary> cluster;
    const MemberSummary* member; ///< within `cluster`
    Quantity localDisks;
};

/// A disk in a node that belongs to no member.
struct HeldDisk {
    ObjectRef volume;
    ObjectRef claim;
    Quantity size;
};

struct NodeRow {
    ObjectRef node;
    QString zone;
    Cell state;
    std::optional<Finding> finding;
    QList<HeldMember> members; ///< those of one database follow each other
    QList<HeldDisk> otherDisks;
    int localDisks = 0; ///< the members' too
    Quantity localSize;
    DrainAnswer drain;
    Cell databases;
};

/// Every node that is listed, or that a member or a claimed disk names; without `drain`. With a name, only that one.
QList<NodeRow> nodeRows(const State& state, const QString& only = {});
/// By zone.
TableSpec<NodeRow> nodeTable();

/// What the page shows of one state. Making it costs what the estate costs, so that is for another thread.
struct NodeSurvey {
    QList<NodeRow> rows;
    QStringList together; ///< the nodes that `drainTogether` is for
    DrainAnswer drainTogether;

    static NodeSurvey of(const State& state, const QStringList& together);
};

Tone toneOf(DrainVerdict verdict);
/// "Safe to drain"
QString drainInWords(DrainVerdict verdict);
QString describeDrain(const QStringList& nodes, const DrainAnswer& answer);

/// The lanes of a picture of what some nodes hold, and the object behind each tile.
struct Holdings {
    QList<Lane> lanes;
    qsizetype leftOut = 0; ///< databases that got no lane
    QHash<QString, ObjectRef> objects;

    /// A lane for each database, worst first: by the drain's verdict if there is one, else by its health.
    static Holdings of(const QList<NodeRow>& rows, const DrainAnswer* drain);
};

} // namespace tidewatch
