#pragma once

#include "core/actions/expansion/target.h"
#include "core/domain/roster.h"

namespace tidewatch::expansion {

/// The restart of one pod, as values that outlive the snapshot.
struct MemberRestart {
    struct Growth {
        ObjectRef claim;
        Quantity size;
    };

    ObjectRef pod;
    QList<Growth> growths;
    std::optional<Roster::Handover> handover;     ///< without one, the pod is evicted
    std::optional<Roster::Switchover> switchover; ///< it comes before that
    QStringList risks;                            ///< those that the user has to accept
    QStringList earlierPodUids;  ///< every pod that used its claims, so that a new one can be told apart
    bool outOfTurn = false;      ///< it is down, and the user has accepted that it does not wait for the others
    bool yieldsIfLeader = false; ///< it was put before others only because it did not lead
};

/// Refuses what would lose data or would not come back.
/// Whether the other members can spare the pod is for checkTurn().
Result<MemberRestart> prepareRestart(const PlanInput& input, const Pod& pod, const QList<Diagnosis>& claims);
/// Refuses while another member is away, or the operator is busy with the database. With `outOfTurn`, a member that is
/// itself down may go all the same: that is one of its risks.
Result<> checkTurn(const Roster& roster, const Pod& pod, bool outOfTurn);

/// The plan for these restarts, in this order, but for its title and result.
Plan restartPlan(const PlanInput& input, const Target& target, const Roster& roster,
                 const QList<MemberRestart>& restarts);

/// The write that takes a handover back.
kube::Write withdrawalFrom(const Pod& pod, const QString& annotation, const QString& expiryAnnotation);

/// The claims that the pod mounts read-write and that have yet to grow.
QList<Diagnosis> growingClaimsOf(const Snapshot& snapshot, const Pod& pod);
/// Whether a restart will finish it, now or once the operator and the driver have done their part.
bool leadsToRestart(Cause cause);

} // namespace tidewatch::expansion
