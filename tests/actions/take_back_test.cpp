#include "core/actions/journal.h"
#include "core/preferences/context_marks.h"
#include "tests/actions/restarts.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <QDir>

#include <csignal>

namespace tidewatch::testing {

/// However a fix is broken off, its restart request does not stay armed.
class TakeBackTest : public QObject {
    Q_OBJECT

    RestartBench m_bench;

    bool isArmed() const
    {
        return !m_bench.sandbox.api()
                    .get("Pod", m_bench.ns, "db-tikv-0")
                    .annotationValue("tidb.pingcap.com/evict-leader")
                    .isEmpty();
    }
    std::unique_ptr<QProcess> startRestart(const QString& kubeconfig) const
    {
        return startPlugin(
            kubeconfig,
            {"fix", "pvc/tikv-db-tikv-0", "-n", m_bench.ns, "--action", "restart-pod", "--confirm", "tikv-db-tikv-0"});
    }
    static void sendSignal(const QProcess& process, int number) { ::kill(pid_t(process.processId()), number); }
    void verifyTakenBack(QProcess& process) const
    {
        const PluginRun run = finishPlugin(process);
        QVERIFY2(run.exitCode == 4, run.transcript());
        QVERIFY2(run.err.contains("Cleaned up: Withdraw the restart request"), run.transcript());
        QVERIFY(!isArmed());
        QVERIFY(!m_bench.hasLease("db"));
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.create(fixtures::infrastructure() + fixtures::tidbOperator()));
        m_bench.nextCase();
        fixtures::Estate estate = fixtures::tidbCluster({.ns = m_bench.ns, .tidb = 0});
        estate.edit("TidbCluster", "db").set("spec.tikv.requests.storage", "200Gi");
        fixtures::awaitNodeResize(estate, "tikv-db-tikv-0", "200Gi", 20min);
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.create(estate));
    }

    void cleanup()
    {
        QFile::remove(contextMarksPath());
        QDir().rmdir(journalPath());
    }

    void aSecondSignalDoesNotKill_data()
    {
        QTest::addColumn<int>("number");
        QTest::newRow("hang-up") << SIGHUP;
        QTest::newRow("Ctrl-C") << SIGINT;
    }
    void aSecondSignalDoesNotKill()
    {
        QFETCH(int, number);
        Gateway gateway(m_bench.sandbox);
        const auto inherited = std::signal(SIGHUP, SIG_DFL);
        const auto process = startRestart(gateway.kubeconfig);
        std::signal(SIGHUP, inherited);
        TIDEWATCH_EVENTUALLY(isArmed());
        process->closeReadChannel(QProcess::StandardOutput);
        gateway.inject("PATCH .*/pods/", sandbox::Fault::status(500, "etcd is busy"));
        sendSignal(*process, number);
        TIDEWATCH_EVENTUALLY(gateway.pendingFaults() == 0);
        sendSignal(*process, number);
        verifyTakenBack(*process);
    }

    void underNohupAHangUpStopsNothing()
    {
        Gateway gateway(m_bench.sandbox);
        const auto inherited = std::signal(SIGHUP, SIG_IGN);
        const auto process = startRestart(gateway.kubeconfig);
        std::signal(SIGHUP, inherited);
        TIDEWATCH_EVENTUALLY(isArmed());
        sendSignal(*process, SIGHUP);
        gateway.forgetRequests();
        TIDEWATCH_EVENTUALLY(gateway.requests("PATCH .*/leases/").size() >= 2 || !isArmed());
        QVERIFY(isArmed());
        sendSignal(*process, SIGTERM);
        verifyTakenBack(*process);
    }

    void readOnlyModeDoesNotHoldItUp()
    {
        const auto process = startRestart(m_bench.sandbox.kubeconfig());
        TIDEWATCH_EVENTUALLY(isArmed());
        QVERIFY(changeContextMarks({{"sandbox", {true}}}));
        sendSignal(*process, SIGINT);
        verifyTakenBack(*process);
    }

    void aDestructionThatIsUnderWayIsNotCalledCancelled()
    {
        fixtures::Estate estate = fixtures::bound(fixtures::claim("doomed", "data", "20Gi"));
        estate.edit("PersistentVolume", estate.get("PersistentVolumeClaim", "data").text("spec.volumeName"))
            .set("spec.persistentVolumeReclaimPolicy", "Delete");
        TIDEWATCH_VERIFY_OK(m_bench.sandbox.create(estate));
        const auto process = startPlugin(m_bench.sandbox.kubeconfig(),
                                         {"fix", "pvc/data", "-n", "doomed", "--action", "delete-claim", "--grace", "0",
                                          "--release-volume", "--accept-risk", "--confirm", "data"});
        const auto claim = [this] { return m_bench.sandbox.api().get("PersistentVolumeClaim", "doomed", "data"); };
        TIDEWATCH_EVENTUALLY(process->state() == QProcess::NotRunning
                             || !claim().text("metadata.deletionTimestamp").isEmpty());
        process->terminate();
        const PluginRun run = finishPlugin(*process);
        QVERIFY2(run.exitCode == 4 && run.err.contains("too late to prevent") && !run.err.contains("Cancelled"),
                 run.transcript());
    }

    void anUnwritableJournalDoesNotHoldItUp()
    {
        const auto process = startRestart(m_bench.sandbox.kubeconfig());
        TIDEWATCH_EVENTUALLY(isArmed());
        TIDEWATCH_EVENTUALLY(QFile::remove(journalPath()) && QDir().mkdir(journalPath()));
        sendSignal(*process, SIGINT);
        verifyTakenBack(*process);
    }
};

TIDEWATCH_TEST(TakeBackTest)

} // namespace tidewatch::testing

#include "take_back_test.moc"
