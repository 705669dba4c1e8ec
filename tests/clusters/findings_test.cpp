#include "core/domain/incident.h"
#include "core/mirror/records/node.h"
#include "tests/clusters/health_cases.h"
#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/tidb.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

using namespace fixtures;

class FindingsTest : public QObject {
    Q_OBJECT

    static QList<Finding> findingsIn(Rule rule, const Estate& estate, std::optional<Kind> gap = {},
                                     Coverage::State state = Coverage::State::Forbidden)
    {
        const Snapshot whole = snapshotOfEstate(estate);
        QList<Finding> findings = allFindings(
            analyze(gap ? withGap(whole, *gap, state) : whole, Time(Duration(now().toMSecsSinceEpoch()))));
        findings.removeIf([rule](const Finding& finding) { return finding.rule != rule; });
        return findings;
    }

    static QList<Finding> onLostNodes(QList<Finding> findings)
    {
        findings.removeIf([](const Finding& finding) { return finding.verdict != Verdict::Node; });
        return findings;
    }

    static Manifest unreadyNode(const QString& name)
    {
        return node(name).set("status.conditions[0].status", "Unknown");
    }

    /// The pod waits for a node that meets this requirement of its volume.
    static Estate tiedTo(Estate estate, const QString& pod, const QString& claim, const QString& value,
                         const QString& key = "kubernetes.io/hostname")
    {
        estate += asUnschedulable(estate.get("Pod", pod));
        estate.edit("PersistentVolume", volumeNameOf("shop", claim))
            .set("spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0]",
                 QJsonObject{{"key", key}, {"operator", "In"}, {"values", QJsonArray{value}}});
        return infrastructure() + estate;
    }

    static Estate storeTiedTo(const QString& value, const QString& key = "kubernetes.io/hostname",
                              const TidbOptions& options = {})
    {
        return tiedTo(tidbCluster(options), "db-tikv-2", "tikv-db-tikv-2", value, key);
    }

private slots:
    void onlyTroubleIsAFinding()
    {
        const QMap<QString, QString> expected{
            {"down", "critical down"}, {"degraded", "warning degraded"}, {"unknown", "warning unknown"}};
        for (const HealthCase& row : tidbV1Cases() + tidbV2Cases() + kubeBlocksCases()) {
            QStringList said;
            for (const Finding& finding :
                 findingsIn(Rule::ClusterHealth, infrastructure() + row.estate, row.gap, row.gapState)) {
                said.append(toString(finding.severity) + u' ' + toString(finding.verdict));
                QVERIFY2(finding.summary.endsWith(row.verdict.section(": ", 1) + u'.'), row.name);
                QVERIFY2(!finding.advice.isEmpty(), row.name);
            }
            QVERIFY2(said.join(", ") == expected.value(row.verdict.section(u':', 0, 0)), row.name);
        }
    }

    void healthNamesItsCauseAndRepeatsNothing()
    {
        const Estate estate = edited(storeTiedTo("node-9"), [](Estate& e) { makeUnready(e, "db-tidb-0"); });
        const QList<Finding> findings = findingsIn(Rule::ClusterHealth, estate);
        QCOMPARE(findings.size(), 1);
        const Finding& health = findings.first();
        QCOMPARE(health.object.kind, "TidbCluster");
        QCOMPARE(health.summary, "Database db is degraded: db-tikv-2 has been unschedulable for 12 minutes.");
        QCOMPARE(health.evidence,
                 QStringList({"db-tidb-0 has been unready for 12 minutes.",
                              "TiKV tolerates no more failures, given 3 copies of each region.",
                              "TiDB tolerates no more failures."}));
        QStringList related;
        for (const ObjectRef& object : health.related)
            related.append(object.name);
        QCOMPARE(related, QStringList({"db-tikv-2", "db-tidb-0", "node-9"}));
        QVERIFY(health.cause == FindingLink({Rule::MemberDown, health.related.first()}));
        QVERIFY(health.advice.startsWith("Start with the finding on Pod db-tikv-2 and Pod db-tidb-0."));
    }

    void aLostNode_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("summary");
        QTest::addColumn<QString>("advice");
        const QString gone = "Pod db-tikv-2 cannot serve: its disk is on node node-9, which is gone.";
        const QString hold
            = "Do not replace the member or delete its PVC now, since this disk may hold the only good copy: ";
        const Estate unready = edited(infrastructure() + tidbCluster(), [](Estate& e) { makeUnready(e, "db-tidb-1"); });
        const auto plainSet = [](int ready) {
            const Manifest set = withStorage(statefulSet("shop", "queue", 3), "data");
            return edited(tiedTo(withMembers(set), "queue-1", "data-queue-1", "node-9"),
                          [ready](Estate& e) { e.edit("StatefulSet", "queue").set("status.readyReplicas", ready); });
        };
        const QString queue = "Pod queue-1 cannot serve: its disk is on node node-9, which is gone.";

