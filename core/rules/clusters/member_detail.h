#pragma once

#include "core/domain/finding.h"
#include "core/sources/pod_log.h"

namespace tidewatch {

/// The detail of a member-down finding that asked for a log.
struct MemberLog : Detail {
    explicit MemberLog(LogOf asked)
        : log(std::move(asked))
    {
    }

    LogOf log;
    QStringList quoted; ///< the lines that tell the cause, oldest first; its evidence has them too
};

} // namespace tidewatch
