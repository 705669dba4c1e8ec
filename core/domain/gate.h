#pragma once

#include "core/domain/cluster_summary.h"
#include "core/domain/finding.h"

namespace tidewatch {

class Snapshot;

/// How to call off a scale-in by putting its count of replicas back.
struct ReplicaReset {
    ObjectRef owner;
    QString pointer; ///< to the count, in `owner`
    int from = 0;
    int to = 0;
    /// What must still be so in `owner`, by JSON Pointer.
    QList<std::pair<QString, QJsonValue>> premises;
    QStringList effects; ///< sentences
};

/// What a change to a database waits for. The change has stalled once it has waited there for longer than `patience`.
struct Gate {
    Verdict change = Verdict::Upgrade; ///< one of those of `stalled-change`
    QString component;                 ///< its title; empty for the whole database
    QString clause;                    ///< "it waits for db-2, which is not serving"
    /// When the change last moved. Unset only where waiting cannot open the gate, which is then a stall at once.
    std::optional<Time> since;
    Duration patience = 10min;
    Severity severity = Severity::Warning;
    QList<ObjectRef> related; ///< a fault in one of these is the cause
    QStringList evidence;
    QString advice;
    QList<ManualStep> steps;
    std::optional<ReplicaReset> reset;

    Time stallsAt() const { return since ? *since + patience : Time(); }
};

/// The gates of all the changes to a database, the one that holds the others up first.
QList<Gate> gatesOf(const Snapshot& snapshot, const ClusterSummary& database, Time now);

// In general terms, for an operator that knows no more.

/// One change to one component.
struct Underway {
    const Snapshot& snapshot;
    const ClusterSummary& database;
    const ComponentSummary& component;
    Verdict change;
    std::optional<Time> began; ///< or a later time, at which it is known to have moved

    Gate gate(const QString& clause) const;
    /// The change waits for this member to serve.
    Gate gateAt(const MemberSummary& member) const;
    /// Adds why each member that is away is so, and its pod.
    void noteAbsences(Gate& found) const;
    /// At a member that is away, or else at nothing that can be seen. Empty if there is no telling since when.
    std::optional<Gate> generalGate() const;
};

/// Empty for a change that is none of those of `stalled-change`.
std::optional<Verdict> kindOf(const PendingChange& change);
/// The general gate of each pending change.
QList<Gate> pendingGates(const Snapshot& snapshot, const ClusterSummary& database, std::optional<Time> began);
/// When the member's pod was made or, if it is on its way out, is to be gone.
std::optional<Time> lastMoveOf(const Snapshot& snapshot, const MemberSummary& member);
/// The first in this state; null if there is none.
const MemberSummary* memberIn(const ComponentSummary& component, MemberState state);
ManualStep stepToDescribe(const QString& text, const ObjectRef& object);
/// `kind.group/name`, as kubectl takes it.
QString kubectlName(const ObjectRef& object);

} // namespace tidewatch
