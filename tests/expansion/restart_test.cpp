#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "tests/expansion/live.h"
#include "tests/expansion/restart_rows.h"

namespace tidewatch::testing {
namespace {

/// The pod turned Ready five seconds ago, and the status is older than the pod.
Situation justReplaced(const Situation& situation, const QString& pod)
{
    return situation.pod(pod, "metadata.uid", "new")
        .pod(pod, "metadata.creationTimestamp", fixtures::ago(9s))
        .pod(pod, "status.conditions[0].lastTransitionTime", fixtures::ago(5s));
}

/// Its container keeps crashing, and PD has given its store up.
Situation crashed(const Situation& situation, int ordinal)
{
    const QString pod = u"db-tikv-%1"_s.arg(ordinal);
    return situation.unready(pod)
        .pod(pod, "status.containerStatuses[0].state",
             fixtures::jsonObject(R"({"waiting": {"reason": "CrashLoopBackOff"}})"))
        .cluster(u"status.tikv.stores[%1].state"_s.arg(101 + ordinal), "Down");
}

} // namespace

class RestartTest : public QObject {
    Q_OBJECT
private slots:
    void tidbV1_data()
    {
        planColumns();
        const Situation tikv = stuckTikv({.tiflash = 1});
        const auto refused = [](const char* name, const Situation& situation, const char* words) {
            planRow(name, situation, riskyRestart, "refused", words);
        };
        const QString now = fixtures::ago(0s);
        planRow("TiKV", tikv, restartRequest, "evict-leader db-tikv-0", "expires after 5 minutes");
        planRow("accepting a risk that is not there", tikv, riskyRestart, "evict-leader db-tikv-0");
        planRow("PD", Situation::tidb().about("pd-db-pd-0").diskGrown("20Gi"), restartRequest,
                "pd-transfer-leader db-pd-0", "is the leader");
        planRow("TiFlash", Situation::tidb({.tiflash = 2}).about("data0-db-tiflash-0").diskGrown("200Gi"),
                restartRequest, "evict db-tiflash-0", "one TiFlash replica");
        planRow("an unready TiDB is no obstacle", tikv.unready("db-tidb-0"), restartRequest, "evict-leader db-tikv-0");
        planRow("done already", Situation::tidb(), restartRequest, "nothing");
        refused("too young", Situation::tidb().diskGrown("200Gi", 1min), "in-progress");
        refused("not mounted", tikv.pod("db-tikv-0", "spec.containers[0].volumeMounts", QJsonArray()), "not-mounted");

        refused("a store is down", tikv.cluster("status.tikv.stores[102].state", "Down"),
                "store 102 (db-tikv-1) is Down");
        refused("the status says Up, the pod is not Ready", tikv.unready("db-tikv-2"), "db-tikv-2 is not Ready");
        refused("the status says Up, the pod is gone", tikv.without("Pod", "db-tikv-2"), "db-tikv-2 does not exist");
        refused("the pod says Ready, its node is not",
                tikv.set("Node", "node-2", "status.conditions[0].status", "Unknown"), "node-2, which is not Ready");
        refused("a pod is terminating", tikv.pod("db-tikv-1", "metadata.deletionTimestamp", now), "terminating");
        refused("a TiDB pod is terminating", tikv.pod("db-tidb-1", "metadata.deletionTimestamp", now),
                "db-tidb-1 is terminating");
        refused("a pod has no store", tikv.cluster("status.tikv.stores[103]", QJsonValue::Undefined), "has not joined");
        refused("a sibling is armed",
                tikv.pod("db-tikv-1", "metadata.annotations[tidb.pingcap.com/evict-leader]", "none"),
                "restart request");
        refused("it is armed itself",
                tikv.pod("db-tikv-0", "metadata.annotations[tidb.pingcap.com/evict-leader]", "delete-pod"),
                "Let that restart finish");
        refused("an eviction has not ended", tikv.cluster("status.tikv.evictLeader[db-tikv-2].value", "delete-pod"),
                "still evicting");
        refused("a peer store is down",
                tikv.cluster("status.tikv.peerStores.9",
                             QJsonObject{{"id", "9"}, {"podName", "far-tikv-0"}, {"state", "Down"}}),
                "far-tikv-0");
        refused("an old store of its own name is down",
                tikv.cluster("status.tikv.stores[7]",
                             QJsonObject{{"id", "7"}, {"podName", "db-tikv-0"}, {"state", "Down"}}),
                "store 7");
        refused("PD is degraded", tikv.cluster("status.pd.members[db-pd-1].health", false), "PD member db-pd-1");
        refused("a TiFlash store is down", tikv.cluster("status.tiflash.stores[201].state", "Down"),
                "TiFlash store 201");
        refused("a joined cluster's pod is away",
                tikv.with(fixtures::tidbCluster({.name = "extra", .pd = 0, .tikv = 1, .tidb = 0}))
                    .set("TidbCluster", "extra", "spec.cluster.name", "db")
                    .unready("extra-tikv-0"),
                "extra-tikv-0");
        planRow("another database's pod is away",
                tikv.with(fixtures::tidbCluster({.name = "other"})).unready("other-tikv-0"), restartRequest,
                "evict-leader db-tikv-0");

        refused("not synced", tikv.cluster("status.tikv.synced", false), "is unknown");
        refused("the operator is down", tikv.with(fixtures::tidbOperator().set("status.readyReplicas", 0)),
                "is unknown");
        refused("upgrading", tikv.cluster("status.tikv.phase", "Upgrade"), "not in phase Normal");
        refused("no StatefulSet", tikv.without("StatefulSet", "db-tikv"), "no StatefulSet would create");
        refused("no TidbCluster", tikv.without("TidbCluster", "db"), "no single TidbCluster");
        refused("the cleaner would take a marked PVC",
                tikv.cluster("spec.enablePVReclaim", true)
                    .claim("metadata.annotations[tidb.pingcap.com/pvc-defer-deleting]", now),
                "destroy");
        refused("clusters cannot be read", tikv.lacking(TidbCluster::kind), "tidbclusters");
        refused("Services cannot be read", tikv.lacking(Kind::Service), "services");
        refused("a lost volume stops the sync",
                tikv.about("pd-db-pd-1")
                    .claim("status.phase", "Lost")
                    .without("PersistentVolume", "pv-shop-pd-db-pd-1")
                    .about("tikv-db-tikv-0"),
                "stops at PVC pd-db-pd-1");
        refused("pods are stale", tikv.lacking(Kind::Pod, Coverage::State::Stale), "pods");

        const Situation joining = tikv.cluster("spec.cluster", QJsonObject{{"name", "main"}, {"namespace", "far"}});
        const auto withPeer = [&](const char* id) {
            return tikv.cluster(u"status.tikv.peerStores."_s + id,
                                QJsonObject{{"id", id}, {"podName", "extra-tikv-0"}, {"state", "Up"}});
        };
        planRow("it joins another namespace", joining, restartRequest, "refused", "joins far/main");
        planRow("accepted, leaders still move first", joining, riskyRestart, "evict-leader db-tikv-0",
                "joins far/main");
        planRow("it is joined from elsewhere", withPeer("9"), restartRequest, "refused", "outside namespace shop");
        planRow("it is joined from this namespace",
                withPeer("101")
                    .with(fixtures::tidbCluster({.name = "extra", .pd = 0, .tikv = 1, .tidb = 0}))
                    .set("TidbCluster", "extra", "spec.cluster.name", "db"),
                restartRequest, "evict-leader db-tikv-0");

        const auto risky = [](const char* name, const Situation& situation, const char* pod, const char* words) {
            planRow(name, situation, restartRequest, "refused", words);
            planRow(qPrintable(name + u", accepted"_s), situation, riskyRestart, u"evict "_s + pod, words);
        };
        risky("one store", stuckTikv({.tikv = 1}), "db-tikv-0", "only one member");
        risky("two stores", stuckTikv({.tikv = 2}), "db-tikv-0", "quorum");
        risky("two PD members", Situation::tidb({.pd = 2}).about("pd-db-pd-1").diskGrown("20Gi"), "db-pd-1", "quorum");
        risky("its own store is down", tikv.cluster("status.tikv.stores[101].state", "Down"), "db-tikv-0",
              "while it is down");
        risky("an operator with no expiry", stuckTikv({.operatorVersion = "v1.4.7"}), "db-tikv-0", "1.4.7");
        risky("another instance label", stuckTikv({.labels = {{"app.kubernetes.io/instance", "release"}}}), "db-tikv-0",
              "instance label");
    }
    void tidbV1() { checkPlan(); }

