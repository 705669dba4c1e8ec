#pragma once

#include "core/actions/services/service_plans.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"

// What the Service actions share.
namespace tidewatch::services {

inline const QString tidbServicePointer = u"/spec/tidb/service"_s;

/// The TidbCluster whose `spec.tidb.service` describes this Service; null for any other Service.
const TidbCluster* declaringCluster(const Inspection& inspection, const Snapshot& snapshot);
void offerUnmanaging(Finding& finding, const TidbCluster& cluster);
/// A cluster's `spec.tidb.service`, if it has one.
std::optional<QJsonObject> tidbServiceBlock(const TidbCluster& cluster);

/// The Service's finding that offers the requested action, the worse one first. Null if none does.
const Finding* offeringFinding(const PlanInput& input, const Service& service);

/// A plan for one patch of `spec.tidb.service`, which first tests that the block is as it was read.
Plan planClusterEdit(const Service& service, const TidbCluster& cluster, std::optional<Verdict> verdict = {});

QString compactText(const QJsonObject& block);

/// Waits until the cluster's `spec.tidb.service` passes `check`.
Progress awaitServiceBlock(const Snapshot& mirror, const ObjectRef& cluster,
                           const std::function<bool(const std::optional<QJsonObject>&)>& check);

} // namespace tidewatch::services
