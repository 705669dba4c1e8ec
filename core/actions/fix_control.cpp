#include "core/actions/fix_control.h"

namespace tidewatch {

void FixControl::expectConfirmation()
{
    const std::lock_guard lock(m_mutex);
    m_expecting = true;
}

void FixControl::confirm(const QString& typed)
{
    const std::lock_guard lock(m_mutex);
    if (std::exchange(m_expecting, false))
        m_typed = typed;
    m_changed.notify_all();
}

void FixControl::cancel()
{
    const std::lock_guard lock(m_mutex);
    m_cancelled = true;
    m_changed.notify_all();
}

void FixControl::setPaused(bool paused)
{
    const std::lock_guard lock(m_mutex);
    m_paused = paused;
}

std::optional<QString> FixControl::awaitConfirmation()
{
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return m_typed || m_cancelled; });
    return m_cancelled ? std::nullopt : m_typed;
}

bool FixControl::isCancelled() const
{
    const std::lock_guard lock(m_mutex);
    return m_cancelled;
}

bool FixControl::isPaused() const
{
    const std::lock_guard lock(m_mutex);
    return m_paused;
}

void FixControl::sleep(Duration duration)
{
    std::unique_lock lock(m_mutex);
    m_changed.wait_for(lock, duration, [this] { return m_cancelled; });
}

} // namespace tidewatch
