#pragma once

#include "core/domain/finding.h"
#include "core/domain/standing.h"

namespace tidewatch {

struct PartReport;
struct VolumeSnapshotClass;

/// On a claim that restore-claim made. Someone wanted its data back, so it is never `safe` again.
inline constexpr QLatin1StringView restoredMark("tidewatch/restored-at");

/// The detail of an orphaned claim or a released volume.
struct Leftover : Detail {
    ObjectRef object;
    Verdict verdict = Verdict::Hold;
    Standing standing; ///< with the whole checklist, in its order
    std::shared_ptr<const Volume> volume;
    std::optional<Time> graceEnds;   ///< set while the grace period alone holds it
    std::optional<Time> changesAt;   ///< when a check may pass with no change to any object
    std::optional<QString> untested; ///< a clause, if its operator is newer than those tested
    QList<Kind> surveys;             ///< the surveyed kinds that its checks read

    bool isClaim() const { return object.kind == u"PersistentVolumeClaim"; }
    /// "claim shop/data-db-3"
    QString describe() const { return (isClaim() ? u"PVC "_s : u"PV "_s) + object.path(); }
    /// The check that decides the verdict; null if all have passed.
    const Check* worstCheck() const;
    /// The check that shows that someone may still want the very data; null if none does.
    const Check* signOfUse() const;
    /// What stands against bringing a volume's claim back; null if nothing does.
    const Check* obstacleToRestoring() const;
    /// Whether deleting the claim leaves the data on a Released volume.
    bool keepsData() const;
    /// Whether an action is on offer that gives its space back.
    bool canBeFreed() const;
    /// "100Gi of class local, on node-1"
    QString describeSpace() const;
    /// One line for each check, the worst first.
    QStringList evidence() const;
    /// Puts the checks in order, and gives the verdict that they allow.
    void conclude();
    /// Asks for the surveys, and the later run, that may change its verdict.
    void askForMore(PartReport& report) const;
};
using LeftoverPtr = std::shared_ptr<const Leftover>;

/// Every kind that a check of a claim or of a volume reads.
QList<Kind> leftoverKinds();

/// The volume that is, or was, bound to this very claim.
const Volume* volumeLeftBy(const Snapshot& snapshot, const ObjectRef& claim);
/// Shares the snapshot's record; null for null.
std::shared_ptr<const Volume> shareVolume(const Snapshot& snapshot, const Volume* volume);
/// That of the first operator that knows its database, with the checks and needs of every other.
Standing standingOfVolume(const Snapshot& snapshot, const Volume& volume);
Check diskIsItsOwn(const Snapshot& snapshot, const Volume& volume);
Check volumeDetached(const Snapshot& snapshot, const QString& volumeName);
/// Adds the check that no operator which Tidewatch does not know wants the data. `claim` is the leftover itself, or
/// the claim that its volume had.
void askUnknownOperators(Leftover& leftover, const Snapshot& snapshot, const ObjectRef& claim, Time now,
                         Duration grace);

/// The class with which the volume can be snapshotted, the default one first; null if there is none.
const VolumeSnapshotClass* snapshotClassFor(const Snapshot& snapshot, const Volume& volume);

/// The provisioner or driver that destroys the volume under policy Delete; empty if there is none.
QString removerOf(const Volume& volume);
/// What to do about a volume that nothing will remove.
QString manualRemovalAdvice(const Volume& volume);

} // namespace tidewatch
