#include "tests/fixtures/monitoring.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/mishaps.h"
#include "tests/sandbox/scenes/parts.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QProcess>
#include <QSet>

#include <tuple>

using namespace tidewatch;
using namespace tidewatch::fixtures;
using namespace tidewatch::sandbox;

class TestBackends : public QObject {
    Q_OBJECT
    Sandbox m_sandbox;

    static constexpr char summary[] = "/api/v1/nodes/node-1/proxy/stats/summary";
    static constexpr char pd[] = "/api/v1/namespaces/shop/services/db-pd:2379/proxy/pd/api/v1/";

    /// Each place in an answer, with the type of what is there. Text that is not JSON stands for itself.
    static QSet<QString> shapeOf(const QByteArray& body)
    {
        const QJsonDocument wrapped = QJsonDocument::fromJson('[' + body + ']');
        return wrapped.isNull() ? QSet<QString>{body} : shapeOf(wrapped.array().first(), {});
    }
    static QSet<QString> shapeOf(const QJsonValue& value, const QString& path)
    {
        QSet<QString> shape{path + ' ' + QString::number(value.type())};
        for (const QJsonValue element : value.toArray())
            shape += shapeOf(element, path + "[]");
        for (const QString& key : value.toObject().keys())
            shape += shapeOf(value[key], path + '.' + (key.front().isDigit() ? "ID" : key));
        return shape;
    }

