#pragma once

#include "core/base/result.h"
#include "core/base/time.h"

namespace tidewatch {

/// How much the timeline keeps. Both programs obey it.
struct TimelineLimits {
    static constexpr int formatVersion = 1;
    static constexpr int most = 100'000; ///< days, and mebibytes

    bool enabled = true;
    int days = 14;
    int mebibytes = 256;

    Duration age() const { return std::chrono::days(days); }
    qint64 bytes() const { return qint64(mebibytes) << 20; }
    friend bool operator==(const TimelineLimits&, const TimelineLimits&) = default;
};

/// `$XDG_CONFIG_HOME/tidewatch/timeline.ini`
QString timelineLimitsPath();
/// No file gives the defaults. A value that cannot be read is an error: a default might delete what was to be kept.
Result<TimelineLimits> loadTimelineLimits(const QString& path = timelineLimitsPath());
Result<> saveTimelineLimits(const TimelineLimits& limits, const QString& path = timelineLimitsPath());

} // namespace tidewatch
