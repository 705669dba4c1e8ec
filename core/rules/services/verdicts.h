#pragma once

#include "core/rules/services/inspection.h"

namespace tidewatch::services {

/// `service-blocked`
std::optional<Finding> judgeBlocked(const Inspection& inspection);
/// `service-drift`. A Service that is blocked has nothing pending: that finding lists what waits.
std::optional<Finding> judgeDrift(const Inspection& inspection, bool blocked);

/// Keeps a contested key among the fields for the instant between its removal and its return, so that the finding does
/// not flicker. Returns when that runs out.
std::optional<Time> recallStrippedKeys(Inspection& inspection, const Snapshot& snapshot, Time now);
/// Whether there may be such a key.
bool changedJustNow(const Service& service, const Snapshot& snapshot, Time now);

// Shared with the actions.

/// What restoring these fields does to traffic, as clauses. Empty if nothing.
QStringList trafficRisks(const FieldDiffs& edited);

// For the two rules.

Finding findingAbout(const Inspection& inspection, Rule rule, Verdict verdict, Severity severity,
                     const FieldDiffs& atFault);
/// "spec.type and label app"
QString listFields(const FieldDiffs& rows);
/// The value for a sentence, cut short if need be; "unset" if there is none.
QString spokenValue(const Field& field, const QJsonValue& value);
/// A manifest for a Service of the user's own, with the same selector and ports.
QString separateManifest(const Inspection& inspection);

} // namespace tidewatch::services
