#include "tests/sandbox/waiting.h"

#include <QDeadlineTimer>
#include <QEventLoop>
#include <QTimer>

#include <algorithm>
#include <atomic>

namespace tidewatch::sandbox {
namespace {

std::atomic<bool> waitsAbandoned = false;

} // namespace

bool waitUntil(const std::function<bool()>& condition, std::chrono::milliseconds limit)
{
    const QDeadlineTimer deadline(limit);
    for (int pause = 10; !condition(); pause = std::min(pause * 2, 250)) {
        if (deadline.hasExpired() || waitsAbandoned)
            return false;
        QEventLoop loop;
        QTimer::singleShot(pause, &loop, &QEventLoop::quit);
        loop.exec();
    }
    return true;
}

void await(const QString& what, const std::function<bool()>& condition)
{
    if (!waitUntil(condition))
        throw Failure("Gave up waiting for " + what);
}

void abandonWaits()
{
    waitsAbandoned = true;
}

} // namespace tidewatch::sandbox
