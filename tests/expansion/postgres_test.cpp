#include "core/domain/cluster_summary.h"
#include "core/operators/cloudnative_pg/records.h"
#include "core/rules/analyzer.h"
#include "core/rules/clusters/drain_check.h"
#include "core/rules/expansion/helper_pod.h"
#include "tests/expansion/situation.h"
#include "tests/fixtures/cloudnative_pg.h"
#include "tests/support/replays.h"
#include "tests/support/suite.h"

#include <QJsonArray>

namespace tidewatch::testing {

/// All that is said of CloudNativePG's databases, and all that is planned for them.
class PostgresTest : public QObject {
    Q_OBJECT
    using Manifest = fixtures::Manifest;
    static constexpr Kind clusters = cloudnative_pg::Cluster::kind;
    static constexpr char pvc[] = "PersistentVolumeClaim";

    static Situation postgres(const fixtures::PostgresOptions& options = {})
    {
        return {fixtures::postgresCluster(options), "pg-1"};
    }
    static Situation declaring(const Situation& situation, const QString& path, const QJsonValue& value)
    {
        return situation.set("Cluster", "pg", path, value);
    }
    static Situation annotated(const Situation& situation, const QString& key, const QString& value)
    {
        return declaring(situation, "metadata.annotations[cnpg.io/" + key + ']', value);
    }
    static Situation inPhase(const Situation& situation, const QString& phase, std::chrono::seconds age = 1min)
    {
        return declaring(declaring(situation, "status.phase", phase), "status.conditions[0]",
                         fixtures::condition("Ready", false, fixtures::ago(age)));
    }
    static Situation switchingOver(const Situation& situation, const QString& phase, std::chrono::seconds age)
    {
        return declaring(declaring(inPhase(situation, phase, age), "status.targetPrimary", "pg-2"),
                         "status.targetPrimaryTimestamp", fixtures::ago(age).replace(u'Z', ".123456Z"));
    }
    static Situation podless(Situation situation)
    {
        for (const Manifest& pod : situation.estate().all("Pod"))
            situation = situation.without("Pod", pod.name());
        return situation;
    }
    static Situation ownerless(const Situation& situation, const QString& status)
    {
        return situation.claim("metadata.ownerReferences", QJsonArray())
            .claim("metadata.annotations[cnpg.io/pvcStatus]", status);
    }
    /// The third instance is no longer wanted or listed, and has no pod.
    static Situation scaledIn()
    {
        return declaring(declaring(postgres(), "spec.instances", 2), "status.instanceNames", QJsonArray{"pg-1", "pg-2"})
            .without("Pod", "pg-3")
            .about("pg-3");
    }
    /// Every data disk has grown, and waits for a restart.
    static Situation grown(Situation situation = postgres())
    {
        for (const Manifest& pod : situation.estate().all("Pod"))
            situation = situation.about(pod.name()).diskGrown("30Gi");
        return declaring(situation, "spec.storage.size", "30Gi").about("pg-1");
    }
    static Situation deadlocked(const QString& release)
    {
        return grown(postgres({.operatorVersion = release})).about("pg-3").condition("Resizing").without("Pod", "pg-3");
    }

    static void addColumns()
    {
        QTest::addColumn<Situation>("situation");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QString>("words");
    }
    static QTestData& row(const char* name, const Situation& situation, const QString& expected,
                          const QString& words = {})
    {
        return QTest::newRow(name) << situation << expected << words;
    }
    static void verifyFinding(Rule rule)
    {
        QFETCH(Situation, situation);
        QFETCH(QString, expected);
        QFETCH(QString, words);
        const QList<Finding> findings = findingsOf(rule, situation.snapshot(), fixtureTime());
        QStringList said;
        QString allWords;
        for (const Finding& finding : findings) {
            said << toString(finding.verdict) + u' ' + finding.object.name;
            allWords += wordsOf(finding);
        }
        QVERIFY2(said.join(", ") == expected, qPrintable(said.join(", ") + u'\n' + allWords));
        TIDEWATCH_CONTAINS(allWords, words);
    }

private slots:
    void aHealthyClusterHasNoFinding()
    {
        const PartReports reports
            = analyzeAndAge(postgres({.hasWal = true}).with(fixtures::postgresOperator()).snapshot(), fixtureTime());
        QStringList summaries;
        for (const Finding& finding : allFindings(reports))
            summaries << finding.summary;
        QCOMPARE(summaries, QStringList());
        const ClusterSummary& cluster = *reports.value("shop")->clusters.first();
        QCOMPARE(cluster.operatorId(), "cloudnative-pg");
        QCOMPARE(cluster.operatorVersion, "1.30.0");
        QCOMPARE(cluster.version, "17.4");
        QCOMPARE(cluster.storage().toString(), "75Gi");
        QStringList roles;
        for (const MemberSummary& member : cluster.components.first().members)
            roles << member.name + u' ' + member.role;
        QCOMPARE(roles.join(", "), "pg-1 primary, pg-2 replica, pg-3 replica");
        QVERIFY(cluster.pending.changes.isEmpty() && cluster.notes.isEmpty());
    }

