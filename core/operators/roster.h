#pragma once

#include "core/mirror/records/pod.h"
#include "core/mirror/snapshot.h"

namespace tidewatch {

/// The members that stand in for a pod while it restarts, and what its operator demands of a restart.
/// Texts are clauses unless they say otherwise.
struct Roster {
    struct Member {
        QString pod;
        QString absence; ///< empty while it serves; else "pod db-tikv-1 is not Ready"
        bool leader = false;
        bool restarting = false;      ///< its operator has been asked to restart it
        bool reportedDown = false;    ///< by the database itself
        bool healthUnknown = false;   ///< its pod is not proof enough, and the status is out of date
        std::optional<Time> provenAt; ///< until then, its health may still be that of the pod before it
    };
    /// Pod annotations that make the operator move leadership away and then delete the pod.
    struct Handover {
        QString annotation;
        QString expiryAnnotation;
        QString effect; ///< a sentence
    };

    QString title; ///< "TiKV of db"
    QList<Member> members;
    QList<Member> neighbours;    ///< those of other components that have to be serving too
    QStringList absentElsewhere; ///< members of the same database outside this component
    QStringList obstacles;       ///< why no member may restart now, whatever their health
    QStringList risks;           ///< what the user has to accept; the pod is then evicted
    QStringList unchecked;       ///< has to be accepted too, but is no reason to do without the handover
    std::optional<Handover> handover;
    QStringList effects; ///< sentences

    const Member* member(const QString& pod) const;
    /// Everyone who is away, but for this pod.
    QStringList absentBesides(const QString& pod) const;
    /// `risks`, and those of this pod alone.
    QStringList evictionRisks(const QString& pod) const;
    /// Notes the outage, if the members are too few for one to be spared. `voters` is 0 where nobody votes.
    void requireSpare(qsizetype serving, qsizetype voters);
};

/// A member as its pod alone shows it.
Roster::Member memberByPod(const Snapshot& snapshot, const QString& ns, const QString& podName);
/// Its operator's roster, or else the pods that share its controller.
Roster rosterOf(const Snapshot& snapshot, const Pod& pod);

} // namespace tidewatch