        QTest::newRow("too few stores to take its data")
            << storeTiedTo("node-9") << gone
            << "(1) Scale TiKV out until 3 other stores are Up, one for each copy of a region; there are 2. "
               R"(kubectl -n shop patch tidbcluster db --type=merge -p '{"spec":{"tikv":{"replicas":4}}}' )"
               "(2) Remove store 103 from PD. kubectl -n shop exec db-pd-0 -c pd -- /pd-ctl store delete 103 "
               "(3) Wait until store 103 is Tombstone. kubectl -n shop exec db-pd-0 -c pd -- /pd-ctl store 103 "
               "(4) Only then delete PVC tikv-db-tikv-2 without waiting.";
        QTest::newRow("enough stores") << storeTiedTo("node-9", "kubernetes.io/hostname", {.tikv = 4}) << gone
                                       << "(1) Check that the other stores have room";
        QTest::newRow("a driver's own key")
            << storeTiedTo("node-9", "topology.topolvm.io/node") << gone << "store delete 103";
        QTest::newRow("a second store is away")
            << edited(storeTiedTo("node-9"), [](Estate& e) { makeUnready(e, "db-tikv-0"); }) << gone
            << hold + "db-tikv-0 has been unready";
        QTest::newRow("the other stores cannot be vouched for") << edited(storeTiedTo("node-9"), [](Estate& e) {
            e.edit("TidbCluster", "db").set("status.tikv.synced", false);
        }) << gone << hold;
        QTest::newRow("one copy of each region") << edited(storeTiedTo("node-9"), [](Estate& e) {
            e.edit("TidbCluster", "db").set("spec.pd.config", "[replication]\nmax-replicas = 1");
        }) << gone << "Restore from a backup";
        QTest::newRow("its disk's node is not ready")
            << storeTiedTo("node-9") + unreadyNode("node-9")
            << "Pod db-tikv-2 cannot serve: its disk is on node node-9, which is not ready."
            << "(1) Make sure that the machine is off";
        QTest::newRow("PD") << tiedTo(tidbCluster(), "db-pd-1", "pd-db-pd-1", "node-9")
                            << "Pod db-pd-1 cannot serve: its disk is on node node-9, which is gone."
                            << "/pd-ctl member delete name db-pd-1 (2) Only then";
        QTest::newRow("PD without a quorum")
            << tiedTo(tidbCluster({.pd = 2}), "db-pd-1", "pd-db-pd-1", "node-9")
            << "Pod db-pd-1 cannot serve: its disk is on node node-9, which is gone." << hold + "PD has no quorum";
        QTest::newRow("operator v2") << tiedTo(tidbV2Cluster(), "store-tikv-a1k7qx", "data-store-tikv-a1k7qx", "node-9")
                                     << "Pod store-tikv-a1k7qx cannot serve: its disk is on node node-9, which is gone."
                                     << "(2) Delete TiKV store-a1k7qx.";
        QTest::newRow("a lone KubeBlocks member")
            << tiedTo(kubeBlocksCluster({.components = {{.name = "pg"}}}), "orders-pg-0", "data-orders-pg-0", "node-9")
            << "Pod orders-pg-0 cannot serve: its disk is on node node-9, which is gone."
            << hold + "no other member serves";
        QTest::newRow("a plain StatefulSet") << plainSet(2) << queue << "(2) Only then delete PVC data-queue-1";
        QTest::newRow("one with nothing ready") << plainSet(0) << queue << hold;
        QTest::newRow("the pod's node is not ready")
            << unready + unreadyNode("node-1")
            << "Pod db-tidb-1 cannot serve: it is on node node-1, which is not ready."
            << "Bring node node-1 back.";
        QTest::newRow("the pod's node is gone") << edited(unready, [](Estate& e) { e.remove("Node", "node-1"); })
                                                << "Pod db-tidb-1 cannot serve: it is on node node-1, which is gone."
                                                << "made again elsewhere";

