#include "models/expansion/volume_table.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

class VolumeTableTest : public QObject {
    Q_OBJECT

    static constexpr char firstClaim[] = "tikv-db-tikv-0";

    /// The cluster has asked for 200Gi a moment ago.
    static fixtures::Estate raised()
    {
        const auto fields = fixtures::Manifest().set("f:spec.f:tikv.f:requests.f:storage", QJsonObject());
        fixtures::Estate estate = fixtures::infrastructure() + fixtures::tidbCluster();
        estate.edit("TidbCluster", "db")
            .set("spec.tikv.requests.storage", "200Gi")
            .append("metadata.managedFields",
                    QJsonObject{{"manager", "kubectl"}, {"time", fixtures::ago(5s)}, {"fieldsV1", fields.json()}});
        return estate;
    }

    /// The states of the first and the last TiKV claim, and the note in their heading.
    static QString shownOf(const fixtures::Estate& estate)
    {
        QList<VolumeRow> rows = volumeRows(*analyze(snapshotOfEstate(estate), fixturesNow()).value("shop"));
        rows.removeIf([](const VolumeRow& row) { return !row.object().name.startsWith("tikv"); });
        return rows.first().state().text + ", " + rows.last().state().text + ": " + volumeTable().heading(rows).note;
    }

private slots:
    void countsWhatHasGrown()
    {
        QCOMPARE(shownOf(fixtures::infrastructure() + fixtures::tidbCluster()), "Settled, Settled: 3 PVCs");
        fixtures::Estate estate = raised();
        fixtures::awaitNodeResize(estate, firstClaim, "200Gi", 2s);
        QCOMPARE(shownOf(estate), "In progress, Queued: 0 of 3 done");
        estate.edit("PersistentVolumeClaim", firstClaim).set("status.capacity.storage", "200Gi");
        QCOMPARE(shownOf(estate), "Settled, Queued: 1 of 3 done");
    }

    void aRevertedSizeIsNoProgress()
    {
        fixtures::Estate estate = fixtures::infrastructure() + fixtures::tidbCluster();
        fixtures::awaitNodeResize(estate, firstClaim, "200Gi", 2s);
        QCOMPARE(shownOf(estate), "In progress, Settled: 1 of 3 growing · TidbCluster db wants only 100Gi");
    }

    void whatIsBlockedOrFailingIsNotInProgress()
    {
        QCOMPARE(shownOf(raised() + fixtures::tidbOperator().set("status.readyReplicas", 0)),
                 "Not requested, Not requested: 0 of 3 done");
        fixtures::Estate estate = raised();
        estate.edit("PersistentVolumeClaim", firstClaim)
            .set("spec.resources.requests.storage", "200Gi")
            .append("status.conditions", fixtures::condition("ControllerResizeError", true, fixtures::ago(1s)));
        QCOMPARE(shownOf(estate), "Retrying, Queued: 0 of 3 done");
    }
};

TIDEWATCH_TEST(VolumeTableTest)

} // namespace tidewatch::testing

#include "volume_table_test.moc"
