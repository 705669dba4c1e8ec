#include "tests/clusters/health_cases.h"

#include "tests/support/snapshots.h"

namespace tidewatch::testing {

using namespace fixtures;

Estate edited(Estate estate, const EstateEdit& edit)
{
    edit(estate);
    return estate;
}

void makeUnready(Estate& estate, const QString& pod)
{
    estate += asUnready(estate.get("Pod", pod));
}

void makeStarting(Estate& estate, const QString& pod)
{
    makeUnready(estate, pod);
    estate.edit("Pod", pod)
        .set("metadata.creationTimestamp", ago(2min))
        .set("status.conditions[0].lastTransitionTime", ago(2min));
}

void makeCrashing(Estate& estate, const QString& pod)
{
    makeStarting(estate, pod);
    estate.edit("Pod", pod)
        .merge("status.containerStatuses[0]",
               jsonObject(R"({"restartCount": 4, "state": {"waiting": {"reason": "CrashLoopBackOff"}}})"));
}

Estate justDeclared(const Estate& estate, const QStringList& kinds)
{
    Estate declared;
    for (Manifest object : estate) {
        if (kinds.contains(object.kind()))
            declared += object.remove("status").set("metadata.creationTimestamp", ago(1min));
    }
    return declared;
}

QList<ClusterSummary> clustersIn(const Estate& estate, std::optional<Kind> gap, Coverage::State gapState)
{
    const Snapshot whole = snapshotOfEstate(infrastructure() + estate);
    const Snapshot snapshot = gap ? withGap(whole, *gap, gapState) : whole;
    const PartReports reports = analyze(snapshot, Time(Duration(now().toMSecsSinceEpoch())));
    QList<ClusterSummary> clusters;
    if (const std::shared_ptr<const PartReport> report = reports.value("shop")) {
        for (const std::shared_ptr<const ClusterSummary>& cluster : report->clusters)
            clusters.append(*cluster);
    }
    return clusters;
}

} // namespace tidewatch::testing
