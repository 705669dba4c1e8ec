#include "core/domain/operator.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "tests/clusters/health_cases.h"
#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/tidb.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>

namespace tidewatch::testing {

using namespace fixtures;

class MembersTest : public QObject {
    Q_OBJECT

    static ComponentSummary componentOf(const Estate& estate, int index)
    {
        return clustersIn(estate).value(0).components.value(index);
    }

    static QStringList statesOf(const ComponentSummary& component)
    {
        QStringList states;
        for (const MemberSummary& member : component.members)
            states.append(u"%1 %2 %3"_s.arg(member.name, toString(member.state), member.role).trimmed());
        return states;
    }

    static Estate withCluster(const TidbOptions& options, const QString& path, const QJsonValue& value)
    {
        return edited(tidbCluster(options), [&](Estate& estate) { estate.edit("TidbCluster", "db").set(path, value); });
    }

private slots:
    void aStoreHasAllThatItsTileShows()
    {
        const Estate estate = edited(tidbCluster(), [](Estate& e) { makeCrashing(e, "db-tikv-1"); });
        const MemberSummary store = componentOf(estate, 1).members.value(1);
        QCOMPARE(store.pod.value_or(ObjectRef()).uid, estate.get("Pod", "db-tikv-1").uid());
        QCOMPARE(store.status, "CrashLoopBackOff");
        QCOMPARE(store.podStatus, "CrashLoopBackOff");
        QCOMPARE(store.storeId, "102");
        QCOMPARE(store.leaderCount.value_or(0), 402);
        QCOMPARE(store.node, "node-1");
        QCOMPARE(store.zone, "zone-b");
        QCOMPARE(store.restarts, 4);
        QCOMPARE(store.version, "v8.5.1");
        QCOMPARE(store.claims.value(0).object.name, "tikv-db-tikv-1");
        QCOMPARE(store.storage().toString(), "100Gi");
    }

    void roles_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<int>("component");
        QTest::addColumn<QStringList>("expected");
        QTest::newRow("PD's leader") << tidbCluster({.pd = 2}) << 0
                                     << QStringList{"db-pd-0 serving leader", "db-pd-1 serving"};
        QTest::newRow("a frozen status names no leader")
            << withCluster({.pd = 1}, "status.pd.synced", false) << 0 << QStringList{"db-pd-0 unknown"};
        QTest::newRow("retired ordinals, in numeric order")
            << tidbCluster({.tikv = 1, .retiredTikv = {10, 2}}) << 1
            << QStringList{"db-tikv-0 serving", "db-tikv-2 retired", "db-tikv-10 retired"};
        QTest::newRow("retired under another instance label")
            << tidbCluster({.tikv = 1, .retiredTikv = {1}, .labels = {{"app.kubernetes.io/instance", "release"}}}) << 1
            << QStringList{"db-tikv-0 serving", "db-tikv-1 retired"};
        QTest::newRow("a wanted ordinal is never retired")
            << withCluster({.tikv = 1, .retiredTikv = {1}}, "spec.tikv.replicas", 2) << 1
            << QStringList{"db-tikv-0 serving", "db-tikv-1 joining"};
        QTest::newRow("nor one that its StatefulSet still has")
            << edited(tidbCluster({.tikv = 1, .retiredTikv = {1}}),
                      [](Estate& e) { e.edit("StatefulSet", "db-tikv").set("spec.replicas", 2); })
            << 1 << QStringList{"db-tikv-0 serving", "db-tikv-1 leaving"};
        QTest::newRow("nor a KubeBlocks component at zero replicas") << edited(
            kubeBlocksCluster({.components = {{.name = "pg"}}}), [](Estate& e) {
                e.removeAll("Pod").edit("Cluster", "orders").set("spec.componentSpecs[0].replicas", 0);
            }) << 0 << QStringList{"orders-pg-0 stopped"};
        QTest::newRow("failover") << edited(withCluster({.tikv = 2}, "spec.tikv.replicas", 1), [](Estate& e) {
            e.edit("TidbCluster", "db").set("status.tikv.failureStores.101.podName", "db-tikv-0");
        }) << 1 << QStringList{"db-tikv-0 serving", "db-tikv-1 serving failover"};
        QTest::newRow("v2") << tidbV2Cluster({.groups = {{"PD", "my-meta", 2, "1Gi"}}}) << 0
                            << QStringList{"my-meta-pd-a0k7qx serving leader", "my-meta-pd-a1k7qx serving"};
        QTest::newRow("KubeBlocks") << edited(
            kubeBlocksCluster(),
            [](Estate& e) {
                e.remove("Pod", "orders-mysql-2").edit("Cluster", "orders").set("spec.componentSpecs[0].replicas", 2);
            }) << 0
                                    << QStringList{"orders-mysql-0 serving leader", "orders-mysql-1 serving follower",
                                                   "orders-mysql-2 retired"};
    }

