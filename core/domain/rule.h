#pragma once

#include "core/domain/journal_run.h"
#include "core/domain/rule_settings.h"
#include "core/sources/source.h"

namespace tidewatch {

struct ClusterSummary;

/// What the rules say of one namespace.
struct PartReport {
    QList<Finding> findings;
    QList<std::shared_ptr<const ClusterSummary>> clusters;
    /// What a page shows whether or not there is a finding, such as the diff of a healthy Service.
    QList<DetailPtr> details;
    /// A rule must give its verdict without the answers too.
    QList<Question> questions;
    /// The surveyed kinds that a verdict here rests on. They are a gap until they have been listed.
    QList<Kind> surveys;
    std::optional<Time> validUntil;
    /// Set by a rule that looked at other namespaces, so that a change in any of them runs it again.
    bool readsEstate = false;
    /// Set by a rule that left details for one of reach Cluster, so that this runs again when they come, change or go.
    bool informsCluster = false;

    /// Asks for another run at `time`, when a finding may change with no change to any object. Nothing else reruns it.
    void recheckAt(Time time) { validUntil = std::min(time, validUntil.value_or(time)); }
    /// Whether `time` has come. If not, asks for another run then.
    bool hasCome(Time time, Time now);
    template <typename T>
    QList<std::shared_ptr<const T>> detailsOf() const
    {
        QList<std::shared_ptr<const T>> typed;
        for (const DetailPtr& detail : details) {
            if (auto match = std::dynamic_pointer_cast<const T>(detail))
                typed.append(std::move(match));
        }
        return typed;
    }
};
/// By namespace; the empty name is for cluster-scoped objects that belong to none.
using PartReports = QMap<QString, std::shared_ptr<const PartReport>>;
/// In the report's order.
QList<Finding> allFindings(const PartReports& reports);

struct RuleInput {
    const Snapshot& snapshot;
    QString ns;
    Time now;
    const RuleSettings& settings;
    /// For an estate rule: what the namespace rules say of every namespace. Empty for those themselves.
    const PartReports& estate;
    /// What the rules said of `ns` the last time, if they have run. It may only save work, never change a result.
    const PartReport* earlier = nullptr;
    /// This cluster's fixes that have ended, oldest first.
    QList<JournalRun> pastFixes;
};

/// A pure function. It adds to `report`, which holds what the rules before it said of the same namespace.
using RuleFunction = void (*)(const RuleInput& input, PartReport& report);

/// Rules run stage by stage, and within one in the order of their names in `Rule`.
enum class RuleStage {
    Summaries, ///< fills PartReport::clusters
    Objects,
    Effects, ///< reads the findings of other rules
    Health,
};

struct RegisteredRule {
    enum class Reach {
        Namespace, ///< runs for each namespace
        AnyPart,   ///< and for the cluster-scoped kinds too
        Estate,    ///< runs for each namespace, once the others have run for all
        Cluster,   ///< runs once, then, for the cluster-scoped kinds
    };
    RuleFunction run;
    QList<Rule> gives;   ///< at least one
    QList<Kind> reads;   ///< a gap in any of them can hide a finding
    QList<Topic> topics; ///< what it asks operators about, and so reads of their kinds
    RuleStage stage = RuleStage::Objects;
    Reach reach = Reach::Namespace;
};

/// A constant of this type at the end of a rule's file is all that it takes to have the rule run.
struct DeclaredRule {
    explicit DeclaredRule(const RegisteredRule& rule);
};
/// In the order in which they run.
const QList<RegisteredRule>& registeredRules();
QList<Kind> kindsReadBy(const Catalogue& catalogue, const QList<Rule>& rules);

} // namespace tidewatch
