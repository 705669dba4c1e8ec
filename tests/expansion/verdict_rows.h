#pragma once

#include "tests/expansion/situation.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

inline void verdictColumns()
{
    QTest::addColumn<Situation>("situation");
    QTest::addColumn<QString>("expected"); // the verdict, then the actions
    QTest::addColumn<QString>("words");
}

inline void verdictRow(const char* name, const Situation& situation, const char* expected, const char* words = "")
{
    QTest::newRow(name) << situation << QString(expected) << QString(words);
}

inline void checkVerdict()
{
    QFETCH(Situation, situation);
    QFETCH(QString, expected);
    QFETCH(QString, words);
    const std::optional<Finding> finding = situation.finding();
    QStringList actual{finding ? toString(finding->verdict) : u"none"_s};
    for (const Offer& offer : finding ? finding->actions : QList<Offer>())
        actual += QStringList{toString(offer.request.action)} + optionFlags(offer.consented());
    QCOMPARE(actual.join(u' '), expected);
    if (finding) {
        TIDEWATCH_CONTAINS(wordsOf(*finding), words);
        QVERIFY(!finding->advice.isEmpty());
    }
}

inline constexpr char resizeStatusPath[] = "status.allocatedResourceStatuses.storage";
inline const QJsonValue absentField = QJsonValue::Undefined;

} // namespace tidewatch::testing
