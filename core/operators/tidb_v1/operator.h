#pragma once

#include "core/domain/operator.h"

namespace tidewatch {

/// TiDB Operator 1.5 and 1.6: a TidbCluster and one StatefulSet for each component.
class TidbV1Operator : public Operator {
public:
    // Clusters
    QList<ClusterSummary> clusters(const Snapshot& snapshot, const QString& ns, Time now) const override;
    std::optional<OperatorRelease> release(const Snapshot& snapshot, const Object& object) const override;
    std::optional<QStringList> replacementSteps(const Snapshot& snapshot, const Pod& pod) const override;
    PendingChanges pendingChanges(const Snapshot& snapshot, const ClusterSummary& database) const override;
    std::optional<Backlog> backlogBehind(const Snapshot& snapshot, const Object& fault) const override;

    // Services
    std::shared_ptr<services::Baseline> serviceBaseline(const Snapshot& snapshot, const Service& service,
                                                        const QJsonObject& liveSpec) const override;

    // Claims
    std::optional<Standing> claimStanding(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Standing> volumeStanding(const Snapshot& snapshot, const Volume& volume) const override;

    // Sizes and restarts
    std::optional<Sizing> sizing(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<SizeControl> sizeControl(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Roster> roster(const Snapshot& snapshot, const Pod& pod) const override;
    std::optional<RestartRequest> restartRequest(const Snapshot& snapshot, const Pod& pod) const override;
};

} // namespace tidewatch
