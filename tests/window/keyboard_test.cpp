#include "tests/window/driver.h"
#include "ui/window/menu_bar.h"

namespace tidewatch::testing {

class KeyboardTest : public QObject {
    Q_OBJECT

    static QString pageOf(WindowDriver& driver) { return driver.window().currentPage()->objectName(); }
    static QList<MenuBar::Command> commandsOf(WindowDriver& driver) { return driver.find<MenuBar>()->commands(); }

private slots:
    void menusKeysAndJumpsRunTheSameCommands()
    {
        WindowDriver driver({});
        QVERIFY(driver.pickFromMenu(u"Journal"_s));
        QCOMPARE(pageOf(driver), u"journal"_s);
        driver.press(Qt::Key_2);
        QCOMPARE(pageOf(driver), u"services"_s);
        driver.press(Qt::Key_0); // there is no fleet
        QCOMPARE(pageOf(driver), u"services"_s);

        driver.press(Qt::Key_K, Qt::ControlModifier);
        QVERIFY(driver.type(u"jump"_s, u"no such thing"_s));
        driver.press(Qt::Key_Return);
        QVERIFY(driver.text().contains(u"Nothing in the open contexts"_s) && driver.type(u"jump"_s, u"EXPA"_s));
        driver.press(Qt::Key_Return);
        QCOMPARE(pageOf(driver), u"expansions"_s);
    }

    void everyCommandIsListedAndHasItsOwnKeys()
    {
        WindowDriver driver({});
        const QList<MenuBar::Command> commands = commandsOf(driver);
        driver.press(Qt::Key_Question);
        driver.screenshot(u"keys"_s);
        QStringList keys;
        for (const MenuBar::Command& command : commands) {
            const QStringList line = QStringList{QString(command.title).remove(u'…')} + command.keys;
            QVERIFY2(driver.text().contains(line.join(u'\n')), qPrintable(command.title));
            keys += command.keys;
        }
        QCOMPARE(keys.removeDuplicates(), 0);
    }

    void theDialogsAreAccessible()
    {
        WindowDriver driver({});
        QCOMPARE(driver.inaccessibleControls(), QStringList());
        for (const QString dialog : {"Settings…", "Keys", "Jump to…"}) {
            QVERIFY(driver.pickFromMenu(dialog) && !driver.find(u"filter"_s));
            QCOMPARE(driver.inaccessibleControls(), QStringList());
            driver.press(Qt::Key_Escape);
            QVERIFY(driver.find(u"filter"_s));
        }
    }
};

TIDEWATCH_TEST(KeyboardTest)

} // namespace tidewatch::testing

#include "keyboard_test.moc"
