#include "tests/support/gateway.h"
#include "tests/window/driver.h"

namespace tidewatch::testing {

class ClockTest : public QObject {
    Q_OBJECT
private slots:
    void aSkewedClockIsPointedOutUntilItIsRight()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        sandbox::Sandbox sandbox;
        TIDEWATCH_VERIFY_OK(sandbox.start({.crds = sandbox::Crds::None}));
        Gateway gateway(sandbox);
        gateway.skewClock(-630s);
        const WindowDriver user(gateway.kubeconfig);
        QVERIFY(user.waitForText("This machine's clock is 10 minutes off the server's."));
        user.screenshot("clock");

        gateway.skewClock({});
        gateway.breakWatches(sandbox::WatchFault::End);
        QVERIFY(user.waitUntil([&] { return !user.text().contains("This machine's clock"); }));
    }
};

TIDEWATCH_TEST(ClockTest)

} // namespace tidewatch::testing

#include "clock_test.moc"
