#pragma once

#include "core/base/cluster_identity.h"
#include "core/base/server_clock.h"
#include "core/domain/playback.h"
#include "core/domain/rule.h"

namespace tidewatch {

struct Connection {
    enum class Phase {
        Connecting,
        Loading, ///< the first lists are arriving
        Live,    ///< there may still be gaps, where a list is forbidden
        Stale,   ///< what is shown may be out of date; actions are off
        Failed,  ///< nothing could be read
    };

    Phase phase = Phase::Connecting;
    std::optional<Error> error; ///< while Stale or Failed
    QString context;
    QString server;
    QString serverVersion;
    bool insecure = false;
    QStringList loading;             ///< the resources whose first list has yet to arrive
    QMap<QString, qsizetype> listed; ///< while Loading: how many objects of each resource have arrived
    std::optional<Time> lastContact; ///< on our clock
    Duration clockOffset{};          ///< the server's clock minus ours
    /// Set where files stand in for the cluster. Once they are read the phase is Live, but actions are off.
    std::optional<Playback> playback;
    ClusterIdentity cluster;  ///< empty for files
    bool watched = false;     ///< changes are seen as they happen, or were when it was recorded
    QStringList commandFlags; ///< what makes the plugin reach the same cluster; never a token

    ServerClock clock() const { return {clockOffset, playback ? std::optional(playback->position) : std::nullopt}; }
};

/// One consistent view of a session. A copy is cheap and never changes.
struct State {
    Connection connection;
    Snapshot snapshot;
    PartReports parts; ///< while Loading, at most an outline of the clusters
    RuleSettings settings;
    QHash<QString, QList<Question>> questions; ///< all that is being asked, by whoever wants it
    int unanswered = 0;                        ///< zero once each has had an answer or a failure

    Time now() const { return connection.clock().now(); }
};

} // namespace tidewatch
