#include "core/rules/expansion/helper_pod.h"
#include "models/row_model.h"
#include "tests/expansion/live.h"
#include "tests/window/driver.h"
#include "ui/widgets/table_view.h"

#include <QScrollBar>

namespace tidewatch::testing {

class ExpansionsTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    const LiveClaim m_incident{m_sandbox, "analytics", "data-polar-cn-0"};
    const QString m_helper = expansion::helperName(m_incident.name);

    static QString pictureOf(const WindowDriver& driver)
    {
        const QWidget* picture = driver.find("sizes");
        return picture ? picture->accessibleDescription() : QString();
    }

    static QString firstHeading(WindowDriver& driver)
    {
        const QList<TableView*> tables = driver.window().findChildren<TableView*>();
        const TableView* shown = *std::ranges::find_if(tables, &QWidget::isVisible);
        const Cell& heading = RowModel::cellAt(shown->model()->index(0, 0));
        return heading.text + ": " + heading.note;
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = {"stuck-expansion", "growing-tikv"}, .period = 300ms}));
    }

    void init() { m_sandbox.audit().forget(); }

    void showsTheStuckClaimFirstWithItsStagesAndSizes()
    {
        const QString markup = "<b>Require</b> file system resize of volume on node";
        const auto event = fixtures::eventAbout(m_incident.get(), "Normal", "FileSystemResizeRequired",
                                                QString(markup).remove("<b>").remove("</b>"));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(event));
        WindowDriver driver(m_sandbox.kubeconfig());
        QVERIFY(driver.goTo("expansions"));
        QVERIFY(driver.waitForText("no container of pod polar-cn-0 mounts it"));
        TIDEWATCH_CONTAINS(driver.currentRow(),
                           "Not mounted | data-polar-cn-0 | 20Gi → 21Gi | unknown | the file system");
        TIDEWATCH_CONTAINS(pictureOf(driver), "Requested: done. Disk grown: done. File system grown: stuck for ");
        TIDEWATCH_CONTAINS(pictureOf(driver), "Owner wants: 21Gi. Request: 21Gi. Volume: 21Gi. Capacity: 20Gi");
        for (const char* part : {"limit of 30 minutes", "FileSystemResizeRequired", "Container cn mounts log"})
            QVERIFY(driver.waitForText(part));
        TIDEWATCH_CONTAINS(firstHeading(driver),
                           "analytics/polar · cn · data: 0 of 1 done · operation polar-expand-cn: Running");
        QVERIFY(!driver.find("restart-pod"));
        QVERIFY(driver.waitUntil([&] { return driver.find<TableView>()->verticalScrollBar()->value() == 0; }));
        driver.screenshot("expansions");

        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(event, fixtures::Manifest().set("message", markup)));
        QVERIFY(driver.waitForText(markup));
    }

    void cancelWritesNothingBeforeAndRemovesTheHelperAfter()
    {
        const Paused kubelet(m_sandbox, "kubelet");
        WindowDriver driver(m_sandbox.kubeconfig(), m_incident.ns);
        QVERIFY(driver.goTo("expansions"));
        QVERIFY(driver.review(Action::MountOnce));
        driver.screenshot("expansions-mount-once");
        QVERIFY(driver.click("dismiss"));
        QVERIFY(driver.waitUntil([&] { return !driver.dialog(); }));
        QCOMPARE(m_incident.writes(), "");

        QVERIFY(driver.review(Action::MountOnce));
        QVERIFY(driver.confirm());
        TIDEWATCH_EVENTUALLY(!m_incident.pod(m_helper).isEmpty());
        QVERIFY(driver.click("stop"));
        QCOMPARE(driver.waitForOutcome(), "stopped");
        QVERIFY(m_incident.pod(m_helper).isEmpty());
    }

    void mountingOnceTakesTheOperationToSucceed()
    {
        WindowDriver driver(m_sandbox.kubeconfig(), m_incident.ns);
        QVERIFY(driver.goTo("expansions"));
        QVERIFY(driver.selectRow(m_incident.name));
        QCOMPARE(driver.fix(Action::MountOnce), "done");
        QCOMPARE(m_incident.writes(), u"create pods analytics/%1; delete pods analytics/%1"_s.arg(m_helper));
        QVERIFY(driver.waitForText("Operation polar-expand-cn is in phase Succeed at 1/1"));
        TIDEWATCH_CONTAINS(driver.currentRow(), "Settled | data-polar-cn-0 | 21Gi");
    }

    void aLeftoverHelperIsOfferedForRemoval()
    {
        const QString name = expansion::helperName("gone");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::pod("crashed", name).annotate("tidewatch/helper-for", "gone")));
        WindowDriver driver(m_sandbox.kubeconfig(), u"crashed"_s);
        QVERIFY(driver.goTo("expansions"));
        QVERIFY(driver.selectRow(name, "Abandoned"));
        QCOMPARE(driver.fix(Action::RemoveHelper), "done");
        QCOMPARE(m_incident.writes(), "delete pods crashed/" + name);
    }

    void growsTikvFromTheNewSizeToTheLastRestart()
    {
        const LiveClaim tikv{m_sandbox, "warehouse", "tikv-stock-tikv-0"};
        WindowDriver driver(m_sandbox.kubeconfig(), tikv.ns);
        QVERIFY(driver.goTo("expansions"));
        QVERIFY(driver.selectRow(tikv.name, "Settled"));
        driver.screenshot("expansions-settled");
        QVERIFY(driver.click("set-size"));
        QVERIFY(driver.type("size", "200GB"));
        driver.press(Qt::Key_Return);
        QVERIFY(driver.waitForText("Write 200Gi (powers of 1024) or 200G") && !driver.find("confirm")->isEnabled());
        driver.screenshot("expansions-no-size");
        QVERIFY(driver.type("size", "200Gi"));
        driver.press(Qt::Key_Return);
        QVERIFY(driver.waitForText("PVC tikv-stock-tikv-2 grows from 100Gi to 200Gi"));
        driver.screenshot("expansions-set-size");
        QVERIFY(driver.confirm(tikv.name));
        QCOMPARE(driver.waitForOutcome(), "done");
        QVERIFY(driver.click("dismiss"));

        QVERIFY(driver.selectRow("tikv-stock-tikv-2", "the request"));
        QVERIFY(driver.waitForText("queued behind tikv-stock-tikv-0"));
        driver.screenshot("expansions-queued");
        QVERIFY(driver.selectRow(tikv.name, "Needs restart"));
        driver.screenshot("expansions-needs-restart");
        QVERIFY(driver.review(Action::RollingRestart));
        QVERIFY(driver.choose("timeout", "15 minutes"));
        QVERIFY(driver.waitForText("expires after 15 minutes"));
        driver.screenshot("expansions-rolling");
        {
            const Paused tidbOperator(m_sandbox, "tidb-operator");
            QVERIFY(driver.confirm("stock"));
            TIDEWATCH_EVENTUALLY(tikv.pod("stock-tikv-0").has("metadata.annotations"));
            QVERIFY(driver.waitForText("move leadership away from stock-tikv-0") && driver.waitForText("Step 2 of 4"));
            driver.screenshot("expansions-restarting");
            QVERIFY(driver.click("pause"));
        }
        // Everything is ready for the second member, and only the pause holds it back.
        TIDEWATCH_EVENTUALLY(LiveClaim{m_sandbox, tikv.ns, "tikv-stock-tikv-1"}.get().has("status.conditions"));
        QVERIFY(driver.waitForText("Pod stock-tikv-0 is back"));
        QVERIFY(m_sandbox.standIn("tidb-operator").awaitPasses(5));
        QVERIFY(!tikv.writes().contains("stock-tikv-1"));
        TIDEWATCH_CONTAINS(firstHeading(driver), "TiKV: 1 of 3 done");
        driver.screenshot("expansions-paused");
        QVERIFY(driver.click("pause"));

        qsizetype mostAway = 0;
        TIDEWATCH_EVENTUALLY([&] {
            const QList<fixtures::Manifest> pods
                = sandbox::matching(m_sandbox.api().list("Pod", tikv.ns), {{"app.kubernetes.io/component", "tikv"}});
            mostAway = std::max(mostAway, 3 - qsizetype(std::ranges::count_if(pods, sandbox::isReady)));
            return LiveClaim{m_sandbox, tikv.ns, "tikv-stock-tikv-2"}.capacity() == "200Gi";
        }());
        QVERIFY(mostAway <= 1);
        QCOMPARE(driver.waitForOutcome(), "done");
        QCOMPARE(tikv.writes().remove("warehouse/"),
                 "patch tidbclusters stock; patch pods stock-tikv-0; patch pods stock-tikv-1; patch pods stock-tikv-2");
        QVERIFY(driver.click("dismiss"));
        QVERIFY(driver.selectRow("tikv-stock-tikv-2", "Settled | tikv-stock-tikv-2 | 200Gi"));
    }
};

TIDEWATCH_TEST(ExpansionsTest)

} // namespace tidewatch::testing

#include "expansions_test.moc"
