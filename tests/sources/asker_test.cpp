#include "core/operators/catalogue.h"
#include "core/sources/asker.h"
#include "core/sources/notes.h"
#include "core/sources/pod_log.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

constexpr Source onceSource{.name = "once", .title = "The gauge", .right = "get gauges"};
constexpr Source quickSource{.name = "quick", .period = 20ms};
constexpr Source nodeSource{.name = "node", .acrossNamespaces = true};

TypedKey<QByteArray> gauge(const Source& source, const QString& subject, const QString& ns = u"shop"_s,
                           const QString& version = {})
{
    return {{&source, ns, subject, version}};
}

Question askGauge(const TypedKey<QByteArray>& key)
{
    return key.question({.ns = key.key.ns, .name = key.key.subject}, kube::Request{.path = key.key.subject},
                        [](const QByteArray& body) { return Result<QByteArray>(body); });
}

/// An asker whose requests stay open until the test replies.
class AskerBench {
public:
    QMap<QString, kube::Client::Done> open;
    QStringList sent;
    Time now;
    Store store{standardCatalogue()};
    Asker asker{
        store,
        {[this](const Question::Request& request, const kube::Client::Done& done) { return send(request, done); },
         [this] { return now; }}};

    void reply(const QString& path, const Result<kube::Response>& response) { open.take(path)(response); }
    void replyToAll()
    {
        for (const QString& path : open.keys())
            reply(path, kube::Response{200, "x"});
    }

private:
    class OpenCall : public kube::Call {
    public:
        explicit OpenCall(std::function<void()> end)
            : m_end(std::move(end))
        {
        }
        ~OpenCall() override { m_end(); }

    private:
        std::function<void()> m_end;
    };

    Result<kube::CallPtr> send(const Question::Request& request, const kube::Client::Done& done)
    {
        const auto* read = std::get_if<kube::Request>(&request);
        const QString path = read ? read->path : std::get<kube::Write>(request).target.name;
        sent.append(path);
        open.insert(path, done);
        return kube::CallPtr(std::make_unique<OpenCall>([this, path] { open.remove(path); }));
    }
};

class AskerTest : public QObject {
    Q_OBJECT
private slots:
    void eightLeaveAtOnceAndWhoWaitsGoesFirst()
    {
        AskerBench bench;
        QList<Question> questions;
        for (int index = 10; index < 40; ++index)
            questions.append(askGauge(gauge(onceSource, QString::number(index))));
        questions.last().urgent = true;
        bench.asker.want("shop", questions);
        QTRY_COMPARE(bench.open.size(), 8);
        QVERIFY(bench.open.contains("39"));
        while (bench.asker.unanswered() > 0) {
            QTRY_VERIFY(!bench.open.isEmpty());
            QVERIFY(bench.open.size() <= 8);
            bench.replyToAll();
        }
        QCOMPARE(bench.sent.size(), 30);
    }

    void dryRunsLeaveRoomForTheRest()
    {
        AskerBench bench;
        QList<Question> questions{askGauge(gauge(onceSource, "z"))};
        for (int index = 0; index < 9; ++index) {
            questions.append(askGauge(gauge(onceSource, QString::number(index))));
            questions.last().request = kube::Write{.target = {.name = QString::number(index)}};
        }
        bench.asker.want("shop", questions);
        QTRY_VERIFY(bench.open.contains("z"));
        QCOMPARE(bench.open.size(), 5);
    }

    void oneRequestServesEveryoneWhoAsks()
    {
        AskerBench bench;
        const auto in = [](const QString& ns) { return gauge(nodeSource, "node-1", ns); };
        bench.asker.want("a", {askGauge(in("a"))});
        bench.asker.want("b", {askGauge(in("b"))});
        QTRY_COMPARE(bench.open.size(), 1);
        bench.replyToAll();
        QVERIFY(bench.asker.want("c", {askGauge(in("c"))}));
        for (const char* ns : {"a", "b", "c"})
            QVERIFY(in(ns).in(bench.store.snapshot()));
        QVERIFY(!in("d").in(bench.store.snapshot()));
        QCOMPARE(bench.sent.size(), 1);
    }

    void whatNobodyLooksAtWaitsUntilSomeoneDoes()
    {
        AskerBench bench;
        Question unseen = askGauge(gauge(quickSource, "unseen"));
        unseen.seldom = true;
        bench.asker.want("shop", {unseen, askGauge(gauge(quickSource, "seen"))});
        for (int round = 0; round < 3; ++round) {
            QTRY_VERIFY(bench.open.contains("seen"));
            bench.replyToAll();
        }
        QCOMPARE(bench.sent.count("unseen"), 1);
        unseen.seldom = false;
        bench.asker.want("shop", {unseen});
        QTRY_VERIFY(bench.open.contains("unseen"));
    }

