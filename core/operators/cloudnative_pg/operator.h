#pragma once

#include "core/domain/cluster_summary.h"
#include "core/domain/operator.h"
#include "core/domain/roster.h"
#include "core/domain/sizing.h"
#include "core/domain/standing.h"

namespace tidewatch {

/// Only its wait for a resize is known. For all else its objects count as those of an unknown operator.
class CloudNativePgOperator : public Operator {
public:
    CloudNativePgOperator()
        : Operator({})
    {
    }

    bool recognizes(const Object&) const override { return false; }
    QList<QVersionNumber> releases(const Snapshot&, const Object&) const override { return {}; }
    QList<ClusterSummary> clusters(const Snapshot&, const QString&, Time) const override { return {}; }
    PendingChanges pendingChanges(const Snapshot&, const ClusterSummary&) const override { return {}; }
    std::optional<Backlog> backlogBehind(const Snapshot&, const Object&) const override { return std::nullopt; }
    std::optional<Standing> claimStanding(const Snapshot&, const Claim&) const override { return std::nullopt; }
    std::optional<Standing> volumeStanding(const Snapshot&, const Volume&) const override { return std::nullopt; }
    QList<Kind> workloadKinds() const override { return {}; }
    bool backsUpTo(const Claim&) const override { return false; }
    std::optional<Sizing> sizing(const Snapshot&, const Claim&) const override { return std::nullopt; }
    std::optional<SizeControl> sizeControl(const Snapshot&, const Claim&) const override { return std::nullopt; }
    std::optional<bool> awaitsResize(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Roster> roster(const Snapshot&, const Pod&) const override { return std::nullopt; }
};

} // namespace tidewatch
