#pragma once

#include "core/rules/expansion/expansion.h"

namespace tidewatch::expansion {

struct ClaimProgress {
    ObjectRef claim;
    Sizes sizes;
    Cause cause = Cause::Settled;
    Stage stage = Stage::Done;
    std::optional<Time> since;
    QString summary; ///< empty when it is settled
    bool inService = true;
    std::optional<qsizetype> operationLine; ///< where its finding's evidence tells of the operation
};

/// The claims of one Family as the page shows them, whether or not any is growing.
struct VolumeGroup : Detail {
    QString ns;
    std::optional<Sizing> sizing; ///< unset for the group of a namespace's claims that have no owner
    QList<ClaimProgress> claims;
    std::optional<SizeOperation> operation;
};

} // namespace tidewatch::expansion
