#pragma once

#include "core/domain/finding.h"
#include "core/domain/sizing.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/snapshot.h"

namespace tidewatch::expansion {

/// Younger than this, an outstanding expansion is only in progress, unless it is known to be blocked.
inline constexpr Duration patience = 5min;

/// The step that an expansion has yet to complete.
enum class Stage { Request, Disk, FileSystem, Done };

/// Why a claim stands where it does, however young its expansion is. Ordered by stage; several share a verdict.
enum class Cause {
    Settled,
    OwnerWantsLess,
    OperationLagging,

    ClassForbids,
    TemplateOnly, ///< a StatefulSet's template is larger, and nothing passes that on
    OwnerHeldUp,
    Queued,
    OwnerSilent,

    NoResizer,
    ClassWithdrew, ///< the request was raised, nothing acts on it, and the class no longer allows expansion
    DiskGrowing,
    DiskFailing,
    DiskRefused,
    NeedsDetach,

    NodeFailing,
    NodeRefused, ///< with a driver that grows volumes on the node only, nothing has grown yet
    Mounted,
    NotMounted,
    ReadOnly,
    PodNotStarted,
    NoPod,
    OwnerAwaitsResize, ///< the owner makes no pod before the resize is done, which takes a pod
    PodsUnknown,
};

struct Sizes {
    std::optional<Quantity> wanted; ///< by its owner, if it has one
    Quantity request;
    std::optional<Quantity> volume; ///< unset where the volume cannot be read
    Quantity capacity;
    std::optional<Quantity> allocated; ///< set where the request was lowered too late, and this size is under way

    /// What the disk is growing to, or has grown to.
    Quantity underWay() const { return allocated.value_or(request); }
    /// Where the capacity will be when nothing is outstanding.
    Quantity goal() const { return std::max(wanted.value_or(request), underWay()); }
};

/// The unfinished pods that name a claim, by what they do with it.
struct ClaimUsers {
    QList<const Pod*> mounting;  ///< read-write, and running
    QList<const Pod*> readOnly;  ///< mounted through a read-only claim source
    QList<const Pod*> starting;  ///< would mount it read-write, but are not running or are on their way out
    QList<const Pod*> declaring; ///< no container mounts it; those on a node come first
};
/// Helper pods are left out.
ClaimUsers usersOf(const Snapshot& snapshot, const Claim& claim);

/// Where one bound claim stands. Its pointers live as long as the snapshot.
struct Diagnosis {
    const Claim* claim = nullptr;
    std::optional<Sizing> sizing;
    Sizes sizes;
    Cause cause = Cause::Settled;
    std::optional<Time> since;
    bool blocked = false;   ///< waiting cannot end the cause, so the verdict does not wait either
    bool lowerable = false; ///< a smaller request would be taken up in place of this one
    QString driverError;
    QString restartRisk;                ///< a clause: why a failure on the node might go unseen
    QString waitsFor;                   ///< when Queued: the claim ahead of it
    std::optional<SizeControl> control; ///< looked up only where the owner has yet to act
    ClaimUsers users;                   ///< looked up only at the file system stage

    Stage stage() const;
    bool isYoung(Time now) const { return since && now - *since < patience; }
    /// The capacity that shows that the node has done its part.
    Quantity nodeTarget() const;
    /// Unset where there is nothing to report, or no way to tell.
    std::optional<Verdict> verdict(Time now) const;
};

/// The claims that take their size from one field of one owner; or a claim with no owner, alone.
struct Family {
    QList<Diagnosis> members;               ///< in the order of their ordinals
    std::optional<SizeOperation> operation; ///< the latest that expands them

    const Diagnosis* find(const QString& claimName) const;
};

/// Every bound claim of the namespace that is not being deleted.
QList<Family> diagnose(const Snapshot& snapshot, const QString& ns, Time now);

/// Why the claim's class rules out a larger request, as a clause. Unset if it does not, or if classes cannot be read.
std::optional<QString> classObjection(const Snapshot& snapshot, const Claim& claim);
/// Orders `db-2` before `db-10`.
bool byOrdinal(const QString& a, const QString& b);

} // namespace tidewatch::expansion
