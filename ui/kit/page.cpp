#include "ui/kit/page.h"

#include "core/base/names.h"

namespace tidewatch {
namespace {

constexpr Named<PageId> pageNames[] = {
    {PageId::Fleet, "fleet"},     {PageId::Clusters, "clusters"},     {PageId::Services, "services"},
    {PageId::Churn, "churn"},     {PageId::Expansions, "expansions"}, {PageId::Claims, "claims"},
    {PageId::Journal, "journal"},
};

} // namespace

QString toString(PageId id)
{
    return nameIn(pageNames, id);
}

std::optional<PageId> parsePageId(QStringView name)
{
    return valueIn(pageNames, name);
}

PageId pageOf(Rule rule)
{
    switch (rule) {
    case Rule::ClusterHealth:
    case Rule::NodeTrouble:
    case Rule::StalledChange:
    case Rule::Failover:
    case Rule::Backup:
    case Rule::LeftoverEviction:
    case Rule::RevertedFix:
    case Rule::MemberDown: return PageId::Clusters;
    case Rule::ServiceBlocked:
    case Rule::ServiceUnreachable:
    case Rule::ServiceDrift: return PageId::Services;
    case Rule::WriteChurn:
    case Rule::WastedWrites: return PageId::Churn;
    case Rule::StuckExpansion:
    case Rule::DiskSpace:
    case Rule::LeftoverHelper: return PageId::Expansions;
    case Rule::OrphanedClaim:
    case Rule::ReleasedVolume:
    case Rule::EndangeredVolume:
    case Rule::StarvedClaim: break;
    }
    return PageId::Claims;
}

Page::Page(PageId id, PageHost& host)
    : m_id(id)
    , m_host(host)
{
    setObjectName(toString(id));
}

} // namespace tidewatch
