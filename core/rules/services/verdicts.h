#pragma once

#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "core/rules/services/inspection.h"

namespace tidewatch::services {

/// `service-blocked`. It may add to the inspection's probes and diff.
std::optional<Finding> judgeBlocked(Inspection& inspection, const Snapshot& snapshot);
/// `service-drift`. A Service that is blocked has nothing pending: that finding lists what waits.
std::optional<Finding> judgeDrift(const Inspection& inspection, const Snapshot& snapshot, bool blocked);

/// Keeps a contested key among the fields for the instant between its removal and its return, so that the finding does
/// not flicker. Returns when that runs out.
std::optional<Time> recallStrippedKeys(Inspection& inspection, const Snapshot& snapshot, Time now);
/// Whether there may be such a key.
bool changedJustNow(const Service& service, const Snapshot& snapshot, Time now);

// Shared with the actions.

/// The TidbCluster whose `spec.tidb.service` describes this Service; null for any other Service.
const TidbCluster* declaringCluster(const Inspection& inspection, const Snapshot& snapshot);
/// What restoring these fields does to traffic, as clauses. Empty if nothing.
QStringList trafficRisks(const FieldDiffs& edited);

// For the two rules.

Finding findingAbout(const Inspection& inspection, Rule rule, Verdict verdict, Severity severity,
                     const FieldDiffs& atFault);
void offerUnmanaging(Finding& finding, const TidbCluster& cluster);
/// "spec.type and label app"
QString listFields(const FieldDiffs& rows);
/// The value for a sentence, cut short if need be; "unset" if there is none.
QString spokenValue(const Field& field, const QJsonValue& value);
/// A manifest for a Service of the user's own, with the same selector and ports.
QString separateManifest(const Inspection& inspection);

} // namespace tidewatch::services
