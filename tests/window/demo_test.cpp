#include "tests/sandbox/sandbox.h"
#include "tests/sandbox/scene.h"
#include "tests/window/driver.h"

namespace tidewatch::testing {

class TestDemo : public QObject {
    Q_OBJECT
private slots:
    void everySceneShowsOnItsPage()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        sandbox::Sandbox demo;
        TIDEWATCH_VERIFY_OK(demo.start({.scenes = sandbox::scenes().keys(), .period = 4s}));
        WindowDriver driver(demo.kubeconfig());

        const std::tuple<PageId, QString, QString> expected[] = {
            {PageId::Services, "carts-tidb", "Blocked"},
            {PageId::Churn, "ledger-tidb", "Fight"},
            {PageId::Expansions, "data-polar-cn-0", "Not mounted"},
            {PageId::Claims, "tikv-history-tikv-3", "Safe"},
            {PageId::Clusters, "invoices", "Degraded"},
        };
        for (const auto& [page, name, verdict] : expected) {
            QVERIFY(driver.goTo(page));
            QVERIFY(driver.selectRow(name, verdict));
        }
        driver.screenshot("demo");
    }
};

TIDEWATCH_TEST(TestDemo)

} // namespace tidewatch::testing

#include "demo_test.moc"
