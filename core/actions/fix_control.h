#pragma once

#include "core/base/time.h"

#include <condition_variable>
#include <mutex>

namespace tidewatch {

/// What the user says to a fix while it runs on another thread.
class FixControl {
public:
    /// Lets confirm() count from now on: nobody can confirm a plan that they have not been shown.
    void expectConfirmation();
    void confirm(const QString& typed);
    void cancel();
    void setPaused(bool paused);

    /// What was typed; empty if the fix was cancelled.
    std::optional<QString> awaitConfirmation();
    bool isCancelled() const;
    bool isPaused() const;
    /// Returns early when the fix is cancelled.
    void sleep(Duration duration);

private:
    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    bool m_expecting = false;
    std::optional<QString> m_typed;
    bool m_cancelled = false;
    bool m_paused = false;
};

} // namespace tidewatch
