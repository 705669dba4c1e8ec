#pragma once

#include "core/operators/common/pd_operator.h"

namespace tidewatch::tidb_v2 {

/// A Cluster, its groups, and one instance object for each pod.
class TidbV2Operator : public PdOperator {
public:
    TidbV2Operator();

    bool recognizes(const Object& object) const override;
    QList<QVersionNumber> releases(const Snapshot& snapshot, const Object& object) const override;
    QList<ClusterSummary> clusters(const Snapshot& snapshot, const QString& ns, Time now) const override;
    PendingChanges pendingChanges(const Snapshot& snapshot, const ClusterSummary& database) const override;
    QList<Gate> gates(const Snapshot& snapshot, const ClusterSummary& database, Time now) const override;
    std::optional<Backlog> backlogBehind(const Snapshot& snapshot, const Object& fault) const override;
    const Runbook* runbook() const override;

    bool isServiceOf(const Object& service, const ObjectRef& database) const override;
    std::shared_ptr<services::Baseline> serviceBaseline(const Snapshot& snapshot, const Service& service,
                                                        const QJsonObject& liveSpec) const override;

    std::optional<Standing> claimStanding(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Standing> volumeStanding(const Snapshot& snapshot, const Volume& volume) const override;
    QList<Kind> workloadKinds() const override { return {}; }
    bool backsUpTo(const Claim& claim) const override;

    std::optional<Sizing> sizing(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<SizeControl> sizeControl(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Roster> roster(const Snapshot& snapshot, const Pod& pod) const override;

    std::optional<pd::Address> pdOf(const Snapshot& snapshot, const ObjectRef& database) const override;

private:
    std::optional<StoreSeat> storeSeatOf(const Snapshot& snapshot, const Object& podOrClaim) const override;
};

CatalogueEntry entry();

} // namespace tidewatch::tidb_v2
