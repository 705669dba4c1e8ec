#include "core/domain/disk_use.h"
#include "core/mirror/records/claim.h"
#include "core/report/storage.h"
#include "tests/fixtures/tidb.h"
#include "tests/sources/answering.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tidewatch::testing {
namespace {

constexpr double oneGi = 1 << 30;

/// The disk of store 0, in GiB.
struct DiskCase {
    double used = 30;
    double capacity = 100;
    double reserved = 0;
    double inodeShare = 0.01;
    double growth = 0; ///< a day
    std::function<void(fixtures::Estate&)> edit = [](fixtures::Estate&) {};

    Snapshot snapshot() const
    {
        fixtures::Estate estate
            = fixtures::infrastructure() + fixtures::tidbOperator() + fixtures::tidbCluster({.retiredTikv = {3}});
        edit(estate);
        const auto available = qint64((capacity - used - reserved) * oneGi);
        const QJsonObject volume{{"time", formatTime(fixturesNow())},
                                 {"capacityBytes", qint64(capacity * oneGi)},
                                 {"usedBytes", qint64(used * oneGi)},
                                 {"availableBytes", available},
                                 {"inodes", 1000},
                                 {"inodesUsed", int(1000 * inodeShare)},
                                 {"inodesFree", 1000 - int(1000 * inodeShare)},
                                 {"pvcRef", QJsonObject{{"namespace", "shop"}, {"name", "tikv-db-tikv-0"}}}};
        const QJsonObject summary{{"pods", QJsonArray{QJsonObject{{"volume", QJsonArray{volume}}}}}};
        Snapshot answered
            = withAnswers(snapshotOfEstate(estate), {{"node-0/proxy/stats/summary", QJsonDocument(summary).toJson()}});

        DiskHistory history{"timeline", fixturesNow()};
        for (int hours = 72; hours >= 0; --hours)
            history.samples.append({fixturesNow() - hours * 1h, qint64(capacity * oneGi),
                                    available + qint64(growth * oneGi * hours / 24)});
        const SourceKey key = recalledUseOf(answered.find<Claim>("shop", "tikv-db-tikv-0")->ref()).key;
        answered.setAnswer("shop", key.name(), key.version, recalledAnswer(history));
        return answered;
    }
};

} // namespace

class DiskSpaceTest : public QObject {
    Q_OBJECT

    static QList<StoredVolume> volumesOf(const DiskCase& disk, const QString& context = "prod")
    {
        const Snapshot snapshot = disk.snapshot();
        QList<StoredVolume> volumes = storedVolumes({{.context = context}, snapshot, analyze(snapshot, fixturesNow())});
        sortByUrgency(volumes);
        return volumes;
    }

private slots:
    void verdict_data()
    {
        QTest::addColumn<DiskCase>("disk");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QString>("words");
        using fixtures::Estate;
        QTest::newRow("room") << DiskCase{.used = 79} << ""
                              << "";
        QTest::newRow("grows, with weeks left") << DiskCase{.used = 50, .growth = 3} << ""
                                                << "";
        QTest::newRow("low") << DiskCase{.used = 80} << "low warning 140Gi"
                             << "80% full, with 20Gi left";
        QTest::newRow("full") << DiskCase{.used = 90} << "full critical 150Gi"
                              << "from the kubelet";
        QTest::newRow("reserved blocks are not available")
            << DiskCase{.used = 86, .reserved = 5} << "full critical 160Gi"
            << "9Gi left";
        QTest::newRow("out of inodes") << DiskCase{.inodeShare = 0.95} << "full critical 160Gi"
                                       << "95% of its inodes";
        QTest::newRow("fills in three days") << DiskCase{.used = 70, .growth = 10} << "filling warning 270Gi"
                                             << "fills in about 3 days";
        QTest::newRow("a burst buys no huge disk") << DiskCase{.used = 79, .growth = 25} << "filling warning 400Gi"
                                                   << "under 80% for 9 days";
        QTest::newRow("a share of a node's disk") << DiskCase{.used = 950, .capacity = 1000} << "full critical"
                                                  << "a larger request adds no space";
        QTest::newRow("a class that cannot grow")
            << DiskCase{.used = 85,
                        .edit =
                            [](Estate& estate) {
                                estate.edit("StorageClass", "standard").set("allowVolumeExpansion", false);
                            }}
            << "low warning"
            << "It cannot grow";
        QTest::newRow("already growing")
            << DiskCase{.used = 85,
                        .edit =
                            [](Estate& estate) {
                                estate.edit("TidbCluster", "db").set("spec.tikv.requests.storage", "200Gi");
                            }}
            << "low warning"
            << "already being grown to 200Gi";
        QTest::newRow("the store's own limit")
            << DiskCase{.used = 46,
                        .edit =
                            [](Estate& estate) {
                                estate.edit("TidbCluster", "db").set("spec.tikv.limits.storage", "50Gi");
                            }}
            << "full critical"
            << "a larger disk would not help";
    }
    void verdict()
    {
        QFETCH(DiskCase, disk);
        QFETCH(QString, expected);
        QFETCH(QString, words);
        QStringList found;
        QStringList said;
        for (const Finding& finding : findingsOf(Rule::DiskSpace, disk.snapshot(), fixturesNow())) {
            found << toString(finding.verdict) << toString(finding.severity);
            if (const Offer* offer = finding.offerOf(Action::SetSize))
                found << offer->request.size->toString();
            said << finding.summary << finding.evidence << finding.advice;
        }
        QCOMPARE(found.join(u' '), expected);
        QVERIFY2(said.join(u' ').contains(words), qPrintable(said.join(u'\n')));
    }

    void storageListsWhatFillsFirstAndPricesTheLeftovers()
    {
        const QList<StoredVolume> volumes = volumesOf({.used = 70, .growth = 10});
        const QJsonObject document = toJson(volumes, totalsOf(volumes, *parsePrices({"standard=0.08"})));
        QCOMPARE(volumes.size(), 7);
        QCOMPARE(document["volumes"][0]["claim"], "tikv-db-tikv-0");
        QCOMPARE(document["volumes"][0]["fullAt"], formatTime(fixturesNow() + 72h));
        QVERIFY(document["volumes"][1]["usedBytes"].isNull());
        QCOMPARE(document["totals"]["capacityBytes"].toDouble(), 430 * oneGi);
        QCOMPARE(document["totals"]["leftoverBytes"].toDouble(), 100 * oneGi);
        QCOMPARE(document["totals"]["leftoverCost"], 8);
        QVERIFY(!totalsOf(volumes, {}).leftoverCost);
        QVERIFY(totalsOf(volumes, {{"gp3", 1}}).describeCost().contains("not counting class standard"));
    }

    void aPriceIsAClassAndAnAmount()
    {
        for (const char* text : {"gp3", "=1", "gp3=", "gp3=0,08", "gp3=-1", "gp3=nan", "gp3=$1"})
            QVERIFY2(!parsePrices({text}), text);
    }

    void aCellThatASpreadsheetWouldRunStaysText()
    {
        QVERIFY(toCsv(volumesOf({}, "=cmd(\"x\",1)")).contains("\n\"'=cmd(\"\"x\"\",1)\",shop,"));
    }
};

TIDEWATCH_TEST(DiskSpaceTest)

} // namespace tidewatch::testing

#include "disk_space_test.moc"
