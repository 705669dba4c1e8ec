#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/archives.h"
#include "tests/support/files.h"
#include "tests/support/replays.h"
#include "tests/window/driver.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QSlider>
#include <QTabBar>

namespace tidewatch::testing {

class TestReplay : public QObject {
    Q_OBJECT

    const fixtures::Estate m_estate = fixtures::infrastructure() + fixtures::tidbCluster({.retiredTikv = {3}});
    ScratchFiles m_files;
    const QString m_noKubeconfig = m_files.nextPath();

    static bool chooseFile(WindowDriver& driver, const QString& command, const QString& path)
    {
        if (!driver.pickFromMenu(command) || !driver.type("fileNameEdit", path))
            return false;
        static_cast<QDialog*>(driver.window().findChild<QFileDialog*>())->accept();
        return driver.waitUntil([&] { return !driver.window().findChild<QFileDialog*>(); });
    }

    static void drop(WindowDriver& driver, const QString& path)
    {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(path)});
        QDragEnterEvent enter(QPoint(300, 300), Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent dropped({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&driver.window(), &enter);
        QCoreApplication::sendEvent(&driver.window(), &dropped);
    }

private slots:
    void linksWorkBeforeTheirPagesAreFilled()
    {
        WindowDriver driver({}, {.session = {.from = {.paths = {demoRecording}}}, .view = "churn"});
        QVERIFY(driver.click("link:ledger"));
        QVERIFY(driver.currentRow().contains("| ledger | payments |"));
    }

    void theFirstRunOffersTheDemo()
    {
        qputenv("KUBECONFIG", m_noKubeconfig.toUtf8());
        WindowDriver driver({});
        QVERIFY(driver.waitForText("No kubeconfig found"));
        driver.screenshot("first-run");
        QVERIFY(driver.click("demo"));
        QVERIFY(driver.waitForText("stand-in operators"));
        const std::tuple<QString, QString, QString> expected[] = {
            {"clusters", "invoices", "Degraded"},
            {"services", "carts-tidb", "Blocked"},
            {"expansions", "data-polar-cn-0", "Not mounted"},
            {"claims", "tikv-history-tikv-3", "Safe"},
            {"churn", "ledger-tidb", "Fight"},
        };
        for (const auto& [page, name, verdict] : expected) {
            QVERIFY(driver.goTo(page));
            QVERIFY(driver.selectRow(name, verdict));
        }
        driver.screenshot("recording");
        QVERIFY(driver.text().contains("Demo recording"));
        QVERIFY(!driver.text().split(u'\n').contains("Live"));
        auto* tabs = driver.find<QTabBar>();
        QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(1).center());
        QVERIFY(driver.waitForText("helm-operator"));

        QVERIFY(driver.click("goLive"));
        QVERIFY(driver.waitForText("No kubeconfig found"));
        QVERIFY(!driver.find("playback"));
    }

    void theSliderMovesThroughTime()
    {
        const QString path = m_files.nextPath();
        ScriptedRecording recording(path, m_estate);
        recording.wait(30s);
        recording.change(fixtures::pod("shop", "rescue", {"tikv-db-tikv-3"}));
        recording.wait(30s);
        recording.finish();

        WindowDriver driver(m_noKubeconfig);
        QVERIFY(chooseFile(driver, "Open a recording or dump…", path));
        QVERIFY(driver.goTo("claims"));
        QVERIFY(driver.waitForText("1:00 of 1:00"));
        QVERIFY(!driver.rows().join(u'\n').contains("Safe"));

        auto* slider = driver.find<QSlider>("time");
        QTest::mouseClick(slider, Qt::LeftButton, {}, {slider->width() / 4, slider->height() / 2});
        QVERIFY(driver.selectRow("tikv-db-tikv-3", "Safe"));
        QVERIFY(std::chrono::abs(driver.window().state().now() - (fixturesNow() + 15s)) < 2s);
        QTest::keyClick(slider, Qt::Key_Home);
        QVERIFY(driver.waitForText(formatTime(fixturesNow())));
        QCOMPARE(driver.window().whyActionsAreOff(), whyFilesTakeNoActions());
        QVERIFY(driver.waitForText("read from a file"));
        driver.screenshot("recording-claims");

        QVERIFY(driver.choose("speed", "100×"));
        QVERIFY(driver.click("play"));
        QVERIFY(driver.waitForText("1:00 of 1:00"));
        QVERIFY(!driver.rows().join(u'\n').contains("Safe"));
    }

