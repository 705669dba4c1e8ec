#include "core/actions/expansion/target.h"

#include "core/base/text.h"
#include "core/domain/operator.h"

namespace tidewatch::expansion {
namespace {

QList<Kind> kindsAround(const Snapshot& snapshot, const Claim& claim)
{
    QList<const Object*> objects{&claim};
    for (const Pod* pod : snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name))
        objects.append(pod);
    QList<Kind> kinds{Kind::Claim, Kind::Pod, Kind::StatefulSet};
    for (const Operator* candidate : snapshot.catalogue().operators()) {
        if (std::ranges::any_of(objects, [candidate](const Object* object) { return candidate->recognizes(*object); }))
            kinds += snapshot.catalogue().kindsOf(candidate) + candidate->profile().alsoReads;
    }
    return kinds;
}

} // namespace

Result<> requireKnown(const Snapshot& snapshot, const QList<Kind>& kinds, const QString& ns)
{
    const QList<Gap> gaps = snapshot.gaps(kinds, ns);
    if (gaps.isEmpty())
        return {};
    return refusal(u"This cannot be planned safely: %1."_s.arg(gaps.first().describe()),
                   u"Try again with access to that list."_s);
}

Result<Target> findTarget(const PlanInput& input)
{
    const ObjectRef& wanted = input.request.target;
    const auto* claim = input.snapshot.find<Claim>(wanted);
    if (!claim)
        return refusal(
            u"%1 is for a PVC, and there is no PVC %2."_s.arg(toString(input.request.action), wanted.path()));
    const QList<Kind> reads = kindsAround(input.snapshot, *claim);
    if (const Result<> known = requireKnown(input.snapshot, reads, claim->ns); !known)
        return known.error();
    for (const Family& family : diagnose(input.snapshot, claim->ns, input.now)) {
        if (const Diagnosis* diagnosis = family.find(claim->name))
            return Target{family, *diagnosis, reads};
    }
    return refusal(
        u"PVC %1 is %2, so it cannot grow."_s.arg(claim->name, claim->deleting ? "being deleted" : "not bound"));
}

Error wrongVerdict(const PlanInput& input, const Target& target, Verdict needed)
{
    const QString rule
        = u"%1 is only for a PVC whose verdict is %2"_s.arg(toString(input.request.action), toString(needed));
    const Finding* finding = input.finding(Rule::StuckExpansion, target.claim().ref());
    if (!finding)
        return refusal(rule + u'.');
    return refusal(u"%1, and this one's is %2. %3"_s.arg(rule, toString(finding->verdict), finding->summary),
                   finding->advice);
}

Plan alreadyGrown(const Target& target)
{
    Plan plan
        = alreadyDone(u"PVC %1 already has %2."_s.arg(target.claim().name, target.diagnosis.sizes.capacity.describe()));
    plan.reads = target.reads;
    return plan;
}

Progress capacityReached(const Snapshot& mirror, const ObjectRef& claim, Quantity size)
{
    const auto* live = mirror.find<Claim>(claim);
    if (!live)
        return {Progress::State::Failed, u"PVC %1 is gone."_s.arg(claim.name)};
    const Quantity capacity = live->capacity.value_or(Quantity());
    if (capacity >= size)
        return {Progress::State::Done, u"PVC %1 has %2."_s.arg(claim.name, capacity.describe())};
    const Condition* error = findCondition(live->conditions, u"NodeResizeError"_s);
    const QString why = error && error->isTrue ? u" The driver's error: \"%1\""_s.arg(error->message) : QString();
    if (live->resize == Claim::Resize::NodeInfeasible)
        return {Progress::State::Failed, u"The node cannot grow PVC %1."_s.arg(claim.name) + why};
    return {Progress::State::Waiting,
            u"Waiting for PVC %1 to go from %2 to %3."_s.arg(claim.name, capacity.describe(), size.describe()) + why};
}

} // namespace tidewatch::expansion
