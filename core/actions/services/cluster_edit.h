#pragma once

#include "core/actions/plan.h"
#include "core/rules/services/verdicts.h"

// What the Service actions share.
namespace tidewatch::services {

inline const QString tidbServicePointer = u"/spec/tidb/service"_s;

/// The request's Service. Refuses any other kind of object, and one that is gone or going.
Result<Inspection> inspectTarget(const PlanInput& input);

/// A cluster's `spec.tidb.service`, if it has one.
std::optional<QJsonObject> tidbServiceBlock(const TidbCluster& cluster);

/// The Service's finding that offers the requested action, the worse one first. Null if none does.
const Finding* offeringFinding(const PlanInput& input, const Service& service);

/// A plan for one patch of `spec.tidb.service`, which first tests that the block is as it was read. Its consequences
/// say what the patch sets in motion beyond the Service.
Plan planClusterEdit(const PlanInput& input, const Service& service, const TidbCluster& cluster,
                     const Finding& finding);

/// Waits until the cluster's `spec.tidb.service` passes `check`.
Progress awaitServiceBlock(const Snapshot& mirror, const ObjectRef& cluster,
                           const std::function<bool(const std::optional<QJsonObject>&)>& check);

} // namespace tidewatch::services
