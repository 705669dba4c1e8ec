#pragma once

#include "core/mirror/snapshot.h"

namespace tidewatch {

struct Backlog;
struct Claim;
struct ClusterSummary;
struct OperatorRelease;
struct PendingChanges;
struct Pod;
struct RestartRequest;
struct Roster;
struct SizeControl;
struct Sizing;
struct Standing;
struct Volume;
struct Service;
namespace services {
struct Baseline;
}

/// What one operator wants and means. Each question has an empty answer for an object that is not this operator's.
class Operator {
public:
    virtual ~Operator() = default;

    /// Its databases in one namespace, with their health.
    virtual QList<ClusterSummary> clusters(const Snapshot& snapshot, const QString& ns, Time now) const;
    /// Its releases, for a database of its own or for a pod, claim or volume with its labels.
    virtual std::optional<OperatorRelease> release(const Snapshot& snapshot, const Object& object) const;
    /// How a person replaces a member whose disk is lost, while the others are well. One sentence or two for a step.
    virtual std::optional<QStringList> replacementSteps(const Snapshot& snapshot, const Pod& pod) const;
    /// For one of those databases: where its spec differs from what runs.
    virtual PendingChanges pendingChanges(const Snapshot& snapshot, const ClusterSummary& database) const;
    /// Set if this object holds its work on a database up.
    virtual std::optional<Backlog> backlogBehind(const Snapshot& snapshot, const Object& fault) const;

    // Services
    /// What it wants the Service to be, given the spec that the Service has now.
    virtual std::shared_ptr<services::Baseline> serviceBaseline(const Snapshot& snapshot, const Service& service,
                                                                const QJsonObject& liveSpec) const;

    // Claims
    /// Whose claim it is, and the checks that only its operator can make.
    virtual std::optional<Standing> claimStanding(const Snapshot& snapshot, const Claim& claim) const;
    /// The same for a volume whose claim is gone.
    virtual std::optional<Standing> volumeStanding(const Snapshot& snapshot, const Volume& volume) const;

    // Sizes and restarts
    /// The size that it wants the claim to have.
    virtual std::optional<Sizing> sizing(const Snapshot& snapshot, const Claim& claim) const;
    /// Set for a claim whose size must be changed through this operator, even if that cannot be done now.
    virtual std::optional<SizeControl> sizeControl(const Snapshot& snapshot, const Claim& claim) const;
    /// Who has to be there while the pod restarts.
    virtual std::optional<Roster> roster(const Snapshot& snapshot, const Pod& pod) const;
    /// A request of the kind that a restart puts on the pod, if the pod carries one.
    virtual std::optional<RestartRequest> restartRequest(const Snapshot& snapshot, const Pod& pod) const;
};

/// The most specific first: TiDB v2 objects carry v1's labels too, and several operators are built on StatefulSets.
const QList<const Operator*>& operators();

/// The first operator's answer that is not empty.
template <typename Question, typename... Arguments>
auto askOperators(Question question, const Arguments&... arguments)
{
    decltype((operators().first()->*question)(arguments...)) answer;
    for (const Operator* candidate : operators()) {
        answer = (candidate->*question)(arguments...);
        if (answer)
            break;
    }
    return answer;
}

} // namespace tidewatch
