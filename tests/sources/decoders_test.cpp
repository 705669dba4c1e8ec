#include "core/base/secrets.h"
#include "core/domain/disk_use.h"
#include "core/mirror/records/claim.h"
#include "core/operators/common/pd_answers.h"
#include "core/sources/pod_log.h"
#include "tests/fixtures/tidb.h"
#include "tests/sources/answering.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {
namespace {

QByteArray realAnswer(const QString& name)
{
    return fileContent(TIDEWATCH_SOURCE_DIR "/tests/sources/samples/" + name);
}

DiskFacts factsGiven(const Bodies& bodies, const QString& claim = u"tikv-db-tikv-1"_s)
{
    const Snapshot snapshot = withAnswers(snapshotOfEstate(fixtures::infrastructure() + fixtures::tidbCluster()),
                                          bodies, ServicePort::parse("monitoring/prometheus:9090"));
    return diskFactsOf(snapshot, *snapshot.find<Claim>("shop", claim));
}

QStringList linesOfLog(const QByteArray& body)
{
    const LogOf log{{"Pod", "shop", "db-tikv-0"}, "tikv"};
    const Question question = log.question();
    Snapshot snapshot = snapshotOf({});
    snapshot.setAnswer("shop", question.key.name(), {}, question.answerFrom(kube::Response{200, body}, {}));
    return log.in(snapshot) ? log.in(snapshot)->lines : QStringList{"no log"};
}

} // namespace

class DecodersTest : public QObject {
    Q_OBJECT
private slots:
    void theRealPd_data()
    {
        QTest::addColumn<bool>("recorded");
        QTest::newRow("as it answers") << false;
        QTest::newRow("as a recording keeps it") << true;
    }
    void theRealPd()
    {
        QFETCH(bool, recorded);
        const auto body = [recorded](const QString& name) {
            const QByteArray real = realAnswer("pd-8.5.1/" + name + ".json");
            return !recorded ? real
                             : (name.endsWith("-peers") ? pd::redactRegionCheck : pd::redactAnswer)(real, Masker());
        };
        QCOMPARE(*pd::decodeClusterId(body("cluster")), "7725050391813930307");
        const QList<pd::Member> members = *pd::decodeMembers(body("members"));
        QCOMPARE(members.last().name + u' ' + members.last().id, "db-pd-0 13841561019268416559");
        QCOMPARE(*pd::decodeCopies(body("config-replicate")), 3);
        QCOMPARE(*pd::decodeLowSpaceRatio(body("config-schedule")), 0.8);
        QCOMPARE(*pd::decodeEvictions(body("evictions")), QStringList{"1005"});

        QStringList states;
        const QList<pd::Store> stores = *pd::decodeStores(body("stores-in-trouble"));
        for (const pd::Store& store : stores)
            states << store.id + u' ' + store.pod() + u' ' + store.state + (store.isTiflash ? " TiFlash" : "");
        QCOMPARE(states.join(", "),
                 "1006 db-tikv-4 Tombstone, 1001 db-tiflash-0 Up TiFlash, 1002 db-tikv-0 Up, 1003 db-tikv-1 Down, "
                 "1004 db-tikv-2 Up, 1005 db-tikv-3 Offline");
        QVERIFY(stores[2].capacity == qint64(100) << 30 && stores[2].available == qint64(70) << 30);
        QVERIFY(stores[2].leaders == 12 && stores[2].regions == 12 && stores[2].heartbeat);

        QCOMPARE(pd::decodeDownPeers(body("no-peers"))->count, 0);
        QCOMPARE(pd::decodeDownPeers(body("down-peers"))->count, 9);
        QCOMPARE(pd::decodeDownPeers(body("down-peers"))->stores, QStringList{"1003"});
        QCOMPARE(pd::decodePendingPeers(body("down-peers"))->stores, QStringList({"1003", "1004"}));
        QCOMPARE(body("down-peers").contains("end_key"), !recorded);
    }

    void aRegionCheckThatIsCutOffStillCounts()
    {
        const QByteArray region = R"({"id": 1, "down_peers": [{"peer": {"store_id": 4}}]},)";
        const QByteArray whole = R"({"count": 90000, "regions": [)" + region.repeated(90000);
        const Result<pd::Regions> regions = pd::decodeDownPeers(whole.first(pd::longestRegionCheck));
        QVERIFY(regions && regions->count == 90000 && regions->stores == QStringList{"4"});
    }

