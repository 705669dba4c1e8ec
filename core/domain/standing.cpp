#include "core/domain/standing.h"

#include "core/base/names.h"
#include "core/domain/ordinal.h"
#include "core/mirror/named_within.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/workload.h"

#include <QSet>

#include <algorithm>

namespace tidewatch {

Check Check::given(const Snapshot& snapshot, const QList<Kind>& kinds, const QString& ns) const
{
    if (answer == Answer::Failed)
        return *this;
    const QList<Gap> gaps = snapshot.gaps(kinds, ns);
    return gaps.isEmpty() ? *this : unknown(id, gaps.first().describe());
}

QString titleOf(const Check& check)
{
    using Id = Check::Id;
    struct Titles {
        Id id;
        const char* passed;
        const char* failed;
        const char* unknown;
    };
    static constexpr Titles all[] = {
        {Id::Labels, "Labelled by its operator", "Not labelled by its operator", "Its labels are in doubt"},
        {Id::Name, "Named as one member's PVC", "Not one member's own PVC", "Its member is not known"},
        {Id::Cluster, "Its cluster is known", "Its cluster is gone or changed", "Its cluster is not known"},
        {Id::NoPod, "No pod names it", "A pod may use it", "A pod may name it"},
        {Id::NotWanted, "Its member is not wanted", "Its member is wanted", "Its member may be wanted"},
        {Id::OutsideSet, "Outside its StatefulSet", "A StatefulSet wants it", "A StatefulSet may want it"},
        {Id::Marked, "Retired by an operator", "Not retired by an operator", "Its retirement is in doubt"},
        {Id::Settled, "The component is not changing", "The component is changing", "The component may be changing"},
        {Id::Synced, "The status is up to date", "The status is out of date", "The status may be out of date"},
        {Id::NoMember, "Its member has left", "Its member has not left", "Its member may not have left"},
        {Id::Tombstone, "No store is left on it", "Its store is not seen as Tombstone",
         "Its store's state is not known"},
        {Id::AtRest, "The cluster is idle", "The cluster is busy", "The cluster may be busy"},
        {Id::Bound, "Bound to its own volume", "Not bound to its own volume", "Its volume is not known"},
        {Id::SameDatabase, "Belongs to this database", "Belongs to another database", "Its database is not known"},
        {Id::OwnDisk, "No other volume has its disk", "Another volume has its disk", "Its disk may be shared"},
        {Id::NoOperator, "No other operator has it", "Another operator may have it", "Other operators are not known"},
        {Id::NoTemplate, "No workload names it", "A workload names it", "A workload may name it"},
        {Id::NoCopy, "Not being copied", "A copy may need it", "A copy may be under way"},
        {Id::Detached, "Not attached to a node", "Attached to a node", "It may be attached"},
        {Id::NoOtherOwner, "Nothing else keeps it", "Something else keeps it", "Something else may keep it"},
        {Id::Current, "Not being deleted", "Being deleted", "Its deletion is unknown"},
        {Id::NotRestored, "Never restored", "Restored once", "It may have been restored"},
        {Id::Grace, "The grace period is over", "Within the grace period", "The grace period is not known"},
        {Id::ClaimGone, "No PVC names it", "A PVC names it", "A PVC may name it"},
        {Id::NotReclaiming, "Not being reclaimed", "Due to be reclaimed", "Its reclaiming is unknown"},
    };
    const Titles& titles = *std::ranges::find(all, check.id, &Titles::id);
    if (check.answer == Check::Answer::Unknown)
        return QString::fromLatin1(titles.unknown);
    return QString::fromLatin1(check.answer == Check::Answer::Passed ? titles.passed : titles.failed);
}

QString toString(Check::Answer answer)
{
    static constexpr Named<Check::Answer> names[] = {{Check::Answer::Failed, "failed"},
                                                     {Check::Answer::Unknown, "unknown"},
                                                     {Check::Answer::Unproven, "failed"},
                                                     {Check::Answer::Passed, "passed"}};
    return nameIn(names, answer);
}

bool mayBeAmong(int ordinal, int count, const QList<int>& skipped, int start)
{
    if (ordinal < start)
        return false;
    if (ordinal - start < count)
        return true;
    const QSet<int> distinct(skipped.begin(), skipped.end());
    const auto below = std::ranges::count_if(distinct, [&](int slot) { return slot >= start && slot < ordinal; });
    return !distinct.contains(ordinal) && ordinal - start - below < count;
}

std::optional<int> claimOrdinalIn(const StatefulSet& set, const QString& claimName)
{
    if (!claimName.contains(set.name))
        return std::nullopt;
    for (const ClaimTemplate& claimTemplate : set.claimTemplates) {
        if (const auto ordinal = ordinalAfter(claimTemplate.name + u'-' + set.name, claimName))
            return ordinal;
    }
    return std::nullopt;
}

Check outsideEverySet(const Snapshot& snapshot, const Claim& claim, const QString& operatedSet)
{
    for (const StatefulSet* set : namedWithin<StatefulSet>(snapshot, claim.ns, claim.name)) {
        const auto ordinal = claimOrdinalIn(*set, claim.name);
        if (ordinal && mayBeAmong(*ordinal, set->replicas, set->deleteSlots, set->firstOrdinal)) {
            return Check::failed(Check::Id::OutsideSet,
                                 u"ordinal %1 is within the range of StatefulSet %2"_s.arg(*ordinal).arg(set->name));
        }
        if (ordinal && set->replicas == 0 && set->name != operatedSet) {
            return Check::failed(Check::Id::OutsideSet,
                                 u"StatefulSet %1 is scaled to 0 and needs its PVCs to start again"_s.arg(set->name));
        }
    }
    return Check::passed(Check::Id::OutsideSet, u"no StatefulSet wants a PVC of this name"_s)
        .given(snapshot, {Kind::StatefulSet}, claim.ns);
}

} // namespace tidewatch
