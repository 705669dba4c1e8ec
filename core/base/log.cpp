#include "core/base/log.h"

namespace tidewatch {

Q_LOGGING_CATEGORY(requestLog, "tidewatch.request", QtWarningMsg)
Q_LOGGING_CATEGORY(watchLog, "tidewatch.watch", QtWarningMsg)
Q_LOGGING_CATEGORY(timingLog, "tidewatch.timing", QtWarningMsg)

} // namespace tidewatch
