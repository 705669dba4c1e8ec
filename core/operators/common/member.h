#pragma once

#include "core/domain/cluster_summary.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/snapshot.h"

// How one member is judged, whichever operator runs it.
namespace tidewatch::health {

/// How long a member may take to start before the change that it is part of stops excusing it.
inline constexpr Duration patience = 10min;

/// One namespace at one moment.
struct Survey {
    Survey(const Snapshot& snapshot, const QString& ns, Time now);

    bool isRecent(Time time) const { return now - time < patience; }
    /// Why objects of these kinds cannot be relied on, as a clause.
    std::optional<QString> gapIn(const QList<Kind>& kinds) const;
    /// Null if there is none, and also if pods cannot be relied on.
    const Pod* pod(const QString& name) const;

    const Snapshot& snapshot;
    QString ns;
    Time now;
    std::optional<QString> podGap;
};

/// What the operator says of a member.
struct Testimony {
    enum class Says {
        Nothing,
        Up,
        Unwell,  ///< which a restart explains
        Lost,    ///< which no restart explains: PD calls a store Down only after half an hour
        Leaving, ///< its data is to be moved away
    };

    Says says = Says::Nothing;
    QString word; ///< the operator's own, which follows "is": "Down", "unhealthy"
    std::optional<Time> since;
};

/// Why a member may be out of service with nothing wrong.
enum class Excuse {
    None,
    Restart,
    Newcomer,
    Queued, ///< a newcomer for as long as the operator says that it is scaling
};

struct MemberEvidence {
    const Pod* pod = nullptr;
    QString container; ///< the one whose image tag is the database's version; else the first
    QStringList claims;
    bool wanted = true;
    bool stopped = false;
    bool statusTrusted = true;
    Testimony testimony;
    Excuse excuse = Excuse::None;
};

/// Fills in the state, and all that the pod and the claims tell. `member` brings its name, role and store.
MemberSummary judgeMember(const Survey& survey, MemberSummary member, const MemberEvidence& evidence);
MemberSummary retiredMember(const Survey& survey, const QString& name, const QStringList& claims);

} // namespace tidewatch::health
