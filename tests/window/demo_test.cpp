#include "tests/sandbox/scene.h"
#include "tests/window/driver.h"
#include "tests/window/kubeconfigs.h"

#include <QApplication>
#include <QLabel>

namespace tidewatch::testing {

class TestDemo : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_demo;

    /// The object names of what the Tab key reaches, until it has been round.
    static QStringList tabStops(WindowDriver& driver)
    {
        QList<QWidget*> stops;
        QStringList names;
        for (driver.press(Qt::Key_Tab); !stops.contains(QApplication::focusWidget()); driver.press(Qt::Key_Tab)) {
            stops.append(QApplication::focusWidget());
            names.append(stops.last()->objectName());
        }
        return names;
    }

    /// A fix's button, or the start of the steps, with no scrolling.
    static bool showsNextStep(WindowDriver& driver)
    {
        return std::ranges::any_of(driver.window().currentPage()->findChildren<QWidget*>(), [](const QWidget* widget) {
            const auto* label = qobject_cast<const QLabel*>(widget);
            return (parseAction(widget->objectName()) || (label && label->text() == "What to do"))
                && !widget->visibleRegion().isEmpty();
        });
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_demo.start({.scenes = sandbox::scenes().keys(), .period = 4s}));
    }

    void cleanup() { qunsetenv("KUBECONFIG"); }

    void oneClickShowsTheCauseOfEachIncidentAndItsNextStep()
    {
        qputenv("KUBECONFIG", m_demo.kubeconfig().toLocal8Bit()); // so that the commands in the pictures name no file
        WindowDriver driver({});
        const std::tuple<QString, QString, QString> incidents[] = {
            {"tickets-tikv-1", "Disk full", "tickets-tikv-1"},
            {"carts-tidb", "Service blocked", "may not change"},
            {"ledger-tidb", "Service contested", "ledger-tidb"},
            {"data-polar-cn-0", "Resize: not mounted", "no container"},
            {"tikv-history-tikv-3", "Safe to delete", "was retired"},
            {"tikv-daily-tikv-3", "Waiting for space", "tikv-daily-tikv-3"},
            {"node-9", "Node not ready", "maps/tiles"},
            {"parcels-tikv-2", "Image not pulled", "v8.5.20"},
            {"routes", "Failover recoverable", "routes"},
        };
        for (const auto& [name, problem, cause] : incidents) {
            QVERIFY(driver.selectRow(name, problem));
            QVERIFY2(driver.find<QLabel>("sentence")->text().contains(cause), qPrintable(driver.text()));
            QVERIFY(driver.waitUntil([&] { return showsNextStep(driver); }, "the next step for " + name));
            QCOMPARE(driver.inaccessibleControls(), QStringList());
            driver.screenshot(name == "tickets-tikv-1" ? u"problems"_s : "problems-" + name);
        }

        QVERIFY(driver.goTo("nodes") && driver.selectRow("node-0", "Outage if drained"));
        driver.screenshot("nodes");
    }

    void everySceneShowsOnItsPageAndCanBeReachedByKeyboard()
    {
        WindowDriver driver(m_demo.kubeconfig());
        const std::tuple<QString, QString, QString, QString> expected[] = {
            {"services", "carts-tidb", "Blocked", "unmanage-service"},
            {"churn", "ledger-tidb", "Fight", "mute"},
            {"expansions", "data-polar-cn-0", "Not mounted", "mount-once"},
            {"claims", "tikv-history-tikv-3", "Safe", "delete-claim"},
            {"clusters", "invoices", "Degraded", "table"},
        };
        for (const auto& [page, name, verdict, control] : expected) {
            QVERIFY(driver.goTo(page));
            QVERIFY(driver.selectRow(name, verdict));
            driver.screenshot(page == "clusters" ? u"demo"_s : "demo-" + page);
            QCOMPARE(driver.inaccessibleControls(), QStringList());
            const QStringList stops = tabStops(driver);
            QVERIFY2(stops.contains(control) && stops.contains("contexts") && stops.contains("table"),
                     qPrintable(stops.join(u',')));
        }

        QVERIFY(driver.goTo("clusters"));
        driver.press(Qt::Key_S);
        QVERIFY(driver.rows().first().contains("| carts |"));
        driver.press(Qt::Key_R);
        QVERIFY(driver.rows().last().contains("| carts |"));
        QVERIFY(driver.pickFromMenu("Reset the columns") && driver.rows().first().contains("| invoices |"));
        const qsizetype clusters = driver.rows().size();
        QVERIFY(driver.type("filter", "invoices"));
        QVERIFY(driver.waitForText(u"The filter hides %1 of %2 rows"_s.arg(clusters - 1).arg(clusters)));
    }

    // Each context is one namespace of the same control plane.
    void theFleetShowsEveryContextWorstFirst()
    {
        const auto context = [this](const QString& name, const QString& ns) {
            return TestContext{name, m_demo.server(), {{"token", m_demo.token()}}, ns};
        };
        QVERIFY(changeContextMarks({{"prod-eu", {true, ContextColor::Red}},
                                    {"prod-us", {false, ContextColor::Orange}},
                                    {"staging", {false, ContextColor::Green}}}));
        WindowDriver driver(writeKubeconfig(m_demo,
                                            {context("prod-eu", "checkout"), context("prod-us", "billing"),
                                             context("staging", "archive"), context("analytics", "analytics")}),
                            {.contexts = {"prod-eu", "prod-us", "staging", "analytics"}});
        QVERIFY(driver.waitForText("4 contexts, all live") && driver.selectRow("Service blocked", "prod-eu"));
        QVERIFY(driver.rows().indexOf(driver.currentRow()) <= 1);
        QCOMPARE(driver.inaccessibleControls(), QStringList());
        driver.screenshot("problems-fleet");
        QVERIFY(driver.click("go:fleet") && driver.selectRow("invoices", "prod-us"));
        QCOMPARE(driver.inaccessibleControls(), QStringList());
        driver.screenshot("fleet");

        driver.press(Qt::Key_K, Qt::ControlModifier);
        QVERIFY(driver.type("jump", "tikv-3"));
        driver.screenshot("jump");
        driver.press(Qt::Key_Escape);
        QVERIFY(driver.click("go:problems") && driver.selectRow("Resize: not mounted", "analytics"));
        QVERIFY(driver.rowMenu("Show in Expansions").contains("Show in Expansions"));
        QCOMPARE(driver.page(), u"expansions"_s);
        QVERIFY(driver.currentRow().contains("data-polar-cn-0") && driver.find("mount-once"));
    }
};

TIDEWATCH_TEST(TestDemo)

} // namespace tidewatch::testing

#include "demo_test.moc"
