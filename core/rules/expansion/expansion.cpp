#include "core/rules/expansion/expansion.h"

#include "core/base/lists.h"
#include "core/domain/operator.h"
#include "core/rules/expansion/claim_state.h"
#include "core/rules/expansion/resize_errors.h"

namespace tidewatch::expansion {
namespace {

// An operator looks at an operation's claims once a minute.
constexpr Duration operationRecheck = 2min;

/// An operator that goes member by member waits at the first claim that is not exactly at the wanted size.
void markQueue(Family& family, Time now)
{
    const Diagnosis* head = nullptr;
    for (Diagnosis& member : family.members) {
        if (!member.sizes.wanted)
            continue;
        const bool overshot
            = member.sizes.request == member.sizes.wanted && member.sizes.capacity > member.sizes.request;
        if (head && member.cause == Cause::OwnerSilent) {
            member.cause = Cause::Queued;
            member.waitsFor = head->claim->name;
            member.blocked = head->verdict(now) != Verdict::InProgress;
        } else if (!head && (member.stage() != Stage::Done || overshot)) {
            head = &member;
        }
    }
}

bool hasJustGrown(const Snapshot& snapshot, const Claim& claim, Time now)
{
    const std::optional<Time> grown = lastResizeSuccess(snapshot, claim);
    return grown && now - *grown < operationRecheck;
}

void markLaggingOperation(const Snapshot& snapshot, Family& family, const SizeOperation& operation, Time now)
{
    const Quantity target = operation.target;
    const Time started = operation.started.value_or(operation.created);
    if (!operation.running)
        return;
    for (const Diagnosis& member : std::as_const(family.members)) {
        if (member.sizes.wanted
            && (member.stage() != Stage::Done || member.sizes.capacity < target
                || hasJustGrown(snapshot, *member.claim, now)))
            return;
    }
    const bool overdue = now - started >= operation.limit + operationRecheck;
    for (Diagnosis& member : family.members) {
        if (member.sizes.wanted && (overdue || member.sizes.request != target || member.sizes.capacity != target)) {
            member.cause = Cause::OperationLagging;
            member.since = started;
        }
    }
}

} // namespace

Stage Diagnosis::stage() const
{
    if (cause < Cause::ClassForbids)
        return Stage::Done;
    if (cause < Cause::NoResizer)
        return Stage::Request;
    return cause < Cause::NodeFailing ? Stage::Disk : Stage::FileSystem;
}

Quantity Diagnosis::nodeTarget() const
{
    if (stage() != Stage::FileSystem)
        return sizes.goal();
    return std::min(sizes.underWay(), sizes.volume.value_or(sizes.underWay()));
}

std::optional<Verdict> Diagnosis::verdict(Time now) const
{
    if (cause == Cause::Settled)
        return std::nullopt;
    if (!blocked && isYoung(now))
        return Verdict::InProgress;
    switch (cause) {
    case Cause::OwnerWantsLess:
    case Cause::TemplateOnly:
    case Cause::OwnerHeldUp:
    case Cause::Queued:
    case Cause::OwnerSilent: return Verdict::NotRequested;
    case Cause::OperationLagging: return Verdict::OperationLagging;
    case Cause::ClassWithdrew:
    case Cause::ClassForbids: return Verdict::NotExpandable;
    case Cause::NoResizer: return Verdict::NoResizer;
    case Cause::DiskGrowing:
    case Cause::DiskFailing:
    case Cause::DiskRefused:
    case Cause::NodeRefused:
    case Cause::NodeFailing: return Verdict::Failing;
    case Cause::NeedsDetach: return Verdict::NeedsDetach;
    case Cause::Mounted: return Verdict::NeedsRestart;
    case Cause::NotMounted: return Verdict::NotMounted;
    case Cause::ReadOnly: return Verdict::ReadOnly;
    case Cause::PodNotStarted:
    case Cause::OwnerAwaitsResize:
    case Cause::NoPod: return Verdict::NoConsumer;
    case Cause::Settled:
    case Cause::PodsUnknown: break;
    }
    return std::nullopt;
}

const Diagnosis* Family::find(const QString& claimName) const
{
    return firstWhere(members, [&](const Diagnosis& member) { return member.claim->name == claimName; });
}

bool byOrdinal(const QString& a, const QString& b)
{
    return a.size() != b.size() ? a.size() < b.size() : a < b;
}

QList<Family> diagnose(const Snapshot& snapshot, const QString& ns, Time now)
{
    QList<const Claim*> claims = snapshot.all<Claim>(ns);
    std::ranges::sort(claims, byOrdinal, &Claim::name);
    QMap<QString, Family> families;
    for (const Claim* claim : std::as_const(claims)) {
        if (claim->phase != Claim::Phase::Bound || claim->deleting)
            continue;
        Diagnosis diagnosis = diagnoseAlone(snapshot, *claim);
        Family& family = families[diagnosis.sizing ? diagnosis.sizing->key() : claim->name];
        family.members.append(std::move(diagnosis));
    }

    for (Family& family : families) {
        const std::optional<Sizing> sizing = family.members.first().sizing;
        if (!sizing)
            continue;
        if (sizing->rollout == Sizing::Rollout::OneAtATime)
            markQueue(family, now);
        family.operation = askOperators(&Operator::sizeOperation, snapshot, *sizing);
        if (family.operation)
            markLaggingOperation(snapshot, family, *family.operation, now);
    }
    return families.values();
}

} // namespace tidewatch::expansion
