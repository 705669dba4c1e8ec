#pragma once

#include "tests/expansion/situation.h"
#include "tests/support/suite.h"

// Tables whose rows say what a planner writes in a situation, and some words of its plan or its refusal.
namespace tidewatch::testing {

inline void planColumns()
{
    QTest::addColumn<Situation>("situation");
    QTest::addColumn<ActionRequest>("request");
    QTest::addColumn<QString>("writes");
    QTest::addColumn<QString>("words");
}

inline void planRow(const char* name, const Situation& situation, const ActionRequest& request, const QString& writes,
                    const char* words = "")
{
    QTest::newRow(name) << situation << request << writes << QString(words);
}

inline void checkPlan()
{
    QFETCH(Situation, situation);
    QFETCH(ActionRequest, request);
    QFETCH(QString, writes);
    QFETCH(QString, words);
    const Result<Plan> plan = situation.plan(request);
    QVERIFY2(writesOf(plan) == writes, qPrintable(writesOf(plan) + u'\n' + wordsOf(plan)));
    TIDEWATCH_CONTAINS(wordsOf(plan), words);
}

} // namespace tidewatch::testing
