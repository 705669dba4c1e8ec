#include "core/base/lists.h"
#include "core/domain/rule.h"
#include "core/rules/claims/checklist.h"

namespace tidewatch {
namespace {

/// A claim that nothing holds goes within a moment; one that stays longer is worth a warning.
constexpr Duration terminationPatience = 1min;

bool needsChecklist(const Snapshot& snapshot, const Claim& claim)
{
    // A claim that never had a volume holds neither data nor space.
    return claim.deleting || (!claim.volumeName.isEmpty() && !activeUserOf(snapshot, claim));
}

void offerCleanup(Finding& finding, const Leftover& leftover)
{
    const QList<Consent> risk
        = leftover.verdict == Verdict::Review || leftover.untested ? QList{consent::risk} : QList<Consent>();
    if (leftover.keepsData())
        finding.offer(Action::DeleteClaim, u"Delete the PVC and keep its data"_s, risk);
    else
        finding.offer(Action::DeleteClaim, u"Delete the PVC and destroy its data"_s,
                      risk + QList{consent::destruction});
    if (leftover.verdict == Verdict::Safe && leftover.standing.ownerReclaims == false)
        finding.offer(Action::EnableReclaim,
                      u"Let the operator destroy every retired PVC of %1"_s.arg(leftover.standing.cluster),
                      risk + QList{consent::destruction});
}

QString factOf(const Leftover& leftover, Check::Id id)
{
    const Check* check = firstWith(leftover.standing.checks, &Check::id, id);
    return check ? check->fact : QString();
}

QString safeClaimAdvice(const Leftover& leftover)
{
    if (leftover.standing.ownerReclaims == true)
        return u"Its cluster has %1 on, so the operator should have destroyed it already: read its log."_s.arg(
            leftover.standing.reclaimField);
    if (!leftover.keepsData())
        return u"Its volume is not kept under reclaim policy Retain, so deleting the PVC destroys the data and frees the space."_s;
    return u"Deleting the PVC can be undone, and frees nothing yet. To free the space, destroy its data too, now or later."_s;
}

void explainOrphan(Finding& finding, const Claim& claim, const Leftover& leftover)
{
    const Check* worst = leftover.worstCheck();
    const QString reason = worst ? worst->fact : u"no operator has marked it for deletion"_s;
    if (claim.deleting) {
        finding.summary = u"PVC %1 is being deleted: %2."_s.arg(claim.name, factOf(leftover, Check::Id::Current));
        finding.advice = u"A deletion cannot be called off: the PVC goes as soon as nothing holds it. "_s
            + (leftover.keepsData()
                   ? u"Its volume is under reclaim policy Retain, so the data will stay."_s
                   : u"To keep the data, make sure that its volume is under reclaim policy Retain before then."_s);
    } else if (leftover.verdict == Verdict::Safe) {
        finding.summary = u"PVC %1 was retired when cluster %2 scaled in, and still holds %3."_s.arg(
            claim.name, leftover.standing.cluster, leftover.describeSpace());
        finding.advice = safeClaimAdvice(leftover);
    } else if (leftover.verdict == Verdict::Review) {
        finding.summary = u"No pod uses PVC %1 (%2), but %3."_s.arg(claim.name, leftover.describeSpace(), reason);
        finding.advice = u"Find out whether anyone still wants this data before you delete it."_s;
    } else if (leftover.graceEnds) {
        finding.summary = u"PVC %1 is retired, and %2."_s.arg(claim.name, factOf(leftover, Check::Id::Grace));
        finding.advice = u"Wait until %1, or choose a shorter grace period."_s.arg(formatTime(*leftover.graceEnds));
    } else if (worst && worst->answer == Check::Answer::Unknown) {
        finding.summary = u"PVC %1 could not be checked: %2."_s.arg(claim.name, reason);
        finding.advice = u"Leave it alone until every check can be made."_s;
    } else {
        finding.summary = u"No pod runs with PVC %1, but it may be needed: %2."_s.arg(claim.name, reason);
        finding.advice = u"Leave it alone for as long as that is so."_s;
    }
    if (leftover.untested && leftover.verdict != Verdict::Hold)
        finding.advice += u" %1, so deleting it is a risk that you have to accept."_s.arg(*leftover.untested);
}

Finding orphanFinding(const Claim& claim, const LeftoverPtr& leftover, Time now)
{
    const bool stuck = claim.deleting && now >= *claim.deleting + terminationPatience;
    Finding finding{.rule = Rule::OrphanedClaim,
                    .verdict = leftover->verdict,
                    .severity = stuck || leftover->verdict == Verdict::Safe ? Severity::Warning : Severity::Info,
                    .object = claim.ref(),
                    .evidence = leftover->evidence(),
                    .detail = leftover};
    if (leftover->volume)
        finding.related.append(leftover->volume->ref());
    if (leftover->standing.owner)
        finding.related.append(*leftover->standing.owner);
    if (leftover->verdict != Verdict::Hold)
        offerCleanup(finding, *leftover);
    explainOrphan(finding, claim, *leftover);
    return finding;
}

} // namespace

void findOrphanedClaims(const RuleInput& input, PartReport& report)
{
    QList<const Claim*> claims = input.snapshot.all<Claim>(input.ns);
    // The volume that such a claim names may be another claim's, and its changes run the rules of that claim's
    // namespace.
    const auto namesForeignVolume
        = [](const Claim* claim) { return claim->phase != Claim::Phase::Bound && !claim->volumeName.isEmpty(); };
    if (std::ranges::any_of(claims, namesForeignVolume))
        report.recheckAt(input.now + 30s);
    claims.removeIf([&](const Claim* claim) { return !needsChecklist(input.snapshot, *claim); });
    if (claims.isEmpty())
        return;
    const ClaimInspector inspector(input.snapshot, input.ns, input.now, input.settings.grace);
    for (const Claim* claim : claims) {
        const auto leftover = std::make_shared<const Leftover>(inspector.inspect(*claim));
        report.findings.append(orphanFinding(*claim, leftover, input.now));
        leftover->askForMore(report);
        // Each minute, so that the time left stays true.
        if (const auto retired = leftover->standing.retired; retired && input.now < *retired + input.settings.grace)
            report.recheckAt(std::min<Time>(*retired + input.settings.grace, input.now + 1min));
        if (claim->deleting && input.now < *claim->deleting + terminationPatience)
            report.recheckAt(*claim->deleting + terminationPatience);
    }
}

const DeclaredRule orphanedClaimRule(
    {.run = findOrphanedClaims, .gives = {Rule::OrphanedClaim}, .reads = leftoverKinds(), .topics = {Topic::Claims}});

} // namespace tidewatch
