#pragma once

#include "core/domain/state.h"
#include "core/preferences/timeline_limits.h"
#include "core/timeline/database.h"

#include <QSet>

namespace tidewatch::timeline {

/// A watch that has given no sign of life for this long is over, as when its program was killed or its laptop slept.
inline constexpr Duration longestSilence = 10s;

/// Writes what one session sees into the timeline. Of several programs that watch a namespace, one writes it, and
/// another takes over when that one ends. Use it on one thread.
class Keeper {
public:
    explicit Keeper(QString path = timelinePath());
    ~Keeper();

    /// Call it about once a second. After a failure the next call tries again, and what was missed is a gap.
    Result<> keep(const State& state, const QSet<QString>& changedParts, Time now, const TimelineLimits& limits);
    /// The time from now on is a gap.
    void endWatch();

private:
    void beginWatch(const State& state, Time now);
    void takeOverParts(const State& state, Time now);
    void keepPart(const State& state, const QString& ns, bool whole, Time now);

    QString m_path;
    std::unique_ptr<Database> m_database;
    qint64 m_cluster = 0;
    qint64 m_watch = 0;
    Time m_since;
    Time m_latest;
    Time m_pruned;
    bool m_settled = false;
    QHash<QString, qint64> m_parts; ///< those that this watch writes
    std::optional<State> m_earlier;
};

} // namespace tidewatch::timeline