    void others_data()
    {
        planColumns();
        const QString now = fixtures::ago(0s);
        const Situation web = Situation::statefulSet().diskGrown("30Gi");
        planRow("a StatefulSet", web, restartRequest, "evict web-0", "that is final");
        planRow("it is the one that is away", web.unready("web-0"), restartRequest, "evict web-0");
        planRow("another is away", web.unready("web-1"), riskyRestart, "refused", "web-1 is not Ready");
        planRow("one replica", Situation::statefulSet(1).diskGrown("30Gi"), restartRequest, "refused", "--accept-risk");
        planRow("one replica, accepted", Situation::statefulSet(1).diskGrown("30Gi"), riskyRestart, "evict web-0",
                "outage");
        planRow("two may need a quorum", Situation::statefulSet(2).diskGrown("30Gi"), restartRequest, "refused",
                "quorum");
        planRow("being scaled in",
                web.set("StatefulSet", "web", "spec.replicas", 2).about("data-web-2").diskGrown("30Gi"), riskyRestart,
                "refused", "no longer wants it");
        planRow("a bare pod", Situation::bareClaim().diskGrown("30Gi"), riskyRestart, "refused",
                "nothing would replace it");
        const auto ownedBy = [](const char* kind) {
            const Situation bare = Situation::bareClaim().diskGrown("30Gi");
            const fixtures::Manifest owner("apps/v1", kind, "shop", "app");
            return bare.with(
                {fixtures::pod("shop", "app", {"data"}).ownedBy(owner), fixtures::pod("shop", "twin").ownedBy(owner)});
        };
        planRow("a ReplicaSet", ownedBy("ReplicaSet"), restartRequest, "evict app");
        planRow("an unknown controller", ownedBy("Postgres"), restartRequest, "refused", "does not know");

        const auto withSecond = [&](const fixtures::Manifest& claim) {
            return web.with(fixtures::bound(claim))
                .pod("web-0", "spec.volumes[1]",
                     fixtures::jsonObject(R"({"name": "log", "persistentVolumeClaim": {"claimName": "log"}})"));
        };
        planRow("another of its PVCs is terminating",
                withSecond(fixtures::claim("shop", "log").set("metadata.deletionTimestamp", now)), riskyRestart,
                "refused", "PVC log has been deleted");
        planRow("a PVC that the pod owns",
                withSecond(fixtures::claim("shop", "log").ownedBy(web.estate().get("Pod", "web-0"))), riskyRestart,
                "refused", "deleted with it");
        planRow("a local disk on a cordoned node",
                web.with(fixtures::asLocal(web.estate().get("PersistentVolume", "pv-shop-data-web-0"), "node-0"))
                    .set("Node", "node-0", "spec.unschedulable", true),
                riskyRestart, "refused", "cordoned");

        const Situation mysql = Situation::kubeBlocks().diskGrown("30Gi");
        const auto pair = [](fixtures::KubeBlocksRelease release) {
            return Situation::kubeBlocks(
                       {.release = release, .components = {{.name = "mysql", .replicas = 2, .hasRoles = true}}})
                .diskGrown("30Gi");
        };
        planRow("KubeBlocks", mysql, restartRequest, "evict orders-mysql-0", "emptyDir mounts: /var/log/db (log)");
        planRow("KubeBlocks, a follower is away", mysql.unready("orders-mysql-2"), riskyRestart, "refused",
                "orders-mysql-2");
        planRow("KubeBlocks, a member has no role",
                mysql.pod("orders-mysql-1", "metadata.labels[kubeblocks.io/role]", QJsonValue::Undefined), riskyRestart,
                "refused", "no role");
        planRow("KubeBlocks, paused", mysql.set("InstanceSet", "orders-mysql", "spec.paused", true), riskyRestart,
                "refused", "paused");
        planRow("KubeBlocks, another operation",
                mysql.with(fixtures::volumeExpansion(mysql.estate().get("Cluster", "orders"), "mysql", "30Gi")
                               .set("spec.type", "Restart")),
                riskyRestart, "refused", "Restart operation");
        planRow("KubeBlocks 1.0, two voters", pair(fixtures::KubeBlocksRelease::V1_0), restartRequest, "refused",
                "quorum");
        planRow("KubeBlocks 0.7, two voters", pair(fixtures::KubeBlocksRelease::V0_7), restartRequest, "refused",
                "quorum");
        planRow("KubeBlocks, two that do not vote",
                pair(fixtures::KubeBlocksRelease::V1_0)
                    .set("InstanceSet", "orders-mysql", "spec.roles",
                         fixtures::jsonArray(R"([{"name": "leader"}, {"name": "follower"}])")),
                restartRequest, "evict orders-mysql-0");
    }
    void others() { checkPlan(); }

