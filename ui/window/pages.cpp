#include "ui/kit/page.h"

#include "ui/churn/churn_page.h"
#include "ui/claims/claims_page.h"
#include "ui/clusters/clusters_page.h"
#include "ui/expansion/expansions_page.h"
#include "ui/journal/journal_page.h"
#include "ui/services/services_page.h"

namespace tidewatch {

QList<Page*> createPages(PageHost& host)
{
    QList<Page*> pages;
    pages.append(new ClustersPage(host));
    pages.append(new ChurnPage(host));
    pages.append(new ServicesPage(host));
    pages.append(new ExpansionsPage(host));
    pages.append(new ClaimsPage(host));
    pages.append(new JournalPage(host));
    return pages;
}

} // namespace tidewatch
