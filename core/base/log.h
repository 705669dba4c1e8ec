#pragma once

#include <QLoggingCategory>

// What -v shows. Text from a cluster or a kubeconfig passes through printable() first.
namespace tidewatch {

Q_DECLARE_LOGGING_CATEGORY(requestLog)
Q_DECLARE_LOGGING_CATEGORY(watchLog)
Q_DECLARE_LOGGING_CATEGORY(timingLog)

} // namespace tidewatch
