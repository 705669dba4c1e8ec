#include "tests/expansion/live.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

/// set-size reaches the right field of each owner. It uses the operators' own definitions where they are at hand.
class OwnersTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        const bool real = !qEnvironmentVariableIsEmpty("TIDEWATCH_REAL_CRDS");
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = real ? sandbox::Crds::Real : sandbox::Crds::Minimal}));

        fixtures::Estate tidb = fixtures::tidbCluster({.pd = 1, .tikv = 1, .tidb = 0, .tiflash = 1});
        tidb.edit("TidbCluster", "db")
            .set("spec.pd.requests.storage", qint64(10) << 30)
            .set("spec.tikv.storageVolumes",
                 fixtures::jsonArray(
                     R"([{"name": "wal", "storageSize": "5Gi"}, {"name": "raft-log", "storageSize": "5Gi"}])"));
        tidb += fixtures::bound(
            fixtures::claim("shop", "tikv-raft-log-db-tikv-0", "5Gi")
                .set("metadata.labels", fixtures::tidbLabels(tidb.get("TidbCluster", "db"), "tikv")));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + tidb + fixtures::tidbV2Cluster()
                                             + fixtures::kubeBlocksCluster()));
    }

    void changesOneFieldOfTheOwner_data()
    {
        QTest::addColumn<QString>("claim");
        QTest::addColumn<QString>("kind");
        QTest::addColumn<QString>("owner");
        QTest::addColumn<QString>("field");
        QTest::newRow("PD, sized by a number") << "pd-db-pd-0"
                                               << "TidbCluster"
                                               << "db"
                                               << "spec.pd.requests.storage";
        QTest::newRow("a further TiKV volume") << "tikv-raft-log-db-tikv-0"
                                               << "TidbCluster"
                                               << "db"
                                               << "spec.tikv.storageVolumes[1].storageSize";
        QTest::newRow("TiFlash") << "data0-db-tiflash-0"
                                 << "TidbCluster"
                                 << "db"
                                 << "spec.tiflash.storageClaims[0].resources.requests.storage";
        QTest::newRow("operator v2") << "data-store-tikv-a1k7qx"
                                     << "TiKVGroup"
                                     << "store"
                                     << "spec.template.spec.volumes[0].storage";
        QTest::newRow("KubeBlocks") << "data-orders-mysql-2"
                                    << "Cluster"
                                    << "orders"
                                    << "spec.componentSpecs[0].volumeClaimTemplates[0].spec.resources.requests.storage";
    }
    void changesOneFieldOfTheOwner()
    {
        QFETCH(QString, claim);
        QFETCH(QString, kind);
        QFETCH(QString, owner);
        QFETCH(QString, field);
        const LiveClaim live{m_sandbox, "shop", claim};
        fixtures::Manifest expected = m_sandbox.api().get(kind, "shop", owner);
        const PluginRun run = live.fix("set-size", {"--size", "150Gi"});
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(m_sandbox.auditedWrites().real.size(), 1);
        QCOMPARE(m_sandbox.api().get(expected).map("spec"), expected.set(field, "150Gi").map("spec"));
    }
};

TIDEWATCH_TEST(OwnersTest)

} // namespace tidewatch::testing

#include "owners_test.moc"
