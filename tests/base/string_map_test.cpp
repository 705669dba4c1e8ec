#include "core/base/json.h"
#include "core/base/packed_bytes.h"
#include "tests/support/suite.h"

#include <random>

using namespace tidewatch;

/// The compact forms in which records keep their text.
class TestStringMap : public QObject {
    Q_OBJECT

    JsonParser m_parser;

    StringMap mapIn(const char* json) { return m_parser.parse(json)->textMap(); }

private slots:
    void behavesAsAQMapDoes()
    {
        std::mt19937 random(5);
        StringMap map;
        QMap<QString, QString> expected;
        for (int round = 0; round < 2000; ++round) {
            const StringMap before = map;
            const QMap<QString, QString> expectedBefore = expected;
            const QString key = QString::number(random() % 12);
            const QString value = QString::number(random() % 3);
            if (random() % 3 == 0) {
                map.remove(key);
                expected.remove(key);
            } else {
                map.insert(StringMap{{key, value}});
                expected.insert(key, value);
            }
            QCOMPARE(map.keys(), expected.keys());
            QCOMPARE(map.values(), expected.values());
            QCOMPARE(map.value(key, "none"), expected.value(key, "none"));
            QCOMPARE(map == before, expected == expectedBefore);
            QCOMPARE(before.values(), expectedBefore.values());
        }
    }

    void readsKeysInAnyOrderAndTheLastOfTwins()
    {
        QVERIFY(mapIn(R"({"b":"1","a":"2","b":"3","c":null})") == StringMap({{"a", "2"}, {"b", "3"}, {"c", ""}}));
        QVERIFY(mapIn("[1]").isEmpty());
    }

    void sharesAnEntryButNotItsChange()
    {
        StringMap first = mapIn(R"({"app":"db","pod":"0"})");
        const StringMap second = mapIn(R"({"app":"db","pod":"1"})");
        QVERIFY(*first.begin() == *second.begin());
        first.insert("app", "web");
        QCOMPARE(second.value("app"), "db");
    }

    void textBeyondAsciiIsNeverTakenForOtherText()
    {
        // The first one's characters are the second one's bytes.
        QCOMPARE(mapIn(R"({"a":"\u00c3\u00a9","b":"\u00e9"})").values(), QStringList({u"\u00c3\u00a9"_s, u"\u00e9"_s}));
    }

    void packedBytesComeBackWhole()
    {
        std::mt19937 random(5);
        QByteArray noise(100'000, '\0');
        std::ranges::generate(noise, [&] { return char(random()); });
        for (const QByteArray& bytes : {QByteArray(), "{}"_ba, QByteArray(3'000'000, 'x'), noise})
            QVERIFY(PackedBytes(bytes).unpacked() == bytes);
        QVERIFY(PackedBytes().unpacked().isEmpty());
    }
};

TIDEWATCH_TEST(TestStringMap)
#include "string_map_test.moc"
