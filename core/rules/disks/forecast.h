#pragma once

#include "core/sources/disk_figures.h"

namespace tidewatch::disks {

inline constexpr Duration shortestHistory = 24h;

struct Trend {
    double bytesPerDay = 0; ///< above zero
    Duration over{};        ///< the history that it rests on
};

/// Unset unless use has grown steadily for a day or more, still does, and is above all that compaction took back
/// before.
std::optional<Trend> steadyGrowth(const QList<DiskHistory::Sample>& samples);

} // namespace tidewatch::disks
