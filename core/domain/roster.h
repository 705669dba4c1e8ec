#pragma once

#include "core/kube/write.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/snapshot.h"

#include <functional>

namespace tidewatch {

/// The members that stand in for a pod while it restarts, and what its operator demands of a restart.
/// Texts are clauses unless they say otherwise.
struct Roster {
    struct Member {
        QString pod;
        QString absence; ///< empty while it serves; else "pod db-1 is not Ready"
        bool leader = false;
        bool restarting = false;      ///< its operator has been asked to restart it
        bool reportedDown = false;    ///< by the database itself
        bool down = false;            ///< its pod is there and is not Ready, and nothing says that it still serves
        bool healthUnknown = false;   ///< its pod is not proof enough, and the status is out of date
        std::optional<Time> provenAt; ///< until then, its health may still be that of the pod before it
    };
    /// Pod annotations that make the operator move leadership away and then delete the pod.
    struct Handover {
        QString annotation;
        QString expiryAnnotation;
        QString effect; ///< a sentence
    };
    /// A write that makes another member the leader, where a leader must not be evicted.
    struct Switchover {
        QString successor;
        kube::Write write;
        std::function<void(kube::Write& write, Time now)> stamp; ///< as in a Step
        QString effect;                                          ///< sentences
    };

    QString title;      ///< "mysql of shop"
    ObjectRef database; ///< the same for all the pods that must not be away together
    QList<Member> members;
    QList<Member> neighbours;    ///< those of other components that have to be serving too
    QStringList absentElsewhere; ///< members of the same database outside this component
    QStringList obstacles;       ///< why the pod would not come back, or not with its data
    QStringList delays;    ///< why it would not come back before another member does, which an earlier turn may cure
    QStringList unrest;    ///< why another member may be away unseen, or may be taken away at any moment
    QStringList risks;     ///< what the user has to accept; the pod is then evicted
    QStringList unchecked; ///< has to be accepted too, but is no reason to do without the handover
    bool operatorDown = false; ///< one of the obstacles: the operator that looks after its pods is not running
    std::optional<Handover> handover;
    std::optional<Switchover> switchover; ///< set for as long as the pod leads
    QStringList effects;                  ///< sentences

    const Member* member(const QString& pod) const;
    /// Everyone who is away, but for this pod.
    QStringList absentBesides(const QString& pod) const;
    /// Why a member that serves could not be spared now.
    QStringList holdups(const QString& pod) const { return absentBesides(pod) + unrest; }
    /// Whether it is down, and need not wait for the holdups: members whose disks are all full would wait for ever.
    bool mayGoOutOfTurn(const QString& pod) const;
    /// Why it cannot be restarted now, whatever risk is accepted.
    QStringList refusals(const QString& pod) const;
    /// `risks`, and those of this pod alone.
    QStringList evictionRisks(const QString& pod) const;
    /// Notes the outage, if the members are too few for one to be spared. `voters` is 0 where nobody votes.
    void requireSpare(qsizetype serving, qsizetype voters);
};

/// A handover that a pod carries.
struct RestartRequest {
    QString annotation;
    QString expiryAnnotation;
    Time expires;
    ObjectRef database; ///< as in the pod's roster
};

/// A member as its pod alone shows it.
Roster::Member memberByPod(const Snapshot& snapshot, const QString& ns, const QString& podName);
/// Its operator's roster, or else the pods that share its controller.
Roster rosterOf(const Snapshot& snapshot, const Pod& pod);

} // namespace tidewatch
