#include "core/rules/clusters/outline.h"

#include "core/domain/cluster_summary.h"
#include "core/domain/operator.h"

namespace tidewatch {
namespace {

std::shared_ptr<const ClusterSummary> outlineOf(const ClusterSummary& cluster)
{
    ClusterSummary outline{.object = cluster.object,
                           .runBy = cluster.runBy,
                           .version = cluster.version,
                           .wantedVersion = cluster.wantedVersion,
                           .reason = u"its pods and PVCs are still being read"_s,
                           .operatorVersion = cluster.operatorVersion,
                           .created = cluster.created};
    return std::make_shared<const ClusterSummary>(std::move(outline));
}

} // namespace

PartReports outlineClusters(const Snapshot& snapshot, Time now)
{
    PartReports reports;
    for (const QString& ns : snapshot.namespaces()) {
        PartReport report;
        for (const Operator* candidate : snapshot.catalogue().operators())
            std::ranges::transform(candidate->clusters(snapshot, ns, now), std::back_inserter(report.clusters),
                                   outlineOf);
        if (!report.clusters.isEmpty())
            reports.insert(ns, std::make_shared<const PartReport>(std::move(report)));
    }
    return reports;
}

} // namespace tidewatch
