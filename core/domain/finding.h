#pragma once

#include "core/domain/action_request.h"

#include <QJsonValue>
#include <QStringList>

#include <memory>
#include <optional>

namespace tidewatch {

enum class Severity { Info, Warning, Critical };

enum class Rule {
    ServiceBlocked,
    ServiceDrift,
    WriteChurn,
    WastedWrites,
    StuckExpansion,
    OrphanedClaim,
    ReleasedVolume,
    StarvedClaim,
    LeftoverHelper,
    EndangeredVolume,
    ClusterHealth,
    MemberDown,
    NodeTrouble,
    StalledChange,
    Failover,
    ServiceUnreachable,
    Backup,
    DiskSpace,
    LeftoverEviction,
    RevertedFix,
};

// clang-format off
enum class Verdict {
    Blocked, Latent,
    Contested, Edited, Pending,
    Fight, Bookkeeping, Busy, Moving,
    EmptyPatch, Unchanged, Rejected,
    InProgress, NotRequested, NotExpandable, NoResizer, Failing, NeedsDetach, NeedsRestart, NotMounted, NoConsumer,
    ReadOnly, OperationLagging,
    Safe, Review, Hold,
    Reclaimable, NoSupply,
    Abandoned,
    Terminating,
    Down, Degraded, Unknown,
    OutOfMemory, DiskFull, Crashing, Image, Config, Unschedulable, Volume, Node, NotCreated, NotReady,
    Gone, Pressure,
    Start, Upgrade, ScaleIn, ScaleOut, Deletion,
    Coming, Active, Recoverable,
    NoPods, NoPort, NoAddress,
    Failed, Overdue,
    Full, Low, Filling,
    Reverted,
};
// clang-format on

QString toString(Severity severity);
QString toString(Rule rule);
QString toString(Verdict verdict);
std::optional<Severity> parseSeverity(QStringView name);
std::optional<Verdict> parseVerdict(QStringView name);

/// What a page draws: a field diff, a checklist, a set of sizes. Each rule derives its own.
struct Detail {
    virtual ~Detail() = default;
};
using DetailPtr = std::shared_ptr<const Detail>;

struct FieldAtFault {
    QString path; ///< `spec.loadBalancerClass`, `metadata.annotations[some/key]`
    QJsonValue desired;
    QJsonValue live;
    QString manager;
};

struct Writer {
    QString name;
    bool inferred = false;
};

/// Names a finding for as long as the same rule speaks of the same object.
struct FindingLink {
    Rule rule;
    ObjectRef object;

    bool operator==(const FindingLink&) const = default;
};

/// One step of a remedy that a person carries out.
struct ManualStep {
    QString text;
    QString command; ///< quoted for a shell; may be empty
};

struct Finding {
    Rule rule;
    Verdict verdict;
    Severity severity;
    ObjectRef object;
    QString summary; ///< one sentence: what is wrong
    QStringList evidence;
    QString advice;
    QList<FieldAtFault> fields;
    QList<Writer> writers;
    qint64 count = 0;
    QList<ObjectRef> related;
    QList<Offer> actions;
    DetailPtr detail;
    QList<ManualStep> steps;
    /// The finding that this one is an effect of. Lists fold it under that one.
    std::optional<FindingLink> cause;

    FindingLink link() const { return {rule, object}; }
    /// The same for as long as the same rule speaks of the same object (for wasted writes: and the same user).
    QString id() const;
    /// Adds an offer of that action on `object`.
    Offer& offer(Action action, const QString& title, const QList<Consent>& consents = {});
    /// Null if it has none.
    const Offer* offerOf(Action action) const;
    bool offers(Action action) const { return offerOf(action) != nullptr; }
    template <typename T>
    const T* detailAs() const
    {
        return dynamic_cast<const T*>(detail.get());
    }
};

/// The report's order: severity, then namespace and name.
bool worseFirst(const Finding& a, const Finding& b);

} // namespace tidewatch
