#pragma once

#include "core/domain/rule.h"
#include "core/domain/runbook.h"
#include "core/mirror/records/pod.h"

// The rule member-down: why a pod of a database, or of any StatefulSet, does not serve.
namespace tidewatch::member_down {

/// A pod that is looked into.
struct Suspect {
    const RuleInput& input;
    PartReport& report; ///< takes the questions, and the times at which to look again
    const Pod& pod;
    std::optional<Post> post; ///< unset for a pod of a plain StatefulSet

    const Runbook* runbook() const;
    bool hasCome(Time time) const { return report.hasCome(time, input.now); }
    /// Whether a wait that began at `since` is more than a start or a planned change takes. A member that its database
    /// misses already has only `grace`.
    bool isOverdue(Time since, Duration grace = {}) const;
    /// "12 minutes"
    QString ageOf(Time time) const { return describeDuration(input.now - time); }
};

struct Diagnosis {
    Verdict verdict;
    QString cause; ///< a clause: "its disk is on node node-9, which is gone"
    QStringList evidence;
    QString advice;
    QList<ObjectRef> related;
    QList<ManualStep> steps;
    DetailPtr detail;
    std::optional<ObjectRef> node; ///< whose trouble this follows from
    bool mayFollowOthers = false;  ///< another component that is down would explain it
};

// Each is empty unless the snapshot proves that cause.
std::optional<Diagnosis> lostNode(const Suspect& suspect);
std::optional<Diagnosis> evicted(const Suspect& suspect);
std::optional<Diagnosis> unschedulable(const Suspect& suspect);
std::optional<Diagnosis> cannotStart(const Suspect& suspect);
std::optional<Diagnosis> crashing(const Suspect& suspect);
std::optional<Diagnosis> unmounted(const Suspect& suspect);
std::optional<Diagnosis> unready(const Suspect& suspect);

/// Adds the steps that replace the member, or says why it must not be replaced now. `premise` is "If it is lost".
void adviseReplacement(const Suspect& suspect, const QString& premise, Diagnosis& diagnosis);
/// Asks for the end of a container's log, and adds what it tells, or why it could not be read.
/// Returns the gist of a line that tells of a failure, unless a known message has settled the diagnosis.
QString consultLog(const Suspect& suspect, const QString& container, bool previous, Diagnosis& diagnosis);
/// The kubelet's words for the latest failure of a probe of this sort: "Liveness", "Readiness" or "Startup".
std::optional<QString> failedProbe(const Suspect& suspect, const QStringList& sorts, Time since);

/// Adds a finding for each workload that cannot make a pod.
void findPodsNotCreated(const RuleInput& input, PartReport& report);

} // namespace tidewatch::member_down