    void health_data()
    {
        addColumns();
        const Situation pg = postgres();
        const QString waiting = "Waiting for the instances to become active";
        row("whole", pg, "healthy", "all 3 members");
        row("a replica is unready", pg.unready("pg-2"), "degraded", "pg-2");
        row("the phase stays healthy with a pod missing", pg.without("Pod", "pg-3"), "degraded", "pg-3 has no pod");
        row("the primary is unready", pg.unready("pg-1"), "down", "its primary is away");
        row("no pod at all", podless(pg), "down");
        row("a pod is being replaced", inPhase(pg.without("Pod", "pg-3"), waiting), "changing");
        row("and has been for an hour", inPhase(pg.without("Pod", "pg-3"), waiting, 1h), "degraded");
        row("a switchover", switchingOver(pg, "Switchover in progress", 5s), "changing", "from pg-1 to pg-2");
        row("that nobody answers", switchingOver(pg, "Switchover in progress", 1h), "down", "no primary");
        row("a failover", switchingOver(pg.unready("pg-1"), "Failing over", 5s), "down", "no primary");
        row("a rollout waits for a person", inPhase(pg, "Waiting for user action", 5h), "changing", "Waiting for user");
        row("out of space", inPhase(pg.unready("pg-1"), "Not enough disk space"), "down", "lack of disk space");
        row("stuck",
            declaring(inPhase(pg, "Unable to create required cluster objects"), "status.phaseReason",
                      "refusing to reconcile service: pg-rw."),
            "degraded", "(refusing to reconcile service: pg-rw)");
        row("a phase of a later release", inPhase(pg, "Defragmenting"), "unknown", "Defragmenting");
        row("hibernated", annotated(podless(pg), "hibernation", "on"), "suspended", "hibernated");
        row("awake", annotated(pg, "hibernation", "off"), "healthy");
        row("hibernation waits for health", annotated(inPhase(pg.unready("pg-2"), waiting, 1h), "hibernation", "on"),
            "degraded");
        row("a fenced replica", annotated(pg.unready("pg-3"), "fencedInstances", R"(["pg-3"])"), "degraded",
            "pg-3 is fenced");
        row("a fenced primary", annotated(pg.unready("pg-1"), "fencedInstances", R"(["pg-1"])"), "down", "no failover");
        row("all are fenced", annotated(pg, "fencedInstances", R"(["*"])"), "suspended", "fenced");
        row("none is", annotated(pg, "fencedInstances", "[]"), "healthy");
        row("reconciliation is off", annotated(pg, "reconciliationLoop", "disabled"), "unknown");
        row("the operator is down", pg.with(fixtures::postgresOperator().remove("status.readyReplicas")), "unknown",
            "no ready replica");
        row("Clusters are stale", pg.lacking(clusters, Coverage::State::Stale), "unknown");
        row("pods cannot be read", pg.lacking(Kind::Pod), "unknown");
        row("an unusable PVC", declaring(pg, "status.unusablePVC", QJsonArray{"pg-3"}), "degraded", "pg-3");
        row("a scale-in", declaring(pg, "spec.instances", 2), "changing", "scaled in");

        const Situation raised = declaring(pg, "spec.instances", 4);
        row("a scale-out", declaring(raised, "metadata.managedFields", writtenAgo({"spec", "instances"}, 5s)),
            "changing");
        row("that never began", raised, "degraded", "3 of 4 instances");
        const Situation joining = inPhase(pg, "Creating a new replica", 5h)
                                      .without("Pod", "pg-3")
                                      .about("pg-3")
                                      .claim("metadata.annotations[cnpg.io/pvcStatus]", "initializing");
        row("a copy that takes hours", joining.with(fixtures::pod("shop", "pg-3-join-x", {"pg-3"})), "changing");
        row("and one that has no job", joining, "degraded");

        const Situation strict = declaring(postgres({.instances = 2}), "spec.postgresql.synchronous.number", 1);
        row("synchronous", strict, "healthy");
        row("without its replica", strict.unready("pg-2"), "down", "each commit waits");
        row("unless that is only preferred",
            declaring(strict, "spec.postgresql.synchronous.dataDurability", "preferred").unready("pg-2"), "degraded");
    }
    void health()
    {
        QFETCH(Situation, situation);
        QFETCH(QString, expected);
        QFETCH(QString, words);
        const auto cluster = analyzeAndAge(situation.snapshot(), fixtureTime()).value("shop")->clusters.first();
        QVERIFY2(toString(cluster->health) == expected, qPrintable(toString(cluster->health) + ": " + cluster->reason));
        TIDEWATCH_CONTAINS(cluster->reason, words);
    }

