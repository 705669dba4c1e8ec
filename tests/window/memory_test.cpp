#include "tests/support/files.h"
#include "tests/window/driver.h"
#include "ui/window/window_memory.h"

#include <QHeaderView>
#include <QLineEdit>

namespace tidewatch::testing {

class MemoryTest : public QObject {
    Q_OBJECT

    const QByteArray m_sample = fileContent(QStringLiteral(TIDEWATCH_SOURCE_DIR "/tests/window/window-v1.json"));

    static TableView* clusterTableOf(WindowDriver& driver)
    {
        return driver.window().findChild<Page*>(u"clusters"_s)->findChild<TableView*>(u"table"_s);
    }

private slots:
    void init() { QFile::remove(windowMemoryPath()); }

    void columnsFilterAndSizeOutlastTheWindow()
    {
        {
            WindowDriver driver({});
            QHeaderView* header = clusterTableOf(driver)->header();
            header->moveSection(2, 1);
            header->resizeSection(2, 222);
            header->setSortIndicator(4, Qt::DescendingOrder);
            driver.window().resize(1100, 600);
            QVERIFY(driver.type(u"filter"_s, u"shop"_s) && driver.window().close());
        }
        QCOMPARE(MainWindow({}).height(), 600);
        WindowDriver driver({});
        const TableView::Arrangement columns = clusterTableOf(driver)->arrangement();
        QCOMPARE(columns.order.mid(0, 3), (QStringList{"Health", "Namespace", "Cluster"}));
        QCOMPARE(columns.widths.value("Namespace"), 222);
        QVERIFY(columns.sortedBy == "Version" && columns.descending);
        QCOMPARE(driver.find<QLineEdit>(u"filter"_s)->text(), u"shop"_s);
    }

    void aRestoredFilterIsAnnouncedUntilItIsChanged()
    {
        QVERIFY(storeFile(windowMemoryPath(), m_sample));
        WindowDriver driver({});
        QVERIFY(driver.waitForText(u"The filter “shop” is still on from last time"_s));
        QVERIFY(driver.click(u"restoredFilterButton"_s));
        QVERIFY(driver.find<QLineEdit>(u"filter"_s)->text().isEmpty() && !driver.find(u"restoredFilter"_s));
    }

    void readsVersionOneAndPassesOverColumnsThatAreGone()
    {
        QVERIFY(storeFile(windowMemoryPath(), m_sample));
        QCOMPARE(loadWindowMemory().contexts.names, (QStringList{"prod", "staging"}));
        WindowDriver driver({});
        const TableView::Arrangement columns = clusterTableOf(driver)->arrangement();
        QCOMPARE(columns.order.mid(0, 3), (QStringList{"Health", "Age", "Cluster"}));
        QCOMPARE(columns.order.size(), clusterTableOf(driver)->header()->count());
        QCOMPARE(columns.widths, (QMap<QString, int>{{"Cluster", 240}}));
    }

    void theWidthOfAColumnThatWasOnlyHiddenIsPassedOver()
    {
        QVERIFY(storeFile(windowMemoryPath(),
                          QByteArray(m_sample).replace("\"Gone\": 90", "\"Version\": 0, \"Health\": 40")));
        WindowDriver driver({});
        QCOMPARE(clusterTableOf(driver)->arrangement().widths, (QMap<QString, int>{{"Cluster", 240}}));
    }

    void aNewerFileIsIgnoredAndLeftAlone()
    {
        const QByteArray newer = QByteArray(m_sample).replace("\"version\": 1", "\"version\": 2");
        QVERIFY(storeFile(windowMemoryPath(), newer));
        WindowDriver driver({});
        QVERIFY(driver.find<QLineEdit>(u"filter"_s)->text().isEmpty() && driver.window().close());
        QCOMPARE(fileContent(windowMemoryPath()), newer);
    }
};

TIDEWATCH_TEST(MemoryTest)

} // namespace tidewatch::testing

#include "memory_test.moc"
