#include "core/operators/cloudnative_pg/entry.h"

#include "core/operators/cloudnative_pg/operator.h"
#include "core/operators/cloudnative_pg/records.h"

namespace tidewatch::cloudnative_pg {

CatalogueEntry entry()
{
    static const CloudNativePgOperator answers;
    const Resource clusters{Cluster::kind, apiGroup, "clusters", "Cluster", {"v1"}};
    const Resource installations{.kind = Installation::kind,
                                 .group = "apps",
                                 .plural = "deployments",
                                 .apiKind = "Deployment",
                                 .versions = {"v1"},
                                 .scope = Resource::Scope::AnyNamespace,
                                 .need = Resource::Need::Optional,
                                 .labelSelector = "app.kubernetes.io/name in (cloudnative-pg)",
                                 .subject = "cloudnative-pg"};
    return {.answers = &answers,
            .resources = {clusters.noted("databases of CloudNativePG are not shown"), installations},
            .annotations = {"cnpg.io/fencedInstances", "cnpg.io/hibernation", "cnpg.io/operatorVersion",
                            "cnpg.io/pvcStatus", "cnpg.io/reconciliationLoop"},
            .otherKinds = {"Pooler", "ScheduledBackup"}};
}

} // namespace tidewatch::cloudnative_pg
