#include "core/session/timeline_keeper.h"

#include "core/base/futures.h"
#include "core/timeline/keeper.h"

#include <QtConcurrentRun>

namespace tidewatch {

TimelineKeeper::TimelineKeeper(Session& session)
    : m_session(session)
    , m_keeper(std::make_unique<timeline::Keeper>())
{
    // A connection to SQLite belongs to the thread that opened it.
    m_pool.setObjectName(u"timeline"_s);
    m_pool.setMaxThreadCount(1);
    m_pool.setExpiryTimeout(-1);
    connect(&session, &Session::updated, this, [this](const QStringList& parts) {
        for (const QString& part : parts)
            m_changedParts.insert(part);
    });
    connect(&m_beat, &QTimer::timeout, this, [this] {
        if (!m_busy)
            keep();
    });
    m_beat.start(1500ms); // a kill may lose 2 s
    keep();
}

TimelineKeeper::~TimelineKeeper()
{
    keep();
    m_pool.start([this] { m_keeper.reset(); });
    m_pool.waitForDone();
}

void TimelineKeeper::keep()
{
    if (m_session.options().readsFiles())
        return;
    m_busy = true;
    const State& state = m_session.state();
    const auto write = [keeper = m_keeper.get(), state, now = state.now(), parts = std::exchange(m_changedParts, {})] {
        const Result<TimelineLimits> limits = loadTimelineLimits();
        const Result<> kept = keeper->keep(state, parts, now, limits ? *limits : TimelineLimits{.enabled = false});
        return limits ? kept : Result<>(limits.error());
    };
    whenDone(QtConcurrent::run(&m_pool, write), this, [this](const Result<>& kept) {
        m_busy = false;
        m_problem = kept ? std::nullopt : std::optional(kept.error());
    });
}

} // namespace tidewatch
