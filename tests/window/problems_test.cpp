#include "tests/fixtures/mishaps.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/replays.h"
#include "tests/window/driver.h"
#include "ui/kit/topology_view.h"
#include "ui/widgets/code_box.h"
#include "ui/widgets/table_view.h"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>

namespace tidewatch::testing {

// The Problems and Nodes pages, on recordings, so that they need no server.
class ProblemsTest : public QObject {
    Q_OBJECT

    ScratchFiles m_files;

    static fixtures::Estate healthy()
    {
        return fixtures::infrastructure() + fixtures::tidbCluster({.localVolumes = true})
            + fixtures::tidbCluster({.ns = "billing", .name = "ledger"});
    }

    static fixtures::Estate withLostNode()
    {
        fixtures::Estate estate = healthy();
        estate += fixtures::asLostNode(estate.get("Node", "node-1"));
        for (const QString pod : {"db-pd-1", "db-tikv-1", "db-tidb-1", "ledger-pd-1", "ledger-tikv-1", "ledger-tidb-1"})
            estate += fixtures::asUnready(estate.get("Pod", pod));
        return estate;
    }

    WindowOptions recordingOf(const fixtures::Estate& estate)
    {
        const QString path = m_files.nextPath();
        ScriptedRecording(path, estate).finish();
        return {.session = {.from = {.paths = {path}}}};
    }

    static QStringList column(const WindowDriver& driver, int index)
    {
        QStringList cells;
        for (const QString& row : driver.rows())
            cells.append(row.section(" | ", index, index));
        return cells;
    }

private slots:
    void withNothingWrongItSaysWhatItChecked()
    {
        WindowDriver driver({}, recordingOf(healthy()));
        QVERIFY(driver.waitForText("Nothing is wrong"));
        QVERIFY(driver.text().contains("Checked 2 databases (2 healthy), 16 pods, "));
        QVERIFY(driver.text().contains("12 PVCs and 3 nodes, in all namespaces."));
        driver.screenshot("problems-none");
    }

    void withAGapItDoesNotSayThatAllIsWell()
    {
        const fixtures::Estate estate = fixtures::infrastructure() + fixtures::service("shop", "web");
        WindowDriver driver({}, {.session = {.from = {.paths = {m_files.save(estate.bytes())}}}});
        QVERIFY(driver.waitForText("Nothing found in what could be read"));
        QVERIFY(driver.text().contains("Some checks could not run") && !driver.text().contains("Nothing is wrong"));
        driver.screenshot("problems-gaps");
    }

