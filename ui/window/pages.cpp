#include "ui/window/pages.h"

#include "ui/churn/churn_page.h"
#include "ui/claims/claims_page.h"
#include "ui/clusters/clusters_page.h"
#include "ui/expansion/expansions_page.h"
#include "ui/fleet/fleet_page.h"
#include "ui/journal/journal_page.h"
#include "ui/nodes/nodes_page.h"
#include "ui/problems/problems_page.h"
#include "ui/services/services_page.h"
#include "ui/timeline/timeline_page.h"

namespace tidewatch {

QList<PageKind> allPages()
{
    // clang-format off
    return {
        pageKind<FleetPage>(),
        pageKind<ProblemsPage>(),
        pageKind<ClustersPage>(),
        pageKind<NodesPage>(),
        pageKind<ServicesPage>(),
        pageKind<ChurnPage>(),
        pageKind<ExpansionsPage>(),
        pageKind<ClaimsPage>(),
        pageKind<TimelinePage>(),
        pageKind<JournalPage>(),
    };
    // clang-format on
}

} // namespace tidewatch
