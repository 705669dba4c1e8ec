#include "core/mirror/store.h"
#include "core/operators/catalogue.h"
#include "core/timeline/excerpt.h"
#include "core/timeline/keeper.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/files.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

#include <QJsonArray>

namespace tidewatch::testing {

using fixtures::Manifest;
using timeline::Entry;

/// A cluster whose objects change as a watch would report, and whose clock moves only when told.
class WatchedEstate {
public:
    explicit WatchedEstate(fixtures::Estate objects
                           = fixtures::infrastructure() + fixtures::tidbOperator() + fixtures::tidbCluster())
        : estate(std::move(objects))
        , snapshot(snapshotOfEstate(estate))
    {
    }

    void edit(const QString& kind, const QString& name, const QString& path, const QJsonValue& value,
              const QString& writer = "kubectl-edit")
    {
        Manifest& object = estate.edit(kind, name).set(path, value);
        const QJsonObject owned{{"f:" + path.section(u'.', 0, 0), QJsonObject()}};
        object.set("metadata.resourceVersion", QString::number(++m_version));
        object.set("metadata.managedFields", QJsonArray{QJsonObject{{"manager", writer}, {"fieldsV1", owned}}});
        const ObjectPtr before
            = snapshot.find({kind, object.ns(), name, {}, object.apiVersion().section(u'/', -2, -2)});
        m_changes.record(snapshot, *before, *putObject(snapshot, object.json()), now);
    }
    /// As a new session finds it: with no changes seen.
    void reconnect()
    {
        snapshot = snapshotOfEstate(estate);
        m_changes = ChangeRecorder();
    }
    State state() const
    {
        return {
            .connection = {.phase = phase, .cluster = identity}, .snapshot = snapshot, .parts = analyze(snapshot, now)};
    }

    fixtures::Estate estate;
    Snapshot snapshot;
    Time now = fixturesNow();
    Connection::Phase phase = Connection::Phase::Live;
    ClusterIdentity identity{"https://prod.example", "uid-1"};

private:
    ChangeRecorder m_changes;
    int m_version = 5000;
};

class TimelineKeeperTest : public QObject {
    Q_OBJECT

    ScratchFiles m_files;
    QString m_path;
    std::unique_ptr<WatchedEstate> m_cluster;
    std::unique_ptr<timeline::Keeper> m_keeper;
    TimelineLimits m_limits;

    Result<> tick(timeline::Keeper* keeper = nullptr)
    {
        m_cluster->now += 1s;
        return (keeper ? keeper : m_keeper.get())->keep(m_cluster->state(), {"shop"}, m_cluster->now, m_limits);
    }
    void restartAfter(Duration pause)
    {
        m_keeper = std::make_unique<timeline::Keeper>(m_path);
        m_cluster->now += pause;
        m_cluster->reconnect();
    }
    timeline::Excerpt excerpt(Duration reach = 24h) const
    {
        return timeline::excerptOf(m_cluster->state(), {.since = m_cluster->now - reach, .now = m_cluster->now},
                                   m_path);
    }
    QStringList told(std::initializer_list<Entry::Type> types = {Entry::Type::Change, Entry::Type::Gap}) const
    {
        QStringList lines;
        for (const Entry& entry : excerpt().entries) {
            if (std::ranges::count(types, entry.type) > 0)
                lines.append(QStringList{entry.object.name, entry.describe(), entry.writer}.join(u'|'));
        }
        return lines;
    }

private slots:
    void init()
    {
        m_path = m_files.nextPath() + "/timeline.sqlite";
        m_limits = {};
        m_cluster = std::make_unique<WatchedEstate>();
        m_keeper = std::make_unique<timeline::Keeper>(m_path);
        QVERIFY(tick());
    }

    void aQuietDatabaseHasOnlyItsFirstHealth()
    {
        m_cluster->edit("TidbCluster", "db", "status.tikv.stores[101].leaderCount", 77);
        QVERIFY(tick());
        QCOMPARE(excerpt().entries.size(), 1);
        QCOMPARE(excerpt().entries.first().summary, "When first seen: db is healthy");
        for (const QString& path : {m_path, QString(m_path + "-wal"), QFileInfo(m_path).path()})
            QCOMPARE(QFileInfo(path).permissions() & (QFile::ReadGroup | QFile::ReadOther), QFile::Permissions());
    }

    void aChangeHasItsFieldsAndWriter()
    {
        m_cluster->edit("TidbCluster", "db", "spec.tidb.replicas", 3);
        m_cluster->edit("TidbCluster", "db", "spec.tidb.replicas", 2, "argocd-controller");
        QVERIFY(tick());
        QCOMPARE(told(),
                 QStringList(
                     {"db|spec.tidb.replicas: 2 → 3|kubectl-edit", "db|spec.tidb.replicas: 3 → 2|argocd-controller"}));
    }

    void aFightIsOneEntry()
    {
        for (int round = 0; round < 30; ++round) {
            m_cluster->edit("Service", "db-tidb", "spec.sessionAffinity", "ClientIP", "a");
            m_cluster->edit("Service", "db-tidb", "spec.sessionAffinity", "None", "b");
            QVERIFY(tick());
        }
        QCOMPARE(told(), QStringList{"db-tidb|Keeps changing: spec.sessionAffinity (60 times in 29 s)|a, b"});
    }

