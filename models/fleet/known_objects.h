#pragma once

#include "core/domain/rule.h"

namespace tidewatch {

/// Something that has a place on a page.
struct KnownObject {
    ObjectRef object;
    std::optional<Finding> finding; ///< its worst
};
/// Those with a finding first, then clusters, Services, claims, pods, and whatever else has changed.
QList<KnownObject> knownObjects(const PartReports& reports);

} // namespace tidewatch
