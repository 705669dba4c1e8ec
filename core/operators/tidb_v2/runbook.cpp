#include "core/domain/kubectl.h"
#include "core/operators/common/tidb_runbook.h"
#include "core/operators/tidb_v2/facts.h"
#include "core/operators/tidb_v2/operator.h"

namespace tidewatch::tidb_v2 {
namespace {

class TidbV2Runbook : public health::TidbRunbook {
public:
    QList<ManualStep> replacementSteps(const Snapshot& snapshot, const Post& post) const override
    {
        const auto* cluster = snapshot.find<TidbV2Cluster>(post.cluster.object);
        const ObjectPtr instance = post.member.instance ? snapshot.find(*post.member.instance) : nullptr;
        if (!cluster || !instance)
            return {};
        QList<ManualStep> steps;
        if (post.component.name == "tikv"_L1) {
            const int copies = copiesUnder(groupsOf(snapshot, *cluster));
            if (copies < 2)
                return {
                    {u"Restore from a backup: PD keeps one copy of each region, so no other store has this data."_s}};
            steps.append(
                {u"Make sure that %1 other stores serve and have room for its data, scaling out if need be."_s.arg(
                    copies)});
        }
        steps.append(
            {u"Delete %1 %2. The operator removes the member, deletes its PVCs and makes another."_s.arg(
                 instance->resource->apiKind, instance->name),
             kubectl(instance->ns, {"delete", instance->resource->qualifiedName(), instance->name, "--wait=false"})});
        return steps;
    }

    /// The operator moves a store's leaders away when its pod is deleted, so a store needs no step.
    QList<ManualStep> stepsBeforeDrain(const Snapshot& snapshot, const Post& post) const override
    {
        const auto* cluster = snapshot.find<TidbV2Cluster>(post.cluster.object);
        return health::stepsToResignPd(post, cluster && cluster->tls);
    }
};

} // namespace

const Runbook* TidbV2Operator::runbook() const
{
    static const TidbV2Runbook book;
    return &book;
}

} // namespace tidewatch::tidb_v2
