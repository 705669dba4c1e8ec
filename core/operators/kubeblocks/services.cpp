#include "core/base/lists.h"
#include "core/domain/services/baseline.h"
#include "core/operators/kubeblocks/facts.h"
#include "core/operators/kubeblocks/operator.h"

namespace tidewatch::kubeblocks {

std::shared_ptr<services::Baseline>
KubeBlocksOperator::serviceBaseline(const Snapshot& snapshot, const Service& service, const QJsonObject&) const
{
    using services::Baseline;
    const OwnerRef* owner = service.controller();
    if (!owner || owner->group != "apps.kubeblocks.io"_L1)
        return nullptr;
    const std::optional<ReplicaGroup> group = groupOf(snapshot, service);
    if (!group)
        return nullptr;

    const QString workload = group->workload();
    const auto* declared
        = firstWhere(group->component->services, [&](const KubeBlocksComponent::DeclaredService& entry) {
              return service.name == workload + u'-' + entry.name
                  || (service.name == workload && entry.name == "default"_L1);
          });
    if (!declared && service.name != workload)
        return nullptr;

    const KubeBlocksCluster& cluster = *group->cluster;
    services::Shape desired{.spec = {{"selector",
                                      QJsonObject{{"app.kubernetes.io/managed-by", "kubeblocks"},
                                                  {"app.kubernetes.io/instance", cluster.name},
                                                  {"apps.kubeblocks.io/component-name", group->name}}}}};
    if (declared) {
        desired.annotations = declared->annotations;
        desired.spec["type"_L1] = declared->type;
    }
    return std::make_shared<Baseline>(Baseline{
        .source = Baseline::Source::Operator,
        .title = "KubeBlocks Cluster " + cluster.name,
        .owner = cluster.ref(),
        .desired = desired,
        .specRule = Baseline::SpecRule::Partial,
        .wholeSelector = false,
        .managers = {u"kubeblocks"_s, u"manager"_s},
        .writeDue = true,
        .behind = cluster.observedGeneration < cluster.generation,
        .notes = {u"Ports and the role in the selector come from the addon's definition, and are not compared."_s}});
}

} // namespace tidewatch::kubeblocks
