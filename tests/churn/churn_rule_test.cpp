#include "core/mirror/change_recorder.h"
#include "core/operators/catalogue.h"
#include "core/rules/churn/churn.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using fixtures::Manifest;

namespace {

const QString pool = "metadata.annotations[example.com/pool]";

/// One object, and the writes that a watch would see.
class Watched {
public:
    explicit Watched(Manifest object = fixtures::service("shop", "web"))
        : m_object(std::move(object))
        , m_snapshot(testing::snapshotOf({}))
        , m_record(testing::putObject(m_snapshot, m_object.json()))
        , m_creators(m_object.at("metadata.managedFields").toArray())
    {
        // As an item of a list has it.
        const auto listed = std::make_shared<Object>(*m_record);
        listed->json = PackedBytes(Manifest(m_object).remove("kind").remove("apiVersion").bytes());
        m_record = listed;
    }

    /// As on the server, setting a field makes `writer` its owner, and removing one records nobody.
    Watched& write(Duration after, const QString& writer, const QString& path, const QJsonValue& value)
    {
        m_now += after;
        QJsonObject owned;
        const QStringList keys = path.section(u'[', 0, 0).split(u'.')
            + (path.endsWith(u']') ? QStringList{path.section(u'[', 1).chopped(1)} : QStringList());
        for (auto key = keys.rbegin(); key != keys.rend(); ++key)
            owned = {{"f:" + *key, owned}};
        m_object.set(path, value).set("metadata.resourceVersion", QString::number(++m_version));
        m_object.set("metadata.managedFields", m_creators);
        if (!value.isUndefined())
            m_object.append("metadata.managedFields", QJsonObject{{"manager", writer}, {"fieldsV1", owned}});
        const ObjectPtr before = std::exchange(m_record, testing::putObject(m_snapshot, m_object.json()));
        m_recorder.record(m_snapshot, *before, *m_record, m_now);
        return *this;
    }
    Watched& remove(Duration after, const QString& path) { return write(after, {}, path, QJsonValue::Undefined); }
    Watched& repeat(int times, const std::function<void(Watched&, int)>& round)
    {
        for (int index = 0; index < times; ++index)
            round(*this, index);
        return *this;
    }
    Watched& wait(Duration duration)
    {
        m_now += duration;
        return *this;
    }

    QList<Finding> findings(const RuleSettings& settings = {}) const
    {
        return testing::findingsOf(Rule::WriteChurn, m_snapshot, m_now, settings);
    }
    QString verdict(const RuleSettings& settings = {}) const
    {
        const QList<Finding> found = findings(settings);
        return found.isEmpty() ? u"none"_s : toString(found.first().verdict);
    }

private:
    Manifest m_object;
    Snapshot m_snapshot{standardCatalogue()};
    ObjectPtr m_record;
    QJsonArray m_creators;
    ChangeRecorder m_recorder;
    Time m_now{Duration(fixtures::now().toMSecsSinceEpoch())};
    int m_version = 100;
};

Watched flapping(int rounds)
{
    Watched watched(fixtures::service("shop", "web").set(pool, "blue"));
    watched.repeat(rounds, [](Watched& w, int) { w.remove(30s - 5ms, pool).write(5ms, "pools", pool, "blue"); });
    return watched;
}

QString afterWrites(const Manifest& object, int count, Duration gap, const QString& path,
                    const std::function<QJsonValue(int)>& value, const QStringList& writers = {"tuner"})
{
    return Watched(object)
        .repeat(count, [&](Watched& w, int n) { w.write(gap, writers[n % writers.size()], path, value(n)); })
        .verdict();
}

} // namespace

class TestChurnRule : public QObject {
    Q_OBJECT
private slots:
    void verdict_data()
    {
        QTest::addColumn<QString>("actual");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QString& actual, const char* expected) {
            QTest::newRow(name) << actual << expected;
        };
        const Manifest web = fixtures::service("shop", "web");
        const Manifest pod = fixtures::pod("shop", "web-0");
        const Manifest database = fixtures::tidbCluster({.ns = "shop"}).edit("TidbCluster", "db");
        const auto counter = [](int n) { return QJsonValue(QString::number(n)); };
        const auto toggle = [](int n) { return QJsonValue(n % 2 == 0 ? "a" : "b"); };
        const auto clock = [](int n) { return QJsonValue(fixtures::ago(std::chrono::seconds(100 - n))); };

