#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/mishaps.h"
#include "tests/fixtures/tidb.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;
using fixtures::ago;
using fixtures::Estate;
using fixtures::Manifest;

class TestServiceUnreachable : public QObject {
    Q_OBJECT

    /// StatefulSet `ledger` listens on 3306, named `sql`.
    static Estate ledger(int replicas = 2)
    {
        return fixtures::infrastructure()
            + fixtures::withMembers(
                   fixtures::statefulSet("shop", "ledger", replicas, {{"app", "ledger"}, {"env", "prod"}})
                       .set("spec.template.spec.containers[0].ports",
                            fixtures::jsonArray(R"([{"name": "sql", "containerPort": 3306}])")));
    }
    static Manifest front(const QJsonObject& selector = {{"app", "ledger"}}, const QString& name = "ledger-public")
    {
        return fixtures::service("shop", name).set("spec.selector", selector);
    }
    static Manifest balancer() { return front().set("spec.type", "LoadBalancer"); }
    static Manifest deleted(Manifest service, std::chrono::seconds age)
    {
        return service.set("metadata.deletionTimestamp", ago(age)).append("metadata.finalizers", "example.com/lb");
    }
    static Estate withRoles(const QStringList& roles)
    {
        Estate estate = ledger(int(roles.size()));
        for (qsizetype index = 0; index < roles.size(); ++index)
            estate.edit("Pod", u"ledger-%1"_s.arg(index)).label("role", roles[index]);
        return estate;
    }
    static Estate allCrashing(Estate estate)
    {
        for (const Manifest& pod : estate.all("Pod"))
            estate += fixtures::asCrashLooping(pod);
        return estate;
    }

    static QList<Finding> unreachableIn(const Snapshot& snapshot)
    {
        return findingsOf(Rule::ServiceUnreachable, snapshot, fixturesNow());
    }
    static void row(const char* title, const Estate& estate, const QString& verdict = {}, const QString& words = {})
    {
        QTest::newRow(title) << estate << verdict << words;
    }

    static void selectorRows()
    {
        const QJsonObject oneMore{{"app", "ledger"}, {"tier", "db"}};
        row("a label that the pods lack", ledger() + front(oneMore), "no-pods warning",
            "ledger-0 nearly matches, but lacks the label tier=db");
        row("a mistyped value", ledger() + front({{"app", "legder"}}), "no-pods warning", "has app=ledger instead");
        row("its own headless Service, wrong twice", ledger() + front({{"app", "x"}, {"env", "y"}}, "ledger"),
            "no-pods warning", "the labels app=x and env=y");
        row("just made", ledger() + front(oneMore).set("metadata.creationTimestamp", ago(30s)));
        row("another application's", ledger() + front({{"app", "web"}, {"env", "prod"}}, "web"));
        row("of a Deployment with no pods",
            ledger() + front({{"app", "admin"}, {"env", "prod"}}, "ledger-admin")
                + fixtures::deployment("shop", "admin", "admin:1", {{"app", "admin"}, {"env", "prod"}}));
        row("scaled to 0", ledger(0) + front());
        row("no selector", ledger() + balancer().remove("spec.selector"));
        row("ExternalName", ledger() + front(oneMore).set("spec.type", "ExternalName"));
        row("of a pod that was scaled away",
            ledger() + front({{"app", "ledger"}, {"statefulset.kubernetes.io/pod-name", "ledger-2"}}, "ledger-2"));

        const Manifest writes = front({{"app", "ledger"}, {"role", "master"}});
        row("no primary", withRoles({"replica", "replica"}) + writes, "no-pods warning",
            "none has the label role=master");
        Estate failingOver = withRoles({"replica", "replica"}) + writes;
        failingOver.edit("Pod", "ledger-0").set("metadata.creationTimestamp", ago(20s));
        row("a failover", failingOver);
        row("no replicas", withRoles({"master"}) + front({{"app", "ledger"}, {"role", "replica"}}));
    }

private slots:
    void verdict_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("verdict");
        QTest::addColumn<QString>("words");
        row("healthy", ledger() + front());
        row("three operators",
            fixtures::infrastructure() + fixtures::tidbCluster() + fixtures::kubeBlocksCluster()
                + fixtures::tidbV2Cluster());
        row("a database that has no pods yet", (fixtures::infrastructure() + fixtures::tidbCluster()).removeAll("Pod"));
        selectorRows();

