#include "core/operators/catalogue.h"
#include "core/session/fix.h"
#include "tests/fixtures/tidb.h"
#include "tests/sandbox/control_plane.h"
#include "tests/support/plugin.h"
#include "tests/support/replays.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;
using fixtures::Manifest;

class TestPlayback : public QObject {
    Q_OBJECT

    static constexpr int patienceMs = 60'000;
    const QStringList m_safe{"orphaned-claim safe shop/tikv-db-tikv-3"};
    const QStringList m_held{"orphaned-claim hold shop/tikv-db-tikv-3"};
    ScratchFiles m_files;
    const QString m_path = m_files.nextPath();

    QString errorOf(const FileOptions& files) const { return verdictsIn(stateOfFiles(files)).value(0); }

private slots:
    /// The claim is safe, then in use from 10 s, safe again from 20 s, and beyond checking from 30 s to the end at 40
    /// s.
    void initTestCase()
    {
        qputenv("XDG_STATE_HOME", m_files.nextPath().toUtf8());
        ScriptedRecording recording(m_path, fixtures::infrastructure() + fixtures::tidbCluster({.retiredTikv = {3}}));
        const Manifest user = fixtures::pod("shop", "rescue", {"tikv-db-tikv-3"});
        recording.wait(10s);
        recording.change(user);
        recording.wait(10s);
        recording.remove(user);
        recording.wait(10s);
        recording.writer().coverageSet(*standardCatalogue().find({}, "Pod"), {},
                                       {Coverage::State::Stale, "the watch broke"});
        recording.wait(10s);
        recording.finish();
    }

    void opensAtItsEndWithItsGaps()
    {
        const State state = stateOfFiles({{m_path}});
        QCOMPARE(state.now(), fixturesNow() + 40s);
        QCOMPARE(state.connection.context, "prod");
        QCOMPARE(verdictsIn(state), m_held);
        QCOMPARE(state.snapshot.gaps().size(), 1);
        QCOMPARE(state.snapshot.gaps().first().reason(), "stale");
        QVERIFY(!state.connection.playback.value().cutOff);
    }

    void seeksBothWays()
    {
        Session session({.from = {{m_path}}});
        const std::pair<Duration, QStringList> stops[]
            = {{25s, m_safe}, {0s, m_safe}, {10s, {}}, {35s, m_held}, {9999ms, m_safe}, {19s, {}}};
        for (const auto& stop : stops) {
            session.seek(fixturesNow() + stop.first);
            QTRY_COMPARE_WITH_TIMEOUT(session.state().now(), fixturesNow() + stop.first, patienceMs);
            QCOMPARE(verdictsIn(session.state()), stop.second);
        }
    }

    void playsFromTheStartAndStopsAtTheEnd()
    {
        Session session({.from = {{m_path}}});
        QList<Time> shown;
        connect(&session, &Session::updated, this, [&] { shown.append(session.state().now()); });
        session.play(20);
        QTRY_VERIFY_WITH_TIMEOUT(shown.size() > 1 && session.state().connection.playback.value().speed == 0,
                                 patienceMs);
        QVERIFY(std::is_sorted(shown.begin() + 1, shown.end()));
        QCOMPARE(shown.last(), fixturesNow() + 40s);
        QCOMPARE(verdictsIn(session.state()), m_held);
    }

    void atPicksTheMoment()
    {
        QCOMPARE(verdictsIn(stateOfFiles({{m_path}, Duration(25s)})), m_safe);
        QCOMPARE(verdictsIn(stateOfFiles({{m_path}, fixturesNow() + 15s})), QStringList());
        QVERIFY(errorOf({{m_path}, Duration(41s)}).contains("does not hold that moment"));
        QVERIFY(errorOf({{m_path}, fixturesNow() - 1h}).contains("does not hold that moment"));
    }

    void readsAnObjectAsItWasThen()
    {
        Session session({.from = {{m_path}, Duration(15s)}});
        std::optional<Result<QJsonObject>> read;
        session.readObject({"Pod", "shop", "rescue"}, this, [&](const Result<QJsonObject>& object) { read = object; });
        QTRY_VERIFY_WITH_TIMEOUT(read.has_value(), patienceMs);
        QCOMPARE(Manifest(*read.value()).text("spec.volumes[0].persistentVolumeClaim.claimName"), "tikv-db-tikv-3");
    }

