#include "tests/actions/restarts.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

/// What happens while the last re-read waits for a slow list must be seen, and the wait alone must stop nothing.
class FreshnessTest : public QObject {
    Q_OBJECT

    RestartBench m_bench;

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.create(fixtures::infrastructure()));
    }

    void aSlowAnswer_data()
    {
        QTest::addColumn<QString>("slow");
        QTest::addColumn<QString>("unwatchable");
        QTest::addColumn<bool>("memberDies");
        QTest::addColumn<QString>("refusal");
        const QString volumes = "/persistentvolumes\\?limit";
        const QString pods = "/pods\\?limit";
        QTest::newRow("volumes") << volumes << "" << false << "";
        QTest::newRow("volumes, and a member dies") << volumes << "" << true << "web-1";
        QTest::newRow("pods themselves, and a member dies") << pods << "" << true << "web-1";
        QTest::newRow("the Lease, and a member dies") << "PATCH .*/leases/"
                                                      << "" << true << "web-1";
        QTest::newRow("volumes, pods unwatched") << volumes << "pods" << false << "";
        QTest::newRow("volumes, pods unwatched, and a member dies") << volumes << "pods" << true << "web-1";
        QTest::newRow("pods, unwatched") << pods << "pods" << false << "may be out of date";
    }
    void aSlowAnswer()
    {
        QFETCH(QString, slow);
        QFETCH(QString, unwatchable);
        QFETCH(bool, memberDies);
        QFETCH(QString, refusal);
        m_bench.nextCase();
        TIDEWATCH_VERIFY_OK(m_bench.addStatefulSet("web"));
        Gateway gateway(m_bench.sandbox);
        Session session(m_bench.options(gateway.kubeconfig));
        RunningFix running(session, m_bench.restartOf("web-0"));
        QVERIFY2(running.awaitPlan(), qPrintable(running.message()));
        const auto blockWatch = [&] {
            if (!unwatchable.isEmpty())
                gateway.inject('/' + unwatchable + "\\?watch", sandbox::Fault::status(403, "no watch"), -1);
        };
        blockWatch();
        gateway.inject(slow, {sandbox::Fault::Kind::Delay}, -1);
        running.confirm();

        TIDEWATCH_EVENTUALLY(gateway.heldAnswers() > 0);
        QTest::qWait(1500); // for the other lists to be in
        if (memberDies) {
            const fixtures::Manifest pod = m_bench.sandbox.api().get("Pod", m_bench.ns, "web-1");
            TIDEWATCH_VERIFY_OK(m_bench.sandbox.api().patchStatus(pod, fixtures::asUnready(pod).map("status")));
        }
        QTest::qWait(2100); // longer than a fact may be old
        gateway.clearFaults();
        blockWatch();
        gateway.releaseAnswers();
        QVERIFY2(m_bench.evicts(running, "web-0") == refusal.isEmpty(), qPrintable(running.message()));
        QVERIFY2(running.message().contains(refusal), qPrintable(running.message()));
    }

    void aLongListOfVolumesIsReadAgainForTheWrite_data()
    {
        QTest::addColumn<bool>("changesUnseen");
        QTest::newRow("nothing changes") << false;
        QTest::newRow("the session's watch misses that the PVC's volume is gone") << true;
    }
    void aLongListOfVolumesIsReadAgainForTheWrite()
    {
        QFETCH(bool, changesUnseen);
        for (int number = 0; number < 510 && !changesUnseen; ++number)
            TIDEWATCH_VERIFY_OK(m_bench.sandbox.api().create(
                fixtures::volume(u"spare-%1"_s.arg(number)).remove("metadata.uid").remove("metadata.resourceVersion")));
        m_bench.nextCase();
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.create(fixtures::tidbOperator()
                                                   + fixtures::tidbCluster({.ns = m_bench.ns, .retiredTikv = {3}})));
        Gateway gateway(m_bench.sandbox);
        Session session(m_bench.options(gateway.kubeconfig));
        RunningFix running(
            session,
            {.action = Action::DeleteClaim, .target = {"PersistentVolumeClaim", m_bench.ns, "tikv-db-tikv-3"}});
        QVERIFY2(running.awaitPlan(), qPrintable(running.message()));
        const QString firstPage = "/persistentvolumes\\?limit=500$";
        QCOMPARE(gateway.requests(firstPage).size(), 1);
        if (changesUnseen) {
            TIDEWATCH_EVENTUALLY(gateway.breakWatches(sandbox::WatchFault::Silence, "/persistentvolumes\\?") == 1);
            const fixtures::Manifest volume = m_bench.sandbox.api().get(
                "PersistentVolume", {}, fixtures::volumeNameOf(m_bench.ns, "tikv-db-tikv-3"));
            TIDEWATCH_VERIFY_OK(m_bench.sandbox.api().remove(volume));
        }
        running.confirm();
        const auto deletes = [&] {
            return gateway.requests("^DELETE").size() > 1 && !m_bench.sandbox.auditedWrites().summaries().isEmpty();
        };
        TIDEWATCH_EVENTUALLY(running.hasEnded() || deletes());
        QVERIFY2(deletes() != changesUnseen, qPrintable(running.message()));
        QVERIFY(gateway.requests(firstPage).size() > 1);
    }
};

TIDEWATCH_TEST(FreshnessTest)

} // namespace tidewatch::testing

#include "freshness_test.moc"
