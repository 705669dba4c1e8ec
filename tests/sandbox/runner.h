#pragma once

#include "tests/sandbox/stand_in.h"

#include <condition_variable>
#include <thread>

namespace tidewatch::sandbox {

/// Runs one stand-in on its own thread, and is a test's handle on it.
class Runner {
public:
    /// Starts with one pause in force.
    Runner(const Casting& casting, Connection& connection, Cache& cache, const ControlPlane& plane,
           std::chrono::milliseconds period);
    ~Runner();

    /// Returns once no pass is under way. Pauses nest.
    void pause();
    void resume();
    /// Runs one pass that sees every earlier write, paused or not, and waits for its end.
    void step();
    /// How many periodic or stepped passes have ended.
    int passes() const;
    /// Waits for that many more of them.
    [[nodiscard]] bool awaitPasses(int count) const;
    /// What went wrong in the latest passes, oldest first.
    QStringList log() const;
    QString user() const { return m_role.user; }

    void noticeChange(const QString& kind);

private:
    using Clock = std::chrono::steady_clock;

    void run();
    void runPass(std::unique_lock<std::mutex>& lock, bool isResync);

    const Role m_role;
    const std::unique_ptr<StandIn> m_standIn;
    Connection& m_connection;
    Cache& m_cache;
    const ControlPlane& m_plane;
    const Api m_api;
    const std::chrono::milliseconds m_period;

    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    int m_pauses = 1;
    int m_passes = 0;
    bool m_busy = false;
    bool m_woken = false;
    bool m_stopping = false;
    Clock::time_point m_nextResync = Clock::now();
    QStringList m_log;
    std::thread m_thread;
};

} // namespace tidewatch::sandbox
