#include "core/operators/standing.h"

#include "core/base/names.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/workload.h"
#include "core/operators/ordinal.h"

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

QString titleOf(Check::Id id)
{
    using Id = Check::Id;
    static constexpr Named<Id> titles[] = {
        {Id::Labels, "Labelled by its operator"},     {Id::Name, "Named as one member's claim"},
        {Id::Cluster, "Its cluster is known"},        {Id::NoPod, "No pod names it"},
        {Id::NotWanted, "Its member is not wanted"},  {Id::OutsideSet, "Outside its StatefulSet"},
        {Id::Marked, "Retired by an operator"},       {Id::Settled, "The component is settled"},
        {Id::Synced, "The status is up to date"},     {Id::NoMember, "Its member has left"},
        {Id::Tombstone, "Tombstone, if one is kept"}, {Id::AtRest, "The cluster is at rest"},
        {Id::Bound, "Bound to its own volume"},       {Id::SameDatabase, "Of the present database"},
        {Id::NoTemplate, "No workload names it"},     {Id::NoCopy, "Not being copied"},
        {Id::Detached, "Not attached to a node"},     {Id::NoOtherOwner, "Nothing else keeps it"},
        {Id::Current, "Not being deleted"},           {Id::NotRestored, "Not brought back"},
        {Id::Grace, "The grace period is over"},      {Id::ClaimGone, "No claim names it"},
        {Id::NotReclaiming, "Not being reclaimed"},
    };
    return nameIn(titles, id);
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
    for (const StatefulSet* set : snapshot.all<StatefulSet>(claim.ns)) {
        const auto ordinal = claimOrdinalIn(*set, claim.name);
        if (ordinal && mayBeAmong(*ordinal, set->replicas, set->deleteSlots, set->firstOrdinal)) {
            return Check::failed(Check::Id::OutsideSet,
                                 u"ordinal %1 is within the range of StatefulSet %2"_s.arg(*ordinal).arg(set->name));
        }
        if (ordinal && set->replicas == 0 && set->name != operatedSet) {
            return Check::failed(Check::Id::OutsideSet,
                                 u"StatefulSet %1 is scaled to 0 and needs its claims to start again"_s.arg(set->name));
        }
    }
    return Check::passed(Check::Id::OutsideSet, u"no StatefulSet wants a claim of this name"_s)
        .given(snapshot, {Kind::StatefulSet}, claim.ns);
}

} // namespace tidewatch