        QTest::newRow("unready on a ready node") << unready << ""
                                                 << "";
        QTest::newRow("its disk's node is only full") << storeTiedTo("node-2") << ""
                                                      << "";
        QTest::newRow("a node that lost the driver's label") << storeTiedTo("node-2", "openebs.io/nodename") << ""
                                                             << "";
        QTest::newRow("a zone without nodes") << storeTiedTo("zone-z", "topology.kubernetes.io/zone") << ""
                                              << "";
        QTest::newRow("a dump without nodes")
            << edited(storeTiedTo("node-9"), [](Estate& e) { e.removeAll("Node"); }) << ""
            << "";
        QTest::newRow("a pod of no workload")
            << infrastructure() + unreadyNode("node-0") + asUnready(pod("shop", "job")) << ""
            << "";
    }

    void aLostNode()
    {
        QFETCH(Estate, estate);
        QFETCH(QString, summary);
        QFETCH(QString, advice);
        const QList<Finding> findings = onLostNodes(findingsIn(Rule::MemberDown, estate));
        QCOMPARE(findings.size(), summary.isEmpty() ? 0 : 1);
        QCOMPARE(findingsIn(Rule::NodeTrouble, estate).size(), findings.size());
        for (const Finding& finding : findings) {
            QCOMPARE(finding.summary, summary);
            QString remedy = finding.advice;
            for (int number = 0; const ManualStep& step : finding.steps)
                remedy += u" (%1) %2 %3"_s.arg(QString::number(++number), step.text, step.command);
            QVERIFY2(remedy.contains(advice), qPrintable(remedy));
            QVERIFY(finding.steps.isEmpty() || !remedy.contains("Do not replace"));
        }
    }

    void oneLostNodeIsOneIncidentAcrossNamespaces()
    {
        Estate estate = infrastructure() + tidbCluster() + tidbCluster({.ns = "pay"});
        Snapshot snapshot = snapshotOfEstate(estate);
        Analyzer analyzer;
        const Time time = Time(Duration(now().toMSecsSinceEpoch()));
        putObject(snapshot, unreadyNode("node-2").json());
        analyzer.updateAll(snapshot, time, {});
        for (const QString ns : {"shop", "pay"}) {
            for (const QString pod : {"db-pd-2", "db-tikv-2"})
                putObject(snapshot, asUnready(estate.get("Pod", ns + '/' + pod)).json());
        }
        analyzer.update(snapshot, {"shop", "pay"}, time, {});

        const QList<Finding> findings = allFindings(analyzer.reports());
        const QList<Incident> incidents = foldUnderCauses(findings);
        QCOMPARE(incidents.size(), 1);
        QCOMPARE(incidents.first().cause->summary,
                 "Node node-2 is not ready, and holds 4 members of pay/db and shop/db.");
        QCOMPARE(incidents.first().cause->related.size(), 4);
        QCOMPARE(incidents.first().effects.size(), 6);
    }

    void aGoneNodeIsForgottenWithItsLastMember()
    {
        Snapshot snapshot = snapshotOfEstate(storeTiedTo("node-9"));
        const Time time = Time(Duration(now().toMSecsSinceEpoch()));
        Analyzer analyzer;
        analyzer.updateAll(snapshot, time, {});
        QCOMPARE(toString(analyzer.reports().value({})->findings.value(0).verdict), "gone");
        putObject(snapshot, tidbCluster().get("Pod", "db-tikv-2").json());
        analyzer.update(snapshot, {"shop"}, time, {});
        QCOMPARE(analyzer.reports().value({})->findings.size(), 0);
    }

    void pressureIsTroubleAndNoHeartbeat()
    {
        const Manifest pressed = node("node-1").append("status.conditions", condition("DiskPressure", true, ago(3min)));
        const QList<Finding> findings = findingsIn(Rule::NodeTrouble, infrastructure() + tidbCluster() + pressed);
        QCOMPARE(findings.value(0).summary, "Node node-1 is short of disk space, and may evict 3 members of shop/db.");
        QCOMPARE(findingsIn(Rule::NodeTrouble,
                            infrastructure() + pressed + pod("shop", "web").set("spec.nodeName", "node-1"))
                     .size(),
                 0);

        const auto follows = [](const Manifest& later) {
            Snapshot snapshot = snapshotOf({});
            const ObjectPtr before = putObject(snapshot, node("node-1").json());
            return static_cast<const Node&>(*putObject(snapshot, later.json()))
                .isHeartbeatAfter(static_cast<const Node&>(*before));
        };
        QVERIFY(follows(node("node-1").set("status.conditions[0].lastHeartbeatTime", ago(1s))));
        QVERIFY(!follows(pressed));
        QVERIFY(!follows(node("node-1").set("spec.unschedulable", true)));
    }

    void anOperatorThatCannotReachPdIsToldFromAPdThatIsDown()
    {
        Estate estate = infrastructure() + tidbCluster();
        estate.edit("TidbCluster", "db").set("status.pd.synced", false).set("spec.tlsCluster.enabled", true);
        const Finding cutOff = findingsIn(Rule::ClusterHealth, estate).value(0);
        QCOMPARE(
            cutOff.summary,
            "The health of database db is unknown: the operator cannot reach PD, though most PD pods run steadily.");
        QVERIFY(cutOff.advice.contains("Secret db-cluster-client-secret"));

        makeCrashing(estate, "db-pd-0");
        makeCrashing(estate, "db-pd-1");
        const Finding down = findingsIn(Rule::ClusterHealth, estate).value(0);
        QVERIFY(down.summary.startsWith("Database db is down: PD has no quorum"));
        QVERIFY(!down.summary.contains("cannot reach"));
    }

    void noNodeIsLostByAGap()
    {
        for (const Kind kind : {Kind::Node, Kind::Pod, Kind::Claim, Kind::Volume}) {
            for (const Coverage::State state : {Coverage::State::Forbidden, Coverage::State::Stale})
                QCOMPARE(onLostNodes(findingsIn(Rule::MemberDown, storeTiedTo("node-9"), kind, state)).size(), 0);
        }
    }
};

TIDEWATCH_TEST(FindingsTest)

} // namespace tidewatch::testing

#include "findings_test.moc"
