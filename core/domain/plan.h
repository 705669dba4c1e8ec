#pragma once

#include "core/domain/journal_run.h"
#include "core/domain/rule_settings.h"
#include "core/kube/write.h"
#include "core/mirror/snapshot.h"

#include <functional>

namespace tidewatch {

/// Lists just read from the server, for the target's namespace and the cluster-scoped kinds, and what the rules make
/// of them. Histories and the answers to dry-run probes are not in it.
struct PlanInput {
    ActionRequest request;
    Snapshot snapshot;
    QList<Finding> findings;
    Time now;
    RuleSettings settings;
    QList<JournalRun> journal; ///< this server's, oldest first
    bool mayLease = true;      ///< whether the user has the rights to a plan's Lease

    const Finding* finding(Rule rule, const ObjectRef& object) const;
};

/// Whether a step may be sent.
struct Readiness {
    enum class State {
        Go,
        Wait, ///< ask again shortly, until the timeout
        Skip, ///< its result is there already
        Stop,
    };
    State state = State::Go;
    QString note;
};

/// Whether a step has worked.
struct Progress {
    enum class State {
        Waiting,
        Done,
        Failed,
        Repeat, ///< someone undid the write: check `ready` and send it again, a few times at most
    };
    State state = State::Waiting;
    QString note; ///< what is awaited, or what was seen
};

/// A step's functions capture values only: the snapshot that it was planned from is gone when they run.
struct Step {
    /// A write that takes the step back.
    struct Cleanup {
        enum class When { Always, IfUnfinished };
        QString title;
        kube::Write write; ///< after a Create it needs no UID: it gets the new object's
        When when = When::Always;
        QString annotation; ///< for a patch: once this is gone from the object, nothing is left to take back
    };

    QString title; ///< imperative: "Delete claim data-db-3"
    kube::Write write;
    /// Set where the server cannot judge the write before the earlier steps have run. Its dry run then comes just
    /// before it.
    bool dependsOnEarlierSteps = false;
    /// Optional. Looks at the object that the dry run returned, and objects if the write would not do its job.
    std::function<std::optional<QString>(const JsonView& returned)> checkDryRun;
    /// Asked on fresh reads just before the write. Optional for the first step, where the whole plan is made again.
    std::function<Readiness(const PlanInput& fresh)> ready;
    /// Optional. Puts the time of sending into the write: an expiry, say.
    std::function<void(kube::Write& write, Time now)> stamp;
    /// Asked of the mirror, once it has caught up with the write and while it is live.
    std::function<Progress(const Snapshot& mirror, Time now)> done;
    std::optional<Cleanup> cleanup;
};

/// The dialog, the plugin, the dry run and the real run all read the same plan. After the confirmation it is made again
/// from fresh reads, and must come out the same: so its writes and its consequences may not depend on the time.
struct Plan {
    enum class Danger { Harmless, Restarts, RemovesMembers, DeletesClaim, DestroysData };
    /// Names a database. Plans that name the same one run one at a time, whoever asks.
    struct Lease {
        QString ns;
        QString database;

        friend bool operator==(const Lease&, const Lease&) = default;
    };
    /// Of the changes that waited behind the fault, what the consequences do not spell out.
    struct Released {
        bool stopsPods = false;
        size_t specDigest = 0; ///< of the databases whose operator goes on
    };
    /// Why it may not be carried out without a consent.
    struct Need {
        Consent consent;
        QString reason;      ///< a sentence, which names no flag
        bool setOff = false; ///< it is about what the operator goes on to do, not about the plan's own writes

        friend bool operator==(const Need&, const Need&) = default;
    };

    QString title;
    /// What has to be typed to confirm. The target's name if left empty.
    QString confirmation;
    Danger danger = Danger::Harmless;
    std::optional<Verdict> verdict;
    /// The kinds that it rests on or waits for. A gap in any of them refuses it.
    QList<Kind> reads;
    /// With none, the object is already as the action would leave it, and `result` says so.
    QList<Step> steps;
    QStringList consequences;
    QStringList irreversible;
    QString result; ///< said when it has worked
    std::optional<ActionRequest> undo;
    /// Kept in the journal for later plans: to finish this one, or to take it back.
    QJsonObject memo;
    /// With no steps: what an earlier write has set going. The fix follows it to its end, and writes nothing.
    std::function<Progress(const Snapshot& mirror)> underWay;
    /// The executor takes it as a step before `steps`, and reads the facts behind every guard only once it holds it.
    std::optional<Lease> lease;
    Released released;
    QList<Need> needs;
    /// A sentence, where it would be worse to have the change undone than never to make it.
    QString harmIfUndone;
    QString deployer;      ///< of the object that it patches: "Argo CD application shop"
    QString certainRevert; ///< sentences, if that will undo the change by itself

    /// A planner says this whether or not the request has the consent. The executor enforces it.
    void require(Consent consent, const QString& reason);
    QList<Need> lackingIn(const ActionRequest& request) const;
    /// Whether a click is too little to confirm it.
    bool needsTypedName() const { return danger != Danger::Harmless || !irreversible.isEmpty(); }
    /// Those of the steps and of their clean-ups.
    QList<kube::Write> writes() const;
};
QString reasonsOf(const QList<Plan::Need>& needs);

/// A pure function. It refuses with Error::Kind::Refused, saying which guard and what to do instead. What a consent
/// would lift is no refusal, but one of the plan's needs.
using Planner = Result<Plan> (*)(const PlanInput& input);

struct RegisteredAction {
    enum Trait {
        Harmless = 1,     ///< it deletes and restarts nothing, so `fix` may choose it without being told
        OfDatabase = 2,   ///< its target is the database itself, and not one of its parts
        AsksDatabase = 4, ///< what the database says of itself can forbid it
        AsksDisks = 8,    ///< and so can how full its disks are
        EndsClaims = 16,  ///< so it must know of their clones in other namespaces
        NeedsOwner = 32,  ///< it must know whether an unknown operator manages its target
    };
    Action action;
    Planner plan;
    int traits = 0;
};
/// Among those that hold for any operator, and those of each.
std::optional<RegisteredAction> findAction(const Snapshot& snapshot, Action action);
bool hasTrait(const Snapshot& snapshot, Action action, RegisteredAction::Trait trait);

Error refusal(const QString& reason, const QString& hint = {});
Plan alreadyDone(const QString& result);

} // namespace tidewatch