    void whatIsNotTheAnswerIsNoValue_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::newRow("nothing") << QByteArray();
        QTest::newRow("an empty object") << "{}"_ba;
        QTest::newRow("a web page") << "<html>Sign in</html>"_ba;
        QTest::newRow("an error") << realAnswer("pd-8.5.1/not-bootstrapped-500.json");
        QTest::newRow("half an answer") << R"({"id": 7, "count": 0, "stores": [)"_ba;
        QTest::newRow("endless nesting") << "["_ba.repeated(100000);
    }
    void whatIsNotTheAnswerIsNoValue()
    {
        QFETCH(QByteArray, body);
        QVERIFY(!pd::decodeClusterId(body) && !pd::decodeStores(body) && !pd::decodeMembers(body)
                && !pd::decodeCopies(body));
        QVERIFY(!pd::decodeEvictions(body) && !pd::decodeDrain(body) && !pd::decodeDownPeers(body));
        QVERIFY(!pd::decodeStores(pd::redactAnswer(body, Masker())));
        const DiskFacts facts = factsGiven({{"/", body}});
        QVERIFY(facts.readings.isEmpty() && !facts.history);
    }

    void aDrainThatStandsStillHasNoEnd()
    {
        QVERIFY(
            !pd::decodeDrain(R"({"progress": 0, "current_speed": 0, "left_seconds": 1.7976931348623157e+308})")->left);
    }

    void theRealPrometheus()
    {
        const DiskHistory byKubelets = factsGiven({{"stats_available", realAnswer("prometheus/volume-available.json")},
                                                   {"stats_capacity", realAnswer("prometheus/volume-capacity.json")},
                                                   {"tikv_store", realAnswer("prometheus/empty.json")}})
                                           .history.value();
        QVERIFY(byKubelets.samples.size() >= 48);
        QCOMPARE(byKubelets.samples.first().available, qint64(60) << 30);
        QCOMPARE(byKubelets.samples.last().available, qint64(48) << 30);
        QCOMPARE(byKubelets.samples.last().capacity, qint64(100) << 30);

        fixtures::Manifest both = fixtures::jsonObject(realAnswer("prometheus/store-available.json"));
        for (const auto& series : fixtures::Manifest(fixtures::jsonObject(realAnswer("prometheus/store-capacity.json")))
                                      .items("data.result"))
            both.append("data.result", series.json());
        QCOMPARE(factsGiven({{"tikv_store", both.bytes()}}).history.value().samples.last().available, qint64(48) << 30);
        QVERIFY(!factsGiven({{"tikv_store", both.bytes()}}, "pd-db-pd-1").history);
    }

    void aSeriesThatHasEndedIsNoReading()
    {
        const auto series = [](const char* value, Duration age) {
            const qint64 time
                = std::chrono::floor<std::chrono::seconds>(fixturesNow() - age).time_since_epoch().count();
            return uR"({"status": "success", "data": {"result": [{"metric": {"persistentvolumeclaim": "tikv-db-tikv-1"},)"
                   uR"( "values": [[%1, "%2"], [%3, "NaN"]]}]}})"_s.arg(time)
                       .arg(value)
                       .arg(time + 60)
                       .toLatin1();
        };
        const auto facts = [&](Duration age) {
            return factsGiven({{"stats_available", series("2e3", age)}, {"stats_capacity", series("5000", age)}});
        };
        QCOMPARE(facts(5min).readings.value(0).used, 3000);
        QVERIFY(facts(3h).readings.isEmpty() && facts(3h).history.value().samples.size() == 1);
    }

    void aKubeletsFigures_data()
    {
        QTest::addColumn<QString>("figures");
        QTest::addColumn<QString>("expected");
        QTest::newRow("reserved blocks") << R"("capacityBytes": 100, "usedBytes": 90, "availableBytes": 5)"
                                         << "90+5/100";
        QTest::newRow("full") << R"("capacityBytes": 100, "usedBytes": 95, "availableBytes": 0)"
                              << "95+0/100";
        QTest::newRow("only what is left") << R"("capacityBytes": 100, "availableBytes": 5)"
                                           << "95+5/100";
        QTest::newRow("a raw block device") << R"("capacityBytes": 100)"
                                            << "unknown";
        QTest::newRow("a driver that says zero") << R"("capacityBytes": 0, "usedBytes": 0, "availableBytes": 0)"
                                                 << "unknown";
        QTest::newRow("more left than there is") << R"("capacityBytes": 100, "availableBytes": 500)"
                                                 << "unknown";
        QTest::newRow("inodes") << R"("capacityBytes": 100, "usedBytes": 1, "inodes": 10, "inodesFree": 0)"
                                << "1+99/100, 0 inodes";
    }
    void aKubeletsFigures()
    {
        QFETCH(QString, figures);
        const QString summary
            = uR"({"pods": [{"volume": [{"pvcRef": {"namespace": "shop", "name": "tikv-db-tikv-1"}, %1},)"
              uR"( {"pvcRef": {"namespace": "other", "name": "tikv-db-tikv-1"}, "capacityBytes": 7, "usedBytes": 7}]}]})"_s
                  .arg(figures);
        QString seen = "unknown";
        for (const DiskUse& use : factsGiven({{"stats/summary", summary.toLatin1()}}).readings) {
            seen = u"%1+%2/%3"_s.arg(use.used).arg(use.available).arg(use.capacity)
                + (use.inodes ? u", %1 inodes"_s.arg(use.inodes->free) : QString());
        }
        QTEST(seen, "expected");
    }

    void aLogKeepsItsEnd()
    {
        QCOMPARE(linesOfLog({}), QStringList());
        QCOMPARE(linesOfLog("one\r\n\ntwo"), QStringList({"one", "", "two"}));
        QCOMPARE(linesOfLog("unable to retrieve container logs for containerd://3f"), QStringList{"no log"});
        const QStringList lines = linesOfLog("a line of some length\n"_ba.repeated(100000) + "panic: the end\n");
        QVERIFY(lines.size() == PodLog::mostLines && lines.last() == "panic: the end");
        QCOMPARE(linesOfLog("word "_ba.repeated(400000) + "\npanic: the end\n"), QStringList{"panic: the end"});
        QCOMPARE(linesOfLog("word "_ba.repeated(400000) + '\n'), QStringList{"(a line that is too long to show)"});
    }

    void aLogHoldsNoSecret_data()
    {
        QTest::addColumn<QString>("line");
        for (const char* line :
             {"[INFO] [config.go:1] [loaded] [password=hunter2] [port=4000]",
              ("[INFO] [printer.go:52] [\"loaded config\"] "
               "[config=\"{\\\"host\\\":\\\"0.0.0.0\\\",\\\"password\\\":\\\"hunter2\\\"}\"]"),
              R"({"level":"info","message":"open","secret-access-key":"hunter2"})",
              "dial root:hunter2@tcp(db-tidb:4000)/test failed", "sink mysql://root:hunter2@db:4000/?a=b",
              "storage s3://bucket/x?access-key=AK&secret-access-key=hunter2",
              "Authorization: Bearer hunter2hunter2hunter2",
              R"([WARN] ["run statement failed"] [sql="CREATE USER 'app'@'%' IDENTIFIED BY 'hunter2'"])",
              "STATEMENT:  ALTER ROLE app WITH PASSWORD 'hunter2';", "+ mysql -uroot -phunter2 -e 'select 1'",
              "+ exec /server --password hunter2",
              "-----BEGIN PRIVATE KEY-----\nhunter2AAAAB3NzaC1yc2EAAAADAQABAAABAQ\n-----END PRIVATE KEY-----"})
            QTest::newRow(line) << line;
    }
    void aLogHoldsNoSecret()
    {
        QFETCH(QString, line);
        const QString shown = linesOfLog("first\n" + line.toUtf8() + "\nlast\n").join(u'\n');
        QVERIFY2(!shown.contains("hunter2") && shown.startsWith("first\n") && shown.endsWith("\nlast"),
                 qPrintable(shown));
    }

    void aRecordingOfFormat3StillOpens()
    {
        const State state = stateOfFiles({{TIDEWATCH_SOURCE_DIR "/tests/replay/samples/format-3.tidewatch"}},
                                         {.depth = Depth::Everything});
        const DiskFacts facts = diskFactsOf(state.snapshot, *state.snapshot.find<Claim>("shop", "tikv-db-tikv-1"));
        QCOMPARE(facts.readings.size(), 3);
        QCOMPARE(facts.history.value().samples.size(), 337);
        QCOMPARE(memberLoadOf(state.snapshot, "shop", "db-tikv-1").value().regions, 1200);
    }
};

TIDEWATCH_TEST(DecodersTest)

} // namespace tidewatch::testing

#include "decoders_test.moc"
