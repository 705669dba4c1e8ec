#pragma once

#include <QObject>

#include <functional>

namespace tidewatch {

/// Turns Ctrl-C, a hang-up and SIGTERM into a call from the event loop, so that a fix can clean up first.
/// The same signal a second time ends the program at once.
void onInterrupt(QObject* context, const std::function<void()>& interrupted);

} // namespace tidewatch
