#pragma once

#include "core/report/report.h"
#include "core/session/session.h"

namespace tidewatch::plugin {

struct ScanLimits {
    Duration watchFor{};
    std::optional<Duration> firstLists; ///< how long a context may take to deliver them
};

/// Reads each context on a thread of its own. One that cannot be read gives a report with a failure.
Reports scanContexts(const QList<SessionOptions>& contexts, const ScanLimits& limits);

} // namespace tidewatch::plugin
