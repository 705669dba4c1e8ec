#include "core/base/text.h"
#include "core/domain/roster.h"
#include "core/domain/rule.h"
#include "core/rules/expansion/volume_group.h"
#include "core/rules/expansion/wording.h"

namespace tidewatch::expansion {
namespace {

Severity severityOf(Verdict verdict, Cause cause)
{
    const bool benign = cause == Cause::OwnerWantsLess || cause == Cause::OperationLagging || cause == Cause::Queued
        || cause == Cause::NoPod;
    return verdict == Verdict::InProgress || benign ? Severity::Info : Severity::Warning;
}

void offerRestarts(const Snapshot& snapshot, const Family& family, const Diagnosis& diagnosis, Finding& finding)
{
    const Pod& pod = *diagnosis.users.mounting.first();
    const Roster roster = rosterOf(snapshot, pod);
    if (const QStringList refusals = roster.refusals(pod.name); !refusals.isEmpty())
        finding.evidence.append(u"A restart is refused for now: %1."_s.arg(listed(refusals, 3)));
    if (!roster.obstacles.isEmpty())
        finding.advice
            = u"Do not restart pod %1 yet: %2. Once that is fixed, a restart mounts the volume afresh."_s.arg(
                pod.name, roster.obstacles.first());
    if (roster.operatorDown)
        return;
    QStringList risks = roster.evictionRisks(pod.name) + roster.unchecked;
    if (!diagnosis.restartRisk.isEmpty())
        risks.append(diagnosis.restartRisk);
    const QList<Consent> consents = risks.isEmpty() ? QList<Consent>() : QList{consent::risk};
    finding.offer(Action::RestartPod, u"Restart pod %1"_s.arg(pod.name), consents);
    const auto isGrowing = [](const Diagnosis& member) { return member.stage() != Stage::Done; };
    if (std::ranges::count_if(family.members, isGrowing) > 1)
        finding.offer(Action::RollingRestart, u"Restart %1, one member at a time"_s.arg(roster.title), consents);

    for (const QString& risk : risks)
        finding.evidence.append(capitalized(risk) + u'.');
}

void offerSmallerSize(const Diagnosis& diagnosis, Finding& finding)
{
    if (diagnosis.sizing && !diagnosis.sizing->loweringBar.isEmpty())
        finding.advice = u"%1. An administrator has to lift it before the size can be lowered. %2"_s.arg(
            capitalized(diagnosis.sizing->loweringBar),
            diagnosis.cause == Cause::DiskFailing
                ? finding.advice
                : u"Then set a size above %1 with set-size."_s.arg(diagnosis.sizes.capacity.describe()));
    else
        finding.offer(Action::SetSize, u"Ask for a smaller size"_s);
}

void addOffers(const Snapshot& snapshot, const Family& family, const Diagnosis& diagnosis, Finding& finding)
{
    const Diagnosis* head = family.find(diagnosis.waitsFor);
    if (diagnosis.cause == Cause::Mounted) {
        offerRestarts(snapshot, family, diagnosis, finding);
    } else if (diagnosis.cause == Cause::OwnerAwaitsResize
               || (diagnosis.cause == Cause::NotMounted && !diagnosis.users.declaring.first()->node.isEmpty())) {
        finding.offer(Action::MountOnce, u"Mount the PVC once from a helper pod"_s);
    } else if (diagnosis.cause == Cause::TemplateOnly) {
        const Quantity size = diagnosis.sizes.goal();
        finding.offer(Action::SetSize, "Raise the PVC's request to " + size.toString()).request.size = size;
    } else if (diagnosis.lowerable) {
        offerSmallerSize(diagnosis, finding);
    } else if (head && head->stage() == Stage::Done) {
        const Quantity size = head->sizes.capacity;
        finding.offer(Action::SetSize, "Set the size to " + size.toString()).request.size = size;
    }
}

QList<ObjectRef> relatedTo(const Family& family, const Diagnosis& diagnosis)
{
    QList<ObjectRef> related;
    if (diagnosis.control && diagnosis.control->blocker)
        related.append(*diagnosis.control->blocker);
    if (const Diagnosis* head = family.find(diagnosis.waitsFor))
        related.append(head->claim->ref());
    const ClaimUsers& users = diagnosis.users;
    for (const Pod* pod : users.mounting + users.readOnly + users.starting + users.declaring)
        related.append(pod->ref());
    if (diagnosis.sizing)
        related.append(diagnosis.sizing->owner);
    else if (const OwnerRef* owner = diagnosis.claim->controller();
             owner && diagnosis.cause == Cause::OwnerAwaitsResize)
        related.append({owner->kind, diagnosis.claim->ns, owner->name, owner->uid, owner->group});
    if (family.operation)
        related.append(family.operation->object);
    return related;
}

ClaimProgress reportClaim(const RuleInput& input, const Family& family, const Diagnosis& diagnosis,
                          const DetailPtr& group, PartReport& report)
{
    ClaimProgress progress{.claim = diagnosis.claim->ref(),
                           .sizes = diagnosis.sizes,
                           .cause = diagnosis.cause,
                           .stage = diagnosis.stage(),
                           .since = diagnosis.since,
                           .inService = !diagnosis.sizing || diagnosis.sizing->inService};
    if (diagnosis.cause == Cause::Settled)
        return progress;
    const Explanation text = explain(input.snapshot, family, diagnosis, input.now);
    progress.summary = text.summary;
    const std::optional<Verdict> verdict = diagnosis.verdict(input.now);
    if (!verdict)
        return progress;

    Finding finding{.rule = Rule::StuckExpansion,
                    .verdict = *verdict,
                    .severity = severityOf(*verdict, diagnosis.cause),
                    .object = progress.claim,
                    .summary = text.summary,
                    .evidence = text.evidence,
                    .advice = text.advice,
                    .related = relatedTo(family, diagnosis),
                    .detail = group};
    if (family.operation) {
        progress.operationLine = finding.evidence.size();
        finding.evidence.append(family.operation->describe(input.now));
    }
    if (verdict != Verdict::InProgress)
        addOffers(input.snapshot, family, diagnosis, finding);
    else if (diagnosis.since)
        report.recheckAt(*diagnosis.since + patience);
    report.findings.append(finding);
    return progress;
}

} // namespace

void findStuckExpansions(const RuleInput& input, PartReport& report)
{
    const auto ownerless = std::make_shared<VolumeGroup>();
    for (const Family& family : diagnose(input.snapshot, input.ns, input.now)) {
        const std::optional<Sizing>& sizing = family.members.first().sizing;
        const auto group = sizing ? std::make_shared<VolumeGroup>() : ownerless;
        if (group->claims.isEmpty())
            report.details.append(group);
        group->ns = input.ns;
        group->sizing = sizing;
        for (const Diagnosis& member : family.members)
            group->claims.append(reportClaim(input, family, member, group, report));
        group->operation = family.operation;
        if (family.operation && family.operation->unfinished)
            report.recheckAt(input.now + 1min);
    }
}

const DeclaredRule stuckExpansionRule({.run = findStuckExpansions,
                                       .gives = {Rule::StuckExpansion},
                                       .reads
                                       = {Kind::Claim, Kind::Pod, Kind::Volume, Kind::StorageClass, Kind::StatefulSet},
                                       .topics = {Topic::Sizes}});

} // namespace tidewatch::expansion
