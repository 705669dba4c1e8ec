#include "core/actions/planning.h"
#include "tests/actions/restarts.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

/// One restart at a time in a database, whoever asks.
class LeaseTest : public QObject {
    Q_OBJECT

    RestartBench m_bench;

    /// Leaves the fix holding its Lease, with nothing else written.
    static bool pauseAfterLease(RunningFix& running)
    {
        const auto paused = std::make_shared<bool>();
        connect(&running.fix(), &Fix::stepChanged, &running.fix(),
                [paused](int, const StepStatus& status) { *paused |= status.state == StepStatus::State::Paused; });
        running.fix().setPaused(true);
        if (!running.awaitPlan())
            return false;
        running.confirm();
        return sandbox::waitUntil([&] { return *paused || running.hasEnded(); }) && *paused;
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.create(fixtures::infrastructure()));
    }

    void init()
    {
        m_bench.nextCase();
        TIDEWATCH_VERIFY_OK(m_bench.addStatefulSet("web"));
    }

    void isShownDryRunCheckedAndRemoved()
    {
        Session session(m_bench.options(m_bench.sandbox.kubeconfig()));
        RunningFix running(session, m_bench.restartOf("web-0"));
        QList<StepPreview> steps;
        connect(&running.fix(), &Fix::planned, &running.fix(), [&](const Preview& preview) { steps = preview.steps; });
        QVERIFY2(running.awaitPlan(), qPrintable(running.message()));
        QCOMPARE(steps.size(), 2);
        QVERIFY(steps.first().request.startsWith("POST " + m_bench.leasesPath()));
        QVERIFY(steps.first().dryRun == StepPreview::DryRun::Passed);
        QVERIFY(!m_bench.hasLease("web"));

        running.confirm();
        QVERIFY2(m_bench.evicts(running, "web-0"), qPrintable(running.message()));
        QStringList writes;
        for (const sandbox::AuditedWrite& write : m_bench.sandbox.auditedWrites().real)
            writes.append(write.summary().section(u' ', 0, 1));
        QCOMPARE(writes.last(), "delete leases");
        writes.removeDuplicates();
        QCOMPARE(writes, (QStringList{"create leases", "patch leases", "create pods/eviction", "delete leases"}));
        QVERIFY(!m_bench.hasLease("web"));
        QVERIFY2(running.message().contains("not taken back: Evict pod web-0"), qPrintable(running.message()));
    }

    void twoAtOnceThroughTwoAddressesEvictOneMember_data()
    {
        QTest::addColumn<bool>("shows");
        QTest::newRow("the eviction shows at once") << true;
        QTest::newRow("only the Lease can tell") << false;
    }
    void twoAtOnceThroughTwoAddressesEvictOneMember()
    {
        QFETCH(bool, shows);
        const QString eviction = "POST .*/eviction$";
        Gateway east(m_bench.sandbox);
        Gateway west(m_bench.sandbox);
        for (Gateway* gateway : {&east, &west}) {
            gateway->addLatency(100ms);
            if (!shows)
                gateway->inject(eviction, sandbox::Fault::status(201, "accepted"));
        }
        Session one(m_bench.options(east.kubeconfig));
        Session other(m_bench.options(west.kubeconfig));
        RunningFix first(one, m_bench.restartOf("web-0"));
        RunningFix second(other, m_bench.restartOf("web-1"));
        QVERIFY(first.awaitPlan() && second.awaitPlan());
        first.confirm();
        second.confirm();
        const auto evictions = [&] { return east.requests(eviction).size() + west.requests(eviction).size(); };
        TIDEWATCH_EVENTUALLY(evictions() > 1 || (evictions() == 1 && (first.hasEnded() || second.hasEnded())));
        first.fix().cancel();
        second.fix().cancel();
        QStringList outcomes{first.finish(), second.finish()};
        outcomes.sort();
        QCOMPARE(evictions(), 1);
        QCOMPARE(outcomes, (QStringList{"refused", "stopped"}));
        QVERIFY(!m_bench.hasLease("web"));
    }

    void theFactsAreReadOnceItIsHeld()
    {
        Gateway gateway(m_bench.sandbox);
        gateway.inject("POST .*/leases\\?fieldManager", {sandbox::Fault::Kind::Delay});
        Session session(m_bench.options(gateway.kubeconfig));
        RunningFix running(session, m_bench.restartOf("web-0"));
        QVERIFY(running.awaitPlan());
        running.confirm();
        TIDEWATCH_EVENTUALLY(gateway.heldAnswers() == 1);
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.api().remove(m_bench.sandbox.api().get("Pod", m_bench.ns, "web-1")));
        gateway.releaseAnswers();
        QVERIFY(!m_bench.evicts(running, "web-0"));
        QVERIFY2(running.message().contains("web-1"), qPrintable(running.message()));
        QVERIFY(!m_bench.hasLease("web"));
    }

    void aClockThatIsAheadRobsNoHolder()
    {
        TIDEWATCH_VERIFY_OK(m_bench.addStatefulSet("cache"));
        Gateway gateway(m_bench.sandbox);
        gateway.skewClock(1h);
        Session ahead(m_bench.options(gateway.kubeconfig));
        ActionRequest request = m_bench.restartOf("web-1");
        request.acceptRisk = true;
        RunningFix late(ahead, request);
        QVERIFY(late.awaitPlan());

        Session session(m_bench.options(m_bench.sandbox.kubeconfig()));
        RunningFix holder(session, m_bench.restartOf("web-0"));
        QVERIFY(pauseAfterLease(holder));
        late.confirm();
        QVERIFY(!m_bench.evicts(late, "web-1"));
        QVERIFY2(late.message().contains("Another fix is restarting"), qPrintable(late.message()));
        QVERIFY(!RunningFix(ahead, request).awaitPlan());

        RunningFix elsewhere(ahead, m_bench.restartOf("cache-0"));
        QVERIFY(elsewhere.awaitPlan());
        elsewhere.confirm();
        QVERIFY(m_bench.evicts(elsewhere, "cache-0"));
        holder.fix().setPaused(false);
        QVERIFY2(m_bench.evicts(holder, "web-0"), qPrintable(holder.message()));
    }

    void oneThatIsLeftBehindExpiresEvenIfItsClockWasAhead()
    {
        const auto lease = fixtures::Manifest("coordination.k8s.io/v1", "Lease", m_bench.ns, "tidewatch-restart-web")
                               .set("spec.holderIdentity", "killed")
                               .set("spec.leaseDurationSeconds", 1)
                               .set("spec.renewTime", "2999-01-01T00:00:00.000000Z")
                               .remove("metadata.resourceVersion");
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.api().send("POST", m_bench.leasesPath(), lease.bytes()));
        Session session(m_bench.options(m_bench.sandbox.kubeconfig()));
        RunningFix running(session, m_bench.restartOf("web-0"));
        QVERIFY2(running.awaitPlan(), qPrintable(running.message()));
        running.confirm();
        QVERIFY2(m_bench.evicts(running, "web-0"), qPrintable(running.message()));
        QVERIFY(!m_bench.hasLease("web"));
    }

    void whoHasLostItStops()
    {
        Session session(m_bench.options(m_bench.sandbox.kubeconfig()));
        RunningFix running(session, m_bench.restartOf("web-0"));
        QVERIFY(pauseAfterLease(running));
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.api().send("DELETE", m_bench.leasePath("web")));
        running.fix().setPaused(false);
        QVERIFY(!m_bench.evicts(running, "web-0"));
        QVERIFY2(running.message().contains("removed or taken over"), qPrintable(running.message()));
    }

    void aLostAnswerDoesNotLockItsOwnFixOut()
    {
        Gateway gateway(m_bench.sandbox);
        gateway.inject("POST .*/leases\\?fieldManager", {sandbox::Fault::Kind::LoseAnswer});
        Session session(m_bench.options(gateway.kubeconfig));
        RunningFix running(session, m_bench.restartOf("web-0"));
        QVERIFY(running.awaitPlan());
        running.confirm();
        QVERIFY2(m_bench.evicts(running, "web-0"), qPrintable(running.message()));
        QVERIFY(!m_bench.hasLease("web"));
    }

    void withoutTheRightItTakesAcceptRisk()
    {
        const sandbox::Login login = m_bench.sandbox.addUser(
            "dba", {sandbox::allow({"get", "list", "watch"}, {"*"}), sandbox::allow({"create"}, {"pods/eviction"})});
        Session session(m_bench.options(login.kubeconfig));
        ActionRequest request = m_bench.restartOf("web-0");
        RunningFix refused(session, request);
        QStringList lacking;
        connect(&refused.fix(), &Fix::planned, &refused.fix(),
                [&](const Preview& shown) { lacking = flagsFor(shown.lacking); });
        QCOMPARE(refused.confirmAndFinish(), "refused");
        QVERIFY2(refused.message().contains("leases.coordination.k8s.io"), qPrintable(refused.message()));
        QCOMPARE(lacking, QStringList{"--accept-risk"});

        request.acceptRisk = true;
        RunningFix accepted(session, request);
        QVERIFY2(accepted.awaitPlan(), qPrintable(accepted.message()));
        accepted.confirm();
        QVERIFY2(m_bench.evicts(accepted, "web-0"), qPrintable(accepted.message()));
    }
};

TIDEWATCH_TEST(LeaseTest)

} // namespace tidewatch::testing

#include "lease_test.moc"
