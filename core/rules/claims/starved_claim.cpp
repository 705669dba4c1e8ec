#include "core/base/text.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/event.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/storage.h"
#include "core/operators/operator.h"
#include "core/rules/claims/leftover.h"
#include "core/rules/rule.h"

#include <algorithm>

namespace tidewatch {
namespace {

/// How long a provisioner may take before its claim counts as starved.
constexpr Duration provisioningPatience = 5min;
constexpr qsizetype mostLeftoversSpelledOut = 5;

/// A Pending claim that is waiting for a volume, and not merely for its first pod.
struct Hunger {
    const Claim* claim = nullptr;
    QString className;
    const StorageClass* storageClass = nullptr;
    const Pod* stuckPod = nullptr;
    const Event* failure = nullptr;

    bool hasProvisioner() const { return storageClass && storageClass->provisioner != u"kubernetes.io/no-provisioner"; }
    bool waitsForConsumer() const { return storageClass && storageClass->waitsForConsumer; }
    bool mayYetBeProvisioned(Time now) const
    {
        return hasProvisioner() && !failure && !(waitsForConsumer() && stuckPod)
            && now < claim->created + provisioningPatience;
    }
    bool fits(const Volume& volume) const
    {
        return volume.storageClass == className && volume.capacity >= claim->request
            && volume.volumeMode == claim->volumeMode
            && std::ranges::all_of(claim->accessModes,
                                   [&](const QString& mode) { return volume.accessModes.contains(mode); })
            && std::ranges::all_of(claim->selector,
                                   [&](const LabelRequirement& need) { return need.matches(volume.labels); });
    }
};

QString defaultClassName(const Snapshot& snapshot)
{
    const StorageClass* newest = nullptr;
    for (const StorageClass* candidate : snapshot.all<StorageClass>()) {
        if (candidate->isDefault && (!newest || candidate->created > newest->created))
            newest = candidate;
    }
    return newest ? newest->name : QString();
}

std::optional<Hunger> hungerOf(const Snapshot& snapshot, const Claim& claim)
{
    if (claim.phase != Claim::Phase::Pending || claim.deleting || !claim.volumeName.isEmpty())
        return std::nullopt;
    Hunger hunger{.claim = &claim, .className = claim.storageClass ? *claim.storageClass : defaultClassName(snapshot)};
    hunger.storageClass = snapshot.find<StorageClass>({}, hunger.className);
    for (const Pod* pod : snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name)) {
        if (!pod->deleting && pod->whyUnschedulable())
            hunger.stuckPod = pod;
    }
    for (const Event* event : snapshot.lookUp<Event>(claim.ns, Index::SubjectUid, claim.uid)) {
        if (event->reason == u"ProvisioningFailed" && (!hunger.failure || event->lastSeen > hunger.failure->lastSeen))
            hunger.failure = event;
    }
    const bool mayWaitForConsumer = hunger.waitsForConsumer() || !snapshot.isKnown(Kind::StorageClass, {});
    return mayWaitForConsumer && !hunger.stuckPod ? std::nullopt : std::optional(hunger);
}

QList<LeftoverPtr> leftoversIn(const PartReports& estate)
{
    QList<LeftoverPtr> leftovers;
    for (const auto& part : estate) {
        for (const Finding& finding : part->findings) {
            const auto leftover = std::dynamic_pointer_cast<const Leftover>(finding.detail);
            if (leftover && leftover->volume && (leftover->canBeFreed() || leftover->graceEnds))
                leftovers.append(leftover);
        }
    }
    std::ranges::stable_sort(leftovers, {}, [](const LeftoverPtr& leftover) {
        return std::pair(leftover->verdict, leftover->volume->capacity);
    });
    return leftovers;
}

QList<const Volume*> freeVolumesIn(const Snapshot& snapshot)
{
    QList<const Volume*> volumes = snapshot.all<Volume>();
    volumes.removeIf([](const Volume* volume) {
        return volume->phase != Volume::Phase::Available || volume->claim || volume->deleting;
    });
    return volumes;
}

QString describeNeed(const Hunger& hunger)
{
    return hunger.claim->request.describe()
        + (hunger.className.isEmpty() ? u" with no class"_s : u" of class "_s + hunger.className);
}

QStringList signsOf(const Hunger& hunger, const Snapshot& snapshot)
{
    const Claim& claim = *hunger.claim;
    QStringList signs{u"It has been Pending since %1, and asks for %2 (%3, %4)."_s.arg(
        formatTime(claim.created), describeNeed(hunger), listed(claim.accessModes),
        claim.volumeMode == VolumeMode::Block ? u"Block"_s : u"Filesystem"_s)};
    if (hunger.stuckPod)
        signs.append(u"Pod %1 cannot be scheduled: %2"_s.arg(hunger.stuckPod->name,
                                                             hunger.stuckPod->whyUnschedulable().value_or(QString())));
    if (hunger.failure)
        signs.append(u"Provisioning failed: "_s + hunger.failure->message);
    if (!hunger.storageClass && !hunger.className.isEmpty() && snapshot.isKnown(Kind::StorageClass, {}))
        signs.append(u"No StorageClass %1 exists."_s.arg(hunger.className));
    return signs;
}

QString describeSupply(const Leftover& leftover, Time now)
{
    const QString subject = u"%1 holds %2"_s.arg(capitalized(leftover.describe()), leftover.describeSpace());
    if (leftover.graceEnds)
        return subject + u", and its grace period has %1 left."_s.arg(describeDuration(*leftover.graceEnds - now));
    return subject + (leftover.verdict == Verdict::Safe ? u", and is safe to delete."_s : u", and needs a review."_s);
}

void explainStarvation(Finding& finding, const Hunger& hunger, const Starvation& starvation, bool anyInGrace)
{
    const QString subject = u"Claim %1 is waiting for %2"_s.arg(hunger.claim->name, describeNeed(hunger));
    if (starvation.supply.isEmpty()) {
        finding.summary = subject
            + (anyInGrace ? u", and no leftover can be freed for it yet."_s
                          : u", and no leftover in view would satisfy it."_s);
        if (anyInGrace)
            finding.advice = u"Wait for the grace period to end, choose a shorter one, or add a volume."_s;
        else if (hunger.hasProvisioner())
            finding.advice
                = u"Check that provisioner %1 is running and has room."_s.arg(hunger.storageClass->provisioner);
        else
            finding.advice = u"Add a volume that fits, on a node where its pod may run."_s;
        return;
    }
    const Leftover& best = *starvation.supply.first();
    finding.summary = subject
        + u", which %1 would satisfy."_s.arg(starvation.supply.size() == 1
                                                 ? u"the leftover "_s + best.describe()
                                                 : counted(starvation.supply.size(), u"leftover"_s));
    finding.advice = best.isClaim()
        ? u"Delete %1 and release its volume: deleting the claim alone frees nothing."_s.arg(best.describe())
        : u"Release %1, if its data is unwanted."_s.arg(best.describe());
    if (const QString node = best.volume->pinnedNode(); !node.isEmpty())
        finding.advice += u" That disk is on %1, so the waiting pod must be able to run there."_s.arg(node);
    else if (hunger.hasProvisioner())
        finding.advice
            += u" That helps if provisioner %1 is short of space or quota."_s.arg(hunger.storageClass->provisioner);
}

Finding starvedFinding(const Hunger& hunger, QList<LeftoverPtr> leftovers, const RuleInput& input)
{
    leftovers.removeIf([&](const LeftoverPtr& leftover) { return !hunger.fits(*leftover->volume); });
    auto starvation = std::make_shared<Starvation>();
    starvation->cluster
        = askOperators(&Operator::claimStanding, input.snapshot, *hunger.claim).value_or(Standing()).cluster;
    starvation->request = hunger.claim->request;
    starvation->storageClass = hunger.className;
    Finding finding{.rule = Rule::StarvedClaim,
                    .verdict = Verdict::NoSupply,
                    .severity = hunger.stuckPod ? Severity::Critical : Severity::Warning,
                    .object = hunger.claim->ref(),
                    .evidence = signsOf(hunger, input.snapshot),
                    .detail = starvation};
    if (hunger.mayYetBeProvisioned(input.now))
        finding.severity = Severity::Info;
    for (const LeftoverPtr& leftover : leftovers.mid(0, mostLeftoversSpelledOut))
        finding.evidence.append(describeSupply(*leftover, input.now));
    for (const LeftoverPtr& leftover : leftovers) {
        if (!leftover->canBeFreed())
            continue;
        starvation->supply.append(leftover);
        finding.related.append(leftover->object);
        finding.verdict = Verdict::Reclaimable;
    }
    explainStarvation(finding, hunger, *starvation, !leftovers.isEmpty());
    return finding;
}

} // namespace

