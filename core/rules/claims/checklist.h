#pragma once

#include "core/mirror/records/claim.h"
#include "core/rules/claims/leftover.h"

namespace tidewatch {

struct PartReport;
struct Pod;
struct RuleInput;

/// The rule orphaned-claim.
void findOrphanedClaims(const RuleInput& input, PartReport& report);

/// A pod that runs with the claim, or is starting to, or that a controller waits to run; null if there is none.
const Pod* activeUserOf(const Snapshot& snapshot, const Claim& claim);

/// Puts every check to the claims of one namespace: its operator's, and those that hold for any claim.
class ClaimInspector {
public:
    ClaimInspector(const Snapshot& snapshot, const QString& ns, Time now, Duration grace);

    Leftover inspect(const Claim& claim) const;
    /// Only the checks that still count when an operator retires the claim's member: it moves the data elsewhere first,
    /// but knows of nobody else who wants the claim or its disk.
    Leftover inspectLeaving(const Claim& claim) const;

private:
    Check noTemplateNames(const Claim& claim) const;
    Check notBeingCopied(const Claim& claim) const;

    const Snapshot& m_snapshot;
    Time m_now;
    Duration m_grace;
    QList<Kind> m_holderKinds{Kind::Workload, Kind::StatefulSet};
    QHash<QString, QStringList> m_namedBy;  ///< by claim name: "CronJob nightly"
    QHash<QString, QStringList> m_copiedTo; ///< by claim name: "VolumeSnapshot weekly"
};

} // namespace tidewatch
