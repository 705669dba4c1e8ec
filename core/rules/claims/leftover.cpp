#include "core/rules/claims/leftover.h"

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/domain/rule.h"
#include "core/mirror/records/storage.h"

#include <algorithm>

namespace tidewatch {
namespace {

bool onlyForbidsDestruction(const Check& check)
{
    return check.id == Check::Id::NotWanted || check.id == Check::Id::NoOperator;
}

QString describeTwin(const Volume& twin)
{
    const bool bound = twin.claim && twin.phase == Volume::Phase::Bound;
    return twin.name + (bound ? u" (bound to %1)"_s.arg(twin.claim->path()) : QString());
}

} // namespace

const Check* Leftover::worstCheck() const
{
    const auto worst = std::ranges::min_element(standing.checks, {}, &Check::answer);
    return worst == standing.checks.end() || worst->answer == Check::Answer::Passed ? nullptr : &*worst;
}

const Check* Leftover::signOfUse() const
{
    return firstWhere(standing.checks, [](const Check& check) {
        return check.answer == Check::Answer::Failed
            && (check.id == Check::Id::OwnDisk || onlyForbidsDestruction(check));
    });
}

const Check* Leftover::obstacleToRestoring() const
{
    return firstWhere(standing.checks,
                      [](const Check& check) { return check.holds() && !onlyForbidsDestruction(check); });
}

bool Leftover::keepsData() const
{
    return volume && volume->policy == ReclaimPolicy::Retain
        && standing.enforcedPolicy.value_or(ReclaimPolicy::Retain) == ReclaimPolicy::Retain;
}

bool Leftover::canBeFreed() const
{
    return volume && verdict != Verdict::Hold && (isClaim() || volume->policy != ReclaimPolicy::Delete);
}

QString Leftover::describeSpace() const
{
    if (!volume)
        return {};
    QString space = volume->capacity.describe();
    if (!volume->storageClass.isEmpty())
        space += u" of class "_s + volume->storageClass;
    if (const QString node = volume->pinnedNode(); !node.isEmpty())
        space += u" on "_s + node;
    return space;
}

QStringList Leftover::evidence() const
{
    QList<Check> checks = standing.checks;
    std::ranges::stable_sort(checks, {}, &Check::answer);
    return textsOf(checks, [](const Check& check) { return u"%1: %2"_s.arg(toString(check.answer), check.fact); });
}

void Leftover::conclude()
{
    std::ranges::stable_sort(standing.checks, {}, &Check::id);
    if (const Check* worst = worstCheck())
        verdict = worst->holds() ? Verdict::Hold : Verdict::Review;
    else
        verdict = standing.retired ? Verdict::Safe : Verdict::Review;
}

void Leftover::askForMore(PartReport& report) const
{
    for (const Kind kind : surveys) {
        if (!report.surveys.contains(kind))
            report.surveys.append(kind);
    }
    if (changesAt)
        report.recheckAt(*changesAt);
}

QList<Kind> leftoverKinds()
{
    return {Kind::Claim,       Kind::Volume,   Kind::VolumeAttachment, Kind::VolumeSnapshot, Kind::Pod,
            Kind::StatefulSet, Kind::Workload, Kind::Service,          Kind::Custom,         Kind::ForeignClone};
}

const Volume* volumeLeftBy(const Snapshot& snapshot, const ObjectRef& claim)
{
    return firstWhere(snapshot.lookUp<Volume>({}, Index::ClaimNamespace, claim.ns), [&](const Volume* volume) {
        return !claim.uid.isEmpty() && volume->claim && volume->claim->uid == claim.uid;
    });
}

std::shared_ptr<const Volume> shareVolume(const Snapshot& snapshot, const Volume* volume)
{
    return volume ? std::static_pointer_cast<const Volume>(snapshot.find(*volume->resource, {}, volume->name))
                  : nullptr;
}

Standing standingOfVolume(const Snapshot& snapshot, const Volume& volume)
{
    QList<Standing> answers;
    for (const Operator* candidate : snapshot.catalogue().operators()) {
        // A database's own operator knows better than the StatefulSet under it.
        const std::optional<Standing> standing = candidate->volumeStanding(snapshot, volume);
        if (standing && (!standing->unclaimed || std::ranges::none_of(answers, &Standing::hasKnownDatabase)))
            answers.append(*standing);
    }
    std::ranges::stable_sort(answers, std::greater(), &Standing::hasKnownDatabase);
    Standing merged = answers.value(0);
    for (const Standing& other : answers.mid(1)) {
        merged.checks += other.checks;
        merged.needs += other.needs;
    }
    return merged;
}

Check diskIsItsOwn(const Snapshot& snapshot, const Volume& volume)
{
    QStringList twins;
    for (const Volume* twin : volumesSharingDisk(snapshot, volume))
        twins.append(describeTwin(*twin));
    if (!twins.isEmpty())
        return Check::failed(Check::Id::OwnDisk, u"its storage is also that of PV "_s + listed(twins, 3));
    return Check::passed(Check::Id::OwnDisk, u"no other volume names its disk, export or path"_s)
        .given(snapshot, {Kind::Volume}, {});
}

Check volumeDetached(const Snapshot& snapshot, const QString& volumeName)
{
    const auto attachments = snapshot.lookUp<VolumeAttachment>({}, Index::VolumeName, volumeName);
    if (attachments.isEmpty()) {
        return Check::passed(Check::Id::Detached, u"no VolumeAttachment names the volume"_s)
            .given(snapshot, {Kind::VolumeAttachment}, {});
    }
    const VolumeAttachment& first = *attachments.first();
    return Check::failed(Check::Id::Detached,
                         u"the volume is %1 node %2"_s.arg(first.attached ? u"still attached to"_s
                                                                          : u"being attached to or detached from"_s,
                                                           first.node));
}

const VolumeSnapshotClass* snapshotClassFor(const Snapshot& snapshot, const Volume& volume)
{
    const VolumeSnapshotClass* best = nullptr;
    for (const VolumeSnapshotClass* candidate : snapshot.all<VolumeSnapshotClass>()) {
        if (volume.source == Volume::Source::Csi && candidate->driver == volume.csiDriver
            && (!best || candidate->isDefault))
            best = candidate;
    }
    return best;
}

QString removerOf(const Volume& volume)
{
    return volume.provisioner().isEmpty() ? volume.csiDriver : volume.provisioner();
}

QString manualRemovalAdvice(const Volume& volume)
{
    QString place = volume.location.isEmpty() ? u"the storage behind it"_s : volume.location;
    if (const QString node = volume.pinnedNode(); !node.isEmpty())
        place += u" on node "_s + node;
    return u"To free the space, erase %1 yourself, then delete PersistentVolume %2 and create it afresh. Do not just "
           u"clear its claimRef: the next PVC would get the old data."_s.arg(place, volume.name);
}

} // namespace tidewatch
