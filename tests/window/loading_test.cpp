#include "tests/fixtures/tidb.h"
#include "tests/support/gateway.h"
#include "tests/window/driver.h"

namespace tidewatch::testing {

class LoadingTest : public QObject {
    Q_OBJECT

    static constexpr int namespaces = 30;
    sandbox::Sandbox m_sandbox;

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start());
        fixtures::Estate estate = fixtures::infrastructure() + fixtures::tidbCluster({.retiredTikv = {3}});
        for (int index = 0; index < namespaces; ++index)
            estate += fixtures::service("team-" + QString::number(index), "orders");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
    }

    void clustersAreNamedWhileTheirPodsAreReadAndNothingIsJudged()
    {
        Gateway gateway(m_sandbox);
        gateway.inject("^GET /api/v1/pods", {.kind = sandbox::Fault::Kind::Hang}, -1);
        WindowDriver driver(gateway.kubeconfig, {.view = "clusters"});
        QVERIFY(driver.waitForText("kinds read. Waiting for pods."));
        QVERIFY(driver.waitUntil([&] { return driver.rows().value(0).startsWith("Unknown | db | shop"); }));
        QVERIFY(!driver.window().whyActionsAreOff().isEmpty());
        QVERIFY(allFindings(driver.window().state().parts).isEmpty());
        driver.screenshot("loading-clusters");

        driver.press(Qt::Key_1);
        QVERIFY(driver.waitForText("Reading gateway"));
        QVERIFY(driver.rows().isEmpty());
        driver.screenshot("loading");
    }

    void everyNamespaceOfALargeUpdateReachesAPageThatWasOutOfSight()
    {
        WindowDriver driver(m_sandbox.kubeconfig());
        QVERIFY(driver.waitUntilLive());
        QVERIFY(driver.goTo("services"));
        QVERIFY(driver.waitUntil([&] { return driver.rows().filter("orders").size() == namespaces; }));

        QVERIFY(driver.goTo("clusters"));
        for (int index = 0; index < namespaces; ++index)
            TIDEWATCH_VERIFY_OK(m_sandbox.api().remove(fixtures::service("team-" + QString::number(index), "orders")));
        QVERIFY(driver.goTo("services"));
        QVERIFY(driver.waitUntil([&] { return driver.rows().filter("orders").isEmpty(); }));
        QVERIFY(!driver.rows().filter("db-tidb").isEmpty());
    }
};

TIDEWATCH_TEST(LoadingTest)

} // namespace tidewatch::testing

#include "loading_test.moc"
