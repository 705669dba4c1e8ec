#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::fixtures;
using namespace tidewatch::sandbox;

class TestRealCrds : public QObject {
    Q_OBJECT
private slots:
    void acceptEveryFixture_data()
    {
        QTest::addColumn<bool>("legacy");
        QTest::newRow("KubeBlocks 1.0") << false;
        QTest::newRow("KubeBlocks 0.7") << true;
    }

    void acceptEveryFixture()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_REQUIRE_REAL_CRDS();
        QFETCH(bool, legacy);
        const KubeBlocksRelease release = legacy ? KubeBlocksRelease::V0_7 : KubeBlocksRelease::V1_0;
        Sandbox plane;
        TIDEWATCH_VERIFY_OK(plane.start({.crds = Crds::Real, .kubeBlocks = release}));

        Estate blocks = kubeBlocksCluster({.release = release});
        awaitNodeResize(blocks, "data-orders-mysql-0", "21Gi", 7min);
        blocks += volumeExpansion(blocks.get("Cluster", "orders"), "mysql", "21Gi");
        blocks += eventAbout(blocks.get("Pod", "orders-mysql-0"), "Warning", "Unhealthy", "Readiness probe failed");
        TIDEWATCH_VERIFY_OK(plane.create(infrastructure() + kubeBlocksOperator(release) + blocks));
        QCOMPARE(plane.api().get("OpsRequest", "shop", "orders-expand-mysql").text("status.progress"), "0/3");

        const QJsonObject wish{{"type", "LoadBalancer"}, {"loadBalancerClass", "example.com/lb"}};
        const Estate tidb
            = tidbCluster({.tiflash = 1, .ticdc = 1, .service = wish, .localVolumes = true, .retiredTikv = {3}});
        TIDEWATCH_VERIFY_OK(plane.create(tidbOperator() + tidb));
        QCOMPARE(plane.api().get("TidbCluster", "shop", "db").at("status"), tidb.get("TidbCluster", "db").at("status"));

        const Manifest misspelt = tidbCluster({.name = "typo"}).edit("TidbCluster", "typo").set("spec.tikv.replica", 3);
        QVERIFY(plane.create(misspelt).error.contains("unknown field"));
    }
};

TIDEWATCH_TEST(TestRealCrds)
#include "real_crds_test.moc"
