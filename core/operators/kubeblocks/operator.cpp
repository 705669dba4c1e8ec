#include "core/operators/kubeblocks/operator.h"

#include "core/domain/pending_changes.h"
#include "core/mirror/records/claim.h"
#include "core/operators/kubeblocks/facts.h"

#include <algorithm>

namespace tidewatch::kubeblocks {

KubeBlocksOperator::KubeBlocksOperator()
    : Operator({.id = u"kubeblocks"_s,
                .product = u"KubeBlocks"_s,
                .oldestTested = {0, 7},
                .newestTested = {1, 0},
                .passingFields = {u"metadata.annotations[kubeblocks.io/ops-request]"_s}})
{
}

bool KubeBlocksOperator::recognizes(const Object& object) const
{
    return object.resource->kind == KubeBlocksCluster::kind || hasBaseLabels(object);
}

QList<QVersionNumber> KubeBlocksOperator::releases(const Snapshot& snapshot, const Object&) const
{
    return kubeblocks::releases(snapshot);
}

// No fault that Tidewatch mends is known to hold up its other work.
std::optional<Backlog> KubeBlocksOperator::backlogBehind(const Snapshot&, const Object&) const
{
    return std::nullopt;
}

bool KubeBlocksOperator::isServiceOf(const Object& service, const ObjectRef& database) const
{
    return hasBaseLabels(service) && service.instanceLabel() == database.name;
}

QList<Kind> KubeBlocksOperator::workloadKinds() const
{
    return {KubeBlocksInstanceSet::kind};
}

bool KubeBlocksOperator::backsUpTo(const Claim& claim) const
{
    return std::ranges::any_of(claim.labels.keys(),
                               [](const QString& key) { return key.startsWith(u"dataprotection.kubeblocks.io/"); });
}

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
