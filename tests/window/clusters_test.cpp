#include "models/clusters/cluster_row.h"
#include "tests/fixtures/tidb.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/crds.h"
#include "tests/sandbox/mishaps.h"
#include "tests/sandbox/sandbox.h"
#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/window/driver.h"
#include "ui/kit/topology_view.h"
#include "ui/widgets/table_view.h"
#include "ui/window/alerts.h"

#include <QAbstractButton>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QSignalSpy>
#include <QTabBar>

namespace tidewatch::testing {

class ClustersTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

    static TopologyView& topologyOf(const WindowDriver& driver) { return *driver.find<TopologyView>(); }

    static bool clickTile(const WindowDriver& driver, const QString& member)
    {
        if (!driver.waitUntil(
                [&] { return driver.find<TopologyView>() && !topologyOf(driver).tileRect(member).isNull(); },
                "the tile of " + member))
            return false;
        QTest::mouseClick(&topologyOf(driver), Qt::LeftButton, {}, topologyOf(driver).tileRect(member).center());
        return topologyOf(driver).selected() == member;
    }

    static void openTab(const WindowDriver& driver, int index)
    {
        auto* bar = driver.find<QTabBar>("object-tabs");
        QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
    }

    static bool showsYaml(const WindowDriver& driver, const QString& part)
    {
        return driver.waitUntil([&] { return driver.find<QPlainTextEdit>("yaml")->toPlainText().contains(part); },
                                part);
    }

    static QStringList lanesIn(const WindowDriver& driver)
    {
        QStringList lanes;
        for (const Lane& lane : topologyOf(driver).lanes())
            lanes.append(lane.title + ": " + lane.count);
        return lanes;
    }

    /// No stand-in touches it, so a test can write its status.
    static fixtures::Estate unattended(const fixtures::TidbOptions& options)
    {
        fixtures::Estate estate = fixtures::tidbCluster(options);
        estate.edit("TidbCluster", options.name).annotate(sandbox::ignoredAnnotation, "true");
        return estate;
    }

