#include "tests/sandbox/sandbox.h"
#include "tests/support/suite.h"

#include <csignal>

using namespace tidewatch;
using namespace tidewatch::sandbox;

class TestSandboxProgram : public QObject {
    Q_OBJECT

    struct Run {
        QTemporaryDir temp;
        QProcess process;

        explicit Run(const QStringList& arguments)
        {
            QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
            environment.insert("TMPDIR", temp.path());
            process.setProcessEnvironment(environment);
            process.start(TIDEWATCH_BIN_DIR "/tidewatch-sandbox", arguments);
        }

        // Its children are the processes that work in its folder.
        int children() const
        {
            int count = 0;
            for (const QString& id : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs))
                count += QFile::symLinkTarget("/proc/" + id + "/cwd").startsWith(temp.path()) ? 1 : 0;
            return count;
        }
    };

private slots:
    void initTestCase() { TIDEWATCH_REQUIRE_SANDBOX(); }

    void runsACommandAndReturnsItsExitCode()
    {
        Run run({"--scene", "empty-patches", "--", "sh", "-c",
                 R"(test -s "$KUBECONFIG" && grep -q indexer "$TIDEWATCH_AUDIT_LOG" && exit 7)"});
        QVERIFY(run.process.waitForFinished(-1));
        QVERIFY2(run.process.exitCode() == 7, run.process.readAllStandardError().constData());
        QCOMPARE(run.children(), 0);
        QVERIFY(QDir(run.temp.path()).isEmpty());
    }

    void namesTheScenesWhenOneIsMisspelt()
    {
        Run run({"--scene", "flaping"});
        QVERIFY(run.process.waitForFinished(-1));
        QCOMPARE(run.process.exitCode(), 2);
        QVERIFY(run.process.readAllStandardError().contains("flapping-service"));
    }

    void leavesNothingRunning_data()
    {
        QTest::addColumn<int>("number");
        QTest::addColumn<bool>("onceReady");
        QTest::newRow("SIGINT once ready") << SIGINT << true;
        QTest::newRow("SIGTERM while starting") << SIGTERM << false;
        QTest::newRow("SIGKILL while starting") << SIGKILL << false;
    }

    void leavesNothingRunning()
    {
        QFETCH(int, number);
        QFETCH(bool, onceReady);
        Run run({"--scene", "empty-patches"});
        TIDEWATCH_EVENTUALLY(run.children() >= 2 && (!onceReady || run.process.canReadLine()));
        if (onceReady)
            QVERIFY(run.process.readLine().startsWith("export KUBECONFIG="));
        QVERIFY(run.process.processId() > 0);
        kill(pid_t(run.process.processId()), number);
        QVERIFY(run.process.waitForFinished(-1));
        TIDEWATCH_EVENTUALLY(run.children() == 0);
        QCOMPARE(QDir(run.temp.path()).isEmpty(), number != SIGKILL);
    }
};

TIDEWATCH_TEST(TestSandboxProgram)
#include "program_test.moc"