    void roles()
    {
        QFETCH(Estate, estate);
        QFETCH(int, component);
        QTEST(statesOf(componentOf(estate, component)), "expected");
    }

    void tolerance_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<int>("component");
        QTest::addColumn<QString>("expected");
        const QString copies = ", given 3 copies of each region";
        QTest::newRow("one PD") << tidbCluster({.pd = 1}) << 0 << "PD tolerates no more failures";
        QTest::newRow("three PDs") << tidbCluster() << 0 << "PD tolerates 1 more failure";
        QTest::newRow("a fourth PD adds nothing") << tidbCluster({.pd = 4}) << 0 << "PD tolerates 1 more failure";
        QTest::newRow("five PDs") << tidbCluster({.pd = 5}) << 0 << "PD tolerates 2 more failures";
        QTest::newRow("five PDs, one away")
            << withCluster({.pd = 5}, "status.pd.members.db-pd-4.health", false) << 0 << "PD tolerates 1 more failure";
        QTest::newRow("more stores add nothing")
            << tidbCluster({.tikv = 7}) << 1 << "TiKV tolerates 1 more failure" + copies;
        QTest::newRow("a store is Down") << withCluster({.tikv = 7}, "status.tikv.stores.101.state", "Down") << 1
                                         << "TiKV tolerates no more failures" + copies;
        QTest::newRow("another cluster's store is Down") << withCluster({}, "status.tikv.peerStores.9.state", "Down")
                                                         << 1 << "TiKV tolerates no more failures" + copies;
        QTest::newRow("two stores") << tidbCluster({.tikv = 2}) << 1 << "TiKV tolerates no more failures" + copies;
        QTest::newRow("TiDB") << tidbCluster({.tidb = 3}) << 2 << "TiDB tolerates 2 more failures";
        QTest::newRow("no promise from a frozen status") << withCluster({}, "status.pd.synced", false) << 0 << "";
        QTest::newRow("a consensus group") << kubeBlocksCluster() << 0 << "mysql tolerates 1 more failure";
    }

    void tolerance()
    {
        QFETCH(Estate, estate);
        QFETCH(int, component);
        QTEST(componentOf(estate, component).toleranceText, "expected");
    }

    void operatorVersion_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("expected");
        const auto selecting = [](Manifest deployment, const QString& selector) {
            return deployment.append("spec.template.spec.containers[0].command", "-selector=" + selector);
        };
        const Estate hidden = tidbCluster({.operatorVersion = "latest", .labels = {{"track", "canary"}}});
        const QString unknown = "TiDB Operator v1";
        QTest::newRow("its Deployment") << hidden + tidbOperator("v1.5.2") << "TiDB Operator 1.5.2";
        QTest::newRow("the discovery image") << tidbCluster({.operatorVersion = "v1.6.3"}) << "TiDB Operator 1.6.3";
        QTest::newRow("a tag with a digest") << hidden + tidbOperator("v1.6.2@sha256:0a1b") << "TiDB Operator 1.6.2";
        QTest::newRow("a private build") << hidden + tidbOperator("2026.1.15") << unknown;
        QTest::newRow("two operators that differ")
            << hidden + tidbOperator("v1.5.2") + tidbOperator("v1.6.1", "other") << unknown;
        QTest::newRow("a canary operator") << hidden + selecting(tidbOperator("v1.5.2"), "track!=canary")
                + selecting(tidbOperator("v1.6.1", "other"), "track=canary")
                                           << "TiDB Operator 1.6.1";
        QTest::newRow("operator v2 is not v1's") << hidden + tidbV2Operator() << unknown;
        QTest::newRow("v2") << tidbV2Cluster() + tidbV2Operator() + tidbOperator() << "TiDB Operator 2.0.1";
        QTest::newRow("KubeBlocks") << kubeBlocksCluster() + kubeBlocksOperator() << "KubeBlocks 1.0.2";
    }

    void operatorVersion()
    {
        QFETCH(Estate, estate);
        QTEST(clustersIn(estate).value(0).describeOperator(), "expected");
    }

    void theVersionIsWhatRuns_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("expected");
        const auto with = [](Estate estate, const QString& kind, const QString& name, const QString& path,
                             const QJsonValue& value) {
            estate.edit(kind, name).set(path, value);
            return estate;
        };
        const QString image = "spec.containers[0].image";
        const Estate wished = with(tidbCluster(), "TidbCluster", "db", "spec.version", "v8.5.10");
        const Estate pinned = with(tidbCluster({.tidb = 1}), "TidbCluster", "db", "spec.tidb.version", "v8.1.2");
        const Estate raised
            = with(kubeBlocksCluster(), "Cluster", "orders", "spec.componentSpecs[0].serviceVersion", "8.0.33");
        QTest::newRow("settled") << tidbCluster() << "v8.5.1";
        QTest::newRow("only wished") << wished << u"v8.5.1 → v8.5.10"_s;
        QTest::newRow("partly upgraded") << with(wished, "Pod", "db-pd-0", image, "pingcap/pd:v8.5.10")
                                         << u"v8.5.1 → v8.5.10"_s;
        QTest::newRow("a downgrade") << with(tidbCluster(), "Pod", "db-tidb-1", image, "pingcap/tidb:v8.5.10")
                                     << u"v8.5.10 → v8.5.1"_s;
        QTest::newRow("a component kept back")
            << with(pinned, "Pod", "db-tidb-0", image, "pingcap/tidb:v8.1.2") << "v8.1.2";
        QTest::newRow("no pod yet") << justDeclared(wished, {"TidbCluster"}) << "v8.5.10";
        QTest::newRow("v2") << with(tidbV2Cluster(), "TiKVGroup", "store", "spec.template.spec.version", "v8.5.3")
                            << u"v8.5.2 → v8.5.3"_s;
        QTest::newRow("KubeBlocks") << with(raised, "Cluster", "orders", "metadata.generation", 2)
                                    << u"8.0.30 → 8.0.33"_s;
        QTest::newRow("an addon's own tag")
            << with(kubeBlocksCluster(), "Pod", "orders-mysql-0", image, "mysql:7.2.0-v10") << "8.0.30";
    }

    void theVersionIsWhatRuns()
    {
        QFETCH(Estate, estate);
        QTEST(clustersIn(estate).value(0).describeVersion(), "expected");
    }

    void untestedOperators_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("expected");
        const auto kubeBlocks = [](const QString& version) {
            return kubeBlocksCluster() + kubeBlocksOperator().label("app.kubernetes.io/version", version);
        };
        const auto newer = [](const QString& release, const QString& tested) {
            return u"%1 is newer than the versions that Tidewatch was tested with (%2)"_s.arg(release, tested);
        };
        const QString v17 = newer("TiDB Operator 1.7.0", "1.5 to 1.6");
        QTest::newRow("a later patch") << tidbCluster() + tidbOperator("v1.6.99") << "";
        QTest::newRow("an older minor") << tidbCluster() + tidbOperator("v1.4.7") << "";
        QTest::newRow("v1") << tidbCluster() + tidbOperator("v1.7.0-alpha.2") << v17;
        QTest::newRow("v1, by its discovery image") << tidbCluster({.operatorVersion = "v1.7.0"}) << v17;
        QTest::newRow("the newer of two") << tidbCluster() + tidbOperator() + tidbOperator("v1.7.0", "other") << v17;
        QTest::newRow("one for another namespace")
            << tidbCluster() + tidbOperator() + tidbOperator("v1.7.0", "other", false) << "";
        QTest::newRow("v1 beside a newer v2") << tidbCluster() + tidbOperator() + tidbV2Operator("v2.1.0") << "";
        QTest::newRow("v2.0") << tidbV2Cluster() + tidbV2Operator() + tidbOperator("v1.7.0") << "";
        QTest::newRow("v2.1") << tidbV2Cluster() + tidbV2Operator("v2.1.0") << newer("TiDB Operator 2.1.0", "2.0");
        QTest::newRow("KubeBlocks 1.0") << kubeBlocks("1.0.9") << "";
        QTest::newRow("KubeBlocks 1.1") << kubeBlocks("1.1.0-beta.3") << newer("KubeBlocks 1.1.0", "0.7 to 1.0");
    }

    void untestedOperators()
    {
        QFETCH(Estate, estate);
        QFETCH(QString, expected);
        const Snapshot snapshot = snapshotOfEstate(estate);
        QCOMPARE(untestedOperator(snapshot, *snapshot.all<Pod>("shop").last()).value_or(QString()), expected);
        QCOMPARE(untestedOperator(snapshot, *snapshot.all<Claim>("shop").last()).value_or(QString()), expected);
        QCOMPARE(clustersIn(estate).value(0).notes.value(0).section(", so ", 0, 0), expected);
    }

    void v2PodsAreNotReadAsV1()
    {
        // Its fourth store has v1's labels for the cluster `db`, and a name that v1 could have made.
        Estate next = tidbV2Cluster({.name = "db", .groups = {{"TiKV", "db", 1, "1Gi"}}});
        next.edit("TiKV", "db-a0k7qx").set("metadata.name", "db-3");
        next.edit("Pod", "db-tikv-a0k7qx").set("metadata.name", "db-tikv-3");
        const QList<ClusterSummary> clusters = clustersIn(next + tidbCluster());
        QCOMPARE(clusters.size(), 2);
        for (const ClusterSummary& cluster : clusters)
            QCOMPARE(toString(cluster.health), "healthy");
    }

    void aPlainStatefulSetIsNoCluster()
    {
        QCOMPARE(clustersIn(withMembers(withStorage(statefulSet("shop", "redis", 3), "data"))).size(), 0);
    }

    void unknownFieldsAreOrdinary()
    {
        const Estate estate = edited(withCluster({}, "spec.tiquantum.replicas", 9), [](Estate& e) {
            e.edit("TidbCluster", "db").set("status.tikv.novelty", QJsonArray{1});
        });
        QCOMPARE(clustersIn(estate).value(0).reason, "all 8 members are serving");
    }

    void storageCountsEveryClaim()
    {
        QCOMPARE(clustersIn(tidbCluster({.retiredTikv = {3}})).value(0).storage().toString(), "430Gi");
    }

    void aLostPodNeverReadsAsHealthy()
    {
        QRandomGenerator random(7);
        for (const HealthCase& row : tidbV1Cases() + tidbV2Cases() + kubeBlocksCases()) {
            if (row.gap || !row.verdict.startsWith("healthy"))
                continue;
            const QList<MemberSummary> members = componentOf(row.estate, 0).members;
            const MemberSummary& victim = members[random.bounded(2)];
            const Estate estate = edited(row.estate, [&](Estate& e) { e.remove("Pod", victim.name); });
            QVERIFY2(clustersIn(estate).value(0).health <= Health::Degraded, row.name);
        }
    }
};

TIDEWATCH_TEST(MembersTest)

} // namespace tidewatch::testing

#include "members_test.moc"
