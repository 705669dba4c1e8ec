#pragma once

#include "core/domain/rule.h"
#include "core/rules/clusters/membership.h"
#include "core/rules/services/selection.h"

namespace tidewatch::services {

/// What the verdicts of `service-unreachable` share, for one namespace.
struct Reachability {
    const RuleInput& input;
    PartReport& report;
    Selection selection{input.snapshot, input.ns};
    std::optional<Membership> membership;

    bool hasCome(Time time) { return report.hasCome(time, input.now); }
    /// Whether an operator of databases takes it for its own.
    bool isOfDatabase(const Object& object) const;
    bool isMember(const Pod& pod) const;
    const ClusterSummary* databaseOf(const Object& object);
    const Finding* findingAbout(Rule rule, const Object& object) const;
};

/// For a Service that selects no pod.
std::optional<Finding> judgeEmptySelection(Reachability& reach, const Service& service);

Finding unreachableFinding(const Service& service, Verdict verdict, const QString& summary);

} // namespace tidewatch::services
