#pragma once

#include "core/base/time.h"

namespace tidewatch {

/// Empty unless the two clocks differ by enough to make a time on the screen look wrong.
inline QString clockWarning(Duration offset)
{
    const Duration skew = std::chrono::abs(offset);
    return skew > 30s
        ? u"This machine's clock is %1 off the server's. Ages go by the server's."_s.arg(describeDuration(skew))
        : QString();
}

} // namespace tidewatch
