#include "tests/sandbox/sandbox.h"
#include "tests/window/driver.h"
#include "ui/churn/churn_graph.h"

#include <QMenu>
#include <QMimeData>

using namespace tidewatch;

class TestChurnPage : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start(
            {.scenes = {"flapping-service", "empty-patches"}, .crds = sandbox::Crds::OnlyTidb, .period = 3s}));
    }

    void aFlatPagePointsToTheAuditLogAndADroppedLogIsRanked()
    {
        testing::WindowDriver driver(m_sandbox.kubeconfig(), u"search"_s);
        QVERIFY(driver.goTo("churn"));
        QVERIFY(driver.waitForText("Empty and rejected writes are invisible here"));
        driver.screenshot("churn-empty");

        m_sandbox.audit().flush();
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(m_sandbox.auditLog())});
        QDragEnterEvent enter(QPoint(), Qt::CopyAction, &files, Qt::LeftButton, {});
        QDropEvent drop({}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&driver.window(), &enter);
        QCoreApplication::sendEvent(&driver.window(), &drop);
        QVERIFY(driver.waitForText("Empty patch"));
        QVERIFY2(driver.rows().value(0).contains(m_sandbox.standIn("helm-operator").user())
                     || driver.rows().value(0).contains("Empty patch"),
                 qPrintable(driver.rows().join(u'\n')));
        driver.screenshot("audit-log");
    }

    void theFightCanBeSteppedThroughMutedAndFixed()
    {
        testing::WindowDriver driver(m_sandbox.kubeconfig(), u"payments"_s);
        QVERIFY(driver.goTo("churn"));
        QVERIFY(driver.selectRow("ledger-tidb", "Fight"));
        QVERIFY(driver.waitForText("twice, "));
        QVERIFY(driver.waitUntil([&] { return driver.find<ChurnGraph>()->currentChange() >= 9; }));

        auto* graph = driver.find<ChurnGraph>();
        const qsizetype clicked = graph->currentChange() - 3;
        QTest::mouseClick(graph, Qt::LeftButton, {}, graph->positionOf(clicked).toPoint());
        QCOMPARE(graph->currentChange(), clicked);
        QStringList moves;
        for (int step = 0; step < 3; ++step) {
            QVERIFY(driver.waitForText("+ "));
            moves << (driver.text().contains("+ absent")            ? "stripped"
                          : driver.text().contains("+ \"default\"") ? "put back"
                                                                    : "?");
            QTest::keyClick(graph, Qt::Key_Right);
        }
        QVERIFY2(moves[0] == moves[2] && moves.contains("stripped") && moves.contains("put back"),
                 qPrintable(moves.join(", ")));
        driver.screenshot("churn");

        const auto apart = [&] { return graph->positionOf(clicked + 2).x() - graph->positionOf(clicked).x(); };
        const double before = apart();
        QVERIFY(driver.click("zoom-in"));
        QVERIFY(apart() > 2 * before);
        QVERIFY(driver.click("follow"));

        for (const QString state : {"Muted", "Fight"}) {
            QVERIFY(driver.click("mute"));
            auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
            QVERIFY(menu);
            QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(menu->actions().first()).center());
            QVERIFY(driver.selectRow("ledger-tidb", state));
        }

        // Between two passes, the plan cannot catch the Service in the instant when its key is stripped.
        sandbox::Runner& tidbOperator = m_sandbox.standIn("tidb-operator");
        tidbOperator.pause();
        m_sandbox.standIn("metallb").step();
        QCOMPARE(driver.fix(Action::DeclareInCluster), "done");
        tidbOperator.resume();
        QVERIFY(driver.selectRow("ledger-tidb", "Normal"));
        const auto churn = driver.window().state().parts["payments"]->detailsOf<ChurnDetail>();
        for (const auto& detail : churn)
            QCOMPARE(std::ranges::count(detail->writers, "unknown remover", &Writer::name), 0);
        driver.screenshot("churn-fixed");
    }

private:
    sandbox::Sandbox m_sandbox;
};

TIDEWATCH_TEST(TestChurnPage)
#include "churn_page_test.moc"
