#include "core/preferences/timeline_limits.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/files.h"
#include "tests/window/driver.h"
#include "ui/timeline/lanes_view.h"

#include <QFileDialog>

namespace tidewatch::testing {

/// A store that fills is grown, and the timeline tells of it afterwards. Each test builds on the one before.
class TimelinePageTest : public QObject {
    Q_OBJECT
    sandbox::Sandbox m_sandbox;

    sandbox::Reply setLogLevel(const QString& level)
    {
        return m_sandbox.api()
            .withAgent("kubectl-edit")
            .patch(m_sandbox.api().get("TidbCluster", "telemetry", "readings"),
                   fixtures::Manifest().set("spec.tidb.logLevel", level));
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = {"filling-store"}, .crds = sandbox::Crds::OnlyTidb}));
    }

    void aStoreThatFillsIsGrownFromItsFinding()
    {
        WindowDriver driver(m_sandbox.kubeconfig());
        QVERIFY(driver.goTo("timeline"));
        QVERIFY(driver.waitForText("When first seen: readings is healthy"));
        TIDEWATCH_VERIFY_OK(setLogLevel("debug"));
        QVERIFY(driver.waitForText("spec.tidb.logLevel set to \"debug\""));

        QVERIFY(driver.goTo("expansions"));
        QVERIFY(driver.waitUntil([&] { return driver.rows().join(u'\n').contains("Filling | tikv-readings-tikv-1"); }));
        QVERIFY(driver.selectRow("tikv-readings-tikv-1"));
        QVERIFY(driver.waitForText("fills in about 3 days"));
        driver.screenshot("disks");
        QVERIFY(driver.goTo("problems"));
        QVERIFY(driver.waitForText("Shortly before"));
        driver.screenshot("problems-disk");
        QCOMPARE(driver.fix(Action::SetSize, "tikv-readings-tikv-1"), "done");
        QVERIFY(driver.waitForText("Nothing is wrong"));
        QVERIFY(driver.goTo("timeline"));
        QVERIFY(driver.waitForText("Ended: disk-space"));
    }

    void theNextWindowHasTheWholeStoryAndTheGap()
    {
        TIDEWATCH_VERIFY_OK(setLogLevel("warn"));
        WindowDriver driver(m_sandbox.kubeconfig());
        QVERIFY(driver.goTo("timeline"));
        QVERIFY(driver.waitForText("While nothing was watching: spec.tidb.logLevel: \"debug\" → \"warn\""));
        for (const char* part : {"Nothing was watching for", "spec.tikv.requests.storage: \"500Gi\"", "Fix | "})
            QVERIFY2(driver.rows().join(u'\n').contains(part), part);

        auto* lanes = driver.find<LanesView>();
        QTest::mouseClick(lanes, Qt::LeftButton, {},
                          lanes->positionOf("telemetry/readings", localNow()) - QPoint(2, 0));
        QVERIFY(driver.selectRow("readings", "spec.tikv.requests.storage"));
        QVERIFY(driver.waitForText("− \"500Gi\""));
        driver.screenshot("timeline");

        const qsizetype all = driver.rows().size();
        const QPoint start = lanes->positionOf("telemetry/readings", Time());
        QTest::mousePress(lanes, Qt::LeftButton, {}, start);
        QTest::mouseMove(lanes, start + QPoint(40, 0));
        QTest::mouseRelease(lanes, Qt::LeftButton, {}, start + QPoint(40, 0));
        QVERIFY(driver.waitUntil([&] { return driver.rows().size() < all; }));
        QVERIFY(driver.click("showAll"));
        QVERIFY(driver.waitUntil([&] { return driver.rows().size() >= all; }));

        QTest::mouseClick(lanes, Qt::LeftButton, {}, QPoint(20, start.y()));
        QVERIFY(driver.click("exportDatabase"));
        auto* chooser = driver.window().findChild<QFileDialog*>();
        emit chooser->fileSelected(m_sandbox.filePath("hand-over.html"));
        chooser->reject();
        QVERIFY(fileContent(m_sandbox.filePath("hand-over.html")).contains("Nothing was watching for"));
    }

    void settingsSwitchItOffAndClearIt()
    {
        WindowDriver driver(m_sandbox.kubeconfig());
        QVERIFY(driver.goTo("timeline"));
        QVERIFY(driver.pickFromMenu("Settings…"));
        QVERIFY(driver.click("keepsTimeline") && driver.type("days", "0") && driver.click("save"));
        QVERIFY(driver.waitForText("whole numbers from 1"));
        driver.screenshot("settings-timeline");
        QVERIFY(driver.type("days", "3") && driver.click("save"));
        QCOMPARE(*loadTimelineLimits(), (TimelineLimits{.enabled = false, .days = 3}));
        QVERIFY(driver.waitForText("switched off in Settings"));

        QVERIFY(driver.pickFromMenu("Settings…"));
        QVERIFY(driver.click("clearTimeline") && driver.click("clearTimeline") && driver.click("save"));
        QVERIFY(driver.waitUntil([&] { return !driver.text().contains("spec.tidb.logLevel"); }));
        driver.screenshot("timeline-off");
    }
};

TIDEWATCH_TEST(TimelinePageTest)

} // namespace tidewatch::testing

#include "timeline_test.moc"
