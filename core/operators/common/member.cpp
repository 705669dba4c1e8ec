#include "core/operators/common/member.h"

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/image.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/node.h"

#include <algorithm>

namespace tidewatch::health {
namespace {

using Says = Testimony::Says;

/// Why a member does not serve.
struct Trouble {
    QString status;
    QString reason;
    std::optional<Time> since;
    bool failing = false; ///< it will not pass by waiting
};

QString hasBeen(const Survey& survey, const QString& subject, const QString& state, std::optional<Time> since)
{
    if (!since || survey.now - *since < 1min)
        return subject + " is " + state;
    return u"%1 has been %2 for %3"_s.arg(subject, state, describeDuration(survey.now - *since));
}

QString subjectOf(const MemberSummary& member, const MemberEvidence& evidence)
{
    if (member.storeId.isEmpty() || (!evidence.wanted && !evidence.pod))
        return member.name;
    return u"store %1 on %2"_s.arg(member.storeId, member.name);
}

bool isFailure(const QString& waitingReason)
{
    return waitingReason.endsWith("BackOff"_L1) || waitingReason.contains("Err"_L1)
        || waitingReason.startsWith("Invalid"_L1);
}

std::optional<Trouble> podTrouble(const Survey& survey, const QString& name, const Pod* pod)
{
    if (survey.podGap || (pod && pod->isServing()))
        return std::nullopt;
    if (!pod)
        return Trouble{u"No pod"_s, name + " has no pod"};
    if (pod->deleting)
        return Trouble{u"Terminating"_s, name + " is terminating", pod->deleting};

    if (const std::optional<QString> why = pod->whyUnschedulable()) {
        const Condition* scheduled = findCondition(pod->conditions, u"PodScheduled"_s);
        const Time since = scheduled ? scheduled->since.value_or(pod->created) : pod->created;
        return Trouble{u"Unschedulable"_s, hasBeen(survey, name, u"unschedulable"_s, since),
                       std::max(since, pod->created)};
    }
    const Time since = pod->unreadySince();
    Trouble trouble{u"Not ready"_s, hasBeen(survey, name, u"unready"_s, since), std::max(since, pod->created)};
    if (const auto* node = survey.snapshot.find<Node>({}, pod->node); node && !node->ready) {
        trouble.reason += u", and its node %1 is not ready"_s.arg(node->name);
        trouble.failing = true;
    } else if (!pod->waitingReason.isEmpty()) {
        trouble.status = pod->waitingReason;
        trouble.reason += u" (%1)"_s.arg(pod->waitingReason);
        trouble.failing = isFailure(pod->waitingReason);
    }
    return trouble;
}

std::optional<Trouble> troubleOf(const Survey& survey, const MemberSummary& member, const MemberEvidence& evidence)
{
    const Testimony& told = evidence.testimony;
    std::optional<Trouble> seen = podTrouble(survey, member.name, evidence.pod);
    if (!evidence.statusTrusted || (told.says != Says::Lost && told.says != Says::Unwell))
        return seen;
    if (seen && told.says == Says::Unwell) {
        if (!seen->since)
            seen->since = told.since;
        return seen;
    }
    const std::optional<Time> started = evidence.pod ? std::optional(evidence.pod->created) : std::nullopt;
    return Trouble{capitalized(told.word), hasBeen(survey, subjectOf(member, evidence), told.word, told.since),
                   std::max(told.since, started), told.says == Says::Lost};
}

MemberState stateInTrouble(const Survey& survey, const Trouble& trouble, Excuse excuse)
{
    const bool overdue = trouble.since && !survey.isRecent(*trouble.since);
    if (excuse == Excuse::None || trouble.failing || (overdue && excuse != Excuse::Queued))
        return MemberState::Away;
    return excuse == Excuse::Restart ? MemberState::Restarting : MemberState::Joining;
}

void setState(MemberSummary& member, MemberState state, const QString& status, const QString& reason)
{
    member.state = state;
    member.status = status;
    member.reason = reason;
}

void judgeState(const Survey& survey, MemberSummary& member, const MemberEvidence& evidence)
{
    const Says says = evidence.statusTrusted ? evidence.testimony.says : Says::Nothing;
    const std::optional<Trouble> trouble = troubleOf(survey, member, evidence);
    const QString subject = subjectOf(member, evidence);
    member.up = !trouble && (evidence.pod || says != Says::Nothing) && !evidence.stopped;
    member.lacksPod = evidence.wanted && !evidence.stopped && !evidence.pod && !survey.podGap;
    if (says == Says::Leaving && !evidence.stopped)
        member.drainingSince = evidence.testimony.since.value_or(Time());

    if (evidence.stopped)
        setState(member, MemberState::Stopped, evidence.pod ? u"Stopping"_s : u"Stopped"_s,
                 member.name + (evidence.pod ? " is being stopped" : " is stopped"));
    else if (says == Says::Leaving)
        setState(member, MemberState::Leaving, evidence.testimony.word, subject + " is " + evidence.testimony.word);
    else if (!evidence.wanted && says != Says::Lost)
        setState(member, MemberState::Leaving, u"Leaving"_s,
                 member.name + " is no longer wanted, and has yet to be removed");
    else if (trouble)
        setState(member, stateInTrouble(survey, *trouble, evidence.excuse), trouble->status, trouble->reason);
    else if (member.up && evidence.statusTrusted)
        setState(member, MemberState::Serving, u"Serving"_s, subject + " is serving");
    else if (member.up)
        setState(member, MemberState::Unknown, u"Pod ready"_s,
                 member.name + " has a ready pod, and nothing more is known of it");
    else
        setState(member, MemberState::Unknown, u"Unknown"_s, "nothing current is known of " + member.name);
    if (trouble && member.state == MemberState::Away)
        member.awaySince = trouble->since;
}

void describePod(const Survey& survey, MemberSummary& member, const Pod& pod, const QString& container)
{
    member.pod = pod.ref();
    member.node = pod.node;
    member.restarts = pod.restarts;
    if (const auto* node = survey.snapshot.find<Node>({}, pod.node))
        member.zone = node->zone();
    const Container* named = firstWith(pod.containers, &Container::name, container);
    member.version = imageTag(named ? named->image : pod.containers.value(0).image);
}

QList<MemberClaim> existingClaims(const Survey& survey, const QStringList& names)
{
    QList<MemberClaim> claims;
    for (const QString& name : names) {
        if (const auto* claim = survey.snapshot.find<Claim>(survey.ns, name))
            claims.append({claim->ref(), claim->capacity.value_or(claim->request)});
    }
    return claims;
}

} // namespace

Survey::Survey(const Snapshot& snapshot, const QString& ns, Time now)
    : snapshot(snapshot)
    , ns(ns)
    , now(now)
    , podGap(gapIn({Kind::Pod}))
{
}

std::optional<QString> Survey::gapIn(const QList<Kind>& kinds) const
{
    QList<Gap> gaps = snapshot.gaps(kinds, ns);
    // An object that was cut short is still in its list, with all that health is judged by.
    gaps.removeIf([](const Gap& gap) { return !gap.object.isEmpty(); });
    return gaps.isEmpty() ? std::nullopt : std::optional(gaps.first().describe());
}

const Pod* Survey::pod(const QString& name) const
{
    return podGap ? nullptr : snapshot.find<Pod>(ns, name);
}

MemberSummary judgeMember(const Survey& survey, MemberSummary member, const MemberEvidence& evidence)
{
    if (evidence.pod)
        describePod(survey, member, *evidence.pod, evidence.container);
    if (!survey.podGap)
        member.podStatus = podTrouble(survey, member.name, evidence.pod).value_or(Trouble{u"Ready"_s}).status;
    member.claims = existingClaims(survey, evidence.claims);
    judgeState(survey, member, evidence);
    return member;
}

MemberSummary retiredMember(const Survey& survey, const QString& name, const QStringList& claims)
{
    if (survey.podGap)
        return {.name = name,
                .state = MemberState::Retired,
                .status = u"Not wanted"_s,
                .reason = u"%1 is not wanted, and may still have a pod: %2"_s.arg(name, *survey.podGap),
                .claims = existingClaims(survey, claims)};
    return {.name = name,
            .state = MemberState::Retired,
            .status = u"Retired"_s,
            .reason = u"%1 is no longer a member, and has left %2 behind"_s.arg(name, counted(claims.size(), u"PVC"_s)),
            .claims = existingClaims(survey, claims)};
}

} // namespace tidewatch::health