    void busyOperators_data()
    {
        planColumns();
        const Situation tikv
            = stuckTikv({.tiflash = 1, .ticdc = 1})
                  .cluster("spec.pd.mode", "ms")
                  .cluster("spec.pdms", fixtures::jsonArray(R"([{"name": "tso"}, {"name": "scheduling"}])"))
                  .cluster("spec.tiproxy.replicas", 0)
                  .cluster("spec.pump.replicas", 0);
        planRow("every component is at rest", tikv, restartRequest, "evict-leader db-tikv-0");
        for (const QString component :
             {"pdms.tso", "pdms.scheduling", "pd", "tiproxy", "tiflash", "pump", "tidb", "ticdc"}) {
            for (const QString phase : {"Upgrade", "Scale"})
                planRow(qPrintable(component + u' ' + phase), tikv.cluster("status." + component + ".phase", phase),
                        riskyRestart, "refused", "not in phase Normal");
        }
        planRow("the status behind it is unknown", tikv.cluster("status.tiproxy.phase", "Upgrade"), riskyRestart,
                "refused", "TiKV of db is unknown: the operator's sync waits at TiProxy");

        for (const auto release : {fixtures::KubeBlocksRelease::V0_7, fixtures::KubeBlocksRelease::V1_0}) {
            const bool legacy = release == fixtures::KubeBlocksRelease::V0_7;
            const QString name = legacy ? "KubeBlocks 0.7 " : "KubeBlocks 1.0 ";
            const Situation mysql = Situation::kubeBlocks({.release = release})
                                        .diskGrown("30Gi")
                                        .with(fixtures::kubeBlocksOperator(release));
            planRow(qPrintable(name + "runs"), mysql, restartRequest, "evict orders-mysql-0");
            planRow(qPrintable(name + "is down"), mysql.set("Deployment", "kubeblocks", "status.readyReplicas", 0),
                    riskyRestart, "refused", "no ready replica");
            planRow(qPrintable(name + "is rolling"),
                    mysql.set(legacy ? "StatefulSet" : "InstanceSet", "orders-mysql", "status.updatedReplicas", 1),
                    riskyRestart, "refused", "may delete another pod");
        }

        const Situation rolling
            = Situation::statefulSet().diskGrown("30Gi").set("StatefulSet", "web", "status.updateRevision", "web-new");
        planRow("a StatefulSet whose pods are all updated", rolling, restartRequest, "evict web-0");
        planRow("a StatefulSet in mid-rollout", rolling.set("StatefulSet", "web", "status.updatedReplicas", 1),
                restartRequest, "refused", "another pod may go");

        const Situation newer = stuckTikv().with(fixtures::tidbOperator("v1.7.0"));
        planRow("a later patch release", stuckTikv().with(fixtures::tidbOperator("v1.6.9")), restartRequest,
                "evict-leader db-tikv-0");
        planRow("an untested release", newer, restartRequest, "refused", "1.7.0 is newer");
        planRow("an untested release, accepted", newer, riskyRestart, "evict-leader db-tikv-0", "1.7.0 is newer");
    }
    void busyOperators() { checkPlan(); }