        const auto targeting = [](const QJsonValue& port) { return front().set("spec.ports[0].targetPort", port); };
        row("a port by its name", ledger() + targeting("sql"));
        row("a number that is not declared", ledger() + targeting(3307));
        row("a name that is not declared", ledger() + targeting("mysql"), "no-port warning", "declares sql (3306)");
        row("an exporter that is off",
            ledger() + front().append("spec.ports", QJsonObject{{"port", 9104}, {"targetPort", "metrics"}}),
            "no-port info");

        const Manifest event = fixtures::eventAbout(balancer(), "Warning", "SyncLoadBalancerFailed", "quota exceeded");
        const Manifest young = balancer().set("metadata.creationTimestamp", ago(4min));
        row("no address", ledger() + balancer(), "no-address warning", "controller runs");
        row("no address, and why", ledger() + young + event, "no-address warning", "quota exceeded");
        row("an address is on its way", ledger() + young);
        row("an address, and an old event",
            ledger() + balancer().set("status.loadBalancer.ingress[0].ip", "192.0.2.1") + event);
        row("no address for a stateless pod",
            ledger() + fixtures::pod("shop", "web").label("app", "web") + balancer().set("spec.selector.app", "web"));

        row("its deletion hangs", ledger() + deleted(front(), 1h), "terminating warning",
            "the finalizer example.com/lb");
        row("its deletion has begun", ledger() + deleted(front(), 1min));
        row("a stranger's deletion hangs", ledger() + deleted(front({{"app", "web"}}, "web"), 1h));
    }
    void verdict()
    {
        QFETCH(Estate, estate);
        QFETCH(QString, verdict);
        QFETCH(QString, words);
        QStringList verdicts;
        QStringList said;
        for (const Finding& finding : unreachableIn(snapshotOfEstate(estate))) {
            verdicts << toString(finding.verdict) + u' ' + toString(finding.severity);
            said << finding.summary << finding.evidence << finding.advice;
        }
        QVERIFY2(verdicts.join(u',') == verdict && said.join(u' ').contains(words),
                 qPrintable((verdicts + said).join(u'\n')));
    }

    void unknownPodsProveNothing()
    {
        const Snapshot snapshot = snapshotOfEstate(ledger() + front({{"app", "legder"}}));
        QCOMPARE(unreachableIn(withGap(snapshot, Kind::Pod, Coverage::State::Stale)).size(), 0);
    }

    void foldsUnderTheMemberThatIsDown()
    {
        const QList<Finding> found = unreachableIn(snapshotOfEstate(allCrashing(ledger()) + front()));
        QCOMPARE(found.size(), 1);
        QVERIFY(found[0].cause && found[0].cause->rule == Rule::MemberDown
                && found[0].cause->object.name == "ledger-0");

        Estate oneLeft = ledger() + front();
        oneLeft += fixtures::asCrashLooping(oneLeft.get("Pod", "ledger-0"));
        QCOMPARE(unreachableIn(snapshotOfEstate(oneLeft)).size(), 0);
    }

    void aStatusThatQuotesARefusalBlocks()
    {
        const auto blockedBy = [](const QString& message) {
            Estate estate = fixtures::infrastructure() + fixtures::kubeBlocksCluster()
                + fixtures::service("edge", "gateway")
                      .set("spec.type", "NodePort")
                      .set("spec.ports[0].nodePort", 30400);
            estate.edit("Cluster", "orders")
                .append("status.conditions", fixtures::condition("ApplyResources", false, ago(1h), "Failed", message));
            return findingsOf(Rule::ServiceBlocked, snapshotOfEstate(estate), fixturesNow());
        };
        const QList<Finding> immutable
            = blockedBy(R"(Service "orders-mysql" is invalid: spec.loadBalancerClass: may not change once set)");
        QCOMPARE(immutable.size(), 1);
        QCOMPARE(immutable[0].object.name, "orders-mysql");
        QVERIFY(immutable[0].verdict == Verdict::Blocked && immutable[0].summary.contains("may not change once set"));
        QVERIFY(blockedBy(R"(Service "orders-new" is invalid: spec.ports[0].nodePort: Invalid value: 30400: )"
                          "provided port is already allocated")
                    .at(0)
                    .advice.contains("edge/gateway"));
        QCOMPARE(blockedBy(R"(Operation cannot be fulfilled on services "orders-mysql": it has been modified)").size(),
                 0);
    }
};

TIDEWATCH_TEST(TestServiceUnreachable)
#include "unreachable_test.moc"
