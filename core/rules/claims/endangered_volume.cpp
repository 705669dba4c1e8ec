#include "core/rules/claims/endangered_volume.h"

#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/domain/rule.h"
#include "core/mirror/records/pod.h"
#include "core/rules/claims/leftover.h"
#include "core/rules/claims/stuck_deletion.h"

namespace tidewatch {
namespace {

/// A clause: what becomes of the data once the claim is gone.
QString fateOf(const Volume& volume)
{
    if (volume.policy == ReclaimPolicy::Retain)
        return u"the data stays on the disk, but no volume is left to bring it back from"_s;
    if (volume.policy == ReclaimPolicy::Delete && outlivesItsDisk(volume))
        return u"the disk is destroyed"_s;
    return u"the disk is either destroyed or left behind with no record"_s;
}

QString rescueAdvice(const Volume& volume, const Standing& standing)
{
    const QString name = shellQuoted(volume.name);
    QString advice
        = u"A deletion cannot be called off. Do not remove the volume's finalizers, and do not delete its PVC. "_s;
    if (standing.owner && standing.enforcedPolicy.value_or(ReclaimPolicy::Retain) != ReclaimPolicy::Retain)
        advice
            += u"First set the reclaim policy in %1 %2 to Retain, because its operator puts that on the volume. "_s.arg(
                standing.owner->kind, standing.owner->name);
    else if (volume.policy != ReclaimPolicy::Retain)
        advice
            += u"First keep the data with `kubectl patch pv %1 -p '{\"spec\":{\"persistentVolumeReclaimPolicy\":\"Retain\"}}'`. "_s
                   .arg(name);
    return advice
        + u"Save the object with `kubectl get pv %1 -o yaml`: once it has gone, the same disk can be bound again from that copy."_s
              .arg(name);
}

Finding endangeredFinding(const Snapshot& snapshot, const Volume& volume, const ObjectRef& claimRef, const Claim* claim)
{
    const Standing standing
        = claim ? askOperators(&Operator::claimStanding, snapshot, *claim).value_or(Standing()) : Standing();
    auto detail = std::make_shared<Endangerment>();
    detail->cluster = standing.cluster;
    detail->volume = shareVolume(snapshot, &volume);
    const bool claimIsGoing = claim && claim->deleting;
    Finding finding{
        .rule = Rule::EndangeredVolume,
        .verdict = Verdict::Terminating,
        .severity = volume.policy == ReclaimPolicy::Retain && !claimIsGoing ? Severity::Warning : Severity::Critical,
        .object = volume.ref(),
        .summary
        = u"PV %1 was deleted while PVC %2 is bound to it. It goes when that PVC does, and under reclaim policy %3 %4."_s
              .arg(volume.name, claimRef.path(), toString(volume.policy), fateOf(volume)),
        .evidence = {u"It has been Terminating since %1, and only %2 keeps it."_s.arg(
            formatTime(volume.deleting.value_or(Time())), listed(volume.finalizers))},
        .advice = rescueAdvice(volume, standing),
        .related = {claimRef},
        .detail = detail};
    if (!volume.location.isEmpty())
        finding.evidence.append(u"Its disk is %1."_s.arg(volume.location));
    if (claimIsGoing)
        finding.evidence.append(u"The PVC is being deleted too, so both go as soon as its last pod stops."_s);
    for (const Pod* pod : snapshot.lookUp<Pod>(claimRef.ns, Index::ClaimName, claimRef.name)) {
        if (!pod->hasFinished()) {
            finding.evidence.append(u"Pod %1 uses the PVC."_s.arg(pod->name));
            finding.related.append(pod->ref());
        }
    }
    if (standing.owner)
        finding.related.append(*standing.owner);
    return finding;
}

} // namespace

void findEndangeredVolumes(const RuleInput& input, PartReport& report)
{
    for (const Volume* volume : input.snapshot.lookUp<Volume>({}, Index::ClaimNamespace, input.ns)) {
        if (!volume->deleting || volume->phase != Volume::Phase::Bound || !volume->claim)
            continue;
        // A volume whose claim has just gone is about to be Released. An unread claim is not gone.
        const auto* claim = input.snapshot.find<Claim>(*volume->claim);
        if (claim || !input.snapshot.isKnown(Kind::Claim, input.ns))
            report.findings.append(endangeredFinding(input.snapshot, *volume, *volume->claim, claim));
    }
}

const DeclaredRule endangeredVolumeRule({.run = findEndangeredVolumes,
                                         .gives = {Rule::EndangeredVolume},
                                         .reads = {Kind::Claim, Kind::Volume}});

} // namespace tidewatch
