#include "tests/sandbox/stand_in_runner.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

constexpr qsizetype keptLogLines = 50;
constexpr std::chrono::hours idleResync{24};
// Lets a burst of changes be handled in one pass.
constexpr std::chrono::milliseconds restBetweenPasses{25};

} // namespace

StandInRunner::StandInRunner(const Casting& casting, Connection& connection, Cache& cache, const ControlPlane& plane,
                             const QMap<QString, Release>& cast, std::chrono::milliseconds period)
    : m_role(casting.role)
    , m_standIn(casting.make())
    , m_connection(connection)
    , m_cache(cache)
    , m_plane(plane)
    , m_cast(cast)
    , m_api(connection, {plane.token(m_role.user), m_role.userAgent},
            [&cache](const Manifest& object) { cache.remember(object); })
    , m_period(period)
    , m_thread([this] { run(); })
{
}

StandInRunner::~StandInRunner()
{
    std::unique_lock lock(m_mutex);
    m_stopping = true;
    m_changed.notify_all();
    lock.unlock();
    m_thread.join();
}

void StandInRunner::begin()
{
    step();
    resume();
}

void StandInRunner::pause()
{
    std::unique_lock lock(m_mutex);
    ++m_pauses;
    m_changed.wait(lock, [this] { return !m_busy; });
}

void StandInRunner::resume()
{
    m_cache.invalidate();
    const std::lock_guard lock(m_mutex);
    m_pauses = std::max(0, m_pauses - 1);
    m_woken = true;
    m_changed.notify_all();
}

void StandInRunner::step()
{
    m_cache.invalidate();
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return !m_busy; });
    runPass(lock, true);
}

int StandInRunner::passes() const
{
    const std::lock_guard lock(m_mutex);
    return m_passes;
}

QStringList StandInRunner::log() const
{
    const std::lock_guard lock(m_mutex);
    return m_log;
}

void StandInRunner::noticeChange(const QString& kind)
{
    if (!m_role.wakesOn.contains(kind))
        return;
    const std::lock_guard lock(m_mutex);
    m_woken = true;
    m_changed.notify_all();
}

void StandInRunner::run()
{
    std::unique_lock lock(m_mutex);
    while (!m_stopping) {
        const bool isResync = Clock::now() >= m_nextResync;
        if (m_pauses > 0 || m_busy) {
            m_changed.wait(lock);
        } else if (m_woken || isResync) {
            runPass(lock, isResync);
            m_changed.wait_for(lock, restBetweenPasses, [this] { return m_stopping; });
        } else {
            m_changed.wait_until(lock, m_nextResync);
        }
    }
}

void StandInRunner::runPass(std::unique_lock<std::mutex>& lock, bool isResync)
{
    const Clock::time_point start = Clock::now();
    m_busy = true;
    m_woken = false;
    lock.unlock();
    Pass pass{m_api, m_cache, m_connection, m_plane, m_cast, isResync};
    pass.attempt([&] {
        for (const QString& kind : m_role.wakesOn)
            m_cache.find(kind, {}, {}); // starts the watch
        m_standIn->sync(pass);
    });
    lock.lock();
    if (isResync) {
        ++m_passes;
        m_nextResync = start + idleResync;
    }
    if (m_role.periodic || pass.wantsResync)
        m_nextResync = std::min(m_nextResync, start + m_period);
    m_log += pass.failures;
    m_log = m_log.last(std::min(m_log.size(), keptLogLines));
    m_busy = false;
    m_changed.notify_all();
}

} // namespace tidewatch::sandbox