    void healthAndFindingsBeginAndEnd()
    {
        const fixtures::Estate healthy = m_cluster->estate;
        m_cluster->edit("TidbCluster", "db", "spec.tikv.config", "[log]");
        QVERIFY(tick());
        putObject(m_cluster->snapshot, fixtures::asUnschedulable(healthy.get("Pod", "db-tikv-1")).json());
        QVERIFY(tick());
        const QList<Finding> findings = findingsOf(Rule::MemberDown, m_cluster->snapshot, m_cluster->now);
        QCOMPARE(findings.size(), 1);
        const QList<Entry> before
            = timeline::shortlyBefore(excerpt().entries, findings.first(), {.ns = "shop", .name = "db"});
        QCOMPARE(before.size(), 1);
        QCOMPARE(before.first().fields.first().path, "spec.tikv.config");

        m_cluster->edit("TidbCluster", "db", "spec.tikv.config", "[raftstore]");
        putObject(m_cluster->snapshot, healthy.get("Pod", "db-tikv-1").json());
        QVERIFY(tick());
        QCOMPARE(told({Entry::Type::Health}).size(), 3);
        QVERIFY(told({Entry::Type::Health}).at(1).startsWith("db|db is degraded"));
        QCOMPARE(told({Entry::Type::Finding}).size(), 2);
        QVERIFY(told({Entry::Type::Finding}).last().startsWith("db-tikv-1|Ended: member-down (unschedulable)"));
    }

    void aWarningOutlivesTheServersCopy()
    {
        Manifest event
            = fixtures::eventAbout(m_cluster->estate.get("Pod", "db-pd-0"), "Warning", "FailedMount", "timed out");
        putObject(m_cluster->snapshot, event.json());
        QVERIFY(tick());
        const ObjectPtr repeated = putObject(m_cluster->snapshot, event.set("count", 7).json());
        QVERIFY(tick());
        QCOMPARE(told({Entry::Type::Event}).size(), 1);
        m_cluster->snapshot.remove(repeated);
        QVERIFY(tick());
        QCOMPARE(told({Entry::Type::Event}).size(), 1);
        QVERIFY(told({Entry::Type::Event}).first().startsWith("db-pd-0|FailedMount: timed out (7 times"));
    }

    void whatDiffersAfterAGapIsEnteredWithinIt()
    {
        m_cluster->edit("TidbCluster", "db", "spec.tidb.replicas", 5);
        m_cluster->estate.remove("Service", "db-discovery");
        restartAfter(3h);
        QCOMPARE(told(), QStringList{"|Nothing was watching for 3 hours|"});
        QVERIFY(tick());
        QCOMPARE(told(),
                 QStringList({"|Nothing was watching for 3 hours|",
                              "db|While nothing was watching: spec.tidb.replicas: 2 → 5|kubectl-edit",
                              "db-discovery|While nothing was watching: Deleted|"}));
    }

    void anOutageOrASleepIsAGap()
    {
        m_cluster->phase = Connection::Phase::Stale;
        QVERIFY(tick());
        m_cluster->phase = Connection::Phase::Live;
        QVERIFY(tick());
        m_cluster->now += 8h;
        QVERIFY(tick());
        QCOMPARE(told(), QStringList({"|Nothing was watching for 2 s|", "|Nothing was watching for 8 hours|"}));
    }

    void aForbiddenListDeletesNothing()
    {
        restartAfter(1h);
        m_cluster->snapshot = withGap(m_cluster->snapshot, Kind::Service);
        QVERIFY(tick());
        m_cluster->reconnect();
        QVERIFY(tick());
        QCOMPARE(told({Entry::Type::Change}), QStringList());
    }

    void twoProgramsEnterEachChangeOnce()
    {
        timeline::Keeper second(m_path);
        QVERIFY(tick(&second));
        m_cluster->edit("TidbCluster", "db", "spec.tidb.replicas", 3);
        QVERIFY(tick(&second) && tick());
        m_keeper.reset();
        m_cluster->edit("TidbCluster", "db", "spec.tidb.replicas", 4);
        QVERIFY(tick(&second));
        QCOMPARE(
            told(),
            QStringList({"db|spec.tidb.replicas: 2 → 3|kubectl-edit", "db|spec.tidb.replicas: 3 → 4|kubectl-edit"}));
    }

    void twoClustersAtOneAddressDoNotMix()
    {
        m_cluster->edit("TidbCluster", "db", "spec.tidb.replicas", 3);
        QVERIFY(tick());
        m_cluster = std::make_unique<WatchedEstate>();
        m_cluster->identity.uid = "uid-2";
        restartAfter(1min);
        QVERIFY(tick());
        QCOMPARE(told(), QStringList());
    }