    void copiesOfARegion_data()
    {
        planColumns();
        const auto configured
            = [](const QJsonValue& config) { return stuckTikv({.tikv = 4}).cluster("spec.pd.config", config); };
        const auto few = [&](const char* name, const QJsonValue& config) {
            planRow(name, configured(config), restartRequest, "refused", "PD's max-replicas is");
        };
        const auto enough = [&](const char* name, const QJsonValue& config) {
            planRow(name, configured(config), restartRequest, "evict-leader db-tikv-0");
        };
        few("a table", "[log]\nlevel = \"info\"\n\n  [replication] # copies\n  max-replicas = 1\n");
        few("two", "[replication]\r\nlocation-labels = [\r\n  \"zone\",\r\n]\r\nmax-replicas=2 # cheap\r\n");
        few("a dotted key", "replication.\"max-replicas\" = 1");
        few("an inline table", "replication = { location-labels = [\"zone\"], max-replicas = 1 }");
        few("a map", fixtures::jsonObject(R"({"replication": {"max-replicas": 1}})"));
        enough("three", "[replication]\nmax-replicas = 3");
        enough("eleven", "[replication]\nmax-replicas = 11");
        enough("a comment", "[replication]\n# max-replicas = 1");
        enough("another table", "[replication]\n[other]\nmax-replicas = 1");
        const Situation single = configured("[replication]\nmax-replicas = 1");
        planRow("accepted, no leader can move", single, riskyRestart, "evict db-tikv-0", "is unavailable");
        planRow("PD itself is not concerned", single.about("pd-db-pd-0").diskGrown("20Gi"), restartRequest,
                "pd-transfer-leader db-pd-0");
        planRow("the cluster that it joins has the setting",
                stuckTikv()
                    .cluster("spec.cluster.name", "main")
                    .with(fixtures::tidbCluster({.name = "main"}))
                    .set("TidbCluster", "main", "spec.pd.config", "replication.max-replicas = 1"),
                restartRequest, "refused", "PD's max-replicas is 1");
    }
    void copiesOfARegion() { checkPlan(); }