    void anyCutOpensUpToTheCut()
    {
        const QByteArray whole = sandbox::contentOf(m_path);
        QSet<qint64> ends;
        for (qsizetype length = whole.size() - 20; length > 400; length -= whole.size() - length < 900 ? 30 : 500) {
            const State state = stateOfFiles({{m_files.save(whole.first(length))}});
            QVERIFY2(!state.connection.error, qPrintable(verdictsIn(state).value(0)));
            const Playback playback = state.connection.playback.value();
            QVERIFY(playback.describe().contains("cut off at " + formatTime(playback.end)));
            ends.insert((playback.end - fixturesNow()).count());
            if (state.snapshot.gaps().isEmpty())
                QVERIFY(verdictsIn(state) == m_safe || verdictsIn(state).isEmpty());
            else
                QCOMPARE(verdictsIn(state).filter(" review ").size()
                             + verdictsIn(state).filter("tikv-0").filter(" safe ").size(),
                         0);
        }
        QVERIFY(ends.contains(0) && ends.contains(10'000));
    }

    void refusesWhatItCannotTrust()
    {
        QByteArray damaged = sandbox::contentOf(m_path);
        QVERIFY(errorOf({{m_files.save(damaged.first(12))}}).contains("empty"));
        damaged[damaged.size() / 2] = char(~damaged[damaged.size() / 2]);
        QVERIFY(errorOf({{m_files.save(damaged)}}).contains("damaged"));

        const QByteArray text = unpacked(m_path);
        QVERIFY(
            errorOf({{m_files.save(QByteArray(text).replace("\"format\":3", "\"format\":4"))}}).contains("format 4"));
        QVERIFY(
            errorOf({{m_files.save(QByteArray(text).replace("\"deleted\"", "\"gone\""))}}).contains("not an entry"));
        QVERIFY(errorOf({{m_files.save(text + text)}}).contains("after the end"));
        QVERIFY(errorOf({{m_path, m_path}}).contains("together with other files"));
    }

    void neverReplacesAFile()
    {
        const QByteArray before = sandbox::contentOf(m_path);
        const PluginRun run = runPlugin({}, {"record", m_path});
        QVERIFY2(run.exitCode == 2 && run.err.contains("exists already"), run.transcript());
        QCOMPARE(sandbox::contentOf(m_path), before);
    }

    void aRecordingThatCannotStartLeavesNoFile()
    {
        const QString path = m_files.nextPath();
        QCOMPARE(runPlugin(m_files.nextPath(), {"record", path}).exitCode, 2);
        QVERIFY(!QFile::exists(path));
    }

    void takesNoActionAndReadsNoKubeconfig()
    {
        const QString broken = m_files.save("{ not a kubeconfig");
        const PluginRun scan = runPlugin(broken, {"scan", "--from", m_path, "--at", "5s", "-o", "json"});
        QCOMPARE(scan.finding("orphaned-claim", "tikv-db-tikv-3")["verdict"].toString(), "safe");
        const PluginRun fix = runPlugin(broken,
                                        {"fix", "pvc/tikv-db-tikv-3", "--action", "delete-claim", "--confirm",
                                         "tikv-db-tikv-3", "--from", m_path, "--at", "5s"});
        QVERIFY2(fix.exitCode == 3 && fix.transcript().contains("read from a file"), fix.transcript());

        Session session({.from = {{m_path}, Duration(5s)}});
        Fix direct(session,
                   {.action = Action::DeleteClaim, .target = {"PersistentVolumeClaim", "shop", "tikv-db-tikv-3"}});
        std::optional<Outcome> outcome;
        connect(&direct, &Fix::finished, this, [&](const Outcome& last) { outcome = last; });
        QTRY_VERIFY_WITH_TIMEOUT(outcome.has_value(), patienceMs);
        QCOMPARE(toString(outcome.value().kind), "refused");
    }

    void formatOneStillOpens()
    {
        const State state = stateOfFiles({{TIDEWATCH_SOURCE_DIR "/tests/replay/samples/format-1.tidewatch"}});
        QCOMPARE(
            verdictsIn(state),
            QStringList({"cluster-health unknown checkout/carts", "service-blocked blocked checkout/carts-tidb",
                         "service-drift contested payments/ledger-tidb", "write-churn fight payments/ledger-tidb"}));
        QVERIFY(state.snapshot.gaps().isEmpty());
        QVERIFY(wordingOf(state).contains("may not change once set"));
    }
};

TIDEWATCH_TEST(TestPlayback)
#include "playback_test.moc"
