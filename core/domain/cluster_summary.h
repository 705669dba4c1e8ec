#pragma once

#include "core/base/object_ref.h"
#include "core/base/quantity.h"
#include "core/base/time.h"
#include "core/domain/pending_changes.h"

#include <QStringList>

namespace tidewatch {

class Operator;
/// Worst first.
enum class Health { Down, Degraded, Unknown, Changing, Suspended, Healthy };
/// The word of the JSON report.
QString toString(Health health);

/// Worst first.
enum class MemberState {
    Away,
    Unknown,
    Restarting, ///< as part of a change, and not for long
    Joining,
    Leaving,
    Stopped,
    Serving,
    Retired, ///< only its claims are left
};
QString toString(MemberState state);

struct MemberClaim {
    ObjectRef object;
    Quantity size; ///< its capacity or, until it has one, its request
};

struct MemberSummary {
    QString name; ///< its pod's, whether or not that exists; unique in its cluster
    std::optional<ObjectRef> pod;
    std::optional<ObjectRef> instance; ///< where its operator keeps an object for each member
    QString group;                     ///< its group or shard, where a component has several
    MemberState state = MemberState::Unknown;
    QString status;        ///< a word or two: "Down", "CrashLoopBackOff"
    QString reason;        ///< a clause that names it and explains the state
    bool up = false;       ///< at work now, as a leaving member may still be
    bool lacksPod = false; ///< it should have one, and is seen to have none
    std::optional<Time>
        drainingSince; ///< set while its data is to move to other stores; the epoch if the start is unknown
    QString podStatus; ///< "Ready", "CrashLoopBackOff", "No pod"; empty if pods cannot be read
    QString role;      ///< "leader", "owner", "secondary", "failover"
    bool leads = false;
    QString storeId;
    std::optional<int> leaderCount;
    QString node;
    QString zone;
    int restarts = 0;
    QString version;
    QList<MemberClaim> claims;
    std::optional<Time> awaySince;
    bool isCountedOn = false; ///< it has a part in the quorum or the serving members, as far as anything shows
    int spare = 0;            ///< how many of those its component or shard can lose at best; negative once it is down

    Quantity storage() const;
};

struct ChangeProgress {
    int done = 0;
    int total = 0;
};

struct ComponentSummary {
    QString name; ///< as in labels
    int ready = 0;
    int desired = 0;
    QString title; ///< as people write it
    Health health = Health::Unknown;
    QString reason;
    std::optional<ChangeProgress> progress;
    std::optional<int> tolerance; ///< how many more members it can lose, where that is known
    QString toleranceText;        ///< "mysql tolerates 1 more failure"
    QList<MemberSummary> members;
    /// Set by some operators, while some member may not run it yet. Compare by health::isOfVersion().
    QString wantedVersion;
    QString advice;         ///< sentences on what its health calls for, beyond looking at the members that are away
    QString drainObstacle;  ///< a clause: why the data of a member that leaves has nowhere to go
    bool isSharded = false; ///< each `group` of its members stands or falls alone

    /// Null if it has none of this name.
    const MemberSummary* member(const QString& memberName) const;
};

struct ClusterSummary {
    ObjectRef object;
    const Operator* runBy = nullptr;
    QString version;       ///< the oldest that runs and is to be replaced, else the oldest; with no pod, the wanted one
    QString wantedVersion; ///< differs from `version` until an upgrade has reached every member
    Health health = Health::Unknown;
    QString reason; ///< one clause that explains the health
    QList<ComponentSummary> components;
    QString operatorVersion; ///< empty if unknown
    Time created;
    QStringList notes; ///< sentences on what is unusual and no fault: paused, heterogeneous, failed over
    QString advice;    ///< that of the component that decides its health
    PendingChanges pending;

    /// Null if it has none of this name.
    const ComponentSummary* component(const QString& name) const;
    /// Down, degraded or unknown. It then has a finding.
    bool needsAttention() const { return health <= Health::Unknown; }
    /// "v8.5.1", and "v8.5.1 → v8.5.2" until an upgrade is over.
    QString describeVersion() const;
    /// Of all its members' claims, retired ones included.
    Quantity storage() const;
    /// As in the JSON report.
    QString operatorId() const;
    /// Its name, and its release as far as that is known.
    QString describeOperator() const;
};

/// Ends a clause with a full stop, and starts it with a capital unless it starts with a name from the cluster.
QString asSentence(const ClusterSummary& cluster, const QString& clause);

} // namespace tidewatch
