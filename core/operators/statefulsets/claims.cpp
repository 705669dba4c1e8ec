#include "core/base/text.h"
#include "core/domain/standing.h"
#include "core/mirror/named_within.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/workload.h"
#include "core/operators/statefulsets/operator.h"

namespace tidewatch::statefulsets {
namespace {

Check plainSetRange(const StatefulSet& set, int ordinal)
{
    if (set.deleting)
        return Check::failed(Check::Id::OutsideSet, u"StatefulSet %1 is being deleted or re-created"_s.arg(set.name));
    return Check::passed(Check::Id::OutsideSet,
                         u"StatefulSet %1 has %2 from ordinal %3, which leaves out %4"_s
                             .arg(set.name, counted(set.replicas, u"replica"_s))
                             .arg(set.firstOrdinal)
                             .arg(ordinal));
}

void assignToMember(Standing& standing, const StatefulSet& set, int ordinal)
{
    standing.cluster = set.name;
    standing.owner = set.ref();
    standing.pod = set.name + u'-' + QString::number(ordinal);
}

} // namespace

std::optional<Standing> StatefulSetOperator::claimStanding(const Snapshot& snapshot, const Claim& claim) const
{
    Standing standing{.unclaimed = true};
    Check range = outsideEverySet(snapshot, claim);
    Check mark
        = Check::unproven(Check::Id::Marked, u"nothing names it, and no operator says that its data is unwanted"_s);
    for (const StatefulSet* set : namedWithin<StatefulSet>(snapshot, claim.ns, claim.name)) {
        const auto ordinal = claimOrdinalIn(*set, claim.name);
        if (!ordinal)
            continue;
        assignToMember(standing, *set, *ordinal);
        if (!range.holds())
            range = plainSetRange(*set, *ordinal);
        mark.fact = u"StatefulSet %1 left it behind, and would use its data again on growing"_s.arg(set->name);
    }
    standing.checks = {range, mark};
    return standing;
}

std::optional<Standing> StatefulSetOperator::volumeStanding(const Snapshot& snapshot, const Volume& volume) const
{
    Standing standing{.unclaimed = true};
    const ObjectRef claim = volume.claim.value_or(ObjectRef());
    for (const StatefulSet* set : namedWithin<StatefulSet>(snapshot, claim.ns, claim.name)) {
        const auto ordinal = claimOrdinalIn(*set, claim.name);
        if (!ordinal)
            continue;
        assignToMember(standing, *set, *ordinal);
        const auto* pod = snapshot.find<Pod>(claim.ns, standing.pod);
        const bool movedOn = pod && pod->isServing() && snapshot.find<Claim>(claim.ns, claim.name);
        if (!movedOn && mayBeAmong(*ordinal, set->replicas, set->deleteSlots, set->firstOrdinal))
            standing.needs.append({u"StatefulSet %1 wants pod %2, which is not ready on any other volume"_s.arg(
                set->name, standing.pod)});
        else if (set->replicas == 0 && !set->deletesScaledClaims && !snapshot.find<Claim>(claim.ns, claim.name))
            standing.needs.append(
                {u"StatefulSet %1 is scaled to 0, and would start again without this data"_s.arg(set->name)});
    }
    return standing;
}

} // namespace tidewatch::statefulsets
