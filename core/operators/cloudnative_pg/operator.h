#pragma once

#include "core/domain/operator.h"

namespace tidewatch::cloudnative_pg {

/// A PostgreSQL primary and its replicas.
class CloudNativePgOperator : public Operator {
public:
    CloudNativePgOperator();

    const Runbook* runbook() const override;

    bool recognizes(const Object& object) const override;
    QList<QVersionNumber> releases(const Snapshot& snapshot, const Object& object) const override;
    QList<ClusterSummary> clusters(const Snapshot& snapshot, const QString& ns, Time now) const override;
    PendingChanges pendingChanges(const Snapshot& snapshot, const ClusterSummary& database) const override;
    QList<Gate> gates(const Snapshot& snapshot, const ClusterSummary& database, Time now) const override;
    std::optional<Backlog> backlogBehind(const Snapshot& snapshot, const Object& fault) const override;

    std::shared_ptr<services::Baseline> serviceBaseline(const Snapshot& snapshot, const Service& service,
                                                        const QJsonObject& liveSpec) const override;

    std::optional<Standing> claimStanding(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Standing> volumeStanding(const Snapshot& snapshot, const Volume& volume) const override;
    QList<Kind> workloadKinds() const override { return {}; }
    /// Its backups go to object stores and volume snapshots.
    bool backsUpTo(const Claim&) const override { return false; }

    std::optional<Sizing> sizing(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<SizeControl> sizeControl(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<bool> awaitsResize(const Snapshot& snapshot, const Claim& claim) const override;
    std::optional<Roster> roster(const Snapshot& snapshot, const Pod& pod) const override;
};

CatalogueEntry entry();

} // namespace tidewatch::cloudnative_pg
