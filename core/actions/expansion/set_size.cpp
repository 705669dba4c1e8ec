#include "core/actions/expansion/target.h"
#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/domain/unknown_operator.h"
#include "core/mirror/records/volume.h"

namespace tidewatch {
namespace expansion {
namespace {

constexpr auto requestPointer = "/spec/resources/requests/storage"_L1;

/// One new size, and everything that it touches.
struct Resize {
    Quantity size;
    Quantity present;                   ///< what the field says now
    std::optional<SizeControl> control; ///< unset where the claim itself is written
    Sizing sizing;                      ///< of the operator, where there is `control`
    QList<Diagnosis> claims;

    QString holder() const { return control ? sizing.ownerTitle() : "PVC " + claims.first().claim->name; }
    bool lowers(const Diagnosis& claim) const { return size < claim.sizes.request; }
    bool lowersAny() const
    {
        return std::ranges::any_of(claims, [this](const Diagnosis& claim) { return lowers(claim); });
    }
};

Result<Resize> scopeOf(const Snapshot& snapshot, const Target& target, Quantity size)
{
    const Diagnosis& diagnosis = target.diagnosis;
    Resize resize{.size = size,
                  .present = diagnosis.sizes.request,
                  .control = askOperators(&Operator::sizeControl, snapshot, target.claim())};
    if (!resize.control) {
        resize.claims = {diagnosis};
        return resize;
    }
    if (!resize.control->danger.isEmpty())
        return refusal(u"The size of PVC %1 cannot be set: %2."_s.arg(target.claim().name, resize.control->danger));
    if (!diagnosis.sizing || !diagnosis.sizes.wanted)
        return refusal(u"PVC %1 is not one that its operator keeps at a size."_s.arg(target.claim().name),
                       u"Name the PVC of a member that is in service."_s);
    resize.sizing = *diagnosis.sizing;
    resize.present = *diagnosis.sizes.wanted;
    resize.claims = target.family.members;
    resize.claims.removeIf([](const Diagnosis& member) { return !member.sizes.wanted; });
    return resize;
}

Error notAboveCapacity(const Diagnosis& claim, Quantity size)
{
    const QString capacity = claim.sizes.capacity.describe();
    return refusal(u"%1 is not above the %2 that PVC %3 has, and volumes never shrink."_s.arg(size.toString(), capacity,
                                                                                              claim.claim->name),
                   u"Choose a size above %1."_s.arg(capacity));
}

Result<> checkClaim(const Snapshot& snapshot, const Resize& resize, const Diagnosis& claim)
{
    const Sizes& sizes = claim.sizes;
    const QString& name = claim.claim->name;
    if (resize.size < sizes.capacity || (resize.size == sizes.capacity && resize.lowers(claim)))
        return notAboveCapacity(claim, resize.size);
    // With a driver that expands on the node only, the volume's size rises although nothing has grown.
    if (resize.lowers(claim) && sizes.volume > resize.size && claim.cause != Cause::NodeRefused) {
        return refusal(u"The disk of PVC %1 has already grown to %2, which a smaller request cannot undo."_s.arg(
                           name, sizes.volume.value_or(sizes.request).describe()),
                       u"Complete that expansion instead."_s);
    }
    if (const auto objection = classObjection(snapshot, *claim.claim);
        objection && resize.size > sizes.request && resize.size > sizes.capacity)
        return refusal(u"PVC %1 cannot grow: %2."_s.arg(name, *objection),
                       u"If its driver can grow volumes, set allowVolumeExpansion on the class."_s);
    return {};
}

Result<> checkResize(const Snapshot& snapshot, const Resize& resize)
{
    if (resize.size != Quantity::fromBytes(resize.size.bytes()))
        return refusal(u"That size is not a whole number of bytes, so no disk can have it."_s,
                       u"Use a whole number of a smaller unit, such as 1100Mi for 1.1Gi."_s);
    for (const Diagnosis& claim : resize.claims) {
        if (Result<> fits = checkClaim(snapshot, resize, claim); !fits)
            return fits;
    }
    return {};
}

/// What the user has to accept, as sentences.
QStringList risksOfResize(const Snapshot& snapshot, const Resize& resize, const Claim& claim)
{
    QStringList risks;
    if (const std::optional<QString> untested = untestedOperator(snapshot, claim))
        risks.append(capitalized(*untested) + u", and may do something else with a new size."_s);
    if (!resize.control) {
        if (const std::optional<UnknownOperator> unknown = unknownOperatorOf(snapshot, claim))
            risks.append(
                u"PVC %1 would be changed behind an operator's back: %2. An operator can fail for good on a PVC that is larger than its own resource says, so set the size there if it has one."_s
                    .arg(claim.name, unknown->describe()));
        return risks;
    }
    if (!resize.control->loweringDeletes.isEmpty() && resize.lowersAny())
        risks.append(resize.control->loweringDeletes);
    if (const auto& ceiling = resize.control->ceiling; ceiling && ceiling->size < resize.size)
        risks.append(
            u"%1 uses no more than the %2 in %3, however large its disks. Raise that limit too, which restarts its pods."_s
                .arg(resize.sizing.component, ceiling->size.describe(), ceiling->field));
    return risks;
}

/// The resizer finishes the size that it has begun, even if the request is lowered meanwhile.
std::optional<Quantity> largerSizeUnderWay(const Claim& claim, Quantity size)
{
    const bool refused
        = claim.resize == Claim::Resize::ControllerInfeasible || claim.resize == Claim::Resize::NodeInfeasible;
    return !refused && claim.allocated > size && claim.allocated > claim.capacity ? claim.allocated : std::nullopt;
}

QStringList overshoots(const Resize& resize)
{
    QStringList lines;
    for (const Diagnosis& claim : resize.claims) {
        if (const std::optional<Quantity> underWay = largerSizeUnderWay(*claim.claim, resize.size))
            lines.append(
                u"The resizer is already growing PVC %1 to %2, and goes on. It turns to %3 only if the driver refuses %2 for good."_s
                    .arg(claim.claim->name, underWay->describe(), resize.size.describe()));
    }
    return lines;
}

Step sizeStep(const Resize& resize, const Claim& claim)
{
    kube::Patch patch;
    if (resize.control) {
        for (const auto& [pointer, value] : resize.control->premises)
            patch.test(pointer, value);
    } else {
        patch.test(requestPointer, claim.requestAsWritten);
    }
    patch.replace(resize.control ? resize.control->pointer : QString(requestPointer), resize.size.toString());

    const auto shows = [ref = claim.ref(), size = resize.size,
                        atOwner = resize.control.has_value()](const Snapshot& mirror, Time) -> Progress {
        // By name alone: an operator may answer a lower size with a new claim.
        const auto* live = mirror.find<Claim>(ref.ns, ref.name);
        const auto sizing = live && atOwner ? askOperators(&Operator::sizing, mirror, *live) : std::nullopt;
        if (atOwner ? sizing && sizing->size == size : live && live->request == size)
            return {Progress::State::Done, u"The size is %1."_s.arg(size.toString())};
        return {Progress::State::Waiting, u"Waiting for the new size to show."_s};
    };
    return {.title = u"Change the size in %1 from %2 to %3"_s.arg(resize.holder(), resize.present.toString(),
                                                                  resize.size.toString()),
            .write = {.target = resize.control ? resize.sizing.owner : claim.ref(), .patch = patch},
            .done = shows};
}

QStringList effectsOnClaims(const Snapshot& snapshot, const Resize& resize)
{
    QStringList lines;
    QStringList holdups;
    for (const Diagnosis& claim : resize.claims) {
        const QString& name = claim.claim->name;
        const QString capacity = claim.sizes.capacity.describe();
        const QString size = largerSizeUnderWay(*claim.claim, resize.size).value_or(resize.size).describe();
        const auto control = askOperators(&Operator::sizeControl, snapshot, *claim.claim);
        if (claim.sizes.capacity < resize.size && control && !control->holdup.isEmpty()) {
            lines.append(u"PVC %1 stays at %2 for now, and grows to %3 later."_s.arg(name, capacity, size));
            holdups.append(u"%1. %2"_s.arg(capitalized(control->holdup), control->remedy));
        } else if (claim.sizes.capacity < resize.size) {
            lines.append(u"PVC %1 grows from %2 to %3."_s.arg(name, capacity, size));
        }
        if (resize.lowers(claim) && claim.sizes.volume > resize.size)
            lines.append(
                u"This helps PVC %1 only if its driver expands on the node alone. If not, its disk already has %2."_s
                    .arg(name, claim.sizes.volume.value_or(claim.sizes.request).describe()));
        const auto* volume = snapshot.find<Volume>({}, claim.claim->volumeName);
        if (volume && volume->source != Volume::Source::Csi && volume->source != Volume::Source::Other)
            lines.append(
                u"PVC %1 has a local, hostPath or NFS volume, which Kubernetes has no resizer for."_s.arg(name));
    }
    holdups.removeDuplicates();
    lines += holdups;
    if (resize.lowersAny())
        lines.append(
            u"The API server accepts a lower request only from Kubernetes 1.32, or with the gate RecoverVolumeExpansionFailure."_s);
    return lines;
}

QStringList effectsOfOwner(const Target& target, const Resize& resize)
{
    QStringList lines;
    if (!resize.control) {
        if (const auto& sizing = target.diagnosis.sizing)
            lines.append(u"The template of %1 and its other PVCs keep their size."_s.arg(sizing->ownerTitle()));
        return lines;
    }
    if (resize.sizing.rollout == Sizing::Rollout::OneAtATime)
        lines.append(
            u"The operator creates the StatefulSet anew, leaving the pods running, and then grows one member at a time."_s);
    if (resize.size < resize.present && !resize.sizing.loweringBar.isEmpty())
        lines.append(capitalized(resize.sizing.loweringBar) + u". An administrator has to lift it first."_s);
    if (const auto& operation = target.family.operation; operation && operation->unfinished)
        lines.append(u"Operation %1 waits for its own size, and will not succeed."_s.arg(operation->object.name));
    return lines;
}

/// Once the volume has followed, only the journal tells a repeated command from one that asks for no growth.
bool wasSetBefore(const PlanInput& input, const Claim& claim)
{
    return std::ranges::any_of(input.journal, [&](const JournalRun& run) {
        return run.request.action == Action::SetSize && run.request.target.uid == claim.uid
            && run.request.size == input.request.size;
    });
}

} // namespace
} // namespace expansion

Result<Plan> planSetSize(const PlanInput& input)
{
    using namespace expansion;
    if (!input.request.size)
        return refusal(u"set-size needs a size."_s);
    const Quantity size = *input.request.size;
    const Result<Target> target = findTarget(input);
    if (!target)
        return target.error();
    const Result<Resize> resize = scopeOf(input.snapshot, *target, size);
    if (!resize)
        return resize.error();

    const QStringList tooLarge = overshoots(*resize);
    const QString overshoot = tooLarge.isEmpty() ? QString() : u' ' + tooLarge.first();
    const bool grows = size > target->diagnosis.sizes.capacity;
    if (size == resize->present && (grows || wasSetBefore(input, target->claim())))
        return alreadyDone(u"%1 already asks for %2."_s.arg(capitalized(resize->holder()), size.toString())
                           + overshoot);
    if (!grows)
        return notAboveCapacity(target->diagnosis, size);
    if (const Result<> sound = checkResize(input.snapshot, *resize); !sound)
        return sound.error();
    const QStringList risks = risksOfResize(input.snapshot, *resize, target->claim());

    Plan plan{.title = u"Set the size in %1 to %2"_s.arg(resize->holder(), size.toString()),
              .reads = target->reads + QList{Kind::StorageClass},
              .steps = {sizeStep(*resize, target->claim())},
              .consequences = risks + effectsOnClaims(input.snapshot, *resize) + effectsOfOwner(*target, *resize),
              .irreversible = QStringList{u"A volume that has grown can never shrink."_s} + tooLarge,
              .result = u"%1 now asks for %2. The volumes grow in the background."_s.arg(capitalized(resize->holder()),
                                                                                         size.toString())
                  + overshoot};
    plan.harmIfUndone
        = u"Disks that have grown cannot follow a size that goes back to %1."_s.arg(resize->present.toString());
    for (const QString& risk : risks)
        plan.require(consent::risk, risk);
    const QString unchecked = resize->control ? resize->control->unchecked : QString();
    plan.consequences.append((unchecked.isEmpty() ? u"This"_s : unchecked + u" Otherwise this"_s)
                             + u" restarts no pod. If the driver needs that, Tidewatch will offer it."_s);
    if (resize->lowersAny())
        plan.reads.append(Kind::Volume);
    if (resize->lowersAny() && resize->control && !resize->control->loweringDeletes.isEmpty())
        plan.danger = Plan::Danger::DeletesClaim;
    if (const qint64 factor = size.bytes() / std::max<qint64>(1, target->diagnosis.sizes.capacity.bytes());
        factor >= 10)
        plan.irreversible.append(
            u"%1 is at least %2 times the present capacity. Check the unit."_s.arg(size.toString()).arg(factor));
    return plan;
}

} // namespace tidewatch
