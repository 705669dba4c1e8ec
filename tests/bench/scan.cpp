#include "tests/bench/estate.h"
#include "tests/bench/parts.h"
#include "tests/bench/programs.h"

#include <QJsonDocument>

namespace tidewatch::bench {

void checkReport(const QString& reportFile, int clusters)
{
    const fixtures::Manifest report = QJsonDocument::fromJson(sandbox::contentOf(reportFile)).object();
    const auto isHealthy = [](const fixtures::Manifest& cluster) { return cluster.text("health") == "healthy"; };
    require(std::ranges::count_if(report.items("clusters"), isHealthy) == clusters,
            QString("%1 healthy clusters").arg(clusters));

    QStringList found;
    for (const fixtures::Manifest& finding : report.items("findings"))
        found << finding.text("verdict") + ' ' + finding.text("object.namespace") + '/' + finding.text("object.name");
    QStringList wanted;
    for (int index = 0; index < clusters; index += clustersPerLeftover)
        wanted << QString("safe %1/tikv-%2-tikv-3").arg(namespaceOfCluster(index), nameOfCluster(index));
    require(found == wanted, "a safe leftover in every tenth cluster, and no other finding");
}

void measureScan(const Server& server)
{
    const QStringList scan{built("kubectl-tidewatch"), "scan", "-o", "json", "--kubeconfig", server.kubeconfig()};
    const qint64 requestsBefore = server.requestsSoFar();
    costOf(scan, scratchFile("report.json"));
    const qint64 requests = server.requestsSoFar() - requestsBefore;
    checkReport(scratchFile("report.json"), server.clusters());

    QStringList kinds;
    QStringList download = server.curl() << "--parallel";
    for (const QString& path : sixLists()) {
        kinds << path.section('/', -1);
        download << server.address() + path;
    }
    costOf(download, scratchFile("lists.json"));
    const qint64 bytes = QFileInfo(scratchFile("lists.json")).size();
    const QStringList kubectl{"kubectl", "get", kinds.join(','), "-A", "--kubeconfig", server.kubeconfig()};

    // The server's own time varies most, so the race against the download gets more runs.
    const QList<Cost> costs = medianCosts({download, scan}, 15);
    const QList<Cost> beside = medianCosts({kubectl, scan}, 5);
    const Cost ours = costs[1];
    printFigure(QString("`curl --parallel`, the six lists (%1 MB), discarded").arg(bytes / 1'000'000), show(costs[0]));
    printFigure("`kubectl get` of the six kinds, as tables", show(beside[0]));
    printFigure("`scan`, all rules", QString("%1, %2 requests").arg(show(ours)).arg(requests));
    const double time = ours.time / costs[0].time;
    const double cpu = beside[1].cpu / beside[0].cpu;
    const double memory = beside[1].mebibytes / beside[0].mebibytes;
    printTarget("its time", QString::number(time, 'f', 2) + " times the download", "1", time <= 1);
    printTarget("its CPU", showShare(cpu) + " of kubectl's", "a sixth", cpu <= 1.0 / 6);
    printTarget("its memory", showShare(memory) + " of kubectl's", "a sixth", memory <= 1.0 / 6);
}

} // namespace tidewatch::bench
