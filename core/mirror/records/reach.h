#pragma once

#include "core/mirror/records/node.h"
#include "core/mirror/records/volume.h"

namespace tidewatch {

class Snapshot;
struct Pod;

/// Those that exist.
QList<const Claim*> claimsOf(const Snapshot& snapshot, const Pod& pod);
QList<const Volume*> volumesOf(const Snapshot& snapshot, const Pod& pod);

/// Whether the node meets the volume's node affinity, if it has one.
bool canReach(const Node& node, const Volume& volume);
QList<const Node*> nodesReaching(const Snapshot& snapshot, const Volume& volume);
/// The node that the volume's disk is in, by its host name or by a driver's own key. Empty for any other disk.
QString hostOf(const Volume& volume);

} // namespace tidewatch
