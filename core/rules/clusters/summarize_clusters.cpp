#include "core/domain/cluster_summary.h"
#include "core/domain/operator.h"
#include "core/domain/rule.h"

namespace tidewatch {

void summarizeClusters(const RuleInput& input, PartReport& report)
{
    for (const Operator* candidate : input.snapshot.catalogue().operators()) {
        for (ClusterSummary& cluster : candidate->clusters(input.snapshot, input.ns, input.now)) {
            const ObjectPtr resource = input.snapshot.find(cluster.object);
            if (const std::optional<QString> caveat
                = resource ? untestedOperator(input.snapshot, *resource) : std::nullopt)
                cluster.notes.append(*caveat
                                     + ", so you have to accept the risk of each restart, resize and deletion.");
            cluster.pending = candidate->pendingChanges(input.snapshot, cluster);
            // Its sentence counts minutes, and a change that stalls turns into a fault by time alone.
            if (cluster.health < Health::Suspended)
                report.recheckAt(input.now + 30s);
            report.clusters.append(std::make_shared<const ClusterSummary>(std::move(cluster)));
        }
    }
    std::ranges::stable_sort(report.clusters, {}, [](const auto& cluster) { return cluster->object.name; });
}

const DeclaredRule clusterSummaryRule({.run = summarizeClusters,
                                       .gives = {Rule::ClusterHealth},
                                       .reads = {Kind::Pod, Kind::StatefulSet, Kind::Claim},
                                       .topics = {Topic::Health},
                                       .stage = RuleStage::Summaries});

} // namespace tidewatch