    void anHourlyAnswerOutlastsAFailedTry()
    {
        Question question = askGauge(gauge(quickSource, "g"));
        question.seldom = true;
        const KeptAnswerPtr first = question.answerFrom(kube::Response{200, "x"}, Time());
        QVERIFY(question.answerFrom(Error{Error::Kind::Network}, Time(2h), first)->value.has_value());
        QVERIFY(!question.answerFrom(Error{Error::Kind::Network}, Time(6h), first)->value.has_value());
    }

    void aNewVersionIsAskedAgainAndHasNoAnswerUntilThen()
    {
        AskerBench bench;
        const auto first = gauge(onceSource, "g", "shop", "1");
        const auto second = gauge(onceSource, "g", "shop", "2");
        bench.asker.want("shop", {askGauge(first)});
        QTRY_COMPARE(bench.open.size(), 1);
        bench.replyToAll();
        bench.asker.want("shop", {});
        bench.asker.want("shop", {askGauge(first)});
        QCOMPARE(bench.asker.unanswered(), 0);
        bench.asker.want("shop", {askGauge(second)});
        QCOMPARE(bench.asker.unanswered(), 1);
        QVERIFY(second.in(bench.store.snapshot()).isPending());
        QTRY_COMPARE(bench.sent.size(), 2);
    }

    void aFailureIsRetriedAndTheLastValueAges()
    {
        AskerBench bench;
        const auto key = gauge(quickSource, "g");
        const auto after = [&](Duration time, const Result<kube::Response>& response) {
            bench.now = Time(time);
            if (QTest::qWaitFor([&] { return bench.open.contains("g"); }))
                bench.reply("g", response);
            return key.in(bench.store.snapshot());
        };
        bench.asker.want("shop", {askGauge(key)});
        QCOMPARE(after(1ms, kube::Response{200, "7"}).state, Coverage::State::Live);
        const Answer<QByteArray> stale = after(50ms, Error{Error::Kind::Network});
        QVERIFY(stale && stale.state == Coverage::State::Stale && stale.time == Time(1ms));
        QVERIFY(!after(200ms, Error{Error::Kind::Network}));
        QVERIFY(after(300ms, kube::Response{200, "8"}));
        QVERIFY(!after(301ms, Error{Error::Kind::NotFound}));
    }

    void askingStopsWhenNobodyLooks()
    {
        AskerBench bench;
        bench.asker.want("shop", {askGauge(gauge(quickSource, "g"))});
        bench.asker.want("viewer", {askGauge(gauge(quickSource, "g"))});
        bench.asker.want("shop", {});
        QTRY_COMPARE(bench.open.size(), 1);
        bench.asker.want("viewer", {});
        QTRY_VERIFY(bench.open.isEmpty());
        QCOMPARE(bench.asker.unanswered(), 0);
    }

    void rulesGetTwentyLogsAndAViewerAny()
    {
        AskerBench bench;
        QList<Question> questions;
        for (int index = 10; index < 33; ++index)
            questions.append(LogOf{{"Pod", "shop", "p" + QString::number(index)}, "main"}.question());
        bench.asker.want("shop", questions);
        while (bench.asker.unanswered() > 0) {
            QTRY_VERIFY(!bench.open.isEmpty());
            bench.replyToAll();
        }
        QCOMPARE(bench.sent.size(), 20);
        QCOMPARE(notesOn(questions, bench.store.snapshot()),
                 QStringList{"The log of shop/p30, shop/p31 and shop/p32 was not read: at most 20 are read unless you "
                             "ask for one."});
        questions.last().urgent = true;
        bench.asker.want("viewer", {questions.last()});
        QCOMPARE(bench.asker.unanswered(), 1);
        QTRY_COMPARE(bench.open.keys(), QStringList{"/api/v1/namespaces/shop/pods/p32/log"});
    }

    void aForbiddenAnswerNamesTheRight()
    {
        AskerBench bench;
        const QList questions{askGauge(gauge(onceSource, "g"))};
        bench.asker.want("shop", questions);
        QTRY_COMPARE(bench.open.size(), 1);
        bench.reply("g", Error{Error::Kind::Forbidden});
        QCOMPARE(notesOn(questions, bench.store.snapshot()),
                 QStringList{"The gauge of shop/g was not read: you lack the right to get gauges."});
    }
};

TIDEWATCH_TEST(AskerTest)

} // namespace tidewatch::testing

#include "asker_test.moc"
