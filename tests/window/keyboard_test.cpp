#include "tests/window/driver.h"
#include "ui/window/menu_bar.h"

#include <QAbstractButton>
#include <QListWidget>

namespace tidewatch::testing {

class KeyboardTest : public QObject {
    Q_OBJECT

    static QString pageOf(WindowDriver& driver) { return driver.window().currentPage()->objectName(); }
    static QList<MenuBar::Command> commandsOf(WindowDriver& driver) { return driver.find<MenuBar>()->commands(); }

private slots:
    void menusKeysAndJumpsRunTheSameCommands()
    {
        WindowDriver driver({});
        QCOMPARE(pageOf(driver), u"problems"_s);
        QVERIFY(driver.pickFromMenu(u"Journal"_s));
        QCOMPARE(pageOf(driver), u"journal"_s);
        driver.press(Qt::Key_4);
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

    void jumpingFindsEveryCommandAndRunsOnlyThoseThatApply()
    {
        WindowDriver driver({});
        const QList<MenuBar::Command> commands = commandsOf(driver);
        driver.press(Qt::Key_K, Qt::ControlModifier);
        for (const MenuBar::Command& command : commands) {
            QVERIFY(driver.type(u"jump"_s, QString(command.title).remove(u'…')));
            QVERIFY2(!driver.find<QListWidget>()->findItems(command.title, Qt::MatchExactly).isEmpty(),
                     qPrintable(command.title));
        }
        QVERIFY(driver.type(u"jump"_s, u"stop recording"_s));
        driver.press(Qt::Key_Return);
        QVERIFY(driver.type(u"jump"_s, u"read-only"_s));
        driver.press(Qt::Key_Return);
        QVERIFY(driver.find<QAbstractButton>(u"readOnly"_s)->isChecked());
    }

    void everyViewOfTheReleaseStillOpens()
    {
        for (const QString view :
             {"clusters", "services", "churn", "expansions", "claims", "journal", "problems", "nodes"})
            QCOMPARE(MainWindow({.view = view}).currentPage()->objectName(), view);
        QCOMPARE(MainWindow({.view = "fleet"}).currentPage()->objectName(), u"problems"_s);
        QCOMPARE(MainWindow({.view = "fleet", .contexts = {"a", "b"}}).currentPage()->objectName(), u"fleet"_s);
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