    void aDrainMindsThePrimaryAndItsSynchronousReplicas()
    {
        const auto drainOf = [](const Situation& situation, const QString& node) {
            const Snapshot snapshot = situation.snapshot();
            return DrainCheck(snapshot, analyze(snapshot, fixtureTime())).of({node}).databases.first();
        };
        const Situation pair = postgres({.instances = 2});
        QCOMPARE(toString(drainOf(pair, "node-1").verdict), "safe");
        TIDEWATCH_CONTAINS(drainOf(pair, "node-0").steps.value(0).text, "moved the primary from pg-1");
        QCOMPARE(toString(drainOf(declaring(pair, "spec.postgresql.synchronous.number", 1), "node-1").verdict),
                 "outage");
        QCOMPARE(toString(drainOf(postgres({.instances = 1}), "node-0").verdict), "outage");
    }

    void claims_data()
    {
        addColumns();
        const Situation dangling = postgres().without("Pod", "pg-3").about("pg-3");
        const Situation alone = ownerless(podless(postgres({.instances = 1})), "detached").without("Cluster", "pg");
        row("in use", postgres({.hasWal = true}), "");
        row("dangling", dangling, "hold pg-3", "dangling");
        row("beyond the count of instances", scaledIn(), "hold pg-3");
        row("unusable", declaring(dangling, "status.unusablePVC", QJsonArray{"pg-3"}), "hold pg-3", "unusable");
        row("fenced", annotated(dangling, "fencedInstances", R"(["*"])"), "hold pg-3", "fenced");
        row("hibernated", annotated(podless(postgres({.instances = 1})), "hibernation", "on"), "hold pg-1",
            "hibernated");
        row("being filled", dangling.claim("metadata.annotations[cnpg.io/pvcStatus]", "initializing"), "hold pg-3",
            "filling");
        row("ownerless, to be adopted", ownerless(scaledIn(), "ready"), "hold pg-3", "adopt");
        row("detached from a cluster that is whole", ownerless(scaledIn(), "detached"), "review pg-3", "on purpose");
        row("detached from one that is not", ownerless(scaledIn(), "detached").unready("pg-2"), "hold pg-3",
            "not whole");
        row("its Cluster is gone", alone, "review pg-1", "only copy");
        row("or cannot be seen", alone.lacking(clusters), "hold pg-1", "clusters.postgresql.cnpg.io");
        row("or is kept in an annotation", alone.claim("metadata.annotations[cnpg.io/hibernateClusterManifest]", "{}"),
            "hold pg-1", "hibernated");
    }
    void claims() { verifyFinding(Rule::OrphanedClaim); }

    void volumes_data()
    {
        addColumns();
        const Situation left
            = scaledIn().without(pvc, "pg-3").set("PersistentVolume", "pv-shop-pg-3", "status.phase", "Released");
        row("left by a scale-in", left, "review pv-shop-pg-3");
        row("of a cluster that is not whole", left.unready("pg-2"), "hold pv-shop-pg-3", "not whole");
        row("older than its cluster", declaring(left, "metadata.creationTimestamp", fixtures::ago(1h)),
            "hold pv-shop-pg-3", "earlier database");
        row("Clusters cannot be listed", left.lacking(clusters), "hold pv-shop-pg-3", "may not be listed");
        row("which says nothing of other names",
            left.lacking(clusters).set("PersistentVolume", "pv-shop-pg-3", "spec.claimRef.name", "uploads"),
            "review pv-shop-pg-3");
    }
    void volumes() { verifyFinding(Rule::ReleasedVolume); }

