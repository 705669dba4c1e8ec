#include "core/operators/kubeblocks/entry.h"

#include "core/operators/common/operator_deployment.h"
#include "core/operators/kubeblocks/operator.h"
#include "core/operators/kubeblocks/records/kubeblocks.h"

namespace tidewatch::kubeblocks {

CatalogueEntry entry()
{
    static const KubeBlocksOperator answers;
    const QList<Resource> resources{
        {KubeBlocksCluster::kind, "apps.kubeblocks.io", "clusters", "Cluster", {"v1", "v1alpha1"}},
        {KubeBlocksInstanceSet::kind, "workloads.kubeblocks.io", "instancesets", "InstanceSet", {"v1", "v1alpha1"}},
        {KubeBlocksOperation::kind, "apps.kubeblocks.io", "opsrequests", "OpsRequest", {"v1alpha1"}},
        {KubeBlocksOperation::kind, "operations.kubeblocks.io", "opsrequests", "OpsRequest", {"v1alpha1"}},
        OperatorDeployment::resourceOfAll(),
    };
    return {.answers = &answers,
            .resources = resources,
            .annotations = {"kubeblocks.io/snapshot-for-start"},
            .otherKinds = {"Component"}};
}

} // namespace tidewatch::kubeblocks
