#include "models/keyed_model.h"
#include "models/row_proxy.h"
#include "tests/support/suite.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>

#include <random>

namespace tidewatch {
namespace {

struct Disk {
    QString name;
    int size = 0;
    QString owner;
};

TableSpec<Disk> diskTable(bool grouped)
{
    TableSpec<Disk> spec{
        .key = &Disk::name,
        .object =
            [](const Disk& disk) {
                return ObjectRef{u"Disk"_s, {}, disk.name};
            },
        .columns = {{u"Size"_s, [](const Disk& disk) { return Cell::ranked(disk.size, QString::number(disk.size)); }},
                    {u"Name"_s, [](const Disk& disk) { return Cell::strong(disk.name); }}},
    };
    if (grouped) {
        spec.groupKey = &Disk::owner;
        spec.heading
            = [](const QList<Disk>& disks) { return Cell::strong(disks.first().owner, QString::number(disks.size())); };
    }
    return spec;
}

struct Table {
    explicit Table(bool grouped = false)
        : model(diskTable(grouped))
    {
        proxy.sort(0);
    }

    QStringList shown()
    {
        proxy.arrange();
        QStringList lines;
        for (int row = 0; row < proxy.rowCount(); ++row) {
            const QModelIndex index = proxy.index(row, 0);
            const Disk* disk = model.rowAt(index);
            lines += disk ? disk->name : index.data().toString() + u':';
        }
        return lines;
    }

    KeyedModel<Disk> model;
    RowProxy proxy{&model};
    QAbstractItemModelTester modelTester{&model};
    QAbstractItemModelTester proxyTester{&proxy};
    QSignalSpy inserted{&model, &RowModel::rowsInserted};
    QSignalSpy removed{&model, &RowModel::rowsRemoved};
    QSignalSpy changed{&model, &RowModel::dataChanged};
    QSignalSpy reset{&model, &RowModel::modelReset};
};

QStringList expectedOrder(QList<Disk> disks, bool grouped)
{
    std::ranges::sort(disks, {}, &Disk::size);
    QStringList lines;
    for (const Disk& first : std::as_const(disks)) {
        if (!grouped) {
            lines.append(first.name);
        } else if (!lines.contains(first.owner + u':')) {
            lines.append(first.owner + u':');
            for (const Disk& disk : std::as_const(disks)) {
                if (disk.owner == first.owner)
                    lines.append(disk.name);
            }
        }
    }
    return lines;
}

} // namespace

class KeyedModelTest : public QObject {
    Q_OBJECT

private slots:
    void signalsOnlyWhatDiffers()
    {
        Table table;
        table.model.replacePart("a", {{"one", 1}, {"two", 2}, {"three", 3}, {"four", 4}});
        table.model.replacePart("b", {{"other", 9}});
        table.inserted.clear();
        table.model.replacePart("b", {{"other", 9}});
        QCOMPARE(table.inserted.size() + table.removed.size() + table.changed.size(), 0);

        table.model.replacePart("a", {{"five", 5}, {"four", 0}, {"one", 1}});
        QCOMPARE(table.changed.size(), 1);
        QCOMPARE(table.inserted.size(), 1);
        QCOMPARE(table.removed.size(), 1);
        QCOMPARE(table.removed.first().mid(1), (QVariantList{1, 2}));
        QCOMPARE(table.shown(), (QStringList{"four", "one", "five", "other"}));
    }

    void aRowIsCurrentEvenWhereNoCellChanged()
    {
        Table table;
        table.model.replacePart("a", {{"one", 1, "before"}});
        table.model.replacePart("a", {{"one", 1, "after"}, {"one", 2, "duplicate"}});
        QCOMPARE(table.model.totalRows(), 1);
        QCOMPARE(table.model.rowAt(table.model.indexOfObject({"Disk", {}, "one", "any uid"}))->owner, u"after"_s);
    }

    void tiesReadInNaturalOrderEitherWay()
    {
        Table table;
        table.model.replacePart("a", {{"tikv-10", 1}, {"tikv-2", 1}, {"pd-0", 5}});
        QCOMPARE(table.shown(), (QStringList{"tikv-2", "tikv-10", "pd-0"}));
        table.proxy.sort(0, Qt::DescendingOrder);
        QCOMPARE(table.shown(), (QStringList{"pd-0", "tikv-2", "tikv-10"}));
    }