void findStarvedClaims(const RuleInput& input, PartReport& report)
{
    QList<Hunger> hungry;
    for (const Claim* claim : input.snapshot.all<Claim>(input.ns)) {
        if (const auto hunger = hungerOf(input.snapshot, *claim))
            hungry.append(*hunger);
    }
    if (hungry.isEmpty())
        return;
    report.readsEstate = true;
    const QList<LeftoverPtr> leftovers = leftoversIn(input.estate);
    const QList<const Volume*> freeVolumes = freeVolumesIn(input.snapshot);
    for (const Hunger& hunger : hungry) {
        const auto spare
            = std::ranges::find_if(freeVolumes, [&](const Volume* volume) { return hunger.fits(*volume); });
        if (spare != freeVolumes.end() && !hunger.stuckPod)
            continue; // it is about to be bound
        Finding finding = starvedFinding(hunger, leftovers, input);
        if (spare != freeVolumes.end())
            finding.evidence.append(
                u"Volume %1 is Available and fits, so its pod may be unable to run where that volume is."_s.arg(
                    (*spare)->name));
        const bool early = hunger.mayYetBeProvisioned(input.now);
        if (early)
            report.recheckAt(hunger.claim->created + provisioningPatience);
        // That nothing would satisfy it argues from absence.
        if (finding.verdict == Verdict::Reclaimable || (!early && input.snapshot.isKnown(Kind::Volume, {})))
            report.findings.append(finding);
    }
}

} // namespace tidewatch
