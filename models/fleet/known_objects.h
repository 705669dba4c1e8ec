#pragma once

#include "core/domain/state.h"

namespace tidewatch {

/// Something that has a place on a page.
struct KnownObject {
    ObjectRef object;
    std::optional<Finding> finding; ///< its worst
};
/// Those with a finding first, then clusters, Services, claims, pods, and whatever else has changed.
QList<KnownObject> knownObjects(const PartReports& reports);
/// Those that were listed, and those that a member names.
QList<KnownObject> knownNodes(const State& state);

} // namespace tidewatch
