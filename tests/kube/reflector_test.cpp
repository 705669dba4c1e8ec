#include "core/kube/transfer.h"
#include "tests/kube/harness.h"
#include "tests/support/suite.h"

#include <deque>

using namespace tidewatch;
using namespace tidewatch::kube;
using namespace tidewatch::sandbox;
using namespace tidewatch::testing;

class TestReflector : public QObject {
    Q_OBJECT

    TestServer m_server;

    bool isCurrent(const Store& store, const QString& ns) const
    {
        return store.live && store.objects == m_server.freshList(ns);
    }
    static bool allOf(const std::deque<Store>& stores, const std::function<bool(const Store&)>& holds)
    {
        return std::all_of(stores.begin(), stores.end(), holds);
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_server.startBare());
        // Two pages, and large enough for the server to compress.
        for (int number = 0; number < 510; ++number)
            m_server.put("big", u"map-%1"_s.arg(number), QString(300, 'x'));
    }

    void fortyRunSideBySide()
    {
        const Relay relay(m_server.port());
        Client client(m_server.endpoint(relay.port()), quickTimings());
        std::deque<Store> stores;
        for (int number = 0; number < 40; ++number)
            stores.emplace_back(client, number % 4 == 0 ? "big" : "forty");
        TIDEWATCH_EVENTUALLY(allOf(stores, [](const Store& store) { return store.live; }));
        for (const char* ns : {"big", "forty"}) {
            m_server.put(ns, "extra");
            m_server.put(ns, "extra", QString(900'000, 'y'));
            m_server.erase(ns, "extra");
        }
        TIDEWATCH_EVENTUALLY(allOf(stores, [](const Store& store) { return store.events == 3; }));
        QVERIFY(isCurrent(stores.front(), "big") && isCurrent(stores.back(), "forty"));
        QVERIFY(allOf(stores, [](const Store& store) { return store.lists == 1 && store.interruptions.isEmpty(); }));
        QCOMPARE(relay.connections().size() == 1, offersHttp2());
    }

    void appliesSelectors()
    {
        Client client(m_server.endpoint(), quickTimings());
        const Store store(client, Collection{configMaps, {}, "!absent", "metadata.name=map-7"}, Follow::ListOnce);
        TIDEWATCH_EVENTUALLY(store.live);
        QCOMPARE(store.objects.keys(), QStringList{"map-7"});
    }

    void aBadPageIsNeverAShortList_data()
    {
        QTest::addColumn<Fault>("fault");
        const auto body = [](const char* text) { QTest::newRow(text) << Fault{.body = text}; };
        QTest::newRow("HTML with 200") << Fault::webPage(200);
        QTest::newRow("HTML with 502") << Fault::webPage(502);
        QTest::newRow("cut") << Fault{Fault::Kind::CutAnswer};
        QTest::newRow("shortened") << Fault{Fault::Kind::ShortenAnswer};
        QTest::newRow("no body") << Fault{};
        QTest::newRow("too deep") << Fault{.body = QByteArray(100'000, '[') + QByteArray(100'000, ']')};
        body("{}");
        body("[]");
        body(R"({"items":[]})");
        body(R"({"kind":"ConfigMap","metadata":{"resourceVersion":"1"}})");
        body(R"({"metadata":{"resourceVersion":"1"},"items":{}})");
        body(R"({"metadata":{"resourceVersion":"1"},"items":[{}]})");
        body(R"({"metadata":{"resourceVersion":"1","continue":"again"},"items":null})");
    }
    void aBadPageIsNeverAShortList()
    {
        QFETCH(Fault, fault);
        for (const char* page : {"limit=500", "continue="}) {
            FaultProxy proxy(m_server.gateway());
            proxy.inject(page, fault, -1);
            Client client(endpointOf(proxy), quickTimings());
            const Store store(client, "big", Follow::ListOnce);
            TIDEWATCH_EVENTUALLY(store.live || !store.interruptions.isEmpty());
            QCOMPARE(store.lists, 0);
            QCOMPARE(store.interruptions.first().doing, "listing configmaps in big");
        }
    }

    void startsOverWhenAPageExpires()
    {
        FaultProxy proxy(m_server.gateway());
        proxy.inject("continue=", Fault::status(410, "The provided continue parameter is too old"), -1);
        Client client(endpointOf(proxy), quickTimings());
        const Store store(client, "big", Follow::ListOnce);
        TIDEWATCH_EVENTUALLY(store.live);
        QCOMPARE(store.objects, m_server.freshList("big"));
        QCOMPARE(proxy.requests("continue=").size(), 2);
        QVERIFY(proxy.requests().last().endsWith("/configmaps"));
        QVERIFY(proxy.requests("resourceVersion|watch").isEmpty());
    }

    void missesNothingDuringAGap_data()
    {
        QTest::addColumn<WatchFault>("fault");
        QTest::addColumn<int>("lists");
        QTest::newRow("cut") << WatchFault::Cut << 1;
        QTest::newRow("cut in a frame") << WatchFault::CutFrame << 1;
        QTest::newRow("410 in the stream") << WatchFault::Expire << 2;
        QTest::newRow("garbage") << WatchFault::Garble << 2;
    }
    void missesNothingDuringAGap()
    {
        QFETCH(WatchFault, fault);
        m_server.put("gap", "reborn");
        m_server.put("gap", "doomed");
        FaultProxy proxy(m_server.gateway());
        proxy.fragment(3);
        Client client(endpointOf(proxy), quickTimings());
        const Store store(client, "gap");
        TIDEWATCH_EVENTUALLY(proxy.openWatches() == 1);
        m_server.put("gap", "doomed", u"数据库"_s);
        TIDEWATCH_EVENTUALLY(store.events == 1);

        proxy.inject("", Fault::webPage(502), -1);
        proxy.breakWatches(fault);
        m_server.erase("gap", "doomed");
        m_server.erase("gap", "reborn");
        m_server.put("gap", "reborn");
        TIDEWATCH_EVENTUALLY(!store.live);
        proxy.clearFaults();
        TIDEWATCH_EVENTUALLY(isCurrent(store, "gap"));
        QTEST(store.lists, "lists");
    }

    void aThrottledWatchIsNotLive()
    {
        FaultProxy proxy(m_server.gateway());
        proxy.inject("watch=true", Fault::throttle(1));
        Client client(endpointOf(proxy), quickTimings());
        const Store store(client, "quiet");
        TIDEWATCH_EVENTUALLY(!store.interruptions.isEmpty() && store.live);
        QCOMPARE(store.interruptions.first().kind, Error::Kind::Throttled);
        QCOMPARE(store.lists, 1);
    }

    void aQuietClusterIsNotInterrupted()
    {
        Timings timings = quickTimings();
        timings.briefWatch = 1500ms;
        timings.watchGrace = timings.probe = 2min;
        timings.silence = 100ms;
        FaultProxy proxy(m_server.gateway());
        proxy.inject("/version", Fault::status(401, "Unauthorized"), -1);
        Client client(endpointOf(proxy), timings);
        const Store store(client, "quiet");
        TIDEWATCH_EVENTUALLY(proxy.requests("watch=true").size() >= 3 && proxy.requests("/version").size() >= 3);
        QVERIFY(store.live && store.interruptions.isEmpty());
        QCOMPARE(store.lists, 1);
    }

    void silenceInterruptsEveryWatchAndTheyRecover()
    {
        QVERIFY(Timings().silence + Timings().probe + 1s < 45s);
        Timings timings = quickTimings();
        timings.silence = 300ms;
        timings.probe = 2s;
        timings.connect = timings.read = 1h;
        Relay relay(m_server.port());
        Client client(m_server.endpoint(relay.port()), timings);
        std::deque<Store> stores;
        for (int number = 0; number < 5; ++number)
            stores.emplace_back(client, "silent");
        TIDEWATCH_EVENTUALLY(allOf(stores, [](const Store& store) { return store.live; }));

        relay.silenceNewConnections(true);
        relay.silence();
        m_server.put("silent", "unseen");
        TIDEWATCH_EVENTUALLY(allOf(stores, [](const Store& store) { return !store.live; }));
        TIDEWATCH_VERIFY_CONTAINS(stores.front().interruptions.first().detail, "has sent nothing for");
        TIDEWATCH_EVENTUALLY(relay.connections().size() > 1); // a retry is now stuck in its handshake
        relay.silenceNewConnections(false);
        TIDEWATCH_EVENTUALLY(allOf(stores, [this](const Store& store) { return isCurrent(store, "silent"); }));
    }

    void noticesOneSilentWatchWithoutHttp2()
    {
        QVERIFY(Timings().briefWatch * 5 / 4 + Timings().watchGrace < 45s);
        Timings timings = quickTimings();
        timings.briefWatch = timings.watchGrace = 2s;
        FaultProxy proxy(m_server.gateway());
        Client client(endpointOf(proxy), timings);
        const Store store(client, "lone");
        TIDEWATCH_EVENTUALLY(proxy.breakWatches(WatchFault::Silence) == 1);
        m_server.put("lone", "unseen");
        TIDEWATCH_EVENTUALLY(!store.interruptions.isEmpty() && isCurrent(store, "lone"));
    }

    void oneSilentWatchRenewsTheQuietOnes()
    {
        Timings timings = quickTimings();
        timings.briefWatch = timings.watchGrace = 2s;
        timings.quietWatch = 1h;
        FaultProxy proxy(m_server.gateway());
        Client client(endpointOf(proxy), timings);
        const Store lively(client, "lively");
        const Store quiet(client, Collection{.resource = configMaps, .ns = "quiet", .quiet = true});
        TIDEWATCH_EVENTUALLY(proxy.breakWatches(WatchFault::Silence, "quiet") == 1);
        m_server.put("quiet", "unseen");
        TIDEWATCH_EVENTUALLY(proxy.breakWatches(WatchFault::Silence, "lively") == 1);
        TIDEWATCH_EVENTUALLY(isCurrent(quiet, "quiet"));
        QCOMPARE(quiet.lists, 1);
    }

    void noticesAWatchThatIsNeverAnswered()
    {
        struct SilencingStore : Store {
            using Store::Store;
            void listFinished() override
            {
                Store::listFinished();
                relay->silence();
            }
            Relay* relay = nullptr;
        };
        Timings timings = quickTimings();
        timings.briefWatch = timings.watchGrace = 500ms;
        timings.silence = 1h;
        Relay relay(m_server.port());
        Client client(m_server.endpoint(relay.port()), timings);
        SilencingStore store(client, "quiet");
        store.relay = &relay;
        TIDEWATCH_EVENTUALLY(store.lists == 1 && !store.live);
    }

    void makesDoWithTheRightsItHas()
    {
        m_server.put("rights", "a");
        const Login login = m_server.addUser("modest", {allow({"get"}, {"configmaps"})}, {"rights"});
        Client client(*resolveEndpoint({.kubeconfig = login.kubeconfig}), quickTimings());
        const Store store(client, "rights");
        TIDEWATCH_EVENTUALLY(!store.interruptions.isEmpty());
        QCOMPARE(store.interruptions.first().kind, Error::Kind::Forbidden);

        m_server.addUser("modest", {allow({"list"}, {"configmaps"})}, {"rights"});
        TIDEWATCH_EVENTUALLY(store.polled);
        m_server.put("rights", "b");
        TIDEWATCH_EVENTUALLY(isCurrent(store, "rights"));
        QCOMPARE(store.interruptions.size(), 1);

        m_server.addUser("modest", {allow({"list", "watch"}, {"configmaps"})}, {"rights"});
        TIDEWATCH_EVENTUALLY(!store.polled);
        m_server.put("rights", "c");
        TIDEWATCH_EVENTUALLY(store.events == 1);
    }

    void outlastsARestartOfTheServer()
    {
        m_server.put("restart", "before");
        Client client(m_server.endpoint(), quickTimings());
        const Store store(client, "restart");
        TIDEWATCH_EVENTUALLY(store.live);
        m_server.restartApiServer();
        m_server.erase("restart", "before");
        m_server.put("restart", "after");
        TIDEWATCH_EVENTUALLY(isCurrent(store, "restart"));
        QCOMPARE(store.interruptions.value(0, {Error::Kind::Input}).kind, Error::Kind::Network);
    }

    // Last, because it replaces the server.
    void copesWithAStreamLimitAndGoaway()
    {
        TIDEWATCH_VERIFY_OK(
            m_server.startBare({.apiServerFlags = {"--http2-max-streams-per-connection=8", "--goaway-chance=0.02"}}));
        Timings timings = quickTimings();
        timings.watch = 1500ms;
        timings.watchGrace = 1h;
        Client client(m_server.endpoint(), timings);
        std::deque<Store> stores;
        for (int number = 0; number < 60; ++number)
            stores.emplace_back(client, "crowd");
        for (int number = 0; number < 30; ++number) {
            m_server.put("crowd", u"map-%1"_s.arg(number), QString(20'000, 'x'));
            const QMap<QString, QString> expected = m_server.freshList("crowd");
            TIDEWATCH_EVENTUALLY(
                allOf(stores, [&](const Store& store) { return store.live && store.objects == expected; }));
        }
        for (const Store& store : stores)
            QVERIFY2(store.interruptions.isEmpty(), qPrintable(store.interruptions.value(0).message()));
    }
};

TIDEWATCH_TEST(TestReflector)
#include "reflector_test.moc"