    void services_data()
    {
        addColumns();
        const Situation pg = postgres();
        const auto edited
            = [&](const QString& path, const QJsonValue& value) { return pg.set("Service", "pg-rw", path, value); };
        row("as made", pg, "");
        row("a foreign label", edited("metadata.labels.team", "a"), "");
        row("the selector of an older release",
            edited("spec.selector", QJsonObject{{"cnpg.io/cluster", "pg"}, {"role", "primary"}}), "");
        row("writes go to the replicas", edited("spec.selector[cnpg.io/instanceRole]", "replica"), "edited pg-rw",
            "primary");
        row("another target port", edited("spec.ports[0].targetPort", 5433), "edited pg-rw", "5432");

        const Situation extra = pg.with(Manifest(pg.estate().get("Service", "pg-ro"))
                                            .set("metadata.name", "reports")
                                            .set("metadata.uid", "reports"));
        const auto declared = [&](const QString& type) {
            return declaring(
                extra, "spec.managed.services.additional[0]",
                Manifest().set("selectorType", type).set("serviceTemplate.metadata.name", "reports").json());
        };
        row("an additional one", declared("ro"), "");
        row("whose declaration has changed", declared("rw"), "pending reports");
    }
    void services() { verifyFinding(Rule::ServiceDrift); }

    void expansions_data()
    {
        addColumns();
        const Situation raised = declaring(postgres({.instances = 1}), "spec.storage.size", "30Gi");
        row("only new PVCs get the size", declaring(raised, "spec.storage.resizeInUseVolumes", false),
            "not-requested pg-1", "resizeInUseVolumes");
        row("a full disk ends the pass", inPhase(raised, "Not enough disk space"), "not-requested pg-1",
            "full PVC yourself");
    }
    void expansions() { verifyFinding(Rule::StuckExpansion); }

    void theDeadlockIsOnlyThatOfOlderReleases_data()
    {
        addColumns();
        for (const char* release : {"", "1.26.1", "1.27.3", "1.28.1"})
            QTest::addRow("release '%s'", release) << deadlocked(release) << u"warning"_s << u"Cluster pg makes none"_s;
        for (const char* release : {"1.27.4", "1.28.2", "1.29.0"})
            row(release, deadlocked(release), "info");
        row("the Deployment knows better than the pods", deadlocked("1.27.3").with(fixtures::postgresOperator()),
            "info");
        row("hibernated", annotated(deadlocked("1.27.3"), "hibernation", "on"), "info");
    }
    void theDeadlockIsOnlyThatOfOlderReleases()
    {
        QFETCH(Situation, situation);
        QFETCH(QString, expected);
        QFETCH(QString, words);
        const Finding finding = situation.finding().value_or(Finding());
        QCOMPARE(toString(finding.verdict), "no-consumer");
        QCOMPARE(toString(finding.severity), expected);
        QCOMPARE(finding.offers(Action::MountOnce), expected == "warning");
        TIDEWATCH_CONTAINS(finding.summary, words);
    }

