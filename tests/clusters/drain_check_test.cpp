#include "core/mirror/records/budget.h"
#include "core/rules/clusters/drain_check.h"
#include "tests/clusters/health_cases.h"
#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/mishaps.h"
#include "tests/fixtures/tidb.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

using namespace fixtures;

class DrainCheckTest : public QObject {
    Q_OBJECT

    static DrainAnswer answerIn(const Snapshot& snapshot, const QString& nodes)
    {
        return DrainCheck(snapshot, analyze(snapshot, fixturesNow())).of(nodes.split(u' '));
    }
    static Estate tidbWith(const QString& path, const QJsonValue& value, const TidbOptions& options = {})
    {
        return edited(tidbCluster(options), [&](Estate& e) { e.edit("TidbCluster", "db").set(path, value); });
    }
    static Manifest budget(const QString& name, const QString& component, int allowed)
    {
        return Manifest("policy/v1", "PodDisruptionBudget", "shop", name)
            .set("spec.selector.matchLabels[app.kubernetes.io/component]", component)
            .set("status.disruptionsAllowed", allowed);
    }

private slots:
    void verdicts_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("verdict");
        QTest::addColumn<QString>("says");
        const auto row = [](const char* name, const Estate& estate, const QString& nodes, const QString& verdict,
                            const QString& says) { QTest::newRow(name) << estate << nodes << verdict << says; };
        const Estate storeAway = edited(tidbCluster(), [](Estate& e) { makeCrashing(e, "db-tikv-0"); });

        row("one of three", tidbCluster(), "node-0", "safe", "member leader resign");
        row("a store's leaders move first", tidbCluster(), "node-2", "safe",
            "annotate pod db-tikv-2 tidb.pingcap.com/evict-leader=none");
        row("operator v2", tidbV2Cluster(), "node-2", "safe", "TiKV can spare");
        row("a primary switches over", kubeBlocksCluster(), "node-0", "safe", "Switch over");
        row("a node with no member", tidbCluster() + node("node-7"), "node-7", "safe", "");
        row("the node of the member that is away", storeAway, "node-0", "safe", "TiKV can spare db-tikv-0");
        row("a suspended cluster", tidbWith("spec.suspendAction.suspendStatefulSet", true), "node-0 node-1", "safe",
            "stopped on purpose");
        row("a budget with room", tidbCluster() + budget("b", "tikv", 1) + budget("other", "web", 0), "node-2", "safe",
            "");
        row("two of three", tidbCluster(), "node-1 node-2", "outage",
            "Without db-pd-1 and db-pd-2, PD would lose its quorum.");
        row("one is away already", storeAway, "node-2", "outage",
            "TiKV would lose its quorum: db-tikv-0 has been unready");
        row("two stores on one node", tidbCluster({.tikv = 4}), "node-0", "outage", "one at a time");
        row("the last that serves", tidbCluster({.tidb = 1}), "node-0", "outage", "no member of TiDB would serve");
        row("one copy of each region", tidbWith("spec.pd.config", "[replication]\nmax-replicas = 1"), "node-2",
            "outage", "TiKV");
        row("an outage, whatever the status says", tidbWith("status.pd.synced", false), "node-1 node-2", "outage",
            "PD would lose");
        row("a local disk", tidbCluster({.localVolumes = true}), "node-2", "risky",
            "The disk of db-tikv-2 is tied to node node-2");
        row("the last node of its disk's zone",
            edited(
                tidbCluster(),
                [](Estate& e) {
                    e.edit("PersistentVolume", volumeNameOf("shop", "tikv-db-tikv-2"))
                        .set("spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0]",
                             jsonObject(
                                 R"({"key": "topology.kubernetes.io/zone", "operator": "In", "values": ["zone-c"]})"));
                }),
            "node-2", "risky", "is tied to node");
        row("a budget without room", tidbCluster() + budget("b", "tikv", 0), "node-2", "risky",
            "the drain will wait at db-tikv-2");
        row("two budgets", tidbCluster() + budget("a", "tikv", 1) + budget("b", "tikv", 1), "node-2", "risky",
            "evicts no such pod");
        row("a doubted status", tidbWith("status.tikv.synced", false, {.localVolumes = true}), "node-2", "unknown",
            "could not refresh");
        row("an upgrade under way", tidbWith("status.pd.phase", "Upgrade"), "node-2", "unknown",
            "Wait until that change is over");
        row("another member between two crashes",
            edited(tidbCluster(),
                   [](Estate& e) {
                       e.edit("Pod", "db-tikv-0")
                           .merge(
                               "status.containerStatuses[0]",
                               {{"restartCount", 7}, {"lastState", jsonObject(R"({"terminated": {"exitCode": 1}})")}})
                           .set("status.containerStatuses[0].state.running.startedAt", ago(10s));
                   }),
            "node-2", "unknown", "db-tikv-0 is Ready just now");
        row("another member on a silent node", tidbCluster() + asLostNode(node("node-0")), "node-2", "unknown",
            "its node is in trouble");
    }

    void verdicts()
    {
        QFETCH(Estate, estate);
        QFETCH(QString, nodes);
        QFETCH(QString, verdict);
        QFETCH(QString, says);
        const DrainAnswer answer = answerIn(snapshotOfEstate(infrastructure() + estate), nodes);
        QString said;
        for (const DatabaseDrain& drain : answer.databases) {
            said += drain.reason;
            for (const ManualStep& step : drain.steps)
                said += u' ' + step.text + u' ' + step.command;
        }
        QVERIFY2(toString(answer.verdict) == verdict && said.contains(says),
                 qPrintable(toString(answer.verdict) + ": " + said));
    }

    void noGapIsSafe()
    {
        const Snapshot whole = snapshotOfEstate(infrastructure() + tidbCluster());
        const Kind databases = whole.catalogue().find("pingcap.com", "TidbCluster")->kind;
        for (const Kind kind : {Kind::Pod, Kind::Node, Kind::Claim, Kind::Volume, DisruptionBudget::kind, databases}) {
            for (const Coverage::State state : {Coverage::State::Forbidden, Coverage::State::Stale})
                QCOMPARE(toString(answerIn(withGap(whole, kind, state), "node-2").verdict), "unknown");
        }
    }

    void itNamesWhatItDoesNotJudge()
    {
        const DrainAnswer answer
            = answerIn(snapshotOfEstate(infrastructure() + withMembers(statefulSet("shop", "queue", 1))), "node-0");
        QVERIFY(answer.notes.value(0).endsWith("knows: shop/queue-0."));
    }
};

TIDEWATCH_TEST(DrainCheckTest)

} // namespace tidewatch::testing

#include "drain_check_test.moc"
