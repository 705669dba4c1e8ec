#pragma once

#include "core/domain/finding.h"
#include "core/mirror/records/volume.h"

namespace tidewatch {

/// The detail of a volume that was deleted under its claim.
struct Endangerment : Detail {
    QString cluster;
    std::shared_ptr<const Volume> volume;
};

} // namespace tidewatch
