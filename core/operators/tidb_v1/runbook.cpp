#include "core/domain/kubectl.h"
#include "core/operators/common/pd_config.h"
#include "core/operators/common/tidb_runbook.h"
#include "core/operators/tidb_v1/facts.h"
#include "core/operators/tidb_v1/operator.h"

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

QList<ManualStep> stepsToRemoveStore(const TidbCluster& cluster, const TidbComponent& component, const Post& post)
{
    QList<ManualStep> steps;
    if (component.type == TidbComponent::Type::TiKv) {
        const int copies = cluster.maxReplicas.value_or(defaultMaxReplicas);
        const auto others
            = std::ranges::count_if(component.members + component.peers, [&](const TidbComponent::Member& store) {
                  return store.healthy && store.pod != post.member.name;
              });
        if (others >= copies)
            steps.append({u"Check that the other stores have room for its data."_s,
                          health::pdCtl(post.cluster, cluster.tls, {"store"})});
        else
            steps.append(
                {u"Scale TiKV out until %1 other stores are Up, one for each copy of a region; there are %2."_s
                     .arg(copies)
                     .arg(others),
                 kubectl(cluster.ns,
                         {"patch", "tidbcluster", cluster.name, "--type=merge", "-p",
                          uR"({"spec":{"tikv":{"replicas":%1}}})"_s.arg(component.replicas + copies - others)})});
    }
    for (const TidbComponent::Member& store : component.members) {
        if (store.pod != post.member.name)
            continue;
        if (store.state != "Offline"_L1)
            steps.append({u"Remove store %1 from PD."_s.arg(store.id),
                          health::pdCtl(post.cluster, cluster.tls, {"store", "delete", store.id})});
        steps.append({u"Wait until store %1 is Tombstone."_s.arg(store.id),
                      health::pdCtl(post.cluster, cluster.tls, {"store", store.id})});
    }
    return steps;
}

class TidbV1Runbook : public health::TidbRunbook {
public:
    QList<ManualStep> replacementSteps(const Snapshot& snapshot, const Post& post) const override
    {
        const auto* cluster = snapshot.find<TidbCluster>(post.cluster.object);
        const std::optional<TidbComponent::Type> type = parseTidbComponent(post.component.name);
        const TidbComponent* component = cluster && type ? cluster->component(*type) : nullptr;
        if (!component)
            return {};
        const QString& pod = post.member.name;
        if (type == TidbComponent::Type::TiKv && cluster->maxReplicas.value_or(defaultMaxReplicas) < 2)
            return {{u"Restore from a backup: PD keeps one copy of each region, so no other store has this data."_s}};

        const QList<ManualStep> discard = stepsToDiscardDisks(cluster->ns, pod, component->claimsOf(pod));
        if (component->hasStores())
            return stepsToRemoveStore(*cluster, *component, post) + discard
                + QList<ManualStep>{
                    {u"Wait until the new pod has a store that is Up, then end any failover or scale-out."_s}};
        if (type != TidbComponent::Type::Pd)
            return {};
        return QList<ManualStep>{{u"Remove the member from PD, unless failover has done so."_s,
                                  health::pdCtl(post.cluster, cluster->tls, {"member", "delete", "name", pod}, pod)}}
        + discard;
    }

    QList<ManualStep> stepsBeforeDrain(const Snapshot& snapshot, const Post& post) const override
    {
        const auto* cluster = snapshot.find<TidbCluster>(post.cluster.object);
        if (post.component.name != "tikv"_L1)
            return health::stepsToResignPd(post, cluster && cluster->tls);
        return {
            {u"Move the region leaders off %1, and wait until its leaderCount is 0. If you call the drain off, remove the annotation."_s
                 .arg(post.member.name),
             kubectl(post.cluster.object.ns,
                     {"annotate", "pod", post.member.name, "tidb.pingcap.com/evict-leader=none"})}};
    }
};

} // namespace

const Runbook* TidbV1Operator::runbook() const
{
    static const TidbV1Runbook book;
    return &book;
}

} // namespace tidewatch::tidb_v1
