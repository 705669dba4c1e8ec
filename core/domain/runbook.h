#pragma once

#include "core/domain/cluster_summary.h"
#include "core/domain/finding.h"

namespace tidewatch {

class Snapshot;

/// A line of a log whose meaning is known.
struct KnownMessage {
    enum class Cure {
        Here,        ///< as its remedy says
        Replacement, ///< the member's data is of no more use, so the steps that replace it follow
        Elsewhere,   ///< it fails because another component does
    };

    const char* text; ///< a part of the line
    Verdict verdict;
    const char* meaning; ///< a clause about the member: "its disk belongs to another cluster"
    const char* remedy;  ///< sentences
    Cure cure = Cure::Here;
};

/// One member, and where it stands.
struct Post {
    const ClusterSummary& cluster;
    const ComponentSummary& component;
    const MemberSummary& member;
};

/// What a person on call has to know of one operator's databases.
class Runbook {
public:
    virtual ~Runbook() = default;

    virtual QList<KnownMessage> knownMessages(const ComponentSummary& component) const = 0;
    /// The sidecar that prints the errors of this container, where that writes them to a file.
    virtual QString errorLogOf(const QString& /*container*/) const { return {}; }
    /// For a member whose disk is lost, while the others are well. Empty where no more is known than of any pod.
    virtual QList<ManualStep> replacementSteps(const Snapshot& snapshot, const Post& post) const = 0;
    /// What to do for a member before its node is drained.
    virtual QList<ManualStep> stepsBeforeDrain(const Snapshot& snapshot, const Post& post) const = 0;
};

/// Deletes the member's claims and then its pod, as the last steps of a replacement.
QList<ManualStep> stepsToDiscardDisks(const QString& ns, const QString& pod, const QStringList& claims);

} // namespace tidewatch
