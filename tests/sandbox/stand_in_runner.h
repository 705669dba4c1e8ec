#pragma once

#include "tests/sandbox/runner.h"
#include "tests/sandbox/stand_in.h"

#include <condition_variable>
#include <thread>

namespace tidewatch::sandbox {

/// Runs one stand-in on its own thread.
class StandInRunner : public Runner {
public:
    StandInRunner(const Casting& casting, Connection& connection, Cache& cache, const ControlPlane& plane,
                  const QMap<QString, Release>& cast, std::chrono::milliseconds period);
    ~StandInRunner() override;

    void begin() override;
    void pause() override;
    void resume() override;
    void step() override;
    int passes() const override;
    QStringList log() const override;
    QString user() const override { return m_role.user; }
    void noticeChange(const QString& kind) override;

private:
    using Clock = std::chrono::steady_clock;

    void run();
    void runPass(std::unique_lock<std::mutex>& lock, bool isResync);

    const Role m_role;
    const std::unique_ptr<StandIn> m_standIn;
    Connection& m_connection;
    Cache& m_cache;
    const ControlPlane& m_plane;
    const QMap<QString, Release> m_cast;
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
