#pragma once

#include "core/mirror/records/volume.h"
#include "core/mirror/snapshot.h"

namespace tidewatch {

struct Claim;
struct StatefulSet;

/// One line of a checklist: a question about a claim or a volume, its answer, and the fact behind it.
struct Check {
    /// In the order of the checklist. The first thirteen prove that an operator has retired a claim.
    enum class Id {
        Labels,
        Name,
        Cluster,
        NoPod,
        NotWanted,
        OutsideSet,
        Marked,
        Settled,
        Synced,
        NoMember,
        Tombstone,
        AtRest,
        Bound,
        SameDatabase,
        OwnDisk,
        NoOperator,
        NoTemplate,
        NoCopy,
        Detached,
        NoOtherOwner,
        Current,
        NotRestored,
        Grace,
        ClaimGone,
        NotReclaiming,
    };
    /// Worst first.
    enum class Answer {
        Failed,   ///< the data may be needed
        Unknown,  ///< it could not be checked
        Unproven, ///< nothing needs the data, and nothing shows that it is unwanted
        Passed,
    };

    Id id = Id::Labels;
    Answer answer = Answer::Unknown;
    QString fact; ///< a clause: "store 103 is Tombstone"

    bool holds() const { return answer == Answer::Failed || answer == Answer::Unknown; }

    static Check passed(Id id, const QString& fact) { return {id, Answer::Passed, fact}; }
    static Check unproven(Id id, const QString& fact) { return {id, Answer::Unproven, fact}; }
    static Check unknown(Id id, const QString& fact) { return {id, Answer::Unknown, fact}; }
    static Check failed(Id id, const QString& fact) { return {id, Answer::Failed, fact}; }

    /// This check, unless one of the lists that it argues from has a gap. What was seen to fail still fails.
    Check given(const Snapshot& snapshot, const QList<Kind>& kinds, const QString& ns) const;

    friend bool operator==(const Check&, const Check&) = default;
};

/// What the check found, as a short statement that is true whatever its answer.
QString titleOf(const Check& check);
/// `passed`, `failed` or `unknown`
QString toString(Check::Answer answer);

/// Why the data on a Released volume may be brought back but not destroyed.
struct Need {
    QString reason;            ///< a clause
    std::optional<Time> until; ///< when it ends, if nothing changes before
};

/// What an operator has to say of a claim, or of the volume that a claim left behind.
struct Standing {
    QString cluster;                ///< the database or set that it belongs to, or belonged to
    std::optional<ObjectRef> owner; ///< that database or set, if it still exists
    QString pod;                    ///< the member that it was made for
    QList<Check> checks;
    std::optional<Time> retired;                 ///< when the operator gave it up; nothing is safe without this
    std::optional<ReclaimPolicy> enforcedPolicy; ///< what the owner keeps setting on the volume
    /// Where the operator can destroy such a claim by itself once it is retired: whether that is switched on.
    std::optional<bool> ownerReclaims;
    QString policyField;  ///< in the owner's spec: what holds `enforcedPolicy`
    QString reclaimField; ///< and `ownerReclaims`
    QList<Need> needs;    ///< for a volume
    /// No operator that Tidewatch knows has made it, so one that it does not know may have.
    bool unclaimed = false;

    bool hasKnownDatabase() const { return owner && !unclaimed; }
};

/// Whether `ordinal` is among the lowest `count` from `start` on, whether or not `skipped` ones are left out.
bool mayBeAmong(int ordinal, int count, const QList<int>& skipped = {}, int start = 0);
/// The ordinal for which the set would make a claim of this name.
std::optional<int> claimOrdinalIn(const StatefulSet& set, const QString& claimName);
/// Fails if any StatefulSet of the namespace would mount the claim as one of its members', now or on starting again
/// from 0 replicas. `operatedSet` names one whose operator says for itself whether 0 is a pause or a scale-in.
Check outsideEverySet(const Snapshot& snapshot, const Claim& claim, const QString& operatedSet = {});

} // namespace tidewatch
