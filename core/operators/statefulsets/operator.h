#pragma once

#include "core/domain/cluster_summary.h"
#include "core/domain/operator.h"
#include "core/domain/sizing.h"

namespace tidewatch::statefulsets {

/// StatefulSets that no other operator accounts for. They own claims and pods, and are not listed as clusters.
class StatefulSetOperator : public Operator {
public:
    StatefulSetOperator()
        : Operator({})
    {
    }

    bool recognizes(const Object&) const override { return false; }
    QList<QVersionNumber> releases(const Snapshot&, const Object&) const override { return {}; }
    QList<ClusterSummary> clusters(const Snapshot&, const QString&, Time) const override { return {}; }
    PendingChanges pendingChanges(const Snapshot&, const ClusterSummary&) const override { return {}; }
    std::optional<Backlog> backlogBehind(const Snapshot&, const Object&) const override { return std::nullopt; }

    std::optional<Standing> claimStanding(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Standing> volumeStanding(const Snapshot& snapshot, const Volume& volume) const override;
    QList<Kind> workloadKinds() const override { return {}; }
    bool backsUpTo(const Claim&) const override { return false; }

    std::optional<Sizing> sizing(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<SizeControl> sizeControl(const Snapshot&, const Claim&) const override { return std::nullopt; }
    std::optional<Roster> roster(const Snapshot& snapshot, const Pod& pod) const override;
};

inline CatalogueEntry entry()
{
    static const StatefulSetOperator answers;
    return {&answers};
}

} // namespace tidewatch::statefulsets
