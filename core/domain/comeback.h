#pragma once

#include "core/mirror/records/pod.h"
#include "core/mirror/snapshot.h"

namespace tidewatch {

/// Why the scheduler would find no node for the pod's successor, as a clause.
std::optional<QString> placementObstacle(const Snapshot& snapshot, const Pod& pod);
/// Why its StatefulSet would not create the successor until another pod is Ready, as a clause.
std::optional<QString> creationDelay(const Snapshot& snapshot, const Pod& pod);

} // namespace tidewatch
