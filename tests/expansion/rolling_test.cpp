#include "core/actions/planning.h"
#include "tests/expansion/plan_rows.h"
#include "tests/expansion/rolling_world.h"

namespace tidewatch::testing {
namespace {

const ActionRequest rollRequest{.action = Action::RollingRestart};
constexpr int ticksPerStep = 30;

Readiness readinessIn(const Step& step, const Snapshot& snapshot, Time now)
{
    return step.ready({.request = rollRequest, .snapshot = snapshot, .now = now});
}

/// Follows one step as the executor does. False if the plan stops there.
bool followStep(const Step& step, RollingWorld& world)
{
    bool sent = false;
    for (int tick = 0; tick < ticksPerStep; ++tick) {
        world.tick();
        if (!sent) {
            const Readiness::State readiness = readinessIn(step, world.snapshot(), world.now()).state;
            if (readiness == Readiness::State::Stop || readiness == Readiness::State::Skip)
                return readiness == Readiness::State::Skip;
            sent = readiness == Readiness::State::Go;
            if (sent)
                world.apply(step.write);
            continue;
        }
        const Progress::State progress = step.done(world.snapshot(), world.now()).state;
        if (progress == Progress::State::Done)
            return true;
        if (progress == Progress::State::Failed)
            break;
        world.actOnRequests();
    }
    if (sent && step.cleanup)
        world.withdraw(step.cleanup->write);
    return false;
}

Situation allGrown(Situation situation, const QString& claimStem)
{
    for (int ordinal = 2; ordinal >= 0; --ordinal)
        situation = situation.about(claimStem + QString::number(ordinal)).diskGrown("200Gi");
    return situation;
}

} // namespace

class RollingTest : public QObject {
    Q_OBJECT
private slots:
    void plans_data()
    {
        planColumns();
        const Situation raised = Situation::tidb().cluster("spec.tikv.requests.storage", "200Gi");
        const Situation tikv = raised.diskGrown("200Gi");
        const Situation pd = Situation::tidb().cluster("spec.pd.requests.storage", "200Gi").about("pd-db-pd-0");
        const Situation mysql = allGrown(Situation::kubeBlocks(), "data-orders-mysql-");
        const QString inOrder = "evict-leader db-tikv-0; evict-leader db-tikv-1; evict-leader db-tikv-2";
        planRow("queued members are included", tikv, rollRequest, inOrder, "stops at the first");
        planRow("any PVC of the component names it", tikv.about("tikv-db-tikv-2"), rollRequest, inOrder);
        planRow("finished members are left alone",
                raised.settledAt("200Gi", "200Gi").about("tikv-db-tikv-1").diskGrown("200Gi"), rollRequest,
                "evict-leader db-tikv-1; evict-leader db-tikv-2");
        planRow("the PD leader goes last", allGrown(pd, "pd-db-pd-"), rollRequest,
                "pd-transfer-leader db-pd-1; pd-transfer-leader db-pd-2; pd-transfer-leader db-pd-0",
                "db-pd-0 (the leader)");
        planRow("unless the others queue behind it", pd.diskGrown("200Gi"), rollRequest,
                "pd-transfer-leader db-pd-0; pd-transfer-leader db-pd-1; pd-transfer-leader db-pd-2", "cannot go last");
        planRow("KubeBlocks followers first", mysql, rollRequest,
                "evict orders-mysql-1; evict orders-mysql-2; evict orders-mysql-0",
                "orders-mysql-2 loses what is in its emptyDir");
        planRow("a member that is away goes first", mysql.unready("orders-mysql-2"), rollRequest,
                "evict orders-mysql-2; evict orders-mysql-1; evict orders-mysql-0");
        planRow("a failing PVC is left out", mysql.about("data-orders-mysql-1").condition("NodeResizeError"),
                rollRequest, "evict orders-mysql-2; evict orders-mysql-0", "would not finish data-orders-mysql-1");
        planRow("two are away", mysql.unready("orders-mysql-1").unready("orders-mysql-2"), rollRequest, "refused",
                "is not Ready");
        planRow("two are away, accepted", mysql.unready("orders-mysql-1").unready("orders-mysql-2"),
                {.action = Action::RollingRestart, .acceptRisk = true},
                "evict orders-mysql-1; evict orders-mysql-2; evict orders-mysql-0", "one that is not down also until");
        planRow("a later member could not come back",
                mysql
                    .with(fixtures::asLocal(mysql.estate().get("PersistentVolume", "pv-shop-data-orders-mysql-2"),
                                            "node-2"))
                    .set("Node", "node-2", "spec.unschedulable", true),
                rollRequest, "refused", "cordoned");
        planRow("a queued member is away", tikv.unready("db-tikv-2"), rollRequest, "refused", "db-tikv-2 is not Ready");
        planRow("nothing shows that a restart is needed", raised.diskGrown("200Gi", 1min), rollRequest, "refused",
                "in-progress");
        planRow("done already", Situation::tidb(), rollRequest, "nothing");
    }
    void plans() { checkPlan(); }

