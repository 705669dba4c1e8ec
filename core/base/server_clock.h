#pragma once

#include "core/base/time.h"

namespace tidewatch {

/// The time that ages are counted to.
struct ServerClock {
    Duration offset{};           ///< the server's clock minus ours
    std::optional<Time> stopped; ///< the moment that a file shows

    Time now() const { return stopped ? *stopped : localNow() + offset; }
};

} // namespace tidewatch