    void manyChangesMoveTheRowsOnceAndKeepWhatIsHeld()
    {
        Table table;
        table.model.replacePart("a", {{"one", 1}, {"two", 2}});
        table.model.replacePart("b", {{"three", 3}});
        table.proxy.arrange();
        const QPersistentModelIndex one = table.proxy.index(0, 1);
        const QPersistentModelIndex two = table.proxy.index(1, 1);
        const QSignalSpy laidOut(&table.proxy, &RowProxy::layoutChanged);

        table.model.replacePart("a", {{"one", 9}});
        table.model.replacePart("b", {{"three", 3}, {"four", 0}});
        QCOMPARE(two.data().toString(), u"two"_s); // it may still be painted
        QCOMPARE(table.shown(), (QStringList{"four", "three", "one"}));
        QCOMPARE(laidOut.size(), 1);
        QCOMPARE(one, table.proxy.index(2, 1));
        QVERIFY(!two.isValid());
    }

    void textsHaveOneOrder()
    {
        const QStringList sorted{"",      "9",   "10",   "db",  "db-1", "db-1-x", "db-2",
                                 "db-10", "db1", "db1a", "db2", "db10", "dba"};
        for (qsizetype first = 0; first < sorted.size(); ++first) {
            for (qsizetype second = 0; second < sorted.size(); ++second) {
                const int order = compareCells({sorted[first]}, {sorted[second]});
                QVERIFY2((order < 0) == (first < second) && (order > 0) == (first > second),
                         qPrintable(sorted[first] + ", " + sorted[second]));
            }
        }
    }

    void theFilterWantsEveryWordInARowOrItsHeading()
    {
        Table table(true);
        table.model.replacePart("a", {{"tikv-0", 1, "orders"}, {"pd-0", 2, "orders"}, {"tikv-1", 3, "ledger"}});
        table.proxy.setFilterWords(u" TIKV  ord"_s);
        QCOMPARE(table.shown(), (QStringList{"orders:", "tikv-0"}));
        table.proxy.setFilterWords(u".*"_s);
        QCOMPARE(table.shown(), QStringList());
    }

    void textStaysText()
    {
        Table table;
        table.model.replacePart("a", {{u"<b>x</b>\x1b[31m\u202e"_s, 1}});
        QCOMPARE(table.model.index(0, 1).data().toString(), u"<b>x</b>\\u001b[31m\\u202e"_s);
        QVERIFY(plainToolTip(u"<img src=x>"_s).contains(u"&lt;img src=x&gt;"_s));
    }

    void followsRandomUpdates_data()
    {
        QTest::addColumn<bool>("grouped");
        QTest::newRow("flat") << false;
        QTest::newRow("grouped") << true;
    }

    void followsRandomUpdates()
    {
        QFETCH(bool, grouped);
        Table table(grouped);
        std::mt19937 random(7);
        QMap<QString, QList<Disk>> parts;
        for (int round = 0; round < 150; ++round) {
            const int partNumber = int(random() % 3);
            const QString part = QString::number(partNumber);
            parts[part].clear();
            for (int index = 0; index < 6; ++index) {
                const int size
                    = int(random() % 4) * 100 + partNumber * 10 + index; // unique, so that there is one order
                if (random() % 3 != 0)
                    parts[part].append(
                        {part + u'-' + QString::number(index), size, part + QChar(u'a' + int(random() % 2))});
            }
            table.model.replacePart(part, parts[part]);

            const QList<Disk> all = parts["0"] + parts["1"] + parts["2"];
            QCOMPARE(table.shown(), expectedOrder(all, grouped));
            QCOMPARE(table.model.totalRows(), all.size());
        }
        QCOMPARE(table.reset.size(), 0);
    }
};

} // namespace tidewatch

using tidewatch::KeyedModelTest;
TIDEWATCH_TEST(KeyedModelTest)
#include "keyed_model_test.moc"
