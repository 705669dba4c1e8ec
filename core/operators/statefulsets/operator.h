#pragma once

#include "core/domain/operator.h"

namespace tidewatch {

/// StatefulSets that no other operator accounts for. They own claims and pods, and are not listed as clusters.
class StatefulSetOperator : public Operator {
public:
    // Clusters

    // Services

    // Claims
    std::optional<Standing> claimStanding(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Standing> volumeStanding(const Snapshot& snapshot, const Volume& volume) const override;

    // Sizes and restarts
    std::optional<Sizing> sizing(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Roster> roster(const Snapshot& snapshot, const Pod& pod) const override;
};

} // namespace tidewatch