    void severalRestartsTakeTheNameOfTheDatabase()
    {
        const Situation tikv = allGrown(Situation::tidb(), "tikv-db-tikv-");
        QCOMPARE(makePlan(tikv.input(rollRequest))->confirmation, "db");
        QCOMPARE(makePlan(tikv.input({.action = Action::RestartPod}))->confirmation, "tikv-db-tikv-0");
    }

    void anInterruptedRollNeedsNoNewWait()
    {
        const Situation raised = Situation::tidb().cluster("spec.tikv.requests.storage", "200Gi");
        const Plan first = *raised.diskGrown("200Gi").plan(rollRequest);
        PlanInput input
            = raised.settledAt("200Gi", "200Gi").about("tikv-db-tikv-1").diskGrown("200Gi", 1s).input(rollRequest);
        QCOMPARE(writesOf(makePlan(input)), "refused");
        input.journal = {{.request = raised.input(rollRequest).request,
                          .memo = first.memo,
                          .steps = {{.state = JournalStep::State::Observed}, {}},
                          .outcome = Outcome{Outcome::Kind::Stopped}}};
        QCOMPARE(writesOf(makePlan(input)), "evict-leader db-tikv-1; evict-leader db-tikv-2");
    }

    void eachMemberIsCheckedAgain()
    {
        const Situation mysql = allGrown(Situation::kubeBlocks(), "data-orders-mysql-").about("data-orders-mysql-2");
        const Step second = mysql.plan(rollRequest)->steps.at(1);
        const auto stateIn = [&](const Situation& situation) {
            return readinessIn(second, situation.snapshot(), fixtureTime()).state;
        };
        using State = Readiness::State;
        QCOMPARE(stateIn(mysql), State::Go);
        QCOMPARE(stateIn(mysql.unready("orders-mysql-1")), State::Wait);
        QCOMPARE(stateIn(mysql.settledAt("200Gi", "20Gi")), State::Wait);
        QCOMPARE(stateIn(mysql.settledAt("200Gi", "200Gi")), State::Skip);
        QCOMPARE(stateIn(mysql.condition("NodeResizeError")), State::Stop);
        QCOMPARE(stateIn(mysql.pod("orders-mysql-2", "metadata.uid", "another")), State::Stop);
        QCOMPARE(stateIn(mysql.pod("orders-mysql-2", "metadata.labels[kubeblocks.io/role]", "leader")), State::Stop);
        QCOMPARE(stateIn(mysql.claim("metadata.deletionTimestamp", fixtures::ago(1s))), State::Stop);
    }

    void aStatusFromBeforeTheRestartIsNotBelieved()
    {
        const Situation tikv = allGrown(Situation::tidb(), "tikv-db-tikv-");
        const Step second = tikv.plan(rollRequest)->steps.at(1);
        const Situation justBack = tikv.pod("db-tikv-0", "metadata.creationTimestamp", fixtures::ago(9s))
                                       .pod("db-tikv-0", "status.conditions[0].lastTransitionTime", fixtures::ago(5s));
        QCOMPARE(readinessIn(second, justBack.snapshot(), fixtureTime()).state, Readiness::State::Wait);
        QCOMPARE(readinessIn(second, justBack.snapshot(), fixtureTime() + 51s).state, Readiness::State::Go);
        const Situation reported = justBack.cluster("status.tikv.stores.101.lastTransitionTime", fixtures::ago(2s));
        QCOMPARE(readinessIn(second, reported.snapshot(), fixtureTime()).state, Readiness::State::Go);
    }

    void neverTakesAMemberDownWhileAnotherIsAway_data()
    {
        QTest::addColumn<RollingWorld::Flavour>("flavour");
        QTest::newRow("TiKV") << RollingWorld::Flavour::Tikv;
        QTest::newRow("PD") << RollingWorld::Flavour::Pd;
        QTest::newRow("KubeBlocks") << RollingWorld::Flavour::KubeBlocks;
        QTest::newRow("StatefulSet") << RollingWorld::Flavour::StatefulSet;
    }
    void neverTakesAMemberDownWhileAnotherIsAway()
    {
        QFETCH(RollingWorld::Flavour, flavour);
        constexpr quint32 runs = 100;
        quint32 completed = 0;
        for (quint32 seed = 1; seed <= runs; ++seed) {
            RollingWorld world(flavour, seed);
            const Result<Plan> plan = world.start().plan(rollRequest);
            QVERIFY2(plan, qPrintable(wordsOf(plan)));
            const bool finished
                = std::ranges::all_of(plan->steps, [&](const Step& step) { return followStep(step, world); });
            // A request that was left armed would fire now.
            for (int tick = 0; tick < 10; ++tick) {
                world.tick();
                world.actOnRequests();
            }
            QVERIFY2(world.violations().isEmpty(),
                     qPrintable(u"seed %1: %2"_s.arg(seed).arg(world.violations().join("; "))));
            QVERIFY2(!finished || world.isGrown(), qPrintable(u"seed %1 ended early"_s.arg(seed)));
            completed += finished ? 1 : 0;
        }
        QVERIFY2(completed >= 10 && completed <= runs - 10, qPrintable(u"%1 runs completed"_s.arg(completed)));
    }
};

TIDEWATCH_TEST(RollingTest)

} // namespace tidewatch::testing

#include "rolling_test.moc"
