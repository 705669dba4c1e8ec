#include "tests/clusters/health_cases.h"
#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

/// The health table is worth only as much as its fixtures resemble what the operators write.
class RealCrdsTest : public QObject {
    Q_OBJECT

    static bool isOfRelease(const HealthCase& row, fixtures::KubeBlocksRelease release)
    {
        // The folder has no definitions of these KubeBlocks releases.
        if (const QByteArrayView name(row.name); name.startsWith("0.9, ") || name.startsWith("1.1, "))
            return false;
        const bool old = std::ranges::any_of(row.estate.objects(), [](const fixtures::Manifest& object) {
            return object.apiVersion() == "apps.kubeblocks.io/v1alpha1";
        });
        return old == (release == fixtures::KubeBlocksRelease::V0_7);
    }

    static void acceptWholeEstates(sandbox::Sandbox& plane, fixtures::KubeBlocksRelease release)
    {
        using namespace fixtures;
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

private slots:
    void acceptEveryFixture_data()
    {
        QTest::addColumn<fixtures::KubeBlocksRelease>("release");
        QTest::newRow("TiDB v1, TiDB v2 and KubeBlocks 1.0") << fixtures::KubeBlocksRelease::V1_0;
        QTest::newRow("KubeBlocks 0.7") << fixtures::KubeBlocksRelease::V0_7;
    }

    void acceptEveryFixture()
    {
        QFETCH(fixtures::KubeBlocksRelease, release);
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_REQUIRE_REAL_CRDS();
        sandbox::Sandbox server;
        TIDEWATCH_VERIFY_OK(server.start({.crds = sandbox::Crds::Real, .kubeBlocks = release}));
        acceptWholeEstates(server, release);

        QSet<QByteArray> accepted;
        QStringList rejections;
        for (const HealthCase& row : tidbV1Cases() + tidbV2Cases() + kubeBlocksCases()) {
            for (fixtures::Manifest object : isOfRelease(row, release) ? row.estate : fixtures::Estate()) {
                const bool custom
                    = object.apiVersion().contains("pingcap.com") || object.apiVersion().contains("kubeblocks.io");
                if (!custom || accepted.contains(object.bytes()))
                    continue;
                // The folder need not define the kinds of optional components, such as TSO.
                if (server.api().send("GET", server.api().pathOf(object).section(u'/', 0, -2)).code == 404)
                    continue;
                accepted.insert(object.bytes());
                object.set("metadata.name", u"fixture-%1"_s.arg(accepted.size())).remove("metadata.managedFields");
                const sandbox::Outcome outcome = server.create(object);
                if (!outcome.ok())
                    rejections.append(row.name + u": "_s + outcome.message());
            }
        }
        QVERIFY2(rejections.isEmpty(), qPrintable(rejections.join(u'\n')));
        QVERIFY(accepted.size() >= 3);
    }
};

TIDEWATCH_TEST(RealCrdsTest)

} // namespace tidewatch::testing

#include "real_crds_test.moc"
