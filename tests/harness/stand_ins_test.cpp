#include "tests/sandbox/scenes/parts.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::fixtures;
using namespace tidewatch::sandbox;

class TestStandIns : public QObject {
    Q_OBJECT
    Sandbox m_sandbox;
    int m_namespaces = 0;

    const Api& api() const { return m_sandbox.api(); }
    Manifest claimIn(const QString& ns, const QString& name) const
    {
        return api().get("PersistentVolumeClaim", ns, name);
    }
    Reply changeCluster(const QString& ns, const QString& path, const QJsonValue& value) const
    {
        return api().patch(api().get("TidbCluster", ns, "db"), Manifest().set(path, value));
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.standIns = withNodes({"tidb-operator", "resizer", "kubeblocks"})}));
        TIDEWATCH_VERIFY_OK(
            m_sandbox.create(infrastructure() + storageClass("remount").annotate(needsRemountAnnotation, "true")));
    }

    void scalingInRetiresAClaimAndScalingOutReplacesIt()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(tidbCluster({.ns = "scaled", .pd = 1, .tikv = 4, .tidb = 1})));
        const auto cluster = [this] { return api().get("TidbCluster", "scaled", "db"); };
        TIDEWATCH_VERIFY_OK(changeCluster("scaled", "spec.tikv.replicas", 2));
        TIDEWATCH_EVENTUALLY(api().get("Pod", "scaled", "db-tikv-3").isEmpty());
        m_sandbox.standIn("tidb-operator").step();
        const Manifest retired = claimIn("scaled", "tikv-db-tikv-3");
        QVERIFY(!retired.annotationValue(tidbRetiredMark).isEmpty());
        QCOMPARE(cluster().map("status.tikv.tombstoneStores").keys(), QStringList{"104"});
        QCOMPARE(cluster().text("status.tikv.stores.103.state"), "Up"); // the third copy must stay

        TIDEWATCH_VERIFY_OK(changeCluster("scaled", "spec.tikv.replicas", 4));
        TIDEWATCH_EVENTUALLY(claimIn("scaled", retired.name()).labelValue(tidbStoreId) == "105");
        QVERIFY(claimIn("scaled", retired.name()).annotationValue(tidbRetiredMark).isEmpty());
        TIDEWATCH_EVENTUALLY(api().get("PersistentVolume", {}, retired.text("spec.volumeName")).text("status.phase")
                             == "Released");
    }

    void theCleanerDestroysOnlyMarkedClaimsWithoutAPod()
    {
        Estate estate = tidbCluster({.ns = "cleaned", .pd = 1, .tikv = 1, .tidb = 1, .retiredTikv = {1, 2}});
        estate.edit("PersistentVolumeClaim", "tikv-db-tikv-0").annotate(tidbRetiredMark, ago(2h));
        estate.edit("PersistentVolumeClaim", "tikv-db-tikv-1")
            .remove("metadata.annotations[" + QString(tidbRetiredMark) + ']');
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        TIDEWATCH_VERIFY_OK(changeCluster("cleaned", "spec.enablePVReclaim", true));
        TIDEWATCH_EVENTUALLY(api().get("PersistentVolume", {}, volumeNameOf("cleaned", "tikv-db-tikv-2")).isEmpty());
        for (const char* kept : {"tikv-db-tikv-0", "tikv-db-tikv-1"})
            QVERIFY(claimIn("cleaned", kept).has("spec") && !isTerminating(claimIn("cleaned", kept)));
    }

    void aStoreFollowsItsPod()
    {
        const Estate estate = tidbCluster({.ns = "ailing", .pd = 1, .tikv = 1, .tidb = 1});
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        const Manifest member = estate.get("Pod", "db-tikv-0");
        const auto reason
            = [this] { return conditionOf(api().get("TidbCluster", "ailing", "db"), "Ready").text("reason"); };
        TIDEWATCH_VERIFY_OK(api().patchStatus(member, asUnready(member).map("status")));
        TIDEWATCH_EVENTUALLY(reason() == "TiKVStoreNotUp");
        TIDEWATCH_VERIFY_OK(api().remove(member));
        TIDEWATCH_EVENTUALLY(reason() == "Ready");
    }

    void aStoreThatStaysDownIsFailedOverUntilRecoveryIsAskedFor()
    {
        Estate estate = tidbCluster({.ns = "failing", .pd = 1, .tidb = 1});
        estate += asUnready(estate.get("Pod", "db-tikv-1"));
        estate.edit("TidbCluster", "db").set("status.tikv.stores.102.state", "Down");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        const auto cluster = [this] { return api().get("TidbCluster", "failing", "db"); };
        TIDEWATCH_EVENTUALLY(cluster().text("status.tikv.stores.104.podName") == "db-tikv-3");
        QCOMPARE(cluster().map("status.tikv.failureStores").keys(), QStringList{"102"});

        TIDEWATCH_VERIFY_OK(
            changeCluster("failing", "spec.tikv.failover.recoverByUID", cluster().at("status.tikv.failoverUID")));
        m_sandbox.standIn("tidb-operator").step();
        QVERIFY(cluster().has("status.tikv.failureStores"));
        TIDEWATCH_VERIFY_OK(api().remove(estate.get("Pod", "db-tikv-1")));
        TIDEWATCH_EVENTUALLY(api().get("Pod", "failing", "db-tikv-3").isEmpty());
        TIDEWATCH_EVENTUALLY(cluster().map("status.tikv.tombstoneStores").keys() == QStringList{"104"});
        TIDEWATCH_EVENTUALLY(!cluster().has("status.tikv.failoverUID"));
    }

    void anUpgradeWaitsAtAPodThatCannotStart()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(tidbCluster({.ns = "upgraded", .pd = 1, .tikv = 2, .tidb = 1})));
        const auto versionOf = [this](const char* pod) {
            return api().get("Pod", "upgraded", pod).text("status.containerStatuses[0].image").section(':', -1);
        };
        const auto stepTwice = [this] {
            m_sandbox.standIn("tidb-operator").step();
            m_sandbox.standIn("tidb-operator").step();
        };
        TIDEWATCH_VERIFY_OK(changeCluster("upgraded", "spec.tikv.version", unreleasedVersion));
        TIDEWATCH_EVENTUALLY(versionOf("db-tikv-1") == unreleasedVersion);
        stepTwice();
        QCOMPARE(versionOf("db-tikv-0"), "v8.5.1");

        // The right version is not enough: the operator waits for the pod to say that it has no leaders.
        TIDEWATCH_VERIFY_OK(changeCluster("upgraded", "spec.tikv.version", "v8.5.2"));
        TIDEWATCH_EVENTUALLY(
            !api().get("Pod", "upgraded", "db-tikv-1").annotationValue("evictLeaderBeginTime").isEmpty());
        stepTwice();
        QCOMPARE(versionOf("db-tikv-1"), unreleasedVersion);
        TIDEWATCH_VERIFY_OK(api().remove(api().get("Pod", "upgraded", "db-tikv-1")));
        TIDEWATCH_EVENTUALLY(versionOf("db-tikv-0") == "v8.5.2" && versionOf("db-tikv-1") == "v8.5.2");
    }

    void aPendingClaimHoldsUpTheGrowthOfLaterMembers()
    {
        Estate estate = tidbCluster({.ns = "unbound", .pd = 2, .tikv = 1, .tidb = 1});
        estate.remove("PersistentVolume", volumeNameOf("unbound", "pd-db-pd-0"));
        estate += {claimsOf(estate.get("StatefulSet", "db-pd"), 0).first().set("spec.storageClassName", "none"),
                   asUnschedulable(estate.get("Pod", "db-pd-0"))};
        estate.edit("TidbCluster", "db").set("spec.pd.requests.storage", "20Gi");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        m_sandbox.standIn("tidb-operator").step();
        QVERIFY(!m_sandbox.standIn("tidb-operator").log().filter("pd-db-pd-0 has no volume").isEmpty());
        QCOMPARE(claimIn("unbound", "pd-db-pd-1").text("spec.resources.requests.storage"), "10Gi");
    }

    void aForeignKeyStaysOnPdsServiceAndLeavesTidbs()
    {
        Estate estate = tidbCluster({.ns = "foreign", .pd = 1, .tikv = 1, .tidb = 1});
        for (const char* name : {"db-pd", "db-tidb"})
            estate.edit("Service", name).annotate("example.com/owner", "team");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        Runner& tidbOperator = m_sandbox.standIn("tidb-operator");
        tidbOperator.step();
        const Manifest kept = api().get("Service", "foreign", "db-pd");
        QCOMPARE(kept.annotationValue("example.com/owner"), "team");
        QCOMPARE(api().get("Service", "foreign", "db-tidb").annotationValue("example.com/owner"), "");

        m_sandbox.audit().forget();
        tidbOperator.step();
        QVERIFY(m_sandbox.auditedWrites(tidbOperator.user()).summaries().contains("update services foreign/db-pd"));
        QCOMPARE(api().get(kept).resourceVersion(), kept.resourceVersion());
    }

    void aPausedStandInActsOnlyWhenStepped()
    {
        Runner& kubelet = m_sandbox.standIn("kubelet");
        kubelet.pause();
        const Manifest waiting = pod("paused", "waiting").remove("status");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(waiting));
        QVERIFY(m_sandbox.standIn("tidb-operator").awaitPasses(2));
        QVERIFY(!isReady(api().get(waiting)));
        kubelet.step();
        QVERIFY(isReady(api().get(waiting)));
        kubelet.resume();
    }

    void aNewOperationGrowsMountedClaimsOnline()
    {
        const Estate estate = kubeBlocksCluster({.ns = "grown"});
        const Manifest request = volumeExpansion(estate.get("Cluster", "orders"), "mysql", "30Gi").remove("status");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate + request));
        TIDEWATCH_EVENTUALLY(api().get(request).text("status.phase") == "Succeed");
        QCOMPARE(api().get(request).text("status.progress"), "3/3");
        QCOMPARE(claimIn("grown", "data-orders-mysql-2").text("status.capacity.storage"), "30Gi");
    }

    void nodeResize_data()
    {
        QTest::addColumn<QString>("className");
        QTest::addColumn<QJsonObject>("database");
        QTest::addColumn<QJsonObject>("helper");
        QTest::addColumn<QString>("capacity");
        const auto row = [](const char* name, const Manifest& database, const Manifest& helper, const char* capacity,
                            const char* className = "standard") {
            QTest::newRow(name) << className << database.json() << helper.json() << capacity;
        };
        const auto mounts = [] { return pod("x", "db", {"data"}); };
        const auto declares = [&] { return mounts().remove("spec.containers[0].volumeMounts"); };
        const auto helper
            = [] { return pod("x", "helper", {"data"}).set("spec.restartPolicy", "Never").remove("status"); };
        const QString readOnlySource = "spec.volumes[0].persistentVolumeClaim.readOnly";
        const QJsonObject init = Manifest(mounts().map("spec.containers[0]")).set("name", "init").json();

        row("mounted", mounts(), {}, "21Gi");
        row("mounted by an init container", declares().append("spec.initContainers", init), {}, "21Gi");
        row("only declared", declares(), {}, "20Gi");
        row("a helper mounts it", declares(), helper(), "21Gi");
        row("the helper's image cannot be pulled", declares(),
            helper().set("spec.containers[0].image", unpullableImage), "21Gi");
        row("the helper's mount is read-only", declares(),
            helper().set("spec.containers[0].volumeMounts[0].readOnly", true), "21Gi");
        row("the helper's claim source is read-only", declares(), helper().set(readOnlySource, true), "20Gi");
        row("the helper exited earlier", declares(), helper().set("status.phase", "Succeeded"), "20Gi");
        row("the database's claim source is read-only", mounts().set(readOnlySource, true), helper(), "20Gi");
        row("the driver needs a remount", mounts(), {}, "20Gi", "remount");
        row("the driver gets its remount", mounts().remove("status"), {}, "21Gi", "remount");
    }

    void nodeResize()
    {
        QFETCH(QString, className);
        QFETCH(QJsonObject, database);
        QFETCH(QJsonObject, helper);
        const QString ns = "resize-" + QString::number(++m_namespaces);
        Estate estate = bound(claim(ns, "data", "20Gi", className));
        awaitNodeResize(estate, "data", "21Gi", 7min);
        for (Manifest user : {database, helper}) {
            if (!user.isEmpty())
                estate += user.set("metadata.namespace", ns);
        }
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        m_sandbox.standIn("kubelet").step();
        QTEST(claimIn(ns, "data").text("status.capacity.storage"), "capacity");
    }
};

TIDEWATCH_TEST(TestStandIns)
#include "stand_ins_test.moc"