    void noSecretIsStored()
    {
        const auto variable = [](const char* value) {
            return QJsonArray{QJsonObject{{"name", "DB_PASSWORD"}, {"value", value}}};
        };
        m_cluster->edit("TidbCluster", "db", "spec.tidb.env", variable("canary-one"));
        m_cluster->edit("TidbCluster", "db", "spec.tidb.env", variable("canary-two"));
        putObject(m_cluster->snapshot,
                  fixtures::eventAbout(m_cluster->estate.get("Pod", "db-pd-0"), "Warning", "Failed",
                                       "dial mysql://root:canary-three@db")
                      .json());
        QVERIFY(tick());
        restartAfter(1min);
        QVERIFY(tick());
        QCOMPARE(told({Entry::Type::Change}).size(), 2);
        const QByteArray stored = fileContent(m_path) + fileContent(m_path + "-wal");
        QVERIFY(stored.contains("DB_PASSWORD") && stored.contains("mysql://"));
        QVERIFY(!stored.contains("canary"));
    }

    void oldEntriesGo()
    {
        m_cluster->edit("TidbCluster", "db", "spec.tidb.replicas", 3);
        QVERIFY(tick());
        restartAfter(13 * 24h);
        QVERIFY(tick());
        const auto changes
            = [this] { return std::ranges::count(excerpt(30 * 24h).entries, Entry::Type::Change, &Entry::type); };
        QCOMPARE(changes(), 1);
        restartAfter(2 * 24h);
        QVERIFY(tick());
        QCOMPARE(changes(), 0);
        QCOMPARE(excerpt().keptSince, m_cluster->now - 14 * 24h);
    }

    void theFileStaysWithinItsSize()
    {
        m_limits.mebibytes = 1;
        for (int round = 0; round < 40; ++round) {
            for (int key = 0; key < 50; ++key)
                m_cluster->edit("Service", "db-tidb", u"spec.field%1x%2"_s.arg(round).arg(key), QString(200, u'x'));
            m_cluster->estate.edit("Service", "db-tidb") = fixtures::tidbCluster().get("Service", "db-tidb");
            QVERIFY(tick());
        }
        m_keeper.reset();
        QVERIFY(QFileInfo(m_path).size() <= 1 << 20);
        QVERIFY(told().join(u' ').contains("field39x49") && !told().join(u' ').contains("field0x0 "));
    }

    void itCanBeSwitchedOffOrCleared()
    {
        m_cluster->edit("TidbCluster", "db", "spec.tidb.replicas", 3);
        QVERIFY(tick() && timeline::clearTimeline(m_path));
        QVERIFY(excerpt().entries.isEmpty());
        m_limits.enabled = false;
        QVERIFY(tick());
        QVERIFY(!excerpt().keptSince);
        m_limits.enabled = true;
        QVERIFY(tick());
        QCOMPARE(excerpt().entries.size(), 1);
    }

    void aFileThatCannotBeUsedIsKept_data()
    {
        QTest::addColumn<int>("offset");
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("message");
        QTest::newRow("not a database") << 0 << QByteArray(100, 'x') << "the file is damaged";
        QTest::newRow("torn pages") << 8192 << QByteArray(30'000, 'x') << "the file is damaged";
        QTest::newRow("a newer format") << 63 << QByteArray("\2") << "a newer Tidewatch wrote it";
    }
    void aFileThatCannotBeUsedIsKept()
    {
        QFETCH(int, offset);
        QFETCH(QByteArray, bytes);
        QFETCH(QString, message);
        restartAfter(1min);
        const QByteArray content = fileContent(m_path).replace(offset, bytes.size(), bytes);
        QVERIFY(storeFile(m_path, content));
        const Result<> kept = tick();
        QVERIFY(!kept && kept.error().message().contains(message));
        QVERIFY(excerpt().notes.first().contains(message));
        QCOMPARE(fileContent(m_path), content);
    }

    void limitsOfFormat1Open()
    {
        const QByteArray sample = fileContent(TIDEWATCH_SOURCE_DIR "/tests/timeline/timeline-1.ini");
        QCOMPARE(*loadTimelineLimits(m_files.save(sample)), (TimelineLimits{false, 30, 64}));
        QCOMPARE(*loadTimelineLimits(m_files.save("\xEF\xBB\xBF"
                                                  "days = 90\r\n")),
                 TimelineLimits{.days = 90});
        for (const char* text : {"days=90d\n", "day=90\n", "enabled=no\n", "version=2\n"})
            QVERIFY2(!loadTimelineLimits(m_files.save(text)), text);
    }

    void format1Opens()
    {
        m_keeper.reset();
        QVERIFY(storeFile(m_path, fileContent(TIDEWATCH_SOURCE_DIR "/tests/timeline/timeline-1.sqlite")));
        m_cluster->now = Time(1798703438s); // when the sample was last written
        const timeline::Excerpt sample = excerpt();
        QStringList types;
        for (const Entry& entry : sample.entries)
            types.append(toString(entry.type));
        QCOMPARE(types.mid(0, 3), QStringList({"gap", "health", "change"}));
        QCOMPARE(sample.entries.at(2).fields.first().after, "5");
    }
};

TIDEWATCH_TEST(TimelineKeeperTest)

} // namespace tidewatch::testing

#include "keeper_test.moc"
