#pragma once

#include "core/domain/rule.h"

namespace tidewatch {

/// Something to show while the other lists arrive: each cluster as its own resource describes it, with no health, no
/// members and no finding.
PartReports outlineClusters(const Snapshot& snapshot, Time now);

} // namespace tidewatch