    void plans_data()
    {
        addColumns();
        QTest::addColumn<ActionRequest>("request");
        const ActionRequest size{.action = Action::SetSize, .size = Quantity::parse(u"30Gi")};
        const Situation pg = postgres({.hasWal = true});
        row("the data", pg, "Cluster pg /spec/storage/size=30Gi", "pg-3 grows") << size;
        row("the WAL", pg.about("pg-2-wal"), "Cluster pg /spec/walStorage/size=30Gi") << size;
        row("a size in the template",
            declaring(pg, "spec.storage", Manifest().set("pvcTemplate.resources.requests.storage", "20Gi").json()),
            "Cluster pg /spec/storage/pvcTemplate/resources/requests/storage=30Gi")
            << size;
        const Situation spaced
            = pg
                  .with(fixtures::bound(
                      fixtures::claim("shop", "pg-1-tbs-old-rows", "5Gi").ownedBy(pg.estate().get("Cluster", "pg"))))
                  .about("pg-1-tbs-old-rows");
        row("a tablespace",
            declaring(
                spaced, "spec.tablespaces",
                fixtures::jsonArray(
                    R"([{"name": "hot", "storage": {"size": "1Gi"}}, {"name": "Old_rows", "storage": {"size": "5Gi"}}])")),
            "Cluster pg /spec/tablespaces/1/storage/size=30Gi")
            << size;
        row("one that is not declared", spaced, "refused", "no Cluster declares") << size;
        row("Clusters cannot be read", pg.lacking(clusters), "refused", "clusters.postgresql.cnpg.io") << size;
        row("a newer operator", pg.with(fixtures::postgresOperator("1.31.0")), "refused", "1.31.0") << size;

        const ActionRequest restart{.action = Action::RestartPod};
        const ActionRequest daring{.action = Action::RestartPod, .acceptRisk = true};
        const ActionRequest rolling{.action = Action::RollingRestart};
        const QString switchover = "Cluster pg /status/targetPrimary=pg-2; ";
        const Situation replica = grown().about("pg-2");
        row("a replica", replica, "evict pg-2") << restart;
        row("the primary", grown(), switchover + "evict pg-1", "closes every connection") << restart;
        row("replicas first", grown(), "evict pg-2; evict pg-3; " + switchover + "evict pg-1") << rolling;
        row("whichever is the primary",
            declaring(declaring(grown(), "status.currentPrimary", "pg-2"), "status.targetPrimary", "pg-2"),
            "evict pg-1; evict pg-3; Cluster pg /status/targetPrimary=pg-1; evict pg-2")
            << rolling;
        row("the only instance", grown(postgres({.instances = 1})), "refused", "outage") << restart;
        row("with the risk accepted", grown(postgres({.instances = 1})), "evict pg-1", "enablePDB") << daring;
        row("its only synchronous replica",
            declaring(grown(postgres({.instances = 2})), "spec.postgresql.synchronous.number", 1).about("pg-2"),
            "refused", "writes stop")
            << restart;
        row("one of two", declaring(replica, "spec.postgresql.synchronous.number", 1), "evict pg-2") << restart;
        row("another is unready", replica.unready("pg-3"), "refused", "pg-3") << daring;
        row("an unready primary is left to the operator", grown().unready("pg-1"), "refused", "primary") << daring;
        row("another is fenced", annotated(replica, "fencedInstances", R"(["pg-3"])"), "refused", "fenced") << daring;
        row("it is fenced", annotated(replica, "fencedInstances", R"(["pg-2"])"), "refused", "fenced") << daring;
        row("during a switchover", switchingOver(replica, "Switchover in progress", 5s), "refused") << daring;
        row("during a rollout", inPhase(replica, "Upgrading cluster"), "refused", "Upgrading") << daring;
        row("during a scale-out", declaring(replica, "spec.instances", 4), "refused", "scaled") << daring;
        row("reconciliation is off", annotated(replica, "reconciliationLoop", "disabled"), "refused", "again")
            << daring;
        row("the operator is down", replica.with(fixtures::postgresOperator().remove("status.readyReplicas")),
            "refused", "no ready replica")
            << daring;
        row("the operator cannot be seen", replica.lacking(cloudnative_pg::Installation::kind), "refused",
            "cannot be seen")
            << restart;
        row("its Cluster is stale", replica.lacking(clusters, Coverage::State::Stale), "refused", "out of date")
            << daring;
        row("its Cluster cannot be read", replica.lacking(clusters), "refused", "may not be listed") << daring;
        row("it would cause the deadlock",
            grown(postgres({.operatorVersion = "1.27.3"})).about("pg-2").condition("Resizing"), "refused", "Resizing")
            << daring;
        row("not in a later release", replica.condition("Resizing"), "evict pg-2") << restart;

        const ActionRequest mount{.action = Action::MountOnce};
        row("the deadlock", deadlocked("1.27.3"), "create Pod", "no change is seen to wait") << mount;
        const Situation shrunk = declaring(deadlocked("1.27.3"), "spec.instances", 1);
        row("with a scale-in behind it", shrunk, "create Pod", "for good") << mount;
        row("that destroys data",
            shrunk.set("PersistentVolume", fixtures::volumeNameOf("shop", "pg-3"), "spec.persistentVolumeReclaimPolicy",
                       "Delete"),
            "refused", "destroy")
            << mount;
        const Situation destructive = shrunk.set("PersistentVolume", fixtures::volumeNameOf("shop", "pg-3"),
                                                 "spec.persistentVolumeReclaimPolicy", "Delete");
        const Snapshot read = destructive.snapshot();
        const Manifest helper
            = Manifest(expansion::helperManifest(*read.find<Claim>("shop", "pg-3"), {}, "busybox", 5min))
                  .merge({}, {{"apiVersion", "v1"}, {"kind", "Pod"}})
                  .merge("metadata", {{"namespace", "shop"}, {"name", expansion::helperName("pg-3")}, {"uid", "left"}});
        row("beside a helper that was left behind", destructive.with(helper), "refused", "would go on to destroy data")
            << mount;
        const Situation fenced
            = declaring(grown(postgres({.instances = 4, .operatorVersion = "1.27.3"})), "spec.instances", 2)
                  .unready("pg-3")
                  .about("pg-4")
                  .condition("Resizing")
                  .without("Pod", "pg-4");
        row("that passes an unready replica by, and destroys the next",
            fenced.set("PersistentVolume", fixtures::volumeNameOf("shop", "pg-2"), "spec.persistentVolumeReclaimPolicy",
                       "Delete"),
            "refused", "destroy")
            << mount;
        row("with what is behind it unknown", deadlocked("1.27.3").lacking(clusters), "refused", "cannot see which")
            << mount;
        row("with an upgrade behind it", declaring(deadlocked("1.27.3"), "spec.imageName", "example/postgresql:17.5"),
            "create Pod", "17.5")
            << mount;
    }
    void plans()
    {
        QFETCH(Situation, situation);
        QFETCH(QString, expected);
        QFETCH(QString, words);
        QFETCH(ActionRequest, request);
        const Result<Plan> plan = situation.plan(request);
        QVERIFY2(writesOf(plan) == expected, qPrintable(writesOf(plan) + u'\n' + wordsOf(plan)));
        TIDEWATCH_CONTAINS(wordsOf(plan), words);
    }

