#include "tests/window/driver.h"

namespace tidewatch::testing {

class KeyboardTest : public QObject {
    Q_OBJECT

private slots:
    void menusAndKeysRunTheSameCommands()
    {
        WindowDriver driver(u"/nonexistent/kubeconfig"_s);
        QVERIFY(driver.pickFromMenu(u"Journal"_s));
        QVERIFY(driver.window().currentPage()->id() == PageId::Journal);
        driver.press(Qt::Key_2);
        QVERIFY(driver.window().currentPage()->id() == PageId::Services);

        driver.press(Qt::Key_Question);
        QVERIFY(driver.waitForText(u"Open a kubeconfig\nCtrl+O"_s));
        driver.screenshot(u"keys"_s);
    }
};

TIDEWATCH_TEST(KeyboardTest)

} // namespace tidewatch::testing

#include "keyboard_test.moc"
