#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::fixtures;

class TestFixtures : public QObject {
    Q_OBJECT
private slots:
    void editsByPath()
    {
        Manifest object;
        object.set("a.b[0].c", 1).set("a.b[1].c", 2).set("m[x.y/z]", "v").set("ids.7", true).set("ids[8]", false);
        QCOMPARE(compactJson(object.json()),
                 R"({"a":{"b":[{"c":1},{"c":2}]},"ids":{"7":true,"8":false},"m":{"x.y/z":"v"}})");
        object.remove("a.b[0]").remove("ids[7]").remove("m").remove("not.there[3]");
        QCOMPARE(compactJson(object.json()), R"({"a":{"b":[{"c":2}]},"ids":{"8":false}})");
    }

    void anObjectAddedAgainKeepsItsPlace()
    {
        const Estate estate = pod("a", "p") + pod("b", "p") + pod("a", "p").label("second", "yes");
        QCOMPARE(estate.objects().size(), 2);
        QCOMPARE(estate.objects().first().labelValue("second"), "yes");
        QVERIFY(estate.get("Pod", "a/p").uid() != estate.get("Pod", "b/p").uid());
    }

    void aRetiredStoreKeepsOnlyItsClaimAndTombstone()
    {
        const Estate estate = tidbCluster({.retiredTikv = {3}});
        const Manifest& leftover = estate.get("PersistentVolumeClaim", "tikv-db-tikv-3");
        QCOMPARE(leftover.annotationValue(tidbRetiredMark), ago(2h));
        QCOMPARE(leftover.labelValue(tidbStoreId), "104");
        QCOMPARE(estate.get("PersistentVolume", leftover.text("spec.volumeName")).text("spec.claimRef.uid"),
                 leftover.uid());
        const Manifest& cluster = estate.get("TidbCluster", "db");
        QCOMPARE(cluster.map("status.tikv.stores").keys(), QStringList({"101", "102", "103"}));
        QCOMPARE(cluster.text("status.tikv.tombstoneStores.104.podName"), "db-tikv-3");
        QCOMPARE(estate.all("Pod").size(), 8);
    }

    void onlyNewerOperatorsPassOnTheLoadBalancerClass()
    {
        const auto classUnder = [](const QString& version) {
            const QJsonObject wish{{"type", "LoadBalancer"}, {"loadBalancerClass", "nlb"}};
            return tidbCluster({.operatorVersion = version, .service = wish})
                .get("Service", "db-tidb")
                .text("spec.loadBalancerClass");
        };
        QCOMPARE(classUnder("v1.6.0"), "");
        QCOMPARE(classUnder("v1.6.1"), "nlb");
    }

    void aComponentCanDeclareAClaimWithoutMountingIt()
    {
        const Estate estate = kubeBlocksCluster({.components = {{.name = "cn", .mountsData = false}}});
        const Manifest& member = estate.get("Pod", "orders-cn-0");
        QCOMPARE(member.text("spec.volumes[1].persistentVolumeClaim.claimName"), "data-orders-cn-0");
        QCOMPARE(member.items("spec.containers[0].volumeMounts").size(), 1);
        QCOMPARE(member.text("spec.containers[0].volumeMounts[0].name"), "log");
    }
};

TIDEWATCH_TEST(TestFixtures)
#include "fixtures_test.moc"