    sandbox::Reply setStore(const fixtures::Manifest& cluster, const QString& id, const QString& state)
    {
        const QJsonObject store{{"state", state}, {"lastTransitionTime", fixtures::ago(3h)}};
        return m_sandbox.api().patch(cluster, fixtures::Manifest().merge("status.tikv.stores." + id, store));
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = {"healthy", "down-store", "upgrade"}}));
    }

    void theDemoListsEachClusterOnceAndWorstFirst()
    {
        WindowDriver driver(m_sandbox.kubeconfig());
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.waitForText("1 degraded, 1 changing, 2 healthy"));
        QStringList rows;
        for (const QString& row : driver.rows())
            rows.append(row.section(" | ", 0, 6));
        QCOMPARE(
            rows,
            QStringList(
                {"Degraded | invoices | billing | TiDB Operator 1.6.1 | v8.5.1 | PD 3/3, TiKV 5/6, TiDB 3/3 | 3030Gi",
                 "Changing | library | media | TiDB Operator 2.0.1 | v8.5.1 → v8.5.2 | PD 3/3, TiKV 3/3, TiDB 2/2 | "
                 "330Gi",
                 "Healthy | products | catalog | KubeBlocks 1.0.2 | 8.0.30 | mysql 3/3 | 60Gi",
                 "Healthy | users | accounts | TiDB Operator 1.6.1 | v8.5.1 | PD 3/3, TiKV 3/3, TiDB 2/2, TiFlash 1/1 "
                 "| 430Gi"}));
        QVERIFY(driver.waitForText("Store 105 on invoices-tikv-4 has been Down for"));
        QVERIFY(driver.waitForText("PD tolerates 1 more failure."));
        QVERIFY(driver.waitForText("Start with the finding on Pod invoices-tikv-4."));
        QCOMPARE(allFindings(driver.window().state().parts).size(), 2);
        QVERIFY(!driver.find("finding:invoices"));
        driver.screenshot("clusters");

        QVERIFY(driver.selectRow("library"));
        QVERIFY(driver.waitForText("TiKV is being upgraded to v8.5.2, 1 of 3 done."));
        driver.screenshot("clusters-upgrade");
    }

    void theOperatorGivesWayToTheReason()
    {
        constexpr int operatorColumn = 3;
        WindowDriver driver(m_sandbox.kubeconfig());
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.waitForText("1 degraded, 1 changing, 2 healthy"));
        const auto* table = driver.find<TableView>("table");
        driver.window().resize(1280, 800);
        QVERIFY(driver.waitUntil([&] { return table->isColumnHidden(operatorColumn); }));
        const QString reason = RowModel::cellAt(table->model()->index(0, componentsColumn)).note;
        QVERIFY(reason.contains("has been Down"));
        QVERIFY(table->columnWidth(componentsColumn) > table->fontMetrics().horizontalAdvance(reason));
        driver.screenshot("clusters-1280");
        driver.window().resize(1700, 800);
        QVERIFY(driver.waitUntil([&] { return !table->isColumnHidden(operatorColumn); }));
        QVERIFY(table->columnWidth(operatorColumn) > 100);
    }

    void aMemberOnALostNodeIsExplainedInFull()
    {
        fixtures::Estate estate = unattended({.ns = "stranded", .pd = 1, .tidb = 1});
        estate += fixtures::asUnready(estate.get("Pod", "db-tikv-2")).set("spec.nodeName", "node-9");
        estate += fixtures::asLocal(
            estate.get("PersistentVolume", fixtures::volumeNameOf("stranded", "tikv-db-tikv-2")), "node-9");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        WindowDriver driver(m_sandbox.kubeconfig(), "stranded");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.waitForText("Start with the finding on Pod db-tikv-2."));
        QVERIFY(driver.click("finding:db-tikv-2"));
        QVERIFY(driver.waitForText("pd-ctl store delete 103"));
        QCOMPARE(topologyOf(driver).selected(), "db-tikv-2");
        driver.screenshot("clusters-lost-node");
    }

    void aTileOpensItsDetails()
    {
        WindowDriver driver(m_sandbox.kubeconfig(), "billing");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(clickTile(driver, "invoices-tikv-4"));
        QVERIFY(driver.waitForText("tikv-invoices-tikv-4"));
        driver.screenshot("clusters-member");
        openTab(driver, 1);
        QVERIFY(driver.waitForText("Back-off restarting failed container tikv"));
        driver.screenshot("clusters-events");
        openTab(driver, 3);
        QVERIFY(showsYaml(driver, "\n  name: invoices-tikv-4\n"));
        const QString yaml = driver.find<QPlainTextEdit>("yaml")->toPlainText();
        QVERIFY(yaml.contains(R"(tidb.pingcap.com/store-id: "105")"));
        QVERIFY(!yaml.contains("managedFields"));
        driver.screenshot("clusters-yaml");

        QTest::keyClick(&topologyOf(driver), Qt::Key_Left);
        QVERIFY(showsYaml(driver, "\n  name: invoices-tikv-3\n"));
        QTest::keyClick(&topologyOf(driver), Qt::Key_Escape);
        QVERIFY(showsYaml(driver, "\nkind: TidbCluster\n"));
    }

    void aMemberOpensItsLogsAndTheyCanBeSearched()
    {
        m_sandbox.backends().setLog(
            "accounts", "users-tikv-1",
            {.current = "starting\n<b>ready</b> to serve\npassword=hunter2-secret\n\x1b[2Jdone\n"});
        WindowDriver driver(m_sandbox.kubeconfig(), "accounts");
        const auto showsLog = [&](const QString& part) {
            return driver.waitUntil([&] { return driver.find<QPlainTextEdit>("log")->toPlainText().contains(part); },
                                    part);
        };
        QVERIFY(driver.goTo("clusters") && clickTile(driver, "users-tikv-1"));
        openTab(driver, 2);
        QVERIFY(showsLog("starting\n<b>ready</b> to serve\n"));
        const QString text = driver.find<QPlainTextEdit>("log")->toPlainText();
        QVERIFY2(!text.contains("hunter2") && !text.contains(u'\x1b'), qPrintable(text));
        QCOMPARE(driver.inaccessibleControls(), QStringList());

        QVERIFY(driver.type("searchLog", "READY") && driver.waitForText("1 of 4 lines"));
        QCOMPARE(driver.find<QPlainTextEdit>("log")->toPlainText(), "<b>ready</b> to serve");
        QVERIFY(driver.click("previousLog") && driver.waitForText("The log could not be read"));
        QVERIFY(driver.find<QPlainTextEdit>("log")->toPlainText().isEmpty());
    }

    void aCrashingMemberLeadsFromProblemsToItsPreviousLog()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(unattended({.ns = "crashing", .pd = 1, .tidb = 1})));
        sandbox::crashContainer(m_sandbox, "crashing", "db-tikv-1", {},
                                "[INFO] opening the engine\n[FATAL] the last words\n");
        WindowDriver driver(m_sandbox.kubeconfig(), "crashing");
        QVERIFY(driver.selectRow("db-tikv-1", "Crashing") && driver.waitForText("[INFO] opening the engine"));
        QCOMPARE(topologyOf(driver).selected(), "db-tikv-1");

        QVERIFY(driver.click("openLog"));
        QVERIFY(driver.waitUntil(
            [&] { return driver.find<QPlainTextEdit>("log")->toPlainText().endsWith("the last words"); }));
        QVERIFY(driver.find<QAbstractButton>("previousLog")->isChecked());
        driver.screenshot("clusters-log");
    }

    void aStoresTileShowsHowFullItIs()
    {
        WindowDriver driver(m_sandbox.kubeconfig(), "accounts");
        QVERIFY(driver.goTo("clusters") && driver.selectRow("users"));
        const auto store = [&] { return topologyOf(driver).lanes().value(1).tiles.value(0); };
        QVERIFY(driver.waitUntil([&] { return store().fill.has_value(); }));
        QCOMPARE(store().place, "node-0 · 30% of 100Gi");
        QVERIFY2(store().toolTip.contains("regions. Source: pd, "), qPrintable(store().toolTip));
        QVERIFY(!topologyOf(driver).lanes().first().tiles.first().fill);
        driver.screenshot("clusters-fill");
    }

    void membersCanBeGroupedByWhereTheyRun()
    {
        WindowDriver driver(m_sandbox.kubeconfig(), "billing");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.click("by-node"));
        QCOMPARE(lanesIn(driver),
                 QStringList({"node-0: 4 of 4 ready", "node-1: 3 of 4 ready", "node-2: 4 of 4 ready"}));
        QVERIFY(driver.click("by-zone"));
        QCOMPARE(lanesIn(driver).value(1), "zone-b: 3 of 4 ready");
        driver.screenshot("clusters-zones");
    }

    void aNamespaceUserGetsTheTopologyWithoutZones()
    {
        const sandbox::Login login = m_sandbox.addUser(
            "keeper", {sandbox::allow({"get", "list", "watch"}, {"tidbclusters", "pods", "deployments"})}, {"billing"});
        WindowDriver driver(login.kubeconfig, "billing");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.waitForText("Degraded | invoices | billing | TiDB Operator 1.6.1"));
        QVERIFY(!driver.find("by-zone")->isEnabled());
        openTab(driver, 1);
        QVERIFY(driver.waitForText("The events could not be read"));
        QVERIFY(clickTile(driver, "invoices-tikv-4"));
        openTab(driver, 2);
        QVERIFY(driver.waitForText("You may not read this log."));
    }

    void aStoreGoesDownAndComesBackWithTheSelectionKept()
    {
        const fixtures::Estate watched = unattended({.ns = "live", .name = "zeta", .pd = 1, .tidb = 1});
        TIDEWATCH_VERIFY_OK(
            m_sandbox.create(unattended({.ns = "live", .name = "alpha", .pd = 1, .tikv = 1, .tidb = 0}) + watched));
        WindowDriver driver(m_sandbox.kubeconfig(), "live");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.selectRow("zeta", "Healthy"));
        QVERIFY(clickTile(driver, "zeta-tikv-2"));
        QCOMPARE(driver.rows().indexOf(driver.currentRow()), 1);

        TIDEWATCH_VERIFY_OK(setStore(watched.get("TidbCluster", "zeta"), "103", "Down"));
        QVERIFY(driver.waitForText("Store 103 on zeta-tikv-2 has been Down for 3 hours."));
        QVERIFY(driver.currentRow().startsWith("Degraded | zeta"));
        QVERIFY(driver.rows().first().startsWith("Degraded | zeta"));
        QCOMPARE(topologyOf(driver).selected(), "zeta-tikv-2");
        QCOMPARE(topologyOf(driver).lanes()[1].tiles[2].status, "Down");

        TIDEWATCH_VERIFY_OK(setStore(watched.get("TidbCluster", "zeta"), "103", "Up"));
        QVERIFY(driver.waitForText("Store 103 on zeta-tikv-2 is serving."));
        QVERIFY(driver.currentRow().startsWith("Healthy | zeta"));
        QCOMPARE(topologyOf(driver).selected(), "zeta-tikv-2");
    }

    void eachOutageRaisesOneAlert()
    {
        const fixtures::Estate estate = unattended({.ns = "paged", .pd = 1, .tikv = 1, .tidb = 1});
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        WindowDriver driver(m_sandbox.kubeconfig(), "paged");
        QVERIFY(driver.goTo("clusters") && driver.waitUntilLive() && driver.selectRow("db", "Healthy"));
        const QSignalSpy alerts(driver.window().findChild<Alerts*>(), &Alerts::raised);
        for (const int outages : {1, 2}) {
            TIDEWATCH_VERIFY_OK(setStore(estate.get("TidbCluster", "db"), "101", "Down"));
            QVERIFY(driver.waitForText("No TiKV member is serving"));
            TIDEWATCH_VERIFY_OK(setStore(estate.get("TidbCluster", "db"), "101", "Up"));
            QVERIFY(driver.waitForText("All 3 members are serving."));
            QCOMPARE(alerts.size(), outages);
        }
        QVERIFY(alerts.last().last().toString().startsWith("paged/db: Database db is down: "));
    }

    void aRetiredTileLinksToItsFindingAndBack()
    {
        TIDEWATCH_VERIFY_OK(
            m_sandbox.create(unattended({.ns = "shrunk", .pd = 1, .tikv = 1, .tidb = 1, .retiredTikv = {1}})));
        WindowDriver driver(m_sandbox.kubeconfig(), "shrunk");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(clickTile(driver, "db-tikv-1"));
        QVERIFY(driver.waitForText("db-tikv-1 is no longer a member, and has left 1 PVC behind."));
        driver.screenshot("clusters-retired");
        QVERIFY(driver.click("finding:tikv-db-tikv-1"));
        QVERIFY(driver.waitUntil(
            [&] { return !driver.find<TopologyView>() && driver.currentRow().contains("tikv-db-tikv-1"); }));
        QVERIFY(driver.click("link:db"));
        QVERIFY(driver.waitUntil([&] { return driver.find<TopologyView>() != nullptr; }));
    }

    void twoHundredMembersFitAndTheScrollSurvives()
    {
        // Without its pods, which this user may not list, the status alone is quick to create.
        const fixtures::Manifest cluster
            = unattended({.ns = "large", .pd = 5, .tikv = 160, .tidb = 28, .tiflash = 7}).get("TidbCluster", "db");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(cluster));
        const sandbox::Login login
            = m_sandbox.addUser("reader", {sandbox::allow({"list", "watch"}, {"tidbclusters"})}, {"large"});
        WindowDriver driver(login.kubeconfig, "large");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.waitForText("All 200 members are serving."));
        QVERIFY(clickTile(driver, "db-tikv-159"));
        QScrollBar* scroll = driver.find<QScrollArea>("topology-scroll")->verticalScrollBar();
        QVERIFY(topologyOf(driver).heightForWidth(800) < 600);
        TIDEWATCH_VERIFY_OK(setStore(cluster, "177", "Down"));
        QVERIFY(driver.waitForText("Store 177 on db-tikv-76"));
        driver.screenshot("clusters-large");

        driver.window().resize(1000, 600);
        QVERIFY(driver.waitUntil([&] { return scroll->maximum() > 60; }));
        scroll->setValue(60);
        TIDEWATCH_VERIFY_OK(setStore(cluster, "177", "Up"));
        QVERIFY(driver.waitForText("All 200 members are serving."));
        QCOMPARE(scroll->value(), 60);
    }

    void aLoneMemberAndMarkupInItsStatusReadPlainly()
    {
        fixtures::Estate estate = fixtures::kubeBlocksCluster({.ns = "lone", .components = {{.name = "pg"}}});
        estate.edit("Cluster", "orders")
            .annotate(sandbox::ignoredAnnotation, "true")
            .merge("status.components.pg",
                   {{"phase", "Failed"}, {"message", QJsonObject{{"probe", "<b>slow</b> & %1"}}}});
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        WindowDriver driver(m_sandbox.kubeconfig(), "lone");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.waitForText("KubeBlocks reports pg as Failed: <b>slow</b> & %1."));
        QCOMPARE(lanesIn(driver), QStringList{"pg: 1 of 1 ready"});
        driver.screenshot("clusters-lone");

        TIDEWATCH_VERIFY_OK(m_sandbox.api().remove(estate.get("Cluster", "orders")));
        QVERIFY(driver.waitForText("No database clusters here"));
    }

    void anOperatorInstalledLaterIsNoticed()
    {
        const fixtures::Manifest definition = sandbox::minimalCrd("core.pingcap.com", "Cluster", {"v1alpha1"});
        // No operator runs that would let them go.
        const auto dropFinalizers = [this](const fixtures::Estate& estate, const QString& name) {
            return m_sandbox.api().patch(
                estate.get("Cluster", name),
                fixtures::Manifest(fixtures::jsonObject(R"({"metadata": {"finalizers": []}})")));
        };
        TIDEWATCH_VERIFY_OK(dropFinalizers(fixtures::tidbV2Cluster({.ns = "media", .name = "library"}), "library"));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().remove(definition));
        TIDEWATCH_EVENTUALLY(m_sandbox.api().get(definition).isEmpty());
        WindowDriver driver(m_sandbox.kubeconfig(), "late");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.waitForText("No database clusters here"));

        TIDEWATCH_VERIFY_OK(m_sandbox.install(definition));
        const fixtures::Estate late = fixtures::tidbV2Cluster({.ns = "late", .name = "db", .groups = {}});
        TIDEWATCH_VERIFY_OK(m_sandbox.create(late));
        QVERIFY(driver.waitForText("It is being created, and has no groups yet."));
        TIDEWATCH_VERIFY_OK(dropFinalizers(late, "db"));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().remove(definition));
        QVERIFY(driver.waitForText("No database clusters here"));
    }

    void tilesStayInsideAndNeverOverlap()
    {
        for (const int members : {1, 12, 13, 60, 61, 200}) {
            Lane lane{.title = u"a component with a very long name"_s};
            for (int index = 0; index < members; ++index)
                lane.tiles.append({.label = QString::number(index), .group = QString::number(index / 3)});
            for (const int width : {320, 700, 2400}) {
                const TopologyLayout layout = layOutTopology({lane, lane}, width);
                QRegion taken;
                for (const TopologyLayout::LanePlace& place : layout.lanes) {
                    for (const QRect& tile : place.tiles + QList{place.heading}) {
                        QVERIFY(place.box.contains(tile) && !taken.intersects(tile));
                        taken += tile;
                    }
                }
            }
        }
    }
};

TIDEWATCH_TEST(ClustersTest)

} // namespace tidewatch::testing

#include "clusters_test.moc"