    void aMemberThatIsDown_data()
    {
        planColumns();
        const Situation others = crashed(crashed(stuckTikv(), 1), 2);
        const Situation all = crashed(others, 0);
        planRow("all are down", all, restartRequest, "refused", "is down and does not wait");
        planRow("all are down, accepted", all, riskyRestart, "evict db-tikv-0", "does not wait for the rest");
        planRow("the status is unknown, and it crashes", all.cluster("status.pd.synced", false), riskyRestart,
                "evict db-tikv-0");
        planRow("it is the last that serves", others, riskyRestart, "refused", "does not override");
        planRow("it is unready, and its store is Up", others.unready("db-tikv-0"), riskyRestart, "refused",
                "does not override");
        planRow("it is unready, and the status is unknown",
                others.unready("db-tikv-0").cluster("status.tikv.synced", false), riskyRestart, "refused",
                "does not override");
        planRow("it is Ready, and the status may lag", others.cluster("status.tikv.stores[101].state", "Down"),
                riskyRestart, "refused", "does not override");
        planRow("its node has fallen silent", all.set("Node", "node-0", "status.conditions[0].status", "Unknown"),
                riskyRestart, "refused", "does not override");
        planRow("nothing would bring it back", all.without("StatefulSet", "db-tikv"), riskyRestart, "refused",
                "no StatefulSet");
        planRow("a StatefulSet", Situation::statefulSet().diskGrown("30Gi").unready("web-0").unready("web-1"),
                riskyRestart, "evict web-0");
    }
    void aMemberThatIsDown() { checkPlan(); }

