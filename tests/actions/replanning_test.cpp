#include "core/actions/planning.h"
#include "tests/support/suite.h"

using namespace tidewatch;

namespace {

Plan confirmedEviction()
{
    return {.confirmation = "data-0",
            .danger = Plan::Danger::Restarts,
            .verdict = Verdict::NeedsRestart,
            .steps = {{.write = {.verb = kube::Write::Verb::Evict, .target = {"Pod", "shop", "db-0", "u1"}}}},
            .consequences = {"Leaders are not moved first."}};
}

bool isCancelledBy(const std::function<void(Plan&)>& change)
{
    Plan current = confirmedEviction();
    change(current);
    return planDifference(confirmedEviction(), current).has_value();
}

} // namespace

class TestReplanning : public QObject {
    Q_OBJECT
private slots:
    void whatCancelsAConfirmedPlan_data()
    {
        QTest::addColumn<bool>("actual");
        QTest::addColumn<bool>("expected");
        QTest::newRow("nothing has changed") << isCancelledBy([](Plan&) {}) << false;
        QTest::newRow("another verdict") << isCancelledBy([](Plan& plan) { plan.verdict = Verdict::Failing; }) << true;
        QTest::newRow("another UID") << isCancelledBy([](Plan& plan) { plan.steps[0].write.target.uid = "u2"; })
                                     << true;
        QTest::newRow("a further step") << isCancelledBy([](Plan& plan) { plan.steps.append(Step()); }) << true;
        QTest::newRow("a greater danger")
            << isCancelledBy([](Plan& plan) { plan.danger = Plan::Danger::DestroysData; }) << true;
        QTest::newRow("a new risk with the same request")
            << isCancelledBy([](Plan& plan) { plan.consequences << "PD loses its quorum."; }) << true;
        QTest::newRow("a new loss with the same request")
            << isCancelledBy([](Plan& plan) { plan.irreversible << "An emptyDir is erased."; }) << true;
    }
    void whatCancelsAConfirmedPlan()
    {
        QFETCH(bool, actual);
        QTEST(actual, "expected");
    }
};

TIDEWATCH_TEST(TestReplanning)
#include "replanning_test.moc"
