#include "tests/bench/estate.h"
#include "tests/bench/parts.h"
#include "tests/bench/programs.h"
#include "tests/fixtures/tidb.h"

#include <QJsonDocument>

namespace tidewatch::bench {
namespace {

using fixtures::Estate;

constexpr char localClass[] = "local-ssd";

struct Shape {
    QString work;
    int units = 0;
    Estate (*unit)(int index);
    QString rule; ///< it must find so many of these in ten units
    int findings = 0;
};

Estate crowdedCluster(int index)
{
    return objectsOfCluster(index, "crowd");
}

/// Ten retired claims on local disks, and a store that waits for such a disk.
Estate hoardAndHunger(int index)
{
    const QString ns = namespaceOfCluster(index);
    Estate estate = fixtures::tidbCluster({.ns = ns,
                                           .name = nameOfCluster(index),
                                           .storageClass = localClass,
                                           .localVolumes = true,
                                           .retiredTikv = {3, 4, 5, 6, 7, 8, 9, 10, 11, 12}});
    const fixtures::Manifest set = fixtures::withStorage(
        fixtures::statefulSet(ns, nameOfCluster(index) + "-waiting", 1), "data", "100Gi", localClass);
    return estate += {set, fixtures::claimsOf(set, 0).first(), fixtures::asUnschedulable(fixtures::podOf(set, 0))};
}

QStringList scanOfDump(const Shape& shape, int units)
{
    QFile dump(scratchFile(QString("shape-%1.json").arg(units)));
    require(dump.open(QIODevice::WriteOnly), "to write " + dump.fileName());
    dump.write((sharedObjects() + fixtures::localStorageClass(localClass)).bytes());
    for (int index = 0; index < units; ++index)
        dump.write(shape.unit(index).bytes());
    dump.close();

    const QStringList scan{built("kubectl-tidewatch"), "scan", "-o", "json", "--whole-dump", "--from", dump.fileName()};
    costOf(scan, scratchFile("report.json"));
    const fixtures::Manifest report = QJsonDocument::fromJson(sandbox::contentOf(scratchFile("report.json"))).object();
    const int wanted = shape.findings * units / 10;
    const auto counts = [&](const fixtures::Manifest& finding) { return finding.text("rule") == shape.rule; };
    require(std::ranges::count_if(report.items("findings"), counts) == wanted,
            QString("%1 of %2").arg(wanted).arg(shape.rule));
    return scan;
}

} // namespace

void measureShapes(const Server&)
{
    const QList<Shape> shapes{
        {"2,000 clusters in one namespace, against 200", 2000, crowdedCluster, "orphaned-claim", 1},
        {"3,000 leftovers and 300 starved claims, against a tenth of each", 300, hoardAndHunger, "starved-claim", 10}};
    for (const Shape& shape : shapes) {
        const QList<Cost> costs = medianCosts({scanOfDump(shape, shape.units / 10), scanOfDump(shape, shape.units)}, 3);
        const double growth = costs[1].cpu / costs[0].cpu;
        printTarget(shape.work, QString("%1 of CPU, %2 times as much").arg(show(costs[1].cpu)).arg(growth, 0, 'f', 1),
                    "12 times", growth <= 12);
    }
}

} // namespace tidewatch::bench