    void agesAreThoseOfTheFile()
    {
        WindowDriver driver(m_noKubeconfig,
                            {.session = {.from = {{m_files.save(m_estate.bytes())}, fixturesNow() + 240h}}});
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.selectRow("db", "40d")); // a month old when it was dumped
    }

    void aDroppedDumpOpens()
    {
        WindowDriver driver(m_noKubeconfig);
        drop(driver, m_files.save(m_estate.bytes()));
        QVERIFY(driver.goTo("claims"));
        QVERIFY(driver.selectRow("tikv-db-tikv-3", "Hold"));
        QVERIFY(driver.waitForText("not in the dump"));
        QVERIFY(!driver.find("time"));
        driver.screenshot("dump");

        drop(driver, m_files.save(m_estate.bytes().first(5000)));
        QVERIFY(driver.waitForText("the file was cut off"));
        driver.screenshot("dump-refused");
    }

    void aBundleOpensAsAnArchiveOrAFolder()
    {
        WindowDriver driver(m_noKubeconfig);
        drop(driver,
             m_files.save(archiveOf({{"b/all.json", m_estate.bytes()}, {"b/README", "From Monday"}}, "tar.gz")));
        QVERIFY(driver.goTo("claims"));
        QVERIFY(driver.selectRow("tikv-db-tikv-3", "Hold"));
        QVERIFY(driver.waitForText("Skipped 1 file with no objects"));
        driver.screenshot("bundle");

        const QString folder = m_files.nextPath();
        const fixtures::Estate other = fixtures::infrastructure() + fixtures::tidbCluster({.retiredTikv = {4}});
        QVERIFY(storeFile(folder + "/shop/all.json", other.bytes()));
        QVERIFY(chooseFile(driver, "Open a folder of dumps…", folder));
        QVERIFY(driver.selectRow("tikv-db-tikv-4", "Hold"));
    }

    void recordsOpensAndGoesBack()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        sandbox::Sandbox cluster;
        TIDEWATCH_VERIFY_OK(cluster.start());
        TIDEWATCH_VERIFY_OK(cluster.create(m_estate));
        WindowDriver driver(cluster.kubeconfig());
        QVERIFY(driver.goTo("services"));
        QVERIFY(chooseFile(driver, "Record…", m_files.nextPath()));
        QVERIFY(driver.waitForText(", 0 changes"));
        TIDEWATCH_VERIFY_OK(cluster.api().create(fixtures::declaredService("shop", "during")));
        QVERIFY(driver.waitForText(", 1 change"));
        driver.screenshot("record");
        QVERIFY(driver.click("stopRecording"));
        TIDEWATCH_VERIFY_OK(cluster.api().create(fixtures::declaredService("shop", "after")));

        const auto holds = [&](const QString& name) {
            return driver.window().state().snapshot.find({"Service", "shop", name}) != nullptr;
        };
        QVERIFY(driver.click("openRecording"));
        QVERIFY(driver.waitForText("From the recording"));
        QVERIFY(holds("during") && !holds("after"));
        QVERIFY(!driver.text().contains("cut off"));

        QVERIFY(driver.click("goLive"));
        QVERIFY(driver.waitUntil([&] { return holds("after"); }));
        QCOMPARE(driver.window().whyActionsAreOff(), QString());
    }
};

TIDEWATCH_TEST(TestReplay)

} // namespace tidewatch::testing

#include "replay_test.moc"