        row("one return is no fight", flapping(1).verdict(), "none");
        row("a key stripped and put back twice", flapping(2).verdict(), "fight");
        row("a fight lasts between its rounds", flapping(3).wait(45s).verdict(), "fight");
        row("and ends when a round is well overdue", flapping(3).wait(80s).verdict(), "none");
        row("a fight that has ended is not busy either",
            Watched()
                .repeat(8, [](Watched& w, int) { w.write(5ms, "pools", pool, "x").remove(1s, pool); })
                .wait(20s)
                .verdict(),
            "none");
        row("two writers with two values", afterWrites(web, 4, 1s, pool, toggle, {"left", "right"}), "fight");
        row("one request written into a status",
            afterWrites(pod, 4, 1s, "status.reason", toggle, {"own", "own", "guest", "own"}), "none");
        row("two writers in a status", afterWrites(pod, 4, 1s, "status.reason", toggle, {"left", "right"}), "fight");
        row("two writers that never go back", afterWrites(web, 6, 1s, pool, counter, {"left", "right"}), "none");
        row("one writer that toggles is no fight", afterWrites(web, 6, 1s, pool, toggle), "none");
        row("a person who adds and drops a key",
            Watched()
                .repeat(3, [](Watched& w, int) { w.write(1min, "kubectl", pool, "x").remove(1min, pool); })
                .verdict(),
            "none");
        row("a kubelet that adds and drops a status field",
            Watched(pod)
                .repeat(
                    8,
                    [](Watched& w, int) { w.write(1s, "kubelet", "status.reason", "x").remove(1s, "status.reason"); })
                .verdict(),
            "none");
        row("nine changes in a minute", afterWrites(web, 9, 1s, pool, counter), "none");
        row("ten changes in a minute", afterWrites(web, 10, 1s, pool, counter), "busy");
        row("ten changes in more than a minute", afterWrites(web, 10, 7s, pool, counter), "none");
        row("only a timestamp moves", afterWrites(Manifest(web).set(pool, fixtures::ago(1h)), 10, 1s, pool, clock),
            "bookkeeping");
        row("a timestamp appears and then moves", afterWrites(web, 12, 1s, pool, clock), "bookkeeping");
        row("only the version moves", afterWrites(Manifest(web).set(pool, "x"), 10, 1s, pool, [](int) { return "x"; }),
            "bookkeeping");
        row("a pod's status is exempt", afterWrites(pod, 20, 1s, "status.message", counter), "none");
        row("a pod's annotations are not", afterWrites(pod, 20, 1s, pool, counter), "busy");
        row("moving leader counts are exempt",
            afterWrites(database, 20, 1s, "status.tikv.stores.101.leaderCount", [](int n) { return n; }), "none");
    }
    void verdict()
    {
        QFETCH(QString, actual);
        QTEST(actual, "expected");
    }

    void aFightNamesTheFieldBothSidesAndThePeriod()
    {
        const Finding finding = flapping(4).findings().value(0);
        QCOMPARE(finding.count, 8);
        QCOMPARE(finding.fields.size(), 1);
        QCOMPARE(finding.fields[0].path, pool);
        QCOMPARE(finding.fields[0].live, "blue");
        QCOMPARE(finding.fields[0].desired, QJsonValue());
        QCOMPARE(finding.writers.size(), 2);
        QVERIFY(finding.writers[0].inferred);
        QCOMPARE(finding.writers[1].name, "pools");
        QVERIFY(!finding.writers[1].inferred);
        QVERIFY2(finding.evidence[0].contains("twice, 5 ms apart, every 30 s"), qPrintable(finding.evidence[0]));
    }

    void aFightHasItsTwoSides()
    {
        const auto sidesOf = [](const Watched& watched) {
            QStringList sides;
            for (const Finding& finding : watched.findings()) {
                for (const Writer& writer : finding.writers)
                    sides << writer.name + (writer.inferred ? "?" : "");
            }
            return sides.join(", ");
        };
        const auto stripped = [&](const Manifest& service, const QString& writer, const QString& path) {
            return sidesOf(
                Watched(service).repeat(3, [&](Watched& w, int) { w.write(5ms, writer, path, "x").remove(8s, path); }));
        };
        const Manifest web = fixtures::service("shop", "web");
        const QString address = "status.loadBalancer.address";
        QCOMPARE(sidesOf(Watched(Manifest(web).set(address, "b"))
                             .write(1s, "left", address, "a")
                             .write(1s, "right", address, "b")
                             .write(1s, "left", address, "a")),
                 "left, right");
        QCOMPARE(stripped(web, "cloud", address), "cloud, unknown remover?");

        const Manifest owned
            = Manifest(web)
                  .ownedBy(Manifest("example.com/v1", "Graph", "shop", "atlas"))
                  .append("metadata.managedFields",
                          fixtures::jsonObject(
                              R"({"manager": "graphs", "fieldsV1": {"f:metadata": {"f:ownerReferences": {}}}})"));
        QCOMPARE(stripped(owned, "cloud", pool), "cloud, Graph atlas?");
        QCOMPARE(stripped(owned, "graphs", pool), "graphs, unknown remover?");
    }

    void mutingSilencesAnObjectOrAField()
    {
        const auto muting = [](const QString& name, const QString& field) {
            return RuleSettings{.mutes = {{{"Service", "shop", name}, field}}};
        };
        QCOMPARE(flapping(3).verdict(muting("web", {})), "none");
        QCOMPARE(flapping(3).verdict(muting("web", pool)), "none");
        QCOMPARE(flapping(3).verdict(muting("web", "spec.type")), "fight");
        QCOMPARE(flapping(3).verdict(muting("other", {})), "fight");
    }

    void rhythm_data()
    {
        QTest::addColumn<QList<int>>("milliseconds");
        QTest::addColumn<QString>("expected");
        QTest::newRow("too few") << QList{0, 1000} << "";
        QTest::newRow("steady") << QList{0, 2000, 4100, 6000} << "every 2 s";
        QTest::newRow("bursts") << QList{0, 20, 40, 60000, 60020, 60040} << "3 times, 20 ms apart, every 60 s";
        QTest::newRow("uneven") << QList{0, 3000, 12000, 16000, 24000} << "irregularly, on average every 6 s";
    }
    void rhythm()
    {
        QFETCH(QList<int>, milliseconds);
        QList<Time> times;
        for (const int offset : milliseconds)
            times.append(Time(Duration(offset)));
        QTEST(describeRhythm(times), "expected");
    }
};

TIDEWATCH_TEST(TestChurnRule)
#include "churn_rule_test.moc"
