#pragma once

#include "core/base/literals.h"

#include <optional>
#include <string_view>

namespace tidewatch {

using Duration = std::chrono::milliseconds;
/// Wall time. Wherever it meets a timestamp from a cluster, it is on the server's clock.
using Time = std::chrono::sys_time<Duration>;

Time localNow();

/// RFC 3339, with any offset and any number of fraction digits.
std::optional<Time> parseTime(std::string_view text);
std::optional<Time> parseTime(const QString& text);
/// RFC 3339 in UTC, to the second, as Kubernetes writes it.
QString formatTime(Time time);

/// `90s`, `5m`, `1h30m`, `250ms`, `2d` or `0`.
std::optional<Duration> parseDuration(QStringView text);
/// The exact inverse of parseDuration.
QString formatDuration(Duration duration);
/// For a sentence: "5 ms", "30 s", "12 minutes", "3 hours", "2 days". A negative duration reads as zero.
QString describeDuration(Duration duration);
/// For a table column: "45s", "12m", "3h", "2d".
QString shortDuration(Duration duration);

} // namespace tidewatch
