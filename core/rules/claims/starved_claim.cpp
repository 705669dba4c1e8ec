#include "core/rules/claims/starved_claim.h"

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/domain/rule.h"
#include "core/mirror/records/reach.h"
#include "core/rules/claims/hunger.h"

#include <algorithm>

namespace tidewatch {
namespace {

constexpr qsizetype mostLeftoversSpelledOut = 5;

struct Supply {
    QList<LeftoverPtr> leftovers;
    bool together = false;
};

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
    return allWhere(snapshot.all<Volume>(), [](const Volume* volume) {
        return volume->phase == Volume::Phase::Available && !volume->claim && !volume->deleting;
    });
}

/// The safest, and then the fewest, that add up to the request. Disks in different nodes do not add up.
QList<LeftoverPtr> enoughTogether(QList<LeftoverPtr> leftovers, Quantity request)
{
    std::ranges::stable_sort(leftovers, [](const LeftoverPtr& a, const LeftoverPtr& b) {
        return a->verdict != b->verdict ? a->verdict < b->verdict : a->volume->capacity > b->volume->capacity;
    });
    QHash<QString, std::pair<Quantity, QList<LeftoverPtr>>> pools;
    for (const LeftoverPtr& leftover : std::as_const(leftovers)) {
        auto& [freed, chosen] = pools[hostOf(*leftover->volume)];
        freed += leftover->volume->capacity;
        chosen.append(leftover);
        if (freed >= request)
            return chosen;
    }
    return {};
}

/// A volume that was made beforehand has to fit as it is. A provisioner makes a new one out of whatever was freed.
Supply supplyFor(const Hunger& hunger, QList<LeftoverPtr> leftovers)
{
    if (!hunger.shortage)
        return {};
    if (hunger.provisioner.isEmpty())
        return {allWhere(leftovers, [&](const LeftoverPtr& leftover) { return hunger.fits(*leftover->volume); })};
    leftovers.removeIf([&](const LeftoverPtr& leftover) { return leftover->volume->storageClass != hunger.className; });
    const QList<LeftoverPtr> large = allWhere(
        leftovers, [&](const LeftoverPtr& leftover) { return leftover->volume->capacity >= hunger.claim->request; });
    return large.isEmpty() ? Supply{enoughTogether(leftovers, hunger.claim->request), true} : Supply{large};
}

QStringList signsOf(const Hunger& hunger, const Snapshot& snapshot)
{
    const Claim& claim = *hunger.claim;
    QStringList signs{u"It has been Pending since %1, and asks for %2 (%3, %4)."_s.arg(
        formatTime(claim.created), hunger.describeNeed(), listed(claim.accessModes),
        claim.volumeMode == VolumeMode::Block ? u"Block"_s : u"Filesystem"_s)};
    if (hunger.stuckPod)
        signs.append(u"Pod %1 cannot be scheduled: %2"_s.arg(hunger.stuckPod->name,
                                                             hunger.stuckPod->whyUnschedulable().value_or(QString())));
    if (hunger.failure)
        signs.append(u"Provisioning failed: "_s + hunger.failure->message);
    if (!hunger.className.isEmpty() && !snapshot.find<StorageClass>({}, hunger.className)
        && snapshot.isKnown(Kind::StorageClass, {}))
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

/// Whether two classes draw on one pool is in parameters that only their driver understands.
QStringList kindredClasses(const Hunger& hunger, const QList<LeftoverPtr>& leftovers)
{
    QStringList classes;
    for (const LeftoverPtr& leftover : leftovers) {
        const Volume& volume = *leftover->volume;
        if (hunger.shortage && !hunger.provisioner.isEmpty() && removerOf(volume) == hunger.provisioner
            && volume.storageClass != hunger.className && !classes.contains(volume.storageClass))
            classes.append(volume.storageClass);
    }
    classes.sort();
    return classes;
}

void explainWithoutSupply(Finding& finding, const Hunger& hunger, bool anyInGrace)
{
    if (!hunger.shortage && hunger.failure) {
        finding.summary += u", and its provisioning fails with an error that does not say that space is short."_s;
        finding.advice
            = u"Remove the cause that the error names: nothing shows that freeing space would help. The provisioner retries by itself, at worst 5 minutes later."_s;
    } else if (!hunger.shortage) {
        finding.summary += u", and nothing shows that space is short."_s;
        finding.advice = u"Check that %1 is running, and read its log and the PVC's events."_s.arg(
            hunger.provisioner.isEmpty() ? u"its provisioner"_s : u"provisioner "_s + hunger.provisioner);
    } else if (anyInGrace) {
        finding.summary += u", and no leftover can be freed for it yet."_s;
        finding.advice = u"Wait for the grace period to end, choose a shorter one, or add a volume."_s;
    } else {
        finding.summary += u", and no leftover in view would satisfy it."_s;
        finding.advice = hunger.provisioner.isEmpty()
            ? u"Add a volume that fits, on a node where its pod may run."_s
            : u"Give provisioner %1 more space or quota. It retries by itself, at worst 5 minutes later."_s.arg(
                hunger.provisioner);
    }
}

QString howToFree(const Leftover& leftover)
{
    if (!leftover.isClaim())
        return u"Destroy the data on %1, if it is unwanted."_s.arg(leftover.describe());
    if (!leftover.keepsData())
        return u"Delete %1, if its data is unwanted: its volume goes with it."_s.arg(leftover.describe());
    return u"Delete %1 and destroy its data: deleting the PVC alone frees nothing."_s.arg(leftover.describe());
}

void explainSupply(Finding& finding, const Hunger& hunger, const Supply& supply)
{
    const Leftover& best = *supply.leftovers.first();
    const QString many = counted(supply.leftovers.size(), u"leftover"_s);
    if (supply.together) {
        finding.summary += u", which %1 together would satisfy."_s.arg(many);
        finding.advice = u"Free %1, if their data is unwanted: each volume has to go, and none is enough alone."_s.arg(
            listed(textsOf(supply.leftovers, &Leftover::describe)));
    } else {
        finding.summary += u", which %1 would satisfy."_s.arg(
            supply.leftovers.size() == 1 ? u"the leftover "_s + best.describe() : many);
        finding.advice = howToFree(best);
    }
    if (const QString node = hostOf(*best.volume); !node.isEmpty())
        finding.advice += u" That space is on %1, so the waiting pod must be able to run there."_s.arg(node);
    if (!hunger.provisioner.isEmpty())
        finding.advice += u" Then wait before you free more: the provisioner can take 5 minutes to try again."_s;
}

Finding starvedFinding(const Hunger& hunger, const QList<LeftoverPtr>& leftovers, const RuleInput& input)
{
    const QList<LeftoverPtr> freeable = allWhere(leftovers, &Leftover::canBeFreed);
    const Supply supply = supplyFor(hunger, freeable);
    const Supply afterGrace = supplyFor(hunger, leftovers);

    auto starvation = std::make_shared<Starvation>();
    starvation->cluster
        = askOperators(&Operator::claimStanding, input.snapshot, *hunger.claim).value_or(Standing()).cluster;
    starvation->request = hunger.claim->request;
    starvation->storageClass = hunger.className;
    starvation->shortage = hunger.shortage;
    starvation->supply = supply.leftovers;
    starvation->together = supply.together && !supply.leftovers.isEmpty();
    Finding finding{.rule = Rule::StarvedClaim,
                    .verdict = supply.leftovers.isEmpty() ? Verdict::NoSupply : Verdict::Reclaimable,
                    .severity = hunger.stuckPod ? Severity::Critical : Severity::Warning,
                    .object = hunger.claim->ref(),
                    .summary = u"PVC %1 is waiting for %2"_s.arg(hunger.claim->name, hunger.describeNeed()),
                    .evidence = signsOf(hunger, input.snapshot),
                    .detail = starvation};
    for (const LeftoverPtr& leftover :
         (starvation->together ? supply : afterGrace).leftovers.mid(0, mostLeftoversSpelledOut))
        finding.evidence.append(describeSupply(*leftover, input.now));
    // Any one will do, and thousands for each of hundreds of PVCs would make a report that nobody can open.
    constexpr qsizetype mostRelated = 20;
    for (const LeftoverPtr& leftover : supply.leftovers.mid(0, supply.together ? -1 : mostRelated))
        finding.related.append(leftover->object);
    if (!supply.leftovers.isEmpty()) {
        explainSupply(finding, hunger, supply);
        return finding;
    }
    explainWithoutSupply(finding, hunger, !afterGrace.leftovers.isEmpty());
    if (const QStringList classes = kindredClasses(hunger, freeable); !classes.isEmpty())
        finding.evidence.append(
            u"The same provisioner holds leftovers of class %1. They help only if they draw on the same pool."_s.arg(
                listed(classes)));
    return finding;
}

QString describeAttributes(const QString& attributesClass)
{
    return attributesClass.isEmpty() ? u"no attributes class"_s : u"attributes class "_s + attributesClass;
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
    const auto freeVolumeThat = [&freeVolumes](const Hunger& hunger, bool (Hunger::*suits)(const Volume&) const) {
        return firstWhere(freeVolumes, [&](const Volume* volume) { return (hunger.*suits)(*volume); });
    };
    // The scheduler does not say which of a pod's claims it finds no volume for.
    QSet<const Pod*> explained;
    for (const Hunger& hunger : std::as_const(hungry)) {
        if (!freeVolumeThat(hunger, &Hunger::fits))
            explained.insert(hunger.stuckPod);
    }

    for (const Hunger& hunger : std::as_const(hungry)) {
        const Volume* spare = freeVolumeThat(hunger, &Hunger::fits);
        if (spare && (!hunger.stuckPod || explained.contains(hunger.stuckPod)))
            continue; // it is about to be bound
        if (const std::optional<Time> ends = hunger.patienceEnds(); ends && !report.hasCome(*ends, input.now))
            continue;
        Finding finding = starvedFinding(hunger, leftovers, input);
        if (spare)
            finding.evidence.append(
                u"PV %1 is Available and fits, so its pod may be unable to run where that volume is."_s.arg(
                    spare->name));
        else if (const Volume* near = freeVolumeThat(hunger, &Hunger::fitsOtherwise))
            finding.evidence.append(u"PV %1 is Available, but cannot be bound: it has %2, and the PVC has %3."_s.arg(
                near->name, describeAttributes(near->attributesClass),
                describeAttributes(hunger.claim->attributesClass)));
        // That nothing would satisfy it argues from absence.
        if (finding.verdict == Verdict::Reclaimable || input.snapshot.isKnown(Kind::Volume, {}))
            report.findings.append(finding);
    }
}

const DeclaredRule starvedClaimRule({.run = findStarvedClaims,
                                     .gives = {Rule::StarvedClaim},
                                     .reads = {Kind::Claim, Kind::Volume, Kind::StorageClass},
                                     .reach = RegisteredRule::Reach::Estate});

} // namespace tidewatch