    Reply get(const QString& path) const { return m_sandbox.api().send("GET", path); }
    Reply logOf(const QString& pod, const QString& query = {}) const
    {
        return get("/api/v1/namespaces/shop/pods/" + pod + "/log?" + query);
    }
    QList<Manifest> weekOf(const QString& service, const QString& selector) const
    {
        const qint64 end = QDateTime::currentSecsSinceEpoch();
        const QString range = QString("&start=%1&end=%2&step=86400").arg(end - 7 * 86400LL).arg(end);
        return get("/api/v1/namespaces/" + service
                   + ":9090/proxy/api/v1/query_range?query=" + QUrl::toPercentEncoding(selector) + range)
            .orThrow()
            .items("data.result");
    }
    /// What kubectl gets within the time, up to a few megabytes.
    QByteArray firstBytesOf(const QString& path, std::chrono::milliseconds limit) const
    {
        QProcess kubectl;
        kubectl.start(findProgram("kubectl"), {"--kubeconfig", m_sandbox.kubeconfig(), "get", "--raw", path});
        std::ignore = waitUntil([&] { return kubectl.bytesAvailable() > 4'000'000; }, limit);
        QByteArray bytes = kubectl.state() == QProcess::Running ? kubectl.readAll() : "it ended";
        kubectl.kill();
        kubectl.waitForFinished(-1);
        return bytes;
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start());
        TIDEWATCH_VERIFY_OK(m_sandbox.create(infrastructure() + tidbCluster({.tidb = 1, .retiredTikv = {3}})
                                             + tidbV2Cluster({.ns = "new"}) + tidbMonitor("shop")
                                             + clusterPrometheus()));
        m_sandbox.standIn("endpoints");
    }

    void init() { m_sandbox.backends().reset(); }

    void aLogIsCutAsAsked()
    {
        m_sandbox.backends().setLog("shop", "db-pd-1", {.current = "one\ntwo\nthree\n"});
        QCOMPARE(logOf("db-pd-1").body, "one\ntwo\nthree\n");
        QCOMPARE(logOf("db-pd-1", "tailLines=2&limitBytes=6").body, "two\nth");
        QVERIFY(logOf("db-pd-1", "previous=true").message().contains("400: previous terminated container"));
        QCOMPARE(m_sandbox.backends().requests().first(), "GET kubelet node-1 /containerLogs/shop/db-pd-1/pd");
    }

    void aCrashLeavesItsLastLog()
    {
        crashContainer(m_sandbox, "shop", "db-tidb-0", {}, "[FATAL] no\n");
        QCOMPARE(logOf("db-tidb-0", "previous=true").body, "[FATAL] no\n");
        QCOMPARE(logOf("db-tidb-0").body, "[FATAL] no\n");
    }

    void allThreeReportTheSameUse()
    {
        m_sandbox.backends().setUse("shop", "tikv-db-tikv-1", {.usedBytes = 75 * gibibyte, .growthPerDay = gibibyte});
        Manifest volume;
        for (const Manifest& pod : get(summary).orThrow().items("pods"))
            volume = pod.text("podRef.name") == "db-tikv-1" ? pod.map("volume[0]") : volume;
        QCOMPARE(volume.text("pvcRef.name"), "tikv-db-tikv-1");
        QCOMPARE(volume.at("usedBytes").toInteger() / gibibyte, 75);
        QCOMPARE(get(pd + QString("store/102")).orThrow().text("status.available"), "25GiB");

        const QString monitor = "shop/services/monitor-prometheus";
        const QList<Manifest> used = weekOf(monitor, R"(tikv_store_size_bytes{instance=~".*-1", type="used"})");
        QCOMPARE(used.size(), 1);
        QCOMPARE(used.first().text("values[0][1]").toLongLong() / gibibyte, 68);
        const QString ofKubelets = R"(kubelet_volume_stats_used_bytes{namespace="shop"})";
        QCOMPARE(weekOf(monitor, ofKubelets).size(), 0);
        QCOMPARE(weekOf("monitoring/services/prometheus", ofKubelets).size(), 6);
    }

    void pdKnowsWhatTheStatusSaysUntilItIsEdited()
    {
        const QString evictions = pd + QString("scheduler-config/evict-leader-scheduler/list");
        QCOMPARE(get(pd + QString("cluster")).orThrow().at("id").toInteger(), 7301442218845120937);
        QCOMPARE(get(pd + QString("stores")).orThrow().number("count"), 3);
        QCOMPARE(get(pd + QString("stores?state=2")).orThrow().number("stores[0].store.id"), 104);
        QCOMPARE(get(evictions).code, 404);
        m_sandbox.backends().editPd("shop", [](PdState& state) {
            state.storeOf("db-tikv-2").evicted = true;
            state.storeOf("db-tikv-0").downPeers = 2;
        });
        QCOMPARE(get(evictions).orThrow().map("store-id-ranges").keys(), QStringList{"103"});
        const Manifest down = get(pd + QString("regions/check/down-peer")).orThrow();
        QCOMPARE(down.number("count"), 2);
        QCOMPARE(down.number("regions[0].down_peers[0].peer.store_id"), 101);

        const QString underV2 = "/api/v1/namespaces/new/pods/meta-pd-" + suffixOf(0) + ":2379/proxy/pd/api/v1/stores";
        QCOMPARE(get(underV2).orThrow().number("stores[2].store.id"), 1003);
    }

    void anAnswerHasTheShapeOfTheRealOne_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<bool>("inTrouble");
        const auto row = [](const QString& sample, const QString& path, bool inTrouble = true) {
            QTest::newRow(qPrintable(sample)) << path << inTrouble;
        };
        const QString evictions = "scheduler-config/evict-leader-scheduler/list";
        for (const QString topic :
             {"cluster", "members", "leader", "health", "config/replicate", "config/schedule", "schedulers"})
            row("pd-8.5.1/" + QString(topic).replace('/', '-') + ".json", pd + topic);
        row("pd-8.5.1/stores-in-trouble.json", pd + QString("stores?state=0&state=1&state=2"));
        row("pd-8.5.1/drain.json", pd + QString("stores/progress?id=103"));
        row("pd-8.5.1/store-404.json", pd + QString("store/9999"));
        row("pd-8.5.1/down-peers.json", pd + QString("regions/check/down-peer"));
        row("pd-8.5.1/no-peers.json", pd + QString("regions/check/down-peer"), false);
        row("pd-8.5.1/evictions.json", pd + evictions);
        row("pd-8.5.1/evictions-404.txt", pd + evictions, false);

        const qint64 end = QDateTime::currentSecsSinceEpoch();
        const QString week
            = QString("/api/v1/namespaces/monitoring/services/prometheus:9090/proxy/api/v1/query_range?start=%1&end=%2")
                  .arg(end - 7 * 86400LL)
                  .arg(end);
        row("prometheus/store-available.json", week + "&step=1800&query=tikv_store_size_bytes");
        row("prometheus/volume-capacity.json", week + "&step=1800&query=kubelet_volume_stats_capacity_bytes");
        row("prometheus/empty.json", week + "&step=1800&query=up");
        row("prometheus/bad-query-400.json", week + "&step=1800&query=up(");
        row("prometheus/too-many-points-400.json", week + "&step=10&query=up");
    }

    void anAnswerHasTheShapeOfTheRealOne()
    {
        QFETCH(QString, path);
        QFETCH(bool, inTrouble);
        m_sandbox.backends().editPd("shop", [inTrouble](PdState& state) {
            PdStore& store = state.storeOf("db-tikv-0");
            store.evicted = inTrouble;
            state.storeOf("db-tikv-2").state = inTrouble ? "Offline" : "Up";
            store.downPeers = store.pendingPeers = inTrouble ? 1 : 0;
        });
        const QString sample = QTest::currentDataTag();
        const int code = sample.section('.', -2, -2).section('-', -1).toInt();
        const Reply reply = get(path);
        QCOMPARE(reply.code, code == 0 ? 200 : code);
        const QSet<QString> real = shapeOf(contentOf(TIDEWATCH_SOURCE_DIR "/tests/sources/samples/" + sample));
        QCOMPARE((shapeOf(reply.body) - real).values(), QStringList());
    }

    void aBackendMisbehavesWhereItIsToldTo()
    {
        Backends& backends = m_sandbox.backends();
        backends.misbehave(Backend::Kubelet, Misbehaviour::Refuse, "node-1");
        QCOMPARE(get(summary).code, 503);
        QCOMPARE(logOf("db-pd-0").code, 200);
        backends.misbehave(Backend::Pd, Misbehaviour::Unauthorized);
        QCOMPARE(get(pd + QString("stores")).code, 401);
        backends.misbehave(Backend::Pd, Misbehaviour::Malformed);
        const Reply half = get(pd + QString("stores"));
        QVERIFY(half.ok() && half.object.isEmpty() && half.body.startsWith('{'));
        backends.reset();
        backends.answerWith(Backend::Pd, "/stores", {500, "no"});
        QCOMPARE(get(pd + QString("stores")).body, "no");
    }

    void aBackendFloodsOrHangs()
    {
        if (findProgram("kubectl").isEmpty())
            QSKIP("kubectl is not installed.");
        m_sandbox.backends().misbehave(Backend::Kubelet, Misbehaviour::Huge);
        m_sandbox.backends().misbehave(Backend::Pd, Misbehaviour::Huge);
        QVERIFY(firstBytesOf(summary, patience).size() > 4'000'000);
        QVERIFY(firstBytesOf(pd + QString("stores"), patience).size() > 4'000'000);

        m_sandbox.backends().reset();
        loseNode(m_sandbox, "node-1");
        QVERIFY(!isReady(m_sandbox.api().get("Pod", "shop", "db-tikv-1")));
        QCOMPARE(firstBytesOf(summary, 2s), "");
    }
};

TIDEWATCH_TEST(TestBackends)
#include "backends_test.moc"
