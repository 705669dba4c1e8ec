#include "core/operators/catalogue.h"
#include "core/report/report.h"
#include "core/rules/analyzer.h"
#include "tests/sandbox/sandbox.h"
#include "tests/sandbox/scene.h"
#include "tests/support/plugin.h"
#include "tests/support/replays.h"
#include "tests/support/suite.h"

#include <QStandardPaths>

#include <csignal>

using namespace tidewatch;
using namespace tidewatch::testing;
using fixtures::Manifest;

/// Files made from a real API server, on which every scene of the demo plays.
class TestFilesOfLiveCluster : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    ScratchFiles m_files;

    QByteArray kubectl(const QStringList& arguments) const
    {
        QProcess process;
        process.start(sandbox::findProgram("kubectl"),
                      QStringList{"--kubeconfig", m_sandbox.kubeconfig(), "--cache-dir", m_sandbox.filePath("cache")}
                          + arguments);
        return finishPlugin(process).out.toUtf8();
    }

    void pauseStandIns(bool paused)
    {
        for (const sandbox::Scene& scene : sandbox::scenes()) {
            for (const QString& name : scene.standIns)
                paused ? m_sandbox.standIn(name).pause() : m_sandbox.standIn(name).resume();
        }
    }

    std::unique_ptr<QProcess> startRecording(const QString& path) const
    {
        auto process = startPlugin(m_sandbox.kubeconfig(), {"record", path, "-n", "payments"});
        const auto showsFight = [&] { return !verdictsIn(stateOfFiles({{path}})).filter("fight").isEmpty(); };
        return sandbox::waitUntil(showsFight) ? std::move(process) : nullptr;
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = sandbox::scenes().keys(), .period = 2s}));
    }

    void aRecordingSaysWhatTheLiveSessionSaid()
    {
        const QString path = m_files.nextPath();
        const auto writer = *replay::RecordingWriter::create(standardCatalogue(), path);
        State live;
        {
            Session session({.connection = {.kubeconfig = m_sandbox.kubeconfig()}, .recording = writer});
            TIDEWATCH_EVENTUALLY(verdictsIn(session.state()).contains("write-churn fight payments/ledger-tidb")
                                 && verdictsIn(session.state()).contains("service-blocked blocked checkout/carts-tidb")
                                 && session.state().unanswered == 0);
            // The recording's last moment is then the session's too, unless a stand-in wrote just now.
            const qint64 changes = writer->changes();
            TIDEWATCH_EVENTUALLY(writer->changes() > changes);
            pauseStandIns(true);
            TIDEWATCH_VERIFY_OK(m_sandbox.api().create(fixtures::declaredService("payments", "marker")));
            const auto hasCaughtUp = [&] {
                const ObjectPtr flapping = session.state().snapshot.find({"Service", "payments", "ledger-tidb"});
                return session.state().snapshot.find({"Service", "payments", "marker"})
                    && flapping->resourceVersion
                    == m_sandbox.api().get("Service", "payments", "ledger-tidb").resourceVersion();
            };
            TIDEWATCH_EVENTUALLY(hasCaughtUp());
            live = session.state();
        }
        QVERIFY(writer->finish());
        pauseStandIns(false);

        const State replayed = stateOfFiles({{path}});
        live.parts = analyze(live.snapshot, replayed.now());
        QVERIFY(verdictsIn(live).size() >= 7);
        QVERIFY(wordingOf(live).contains("may not change once set"));
        QCOMPARE(verdictsIn(replayed), verdictsIn(live));
        QCOMPARE(wordingOf(replayed).split(u'\n'), wordingOf(live).split(u'\n'));
        QVERIFY(replayed.snapshot.gaps().isEmpty());
    }

    void recordSavesNoSecretAndWritesNothing()
    {
        const Manifest pod = fixtures::pod("payments", "client")
                                 .set("spec.containers[0].env", fixtures::jsonArray(R"([{"name":"hunter2"}])"));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(
            {pod, Manifest("v1", "ConfigMap", "payments", "settings").set("data.password", "hunter2"),
             Manifest("v1", "Secret", "search", "indexer").label("owner", "helm").set("stringData.a", "hunter2")}));
        const QString path = m_files.nextPath();
        const PluginRun run = runPlugin(
            m_sandbox.kubeconfig(),
            {"record", path, "--for", "1s", "-A", "--helm", "--also-watch", "configmaps", "--also-watch", "secrets"});
        QVERIFY2(run.exitCode == 0, run.transcript());
        const QByteArray text = unpacked(path);
        QVERIFY(text.contains("\"name\":\"client\"") && text.contains("\"password\":\"withheld-"));
        for (const QByteArray& secret : {"hunter2"_ba, "hunter2"_ba.toBase64(), m_sandbox.token().toUtf8()})
            QVERIFY(!text.contains(secret));
        QCOMPARE(QFile::permissions(path) & (QFile::ReadGroup | QFile::ReadOther), QFile::Permissions());
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void forbiddenListsStayGaps()
    {
        const sandbox::Login user = m_sandbox.addUser(
            "no-pods", {sandbox::allow({"list", "watch"}, {"persistentvolumeclaims", "tidbclusters"})});
        const QString path = m_files.nextPath();
        QCOMPARE(runPlugin(user.kubeconfig, {"record", path, "--for", "0", "-n", "archive"}).exitCode, 0);
        const QJsonObject live = runPlugin(user.kubeconfig, {"scan", "-n", "archive", "-o", "json"}).json();
        QVERIFY(!live["gaps"].toArray().isEmpty());
        QCOMPARE(runPlugin({}, {"scan", "--from", path, "-o", "json"}).json()["gaps"], live["gaps"]);
    }

    void endsOnASignal_data()
    {
        QTest::addColumn<int>("signal");
        QTest::newRow("Ctrl+C ends the file") << SIGINT;
        QTest::newRow("a kill cuts it off") << SIGKILL;
    }
    void endsOnASignal()
    {
        QFETCH(int, signal);
        const QString path = m_files.nextPath();
        const std::unique_ptr<QProcess> process = startRecording(path);
        QVERIFY(process);
        kill(pid_t(process->processId()), signal);
        QCOMPARE(finishPlugin(*process).exitCode, signal == SIGINT ? 0 : -1);
        const PluginRun scan = runPlugin({}, {"scan", "--from", path, "-o", "json"});
        QCOMPARE(scan.finding("write-churn", "ledger-tidb")["verdict"].toString(), "fight");
        QCOMPARE(scan.err.contains("cut off"), signal == SIGKILL);
    }

    void aDumpGivesTheLiveVerdicts_data()
    {
        QTest::addColumn<QStringList>("flags");
        QTest::newRow("JSON") << QStringList{"-o", "json"};
        QTest::newRow("YAML with managedFields") << QStringList{"-o", "yaml", "--show-managed-fields"};
    }
    void aDumpGivesTheLiveVerdicts()
    {
        QFETCH(QStringList, flags);
        pauseStandIns(true);
        m_sandbox.standIn("metallb").step();
        const QString kinds = "all,pvc,pv,storageclasses,volumeattachments,nodes,events,tidbclusters,"
                              "clusters.apps.kubeblocks.io,instancesets,opsrequests";
        const State dumped = stateOfFiles(
            {.paths = {m_files.save(kubectl(QStringList{"get", kinds, "-A"} + flags))}, .wholeDump = true});
        const Session live({.connection = {.kubeconfig = m_sandbox.kubeconfig()}, .watch = false});
        TIDEWATCH_EVENTUALLY(live.state().connection.phase == Connection::Phase::Live);
        QVERIFY(verdictsIn(dumped).contains("orphaned-claim safe archive/tikv-history-tikv-3"));
        // Only a log tells that a crash is for lack of space, and only managedFields how long a change has waited.
        const auto comparable = [](const State& state) {
            QStringList lines = verdictsIn(state).replaceInStrings("disk-full", "crashing");
            lines.removeAll("stalled-change scale-out checkout/carts");
            lines.sort();
            return lines;
        };
        QCOMPARE(comparable(dumped), comparable(live.state()));
    }
};

TIDEWATCH_TEST(TestFilesOfLiveCluster)
#include "live_test.moc"