    void aMemberGoesOutOfTurnOnlyWhileItIsDown()
    {
        const Situation others = crashed(crashed(stuckTikv(), 1), 2);
        const Situation all = crashed(others, 0);
        const Step step = all.plan(riskyRestart)->steps.first();
        QCOMPARE(step.ready(all.input(riskyRestart)).state, Readiness::State::Go);
        QCOMPARE(step.ready(others.input(riskyRestart)).state, Readiness::State::Wait);

        // That risk was not part of this plan.
        const Step ordinary = crashed(stuckTikv(), 0).plan(riskyRestart)->steps.first();
        QCOMPARE(ordinary.ready(all.input(riskyRestart)).state, Readiness::State::Wait);

        const Situation replaced = all.pod("db-tikv-0", "metadata.uid", "new");
        QCOMPARE(step.done(replaced.snapshot(), fixtureTime()).state, Progress::State::Waiting);
        const Progress grown = step.done(replaced.settledAt("200Gi", "200Gi").snapshot(), fixtureTime());
        QCOMPARE(grown.state, Progress::State::Done);
        TIDEWATCH_CONTAINS(grown.note, "but pod db-tikv-0 is not Ready");
    }

    void theFindingOffersWhatCanBeDone()
    {
        const Finding down = crashed(crashed(stuckTikv(), 0), 1).finding().value_or(Finding());
        QCOMPARE(optionFlags(down.actions.value(0).consented()), QStringList{"--accept-risk"});
        QVERIFY(!wordsOf(down).contains("refused"));

        const Finding orphaned = Situation::kubeBlocks()
                                     .diskGrown("30Gi")
                                     .with(fixtures::kubeBlocksOperator().set("status.readyReplicas", 0))
                                     .finding()
                                     .value_or(Finding());
        QVERIFY(orphaned.actions.isEmpty());
        TIDEWATCH_CONTAINS(orphaned.advice, "Do not restart pod orders-mysql-0 yet: KubeBlocks has no ready replica");
    }

    void oneLeaseCoversAWholeDatabase()
    {
        const Plan::Lease lease{"shop", "db"};
        QVERIFY(stuckTikv().plan(restartRequest)->lease == lease);
        QVERIFY(Situation::tidb().about("pd-db-pd-0").diskGrown("20Gi").plan(restartRequest)->lease == lease);
        const Situation joined = Situation::tidb()
                                     .with(fixtures::tidbCluster({.name = "extra", .pd = 0, .tidb = 0}))
                                     .set("TidbCluster", "extra", "spec.cluster.name", "db")
                                     .about("tikv-extra-tikv-0")
                                     .diskGrown("200Gi");
        QVERIFY(joined.plan(restartRequest)->lease == lease);

        const Situation chain = joined.with(fixtures::tidbCluster({.name = "middle", .tidb = 0}))
                                    .set("TidbCluster", "middle", "spec.cluster.name", "db")
                                    .set("TidbCluster", "extra", "spec.cluster.name", "middle");
        for (const Situation& situation : {chain, chain.cluster("spec.cluster.name", "middle")}) {
            const Result<Plan> plan = situation.plan(restartRequest);
            QVERIFY2(plan && plan->lease == lease, qPrintable(wordsOf(plan)));
            QCOMPARE(writesOf(situation.unready("db-tikv-1").plan(riskyRestart)), "refused");
        }
    }