    void noStepEvictsAPrimary()
    {
        const ActionRequest rolling{.action = Action::RollingRestart};
        const QList<Step> steps = grown().plan(rolling)->steps;
        const auto ledBy = [&](const QString& primary) {
            return declaring(declaring(grown(), "status.currentPrimary", primary), "status.targetPrimary", primary);
        };
        const auto readiness
            = [&](int step, const Situation& now) { return steps[step].ready(now.input(rolling)).state; };
        using enum Readiness::State;
        QCOMPARE(readiness(1, ledBy("pg-3")), Stop);
        QCOMPARE(readiness(2, grown()), Go);
        QCOMPARE(readiness(2, grown().unready("pg-2")), Wait);
        QCOMPARE(readiness(2, ledBy("pg-3")), Skip);
        QCOMPARE(readiness(3, grown()), Stop);
        QCOMPARE(readiness(3, inPhase(ledBy("pg-2"), "Switchover in progress")), Wait);
        QCOMPARE(readiness(3, ledBy("pg-2")), Go);
        QCOMPARE(steps[2].done(switchingOver(grown(), "Switchover in progress", 5s).snapshot(), fixtureTime()).state,
                 Progress::State::Waiting);
        QCOMPARE(steps[2].done(ledBy("pg-2").snapshot(), fixtureTime()).state, Progress::State::Done);
    }

    void aRecordingKeepsAllThatIsRead()
    {
        Situation situation
            = annotated(grown(postgres({.hasWal = true})).unready("pg-3"), "fencedInstances", R"(["pg-3"])")
                  .with(fixtures::postgresOperator());
        situation = declaring(situation, "spec.bootstrap.initdb.postInitSQL",
                              QJsonArray{"ALTER ROLE app PASSWORD 'tr0ub4dor'"});
        ScratchFiles files;
        const QString path = files.nextPath();
        ScriptedRecording(path, situation.estate()).finish();
        QCOMPARE(wordingOf(stateOfFiles({.paths = {path}})), wordingOf(situation.snapshot()));
        QVERIFY(!unpacked(path).contains("tr0ub4dor"));
    }
};

TIDEWATCH_TEST(PostgresTest)

} // namespace tidewatch::testing

#include "postgres_test.moc"
