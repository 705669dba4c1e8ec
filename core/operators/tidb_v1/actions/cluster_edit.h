#pragma once

#include "core/domain/plan.h"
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

/// A plan for one patch of `spec.tidb.service`, which first tests that the block is as it was read.
Plan planClusterEdit(const Service& service, const TidbCluster& cluster, std::optional<Verdict> verdict = {});
/// For fields that are about to get their declared values.
void warnOfLostBalancer(Plan& plan, const FieldDiffs& rows);
QString compactText(const QJsonObject& block);

/// Waits until the cluster's `spec.tidb.service` passes `check`.
Progress awaitServiceBlock(const Snapshot& mirror, const ObjectRef& cluster,
                           const std::function<bool(const std::optional<QJsonObject>&)>& check);

} // namespace tidewatch::services