    void aLostNodeIsOneRowWithItsEffectsFoldedUnderIt()
    {
        WindowDriver driver({}, recordingOf(withLostNode()));
        QVERIFY(driver.waitForText("What it leads to"));
        QCOMPARE(column(driver, 2), QStringList{"node-1"});
        QCOMPARE(driver.find<TopologyView>("holdings")->lanes().size(), 2);
        QVERIFY(driver.text().contains("What it leads to\nshop/db-tikv-1: On a lost node"));
        QCOMPARE(driver.inaccessibleControls(), QStringList());
        driver.screenshot("problems-lost-node");

        driver.press(Qt::Key_Right);
        QVERIFY(column(driver, 2).contains("db-tikv-1") && column(driver, 2).contains("ledger"));
        QVERIFY(driver.selectRow("db-tikv-1") && driver.waitForText("Its cause"));
        QCOMPARE(driver.find<TopologyView>()->selected(), "db-tikv-1");
        driver.screenshot("problems-effect");
        driver.press(Qt::Key_Left);
        QCOMPARE(driver.rows(), QStringList{driver.currentRow()});

        auto* table = driver.find<TableView>("table");
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, {10, 15});
        QVERIFY(driver.rows().size() > 6);
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, {10, 15});
        QVERIFY(driver.type("filter", "ledger-tikv-1 pod"));
        QVERIFY(column(driver, 2).contains("ledger-tikv-1") && !column(driver, 2).contains("db-pd-1"));
    }

    void aStepsCommandIsCopiedWhole()
    {
        WindowDriver driver({}, recordingOf(withLostNode()));
        QVERIFY(driver.waitForText("What to do"));
        const auto* step = driver.find<CodeBox>("step1");
        QVERIFY(step && step->text().startsWith("kubectl ") && step->text().contains("--context"));
        QTest::mouseClick(step->findChild<QAbstractButton*>("copy"), Qt::LeftButton);
        QCOMPARE(QApplication::clipboard()->text(), step->text());
    }

    void enterAndTheMenuLeadOnFromEveryTable()
    {
        WindowDriver driver({}, recordingOf(fixtures::infrastructure() + fixtures::tidbCluster({.retiredTikv = {3}})));
        QVERIFY(driver.selectRow("tikv-db-tikv-3"));
        const QStringList menu = driver.rowMenu("Copy the name");
        QVERIFY2(menu.first().startsWith("(Delete") && menu.contains("Show database db"), qPrintable(menu.join(u'|')));
        QCOMPARE(QApplication::clipboard()->text(), "tikv-db-tikv-3");
        driver.press(Qt::Key_Return); // a recording takes no fix
        QCOMPARE(driver.page(), "claims");
        QVERIFY(!driver.dialog());

        QVERIFY(driver.goTo("services") && driver.selectRow("db-tidb"));
        driver.press(Qt::Key_Return);
        QCOMPARE(driver.page(), "clusters");
        driver.press(Qt::Key_Return);
        QCOMPARE(driver.find<TopologyView>()->selected(), "db-pd-0");
    }

    void nodesShowWhatTheyHoldAndWhetherTheyMayBeDrained()
    {
        WindowDriver driver({}, recordingOf(healthy()));
        QVERIFY(driver.goTo("nodes") && driver.selectRow("node-0"));
        QCOMPARE(driver.currentRow(), "Ready | node-0 | Risky to drain | 6 | 1 (100Gi) | db and ledger");
        QVERIFY(driver.waitForText("Draining node-0 is risky for shop/db."));
        const Lane lane = driver.find<TopologyView>()->lanes().first();
        QCOMPARE(lane.title + u' ' + lane.tiles.value(2).label, "shop/db tikv-0 · 100Gi local");
        QCOMPARE(driver.inaccessibleControls(), QStringList());

        QVERIFY(driver.selectRow("node-1", {}, Qt::ControlModifier));
        QVERIFY(driver.waitForText(
            "Draining node-0 and node-1 together would leave billing/ledger and shop/db out of service."));
        driver.screenshot("nodes-together");
    }

    void aLostNodeMakesTheOthersUnsafeAndLinksToItsProblem()
    {
        WindowDriver driver({}, recordingOf(withLostNode()));
        QVERIFY(driver.goTo("nodes") && driver.selectRow("node-0", "Outage if drained"));
        QVERIFY(driver.selectRow("node-1", "Not ready") && driver.click("finding:node-1"));
        QCOMPARE(driver.page(), "problems");
    }

    void theFilterAndJumpingFindNodes()
    {
        WindowDriver driver(
            {},
            recordingOf(healthy()
                        + fixtures::tidbCluster({.ns = "small", .name = "one", .pd = 1, .tikv = 1, .tidb = 1})));
        QVERIFY(driver.goTo("clusters") && driver.type("filter", "node-2"));
        QCOMPARE(column(driver, 1), QStringList({"db", "ledger"}));

        QVERIFY(driver.jump("node-2"));
        QCOMPARE(driver.page(), "nodes");
        QVERIFY(driver.currentRow().contains("node-2") && driver.type("filter", "one-tikv-0"));
        QCOMPARE(column(driver, 1), QStringList{"node-0"});
    }
};

TIDEWATCH_TEST(ProblemsTest)

} // namespace tidewatch::testing

#include "problems_test.moc"
