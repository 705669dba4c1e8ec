#include "core/actions/released_changes.h"

#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/domain/pending_changes.h"
#include "core/rules/claims/checklist.h"

#include <QHashFunctions>

#include <algorithm>
#include <functional>

namespace tidewatch {
namespace {

QList<Backlog> backlogsBehind(const ActionRequest& request, const Snapshot& snapshot)
{
    // A new size takes the place of the one that waited, and its plan says so itself.
    if (request.action == Action::SetSize)
        return {};
    QList<Backlog> backlogs;
    for (const ObjectRef& target : QList{request.target} + request.others) {
        const ObjectPtr fault = snapshot.find(target);
        const std::optional<Backlog> backlog
            = fault ? askOperators(&Operator::backlogBehind, snapshot, *fault) : std::nullopt;
        if (backlog && std::ranges::count(backlogs, backlog->database, &Backlog::database) == 0)
            backlogs.append(*backlog);
    }
    return backlogs;
}

bool destroysData(const PendingChange& change)
{
    return change.effect == PendingChange::Effect::DestroysData;
}

/// Whether a check of a retired claim says more than that the change has yet to be made.
bool bearsOn(const PendingChange& change, Check::Id id)
{
    using enum Check::Id;
    if (change.type == PendingChange::Type::ClaimDeletion && (id == NotWanted || id == Settled))
        return false;
    // The grace period is Tidewatch's own caution, and no sign that the data is wanted.
    return id != Grace;
}

Error heldClaimRefusal(const PendingChange& change, const ObjectRef& database, const Claim& claim, const Check& check)
{
    return refusal(u"The operator would then destroy PVC %1, which is held: %2"_s.arg(claim.name, check.fact),
                   u"First set %1 in %2 %3."_s.arg(change.avertedBy, database.kind, database.name));
}

/// Puts each claim that the backlog destroys through the checklist. Returns the risks, and refuses if one is held.
Result<QStringList> risksOf(const Backlog& backlog, const PlanInput& input)
{
    QList<PendingChange> changes = backlog.pending.changes;
    changes.removeIf(std::not_fn(destroysData));
    if (changes.isEmpty())
        return QStringList();
    const ClaimInspector inspector(input.snapshot, backlog.database.ns, input.now, input.settings.grace);
    QStringList risks;
    for (const PendingChange& change : std::as_const(changes)) {
        for (const ObjectRef& ref : change.claims) {
            const Claim& claim = *input.snapshot.find<Claim>(ref);
            if (claim.volumeName.isEmpty())
                continue;
            const bool retired
                = change.type != PendingChange::Type::Replacement && isMarkedRetired(input.snapshot, claim.annotations);
            Leftover leftover = retired ? inspector.inspect(claim) : inspector.inspectLeaving(claim);
            if (retired)
                leftover.standing.checks.removeIf([&](const Check& check) { return !bearsOn(change, check.id); });
            const Check* worst = leftover.worstCheck();
            if (worst && worst->holds())
                return heldClaimRefusal(change, backlog.database, claim, *worst);
            if (worst)
                risks << u"Nothing proves that the data of PVC %1 is unwanted: %2."_s.arg(claim.name, worst->fact);
            if (leftover.untested)
                risks << *leftover.untested + u", so the checks may misread it."_s;
        }
    }
    risks.removeDuplicates();
    return risks;
}

void addChange(Plan& plan, const PendingChange& change)
{
    using Effect = PendingChange::Effect;
    (change.irreversible ? plan.irreversible : plan.consequences) << u"The operator starts %1."_s.arg(change.clause);
    plan.released.stopsPods |= change.effect == Effect::StopsPods;
    if (change.effect >= Effect::DeletesClaims) {
        plan.danger
            = std::max(plan.danger,
                       change.effect == Effect::DestroysData ? Plan::Danger::DestroysData : Plan::Danger::DeletesClaim);
    }
}

Result<> addBacklog(Plan& plan, const Backlog& backlog, const PlanInput& input)
{
    const QString database = backlog.database.kind + u' ' + backlog.database.name;
    const PendingChanges& pending = backlog.pending;
    if (!pending.gaps.isEmpty()) {
        return refusal(
            u"This lets the operator carry out every change that waits in %1, and Tidewatch cannot see which those are: %2."_s
                .arg(database, listed(pending.gaps)));
    }
    plan.consequences << (pending.changes.isEmpty()
                              ? u"The operator then goes on with %1, where no change is seen to wait."_s.arg(database)
                              : u"The operator then goes on with %1, and makes the %2 that waited."_s.arg(
                                  database, counted(pending.changes.size(), u"change"_s)));
    const Result<QStringList> risks = risksOf(backlog, input);
    if (!risks)
        return risks.error();
    for (const PendingChange& change : pending.changes)
        addChange(plan, change);
    plan.consequences += *risks;
    if (std::ranges::any_of(pending.changes, destroysData))
        plan.needs.append({consent::destruction, u"The operator would go on to destroy data."_s, true});
    for (const QString& risk : *risks)
        plan.needs.append({consent::risk, risk, true});
    if (!backlog.uncompared.isEmpty()) {
        plan.consequences << u"If the configuration or another pod setting of %1 was changed, which Tidewatch cannot "
                             "see, that is applied too and may restart pods."_s.arg(
                                 listed(backlog.uncompared, backlog.uncompared.size()));
    }
    plan.released.specDigest = qHashMulti(0, plan.released.specDigest, backlog.specDigest);
    return {};
}

} // namespace

Result<> addReleasedChanges(Plan& plan, const PlanInput& input)
{
    if (plan.steps.isEmpty())
        return {};
    for (const Backlog& backlog : backlogsBehind(input.request, input.snapshot)) {
        if (Result<> added = addBacklog(plan, backlog, input); !added)
            return added;
    }
    return {};
}

bool releasesDestruction(const ActionRequest& request, const Snapshot& snapshot)
{
    return std::ranges::any_of(backlogsBehind(request, snapshot), [](const Backlog& backlog) {
        return std::ranges::any_of(backlog.pending.changes, destroysData);
    });
}

} // namespace tidewatch
