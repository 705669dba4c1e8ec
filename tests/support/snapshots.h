#pragma once

#include "core/domain/plan.h"
#include "core/rules/analyzer.h"
#include "tests/fixtures/estate.h"

#include <QJsonObject>

namespace tidewatch::testing {

/// Decodes objects as the mirror does. Every kind is live; those that the mirror does not follow are left out.
Snapshot snapshotOf(const QList<QJsonObject>& objects);
Snapshot snapshotOfEstate(const fixtures::Estate& estate);
/// The same snapshot with one kind not live. Its objects stay only if it is stale.
Snapshot withGap(const Snapshot& whole, Kind kind, Coverage::State state = Coverage::State::Forbidden);
/// Adds or replaces one object, keeping its JSON as a watch would. Returns the record.
ObjectPtr putObject(Snapshot& snapshot, const QJsonObject& object);

/// As analyze(). Throws if a finding would change with time alone, before its rule has asked to run again.
PartReports analyzeAndAge(const Snapshot& snapshot, Time now, const RuleSettings& settings = {});
/// The findings of one rule, in the report's order.
QList<Finding> findingsOf(Rule rule, const Snapshot& snapshot, Time now, const RuleSettings& settings = {});
/// What a planner would be given.
PlanInput planInputOf(const ActionRequest& request, const Snapshot& snapshot, Time now);

} // namespace tidewatch::testing