    void aDatabaseFromAnotherKubernetesClusterCanBeRestarted()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        sandbox::Sandbox sandbox;
        TIDEWATCH_VERIFY_OK(sandbox.start({}));
        const QJsonObject founder{{"name", "main"}, {"namespace", "far"}, {"clusterDomain", "east.example.com"}};
        TIDEWATCH_VERIFY_OK(sandbox.create(stuckTikv().cluster("spec.cluster", founder).estate()));
        const LiveClaim claim{sandbox, "shop", "tikv-db-tikv-0"};
        const PluginRun refused = claim.fix("restart-pod", {"--dry-run"});
        TIDEWATCH_EXITS(refused, 3);
        const PluginRun accepted = claim.fix("restart-pod", {"--dry-run", "--accept-risk"});
        TIDEWATCH_EXITS(accepted, 0);
        TIDEWATCH_CONTAINS(accepted.transcript(), "Lease in");
    }

    void theRequestExpiresAndCanBeWithdrawn()
    {
        const Step step = stuckTikv().plan({.action = Action::RestartPod, .timeout = 10min})->steps.first();
        kube::Write write = step.write;
        step.stamp(write, fixtureTime());
        const QJsonObject expiry = write.patch.operations()[2].toObject();
        QCOMPARE(expiry["path"].toString(),
                 "/metadata/annotations/tidb.pingcap.com~1tikv-evict-leader-expiration-time");
        QCOMPARE(expiry["value"].toString(), formatTime(fixtureTime() + 10min));
        QCOMPARE(step.cleanup.value_or(Step::Cleanup()).when, Step::Cleanup::When::IfUnfinished);
    }

    void anUpFromBeforeTheRestartIsNotDone()
    {
        const Step step = stuckTikv().plan(restartRequest)->steps.first();
        const Snapshot back = justReplaced(stuckTikv(), "db-tikv-0").settledAt("200Gi", "200Gi").snapshot();
        QCOMPARE(step.done(back, fixtureTime()).state, Progress::State::Waiting);
        QCOMPARE(step.done(back, fixtureTime() + 51s).state, Progress::State::Done);
    }

    void aSingleRestartWaitsForNewsOfTheOneBefore()
    {
        const Step step = stuckTikv().plan(restartRequest)->steps.first();
        for (const char* pod : {"db-tikv-1", "db-pd-1"}) {
            PlanInput input = justReplaced(stuckTikv(), pod).input(restartRequest);
            QCOMPARE(step.ready(input).state, Readiness::State::Wait);
            input.now += 51s;
            QCOMPARE(step.ready(input).state, Readiness::State::Go);
        }
    }

    void doneMeansBackHealthyAndGrown()
    {
        const Situation before = stuckTikv();
        const Step step = before.plan(restartRequest)->steps.first();
        const auto stateIn
            = [&](const Situation& situation) { return step.done(situation.snapshot(), fixtureTime()).state; };
        const Situation replaced = before.pod("db-tikv-0", "metadata.uid", "new");
        const Situation back = replaced.settledAt("200Gi", "200Gi");
        using State = Progress::State;
        QCOMPARE(stateIn(back), State::Done);
        QCOMPARE(stateIn(before.settledAt("200Gi", "200Gi")), State::Waiting);
        QCOMPARE(stateIn(replaced), State::Waiting);
        QCOMPARE(stateIn(back.without("Pod", "db-tikv-0")), State::Waiting);
        QCOMPARE(stateIn(back.unready("db-tikv-0")), State::Waiting);
        QCOMPARE(stateIn(back.cluster("status.tikv.stores[101].state", "Down")), State::Waiting);
        QCOMPARE(stateIn(back.cluster("status.tikv.synced", false)), State::Waiting);
        QCOMPARE(stateIn(back.cluster("status.tikv.evictLeader[db-tikv-0].value", "delete-pod")), State::Waiting);
        QCOMPARE(stateIn(before.unready("db-tikv-1")), State::Failed);
    }
};

TIDEWATCH_TEST(RestartTest)

} // namespace tidewatch::testing

#include "restart_test.moc"
