#pragma once

#include <QString>

#include <chrono>
#include <functional>
#include <stdexcept>

namespace tidewatch::sandbox {

/// Generous, because a loaded machine can be a hundred times slower than an idle one.
inline constexpr std::chrono::seconds patience{180};

/// Ends a stand-in's pass or a step of the set-up. `Sandbox` turns it into an `Outcome`.
struct Failure : std::runtime_error {
    explicit Failure(const QString& message)
        : std::runtime_error(message.toStdString())
    {
    }
};

struct [[nodiscard]] Outcome {
    QString error;

    bool ok() const { return error.isEmpty(); }
    QString message() const { return error; }
    void orThrow() const
    {
        if (!ok())
            throw Failure(error);
    }
};

/// Polls, and keeps this thread's events flowing meanwhile. False if the time runs out.
[[nodiscard]] bool waitUntil(const std::function<bool()>& condition, std::chrono::milliseconds limit = patience);
/// The same, but throws a Failure that names `what`.
void await(const QString& what, const std::function<bool()>& condition);
/// Makes every wait give up, now and later. Safe in a signal handler.
void abandonWaits();

} // namespace tidewatch::sandbox
