#include "core/domain/cluster_summary.h"

#include "core/base/names.h"
#include "core/base/text.h"

#include "core/base/lists.h"
#include "core/domain/operator.h"
#include <algorithm>

namespace tidewatch {

QString toString(Health health)
{
    static constexpr Named<Health> names[]
        = {{Health::Down, "down"},         {Health::Degraded, "degraded"},   {Health::Unknown, "unknown"},
           {Health::Changing, "changing"}, {Health::Suspended, "suspended"}, {Health::Healthy, "healthy"}};
    return nameIn(names, health);
}

QString toString(MemberState state)
{
    static constexpr Named<MemberState> names[] = {
        {MemberState::Away, "away"},       {MemberState::Unknown, "unknown"}, {MemberState::Restarting, "restarting"},
        {MemberState::Joining, "joining"}, {MemberState::Leaving, "leaving"}, {MemberState::Stopped, "stopped"},
        {MemberState::Serving, "serving"}, {MemberState::Retired, "retired"}};
    return nameIn(names, state);
}

Quantity MemberSummary::storage() const
{
    Quantity total;
    for (const MemberClaim& claim : claims)
        total += claim.size;
    return total;
}

const MemberSummary* ComponentSummary::member(const QString& memberName) const
{
    return firstWith(members, &MemberSummary::name, memberName);
}

const ComponentSummary* ClusterSummary::component(const QString& name) const
{
    return firstWith(components, &ComponentSummary::name, name);
}

Quantity ClusterSummary::storage() const
{
    Quantity total;
    for (const ComponentSummary& component : components) {
        for (const MemberSummary& member : component.members)
            total += member.storage();
    }
    return total;
}

QString ClusterSummary::operatorId() const
{
    return runBy ? runBy->profile().id : QString();
}

QString ClusterSummary::describeOperator() const
{
    const OperatorProfile profile = runBy ? runBy->profile() : OperatorProfile();
    return QString(profile.product + u' ' + (operatorVersion.isEmpty() ? profile.series : operatorVersion)).trimmed();
}

QString ClusterSummary::describeVersion() const
{
    return version == wantedVersion ? version : u"%1 → %2"_s.arg(version, wantedVersion);
}

QString asSentence(const ClusterSummary& cluster, const QString& clause)
{
    const QString first = clause.section(u' ', 0, 0);
    const bool isName = first.contains(u'-') || first.contains(u'.')
        || std::ranges::count(cluster.components, first, &ComponentSummary::title) > 0;
    return (isName ? clause : capitalized(clause)) + (clause.endsWith(u'.') ? "" : ".");
}

} // namespace tidewatch
