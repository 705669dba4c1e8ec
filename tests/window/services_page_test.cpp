#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/window/driver.h"
#include "ui/widgets/table_view.h"

#include <QFileDialog>
#include <QHeaderView>

namespace tidewatch::testing {

class ServicesPageTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

    fixtures::Manifest liveService(const QString& ns, const QString& name)
    {
        return m_sandbox.api().get("Service", ns, name);
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = {"flapping-service", "blocked-service"},
                                             .realPrograms = sandbox::realProgramsFolder(),
                                             .realVersions = {"tidb-operator-1.5"}}));
    }

    void init() { m_sandbox.audit().forget(); }

    void theRefusalStandsBesideTheGuiltyField()
    {
        WindowDriver driver(m_sandbox.kubeconfig());
        QVERIFY(driver.goTo("services"));
        QVERIFY(driver.selectRow("carts-tidb", "Blocked"));
        QVERIFY(driver.waitForText("may not change once set"));
        QVERIFY(!driver.text().contains("healthCheckNodePort"));
        driver.screenshot("services");
        // A Service with nothing to compare hides two columns. That is not the user's choice of their widths.
        driver.window().resize(1280, 720);
        QVERIFY(driver.selectRow("kubernetes", "Not compared") && driver.selectRow("carts-tidb", "Blocked"));
        const auto* fields = driver.find<TableView>("fields");
        QVERIFY(fields->arrangement().widths.isEmpty());
        for (int column = 0; column < fields->header()->count(); ++column)
            QVERIFY(fields->isColumnHidden(column)
                    || fields->columnWidth(column) >= fields->header()->sectionSizeHint(column));
        driver.screenshot("services-1280");
        driver.window().resize(1440, 900);

        QVERIFY(driver.click("foldFields"));
        QVERIFY(driver.waitForText("Allocated | spec.healthCheckNodePort"));
        driver.screenshot("services-unfolded");
        QVERIFY(driver.click("foldFields"));

        QVERIFY(driver.click("saveManifest"));
        auto* chooser = driver.window().findChild<QFileDialog*>();
        QVERIFY(chooser);
        QFile saved(m_sandbox.filePath("separate.yaml"));
        emit chooser->fileSelected(saved.fileName());
        chooser->reject();
        QVERIFY(saved.open(QIODevice::ReadOnly));
        QVERIFY(saved.readAll().contains("carts-tidb-external"));
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void theBlockedServiceIsFixedByClicks()
    {
        WindowDriver driver(m_sandbox.kubeconfig(), "checkout");
        QVERIFY(driver.goTo("services"));
        QVERIFY(driver.selectRow("carts-tidb", "Blocked"));
        QVERIFY(!driver.find("declare-in-cluster"));
        QVERIFY(driver.review(Action::UnmanageService));
        QVERIFY(driver.waitForText("--action manage-service"));
        QVERIFY(!driver.find("releaseVolume"));
        driver.screenshot("services-unmanage");
        driver.press(Qt::Key_Escape);
        QVERIFY(driver.waitUntil([&] { return !driver.dialog(); }));
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());

        QCOMPARE(driver.fix(Action::UnmanageService, "carts-tidb"), "done");
        QCOMPARE(m_sandbox.auditedWrites().summaries(), {"patch tidbclusters checkout/carts"});
        QVERIFY(driver.waitForText("no longer declares it"));
        TIDEWATCH_EVENTUALLY(m_sandbox.api().get("StatefulSet", "checkout", "carts-tidb").number("status.readyReplicas")
                             == 3);
    }

    void whatWaitsIsShownAndTakesTheTypedName()
    {
        if (m_sandbox.cast().contains("tidb-operator"))
            QSKIP("A real operator cannot be told to leave a cluster alone.");
        fixtures::Estate estate = fixtures::tidbCluster(
            {.ns = "backlog", .pd = 1, .service = QJsonObject{{"type", "LoadBalancer"}}, .retiredTikv = {3}});
        estate.edit("Service", "db-tidb").set("spec.loadBalancerClass", "example.com/nlb");
        estate.edit("TidbCluster", "db")
            .annotate(sandbox::ignoredAnnotation, "true")
            .set("spec.tidb.service.labels.team", "sql")
            .set("spec.tidb.replicas", 3)
            .set("spec.tidb.version", "v9.0.0")
            .set("spec.enablePVReclaim", true);
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));

        WindowDriver driver(m_sandbox.kubeconfig(), "backlog");
        QVERIFY(driver.goTo("clusters"));
        QVERIFY(driver.waitForText("Upgrading TiDB from v8.5.1 to v9.0.0"));
        driver.screenshot("clusters-pending");
        QVERIFY(driver.goTo("services") && driver.selectRow("db-tidb", "Blocked"));
        QVERIFY(driver.review(Action::UnmanageService));
        QVERIFY(driver.waitForText("The operator starts destroying PVC tikv-db-tikv-3"));
        driver.screenshot("services-releases");
        QVERIFY(!driver.find("typedName") && !driver.find("confirm")->isEnabled());
        QVERIFY(driver.click("releaseVolume") && driver.waitForPlan());
        QVERIFY(!driver.find("confirm")->isEnabled());
        QVERIFY(driver.confirm("db-tidb"));
        QCOMPARE(driver.waitForOutcome(), "done");
    }

    void theFlappingServiceIsFixedByClicks()
    {
        WindowDriver driver(m_sandbox.kubeconfig(), "payments");
        QVERIFY(driver.goTo("services"));
        QVERIFY(driver.selectRow("ledger-tidb", "Contested"));
        QVERIFY(driver.waitForText("MetalLB puts it back"));
        driver.screenshot("services-contested");

        // The finding stays while the key is away.
        sandbox::Runner& tidbOperator = m_sandbox.standIn("tidb-operator");
        const int passes = tidbOperator.passes();
        bool flickered = false;
        QVERIFY(driver.waitUntil([&] {
            flickered = flickered || !driver.currentRow().contains("Contested");
            return tidbOperator.passes() > passes + 3;
        }));
        QVERIFY(!flickered);

        // A fix that reads the Service in that instant is refused.
        tidbOperator.pause();
        TIDEWATCH_EVENTUALLY(liveService("payments", "ledger-tidb").map("metadata.annotations").size() == 2);
        const QString outcome = driver.fix(Action::DeclareInCluster, "ledger-tidb");
        tidbOperator.resume();
        QCOMPARE(outcome, "done");
        QCOMPARE(m_sandbox.auditedWrites().summaries(), {"patch tidbclusters payments/ledger"});
        QVERIFY(driver.waitForText("Service ledger-tidb agrees with TidbCluster ledger."));

        QVERIFY(tidbOperator.awaitPasses(2));
        const QString still = liveService("payments", "ledger-tidb").resourceVersion();
        for (int pass = 0; pass < 10; ++pass)
            tidbOperator.step();
        QCOMPARE(liveService("payments", "ledger-tidb").resourceVersion(), still);
    }

    void anEditedSelectorIsRestoredOnlyWithTheRiskAccepted()
    {
        fixtures::Manifest web = fixtures::declaredService("edits", "web");
        web.annotate("kubectl.kubernetes.io/last-applied-configuration", fixtures::compactJson(web.json()));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(web.set("spec.selector.app", "green").annotate("note", "<b>plain</b>")));

        WindowDriver driver(m_sandbox.kubeconfig(), "edits");
        QVERIFY(driver.goTo("services"));
        QVERIFY(driver.selectRow("web", "Edited"));
        QVERIFY(driver.waitForText("<b>plain</b>"));
        driver.screenshot("services-edited");
        QVERIFY(driver.review(Action::RestoreFields));
        QVERIFY(driver.waitForText("moved traffic on purpose"));
        QVERIFY(driver.click("acceptRisk"));
        QVERIFY(driver.waitForPlan());
        QVERIFY(driver.confirm("web"));
        QCOMPARE(driver.waitForOutcome(), "done");
        QCOMPARE(liveService("edits", "web").text("spec.selector.app"), "web");
    }

    void aPageOutOfSightCatchesUpWhenItIsShown()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::service("unseen", "first")));
        WindowDriver driver(m_sandbox.kubeconfig(), "unseen");
        QVERIFY(driver.goTo("services") && driver.selectRow("first") && driver.goTo("clusters"));

        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::service("unseen", "second")));
        const ObjectRef second{"Service", "unseen", "second"};
        QVERIFY(driver.waitUntil([&] { return driver.window().canReveal(second); }));
        QVERIFY(!driver.window().canReveal({"Service", "unseen", "third"}));
        QVERIFY(driver.goTo("services"));
        QCOMPARE(driver.rows().size(), 2);
        QVERIFY(driver.currentRow().contains("first"));
    }

    void aHelmServiceShowsItsOwnersUntilHelmIsAskedFor()
    {
        TIDEWATCH_VERIFY_OK(
            m_sandbox.create(fixtures::service("charts", "web").annotate("meta.helm.sh/release-name", "shop")));
        WindowDriver driver(m_sandbox.kubeconfig(), "charts");
        QVERIFY(driver.goTo("services"));
        QVERIFY(driver.selectRow("web", "Not compared"));
        QVERIFY(driver.waitForText("reads only if you ask"));
        QVERIFY(driver.waitForText("spec.sessionAffinity"));
        driver.screenshot("services-no-baseline");
        QVERIFY(driver.click("readHelm"));
        QVERIFY(driver.waitForText("no Secret in charts holds a deployed revision"));
    }
};

TIDEWATCH_TEST(ServicesPageTest)

} // namespace tidewatch::testing

#include "services_page_test.moc"
