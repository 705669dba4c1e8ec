#pragma once

#include "core/mirror/snapshot.h"

#include "core/mirror/catalogue.h"
#include <QVersionNumber>

namespace tidewatch {

class Runbook;
struct Backlog;
struct Claim;
struct ClusterSummary;
struct DiskFacts;
struct Finding;
struct Gate;
struct MemberLoad;
struct PendingChanges;
struct Pod;
struct Question;
struct RegisteredAction;
struct RestartRequest;
struct Roster;
struct ServicePort;
struct SizeControl;
struct SizeOperation;
struct Sizing;
struct Standing;
struct Volume;
struct Service;
namespace services {
struct Baseline;
struct Inspection;
} // namespace services

/// What an operator says of itself.
struct OperatorProfile {
    QString id;                  ///< as in the JSON report
    QString product;             ///< as people write it; empty for one that runs no databases
    QString series;              ///< stands for its version where that is unknown: "v1"
    QVersionNumber oldestTested; ///< major and minor
    QVersionNumber newestTested;
    QList<Kind> alsoReads;     ///< the built-in kinds that its answers rest on, beside pods, claims and StatefulSets
    QString retiredMark;       ///< the annotation with which it retires a claim
    QStringList passingFields; ///< those that it sets and clears by itself, which is no fight
};

/// All that the rest knows of one operator. Each question has an empty answer for an object that is not its own.
///
/// A question on which a deletion, a restart, a resize or a drain rests is pure, so that no operator can leave it out.
/// One whose lack only costs a diagnosis has a default.
class Operator {
public:
    explicit Operator(OperatorProfile profile);
    virtual ~Operator() = default;

    const OperatorProfile& profile() const { return m_profile; }
    /// Those that only it has. Its rules declare themselves, as all rules do.
    virtual QList<RegisteredAction> actions() const;
    virtual const Runbook* runbook() const { return nullptr; }

    // Databases
    /// Whether this is one of its databases or has its labels, whether or not its own kinds can be read.
    virtual bool recognizes(const Object& object) const = 0;
    /// Its releases that may be at work on an object that it recognizes. Empty if none can be seen.
    virtual QList<QVersionNumber> releases(const Snapshot& snapshot, const Object& object) const = 0;
    /// Its databases in one namespace, with their health.
    virtual QList<ClusterSummary> clusters(const Snapshot& snapshot, const QString& ns, Time now) const = 0;
    /// For one of those: where its spec differs from what runs.
    virtual PendingChanges pendingChanges(const Snapshot& snapshot, const ClusterSummary& database) const = 0;
    /// What each change to it that is under way waits for. By default in general terms, from its pending changes.
    virtual QList<Gate> gates(const Snapshot& snapshot, const ClusterSummary& database, Time now) const;
    /// Set if this object holds its work on a database up.
    virtual std::optional<Backlog> backlogBehind(const Snapshot& snapshot, const Object& fault) const = 0;

    // Services
    virtual bool isServiceOf(const Object& service, const ObjectRef& database) const;
    /// What it wants the Service to be, given the spec that the Service has now.
    virtual std::shared_ptr<services::Baseline> serviceBaseline(const Snapshot& snapshot, const Service& service,
                                                                const QJsonObject& liveSpec) const;
    /// Whether it still owns a Service that has no baseline, and leaves it alone.
    virtual bool hasLetGoOf(const Snapshot&, const Service&) const { return false; }
    /// Adds what only it knows to a finding about a Service: what that holds up, the remedy and the offers.
    virtual void adviseOnService(const Snapshot&, services::Inspection&, Finding&) const { }

    // Claims
    /// Whose claim it is, and the checks that only its operator can make.
    virtual std::optional<Standing> claimStanding(const Snapshot& snapshot, const Claim& claim) const = 0;
    /// The same for a volume whose claim is gone.
    virtual std::optional<Standing> volumeStanding(const Snapshot& snapshot, const Volume& volume) const = 0;
    /// Its kinds whose pod templates can name any claim. Their records derive from Workload.
    virtual QList<Kind> workloadKinds() const = 0;
    /// Whether its backups or restores use the claim, which no pod shows between their runs.
    virtual bool backsUpTo(const Claim& claim) const = 0;
    /// Adds those of a lost claim's labels and annotations that it had copied to the volume.
    virtual void recallMarks(const Volume&, StringMap& /*labels*/, StringMap& /*annotations*/) const { }

    // Sizes and restarts
    /// The size that it wants the claim to have.
    virtual std::optional<Sizing> sizing(const Snapshot& snapshot, const Claim& claim) const = 0;
    /// Set for a claim whose size must be changed through this operator, even if that cannot be done now.
    virtual std::optional<SizeControl> sizeControl(const Snapshot& snapshot, const Claim& claim) const = 0;
    /// The latest operation that expands the claims of this size.
    virtual std::optional<SizeOperation> sizeOperation(const Snapshot& snapshot, const Sizing& sizing) const;
    /// Set if it makes no pod for the claim while that is resizing: whether it wants one.
    virtual std::optional<bool> awaitsResize(const Snapshot&, const Claim&) const { return std::nullopt; }
    /// Who has to be there while the pod restarts.
    virtual std::optional<Roster> roster(const Snapshot& snapshot, const Pod& pod) const = 0;
    /// A request of the kind that its roster's handover puts on a pod, if the pod carries one.
    virtual std::optional<RestartRequest> restartRequest(const Snapshot& snapshot, const Pod& pod) const;

    // What a database says of itself
    /// For one of its databases. `prometheus` is the one that the user has named.
    virtual QList<Question> questions(const Snapshot& snapshot, const ObjectRef& database,
                                      const std::optional<ServicePort>& prometheus) const;
    virtual std::optional<MemberLoad> memberLoad(const Snapshot& snapshot, const Pod& pod) const;
    virtual std::optional<DiskFacts> diskFacts(const Snapshot& snapshot, const Claim& claim) const;

private:
    OperatorProfile m_profile;
};

/// The names of the operators that run databases, each once.
QStringList operatorProducts(const Catalogue& catalogue);
bool isMarkedRetired(const Snapshot& snapshot, const StringMap& claimAnnotations);

/// A clause, if the operator of this pod, claim, volume or database is of a newer minor version than any tested. What
/// its objects mean may then have changed, so a restart, resize or deletion needs the risk accepted.
std::optional<QString> untestedOperator(const Snapshot& snapshot, const Object& object);

/// The first operator's answer that is not empty.
template <typename Question, typename... Arguments>
auto askOperators(Question question, const Snapshot& snapshot, const Arguments&... arguments)
{
    decltype((snapshot.catalogue().operators().first()->*question)(snapshot, arguments...)) answer{};
    for (const Operator* candidate : snapshot.catalogue().operators()) {
        answer = (candidate->*question)(snapshot, arguments...);
        if (answer)
            break;
    }
    return answer;
}

} // namespace tidewatch
