#include "core/actions/planning.h"
#include "core/actions/released_changes.h"
#include "core/domain/cluster_summary.h"
#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/services/cases.h"

namespace tidewatch::testing {
namespace {

const QString retiredClaim = u"tikv-db-tikv-3"_s;

Estate wanting(const Estate& estate, const QString& path, const QJsonValue& value)
{
    return changed(estate, "TidbCluster", "db", [&](Manifest& cluster) { cluster.set("spec." + path, value); });
}

PendingChanges pendingIn(const Snapshot& snapshot)
{
    return analyze(snapshot, fixtureTime(), {}).value("shop")->clusters.first()->pending;
}

/// "scale-in tikv 3>2!", where the mark is for what cannot be undone.
QString outlineOfPending(const PendingChanges& pending)
{
    QStringList lines;
    for (const PendingChange& change : pending.changes) {
        const QString move = change.from.isEmpty() ? change.to : change.from + u'>' + change.to;
        const QString claims = change.claims.isEmpty() ? QString() : u"x%1"_s.arg(change.claims.size());
        lines << QStringList{toString(change.type), change.component, move, claims}.join(u' ').simplified()
                + (change.irreversible ? "!" : "");
    }
    return lines.join("; ");
}

Result<Plan> fullPlan(Action action, const Snapshot& snapshot, const ObjectRef& target = {"Service", "shop", "db-tidb"})
{
    return draftPlan(planInputOf({.action = action, .target = snapshot.find(target)->ref(), .acceptRisk = true},
                                 snapshot, fixtureTime()));
}

class PendingChangesTest : public QObject {
    Q_OBJECT
private slots:
    void changes_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const Estate& estate, const QString& expected = {}) {
            QTest::newRow(name) << estate << expected;
        };
        const Estate around = fixtures::infrastructure() + fixtures::tidbOperator();
        const Estate db = around + fixtures::tidbCluster({.tiflash = 1, .ticdc = 1, .retiredTikv = {3}});
        const Estate bigger = wanting(db, "tikv.requests.storage", "200Gi");
        const auto templated = [](const Estate& estate, const QString& path, const QJsonValue& value) {
            return changed(estate, "StatefulSet", "db-tidb",
                           [&](Manifest& set) { set.set("spec.template.spec.containers[0]." + path, value); });
        };

        row("settled", db);
        row("more servers", wanting(db, "tidb.replicas", 3), "scale-out tidb 2>3");
        row("fewer servers", wanting(db, "tidb.replicas", 1), "scale-in tidb 2>1");
        row("fewer stores", wanting(db, "tikv.replicas", 2), "scale-in tikv 3>2!");
        row("a store over a retired PVC", wanting(db, "tikv.replicas", 4),
            "claim-deletion tikv x1!; scale-out tikv 3>4");
        row("a version", wanting(db, "tidb.version", "v9.0.0"), "version tidb v8.5.1>v9.0.0!");
        row("an upgrade that has reached the template alone",
            templated(wanting(db, "tidb.version", "v9.0.0"), "image", "pingcap/tidb:v9.0.0"),
            "version tidb v8.5.1>v9.0.0!");
        row("a mirror", wanting(db, "tidb.baseImage", "mirror/tidb"),
            "image tidb pingcap/tidb:v8.5.1>mirror/tidb:v8.5.1");
        row("a pod that a webhook moved to a mirror", changed(db, "Pod", "db-tidb-0", [](Manifest& pod) {
                pod.set("spec.containers[0].image", "mirror/tidb:v8.5.1");
            }));
        row("the default image", wanting(db, "tidb.baseImage", QJsonValue::Undefined));
        row("memory", wanting(db, "tidb.limits.memory", "8Gi"), "resources tidb");
        row("the same memory, spelled otherwise",
            templated(wanting(db, "tidb.limits.memory", "1024Mi"), "resources.limits.memory", "1Gi"));
        row("what an older recording withheld",
            wanting(wanting(wanting(db, "tidb.baseImage", "withheld-0123456789ab"), "tidb.limits.memory",
                            "withheld-0123456789ab"),
                    "tikv.storageClassName", "withheld-0123456789ab"));
        row("a rollout",
            changed(db, "StatefulSet", "db-tidb",
                    [](Manifest& set) { set.set("status.updateRevision", "next").set("status.updatedReplicas", 1); }),
            "rollout tidb");
        row("suspension", wanting(db, "ticdc.suspendAction.suspendStatefulSet", true), "suspension ticdc");
        row("a new component", Estate(db).remove("StatefulSet", "db-ticdc"), "start ticdc 1");
        row("larger disks", bigger, "growth tikv 100Gi>200Gi x3!");
        row("smaller disks", wanting(db, "tikv.requests.storage", "50Gi"));
        row("a class that cannot expand", changed(bigger, "StorageClass", "standard", [](Manifest& storageClass) {
                storageClass.set("allowVolumeExpansion", false);
            }));
        row("another class", wanting(db, "tikv.storageClassName", "fast"), "storage-class tikv standard>fast");
        row("replacement", wanting(bigger, "enablePVCReplace", true), "replacement tikv x3!");
        row("replacement, with nothing to replace", wanting(db, "enablePVCReplace", true));
        row("the cleaner", wanting(db, "enablePVReclaim", true), "destruction tikv x1!");
        row("the cleaner after a scale-in", wanting(wanting(db, "enablePVReclaim", true), "tikv.replicas", 2),
            "scale-in tikv 3>2!; destruction tikv x1!; destruction tikv x1!");
        row("the policy", wanting(db, "pvReclaimPolicy", "Delete"), "reclaim-policy Delete x8");

        const Estate next = around + fixtures::tidbV2Cluster();
        row("operator 2, settled", next);
        row("operator 2, fewer stores",
            changed(next, "TiKVGroup", "store", [](Manifest& group) { group.set("spec.replicas", 2); }),
            "scale-in tikv 3>2!");
        const Estate orders = around + fixtures::kubeBlocksCluster();
        const auto mysql = [&](const QString& path, const QJsonValue& value) {
            return changed(orders, "Cluster", "orders",
                           [&](Manifest& cluster) { cluster.set("spec.componentSpecs[0]." + path, value); });
        };
        row("KubeBlocks, settled", orders);
        row("KubeBlocks, more replicas", mysql("replicas", 5), "scale-out mysql 3>5");
        row("KubeBlocks, larger disks", mysql("volumeClaimTemplates[0].spec.resources.requests.storage", "30Gi"),
            "growth mysql 20Gi>30Gi x3!");
    }

    void changes()
    {
        QFETCH(Estate, estate);
        const PendingChanges pending = pendingIn(snapshotFrom(estate));
        QTEST(outlineOfPending(pending), "expected");
        QCOMPARE(pending.gaps, QStringList());
    }

    void aPlanListsWhatWaitsBehindItsService()
    {
        // PD comes before TiDB in a pass, so its change does not wait.
        const Snapshot snapshot = snapshotFrom(wanting(backloggedCluster(), "pd.limits.memory", "8Gi"));
        for (const Action action : {Action::DeclareInCluster, Action::UnmanageService}) {
            const Result<Plan> plan = fullPlan(action, snapshot);
            QCOMPARE(plan ? QString() : plan.error().detail, "");
            QCOMPARE(plan->irreversible.size(), 3);
            QVERIFY(plan->irreversible[0].contains("upgrading TiDB from v8.5.1 to v9.0.0"));
            QVERIFY(plan->irreversible[1].contains("destroying PVC " + retiredClaim));
            QVERIFY(plan->irreversible[2].contains("growing 3 disks of TiKV from 100Gi to 200Gi"));
            QCOMPARE(plan->consequences.filter("scaling TiDB from 2 to 3").size(), 1);
            QCOMPARE(plan->consequences.filter("of PD"), QStringList());
            QVERIFY(plan->danger == Plan::Danger::DestroysData);
        }
        const PendingChanges pending = pendingIn(snapshot);
        QCOMPARE(pending.changes.size(), 5);
        for (const PendingChange& change : pending.changes)
            QCOMPARE(change.waitsFor.value_or(ObjectRef()).name, change.component == "pd" ? "" : "db-tidb");
    }

    void aPlanThatReleasesNothingLastingTakesOneClick()
    {
        const Result<Plan> scaleOut
            = fullPlan(Action::UnmanageService, snapshotFrom(wanting(blockedCluster("v1.6.1"), "tidb.replicas", 3)));
        QVERIFY(scaleOut && !scaleOut->needsTypedName() && !scaleOut->released.stopsPods);
        // A flapping Service holds nothing up.
        const Result<Plan> flapping
            = fullPlan(Action::DeclareInCluster, snapshotFrom(wanting(contestedCluster(), "version", "v9.0.0")));
        QVERIFY(flapping && !flapping->needsTypedName());
    }

    void anyFixOfAServiceThatMayHoldThePassUpListsThem()
    {
        const auto upgrades = [](Action action, const Estate& estate) {
            const Result<Plan> plan = fullPlan(action, snapshotFrom(wanting(estate, "tidb.version", "v9.0.0")));
            return plan && plan->irreversible.filter("upgrading TiDB").size() == 1;
        };
        QVERIFY(upgrades(Action::RestoreFields,
                         changed(blockedCluster("v1.5.2"), "Service", "db-tidb",
                                 [](Manifest& service) { service.set("spec.selector.extra", "x"); })));
        QVERIFY(upgrades(Action::UnmanageService,
                         changed(contestedCluster(), "Service", "db-tidb",
                                 [](Manifest& service) { service.annotate(fixtures::tidbLastApplied, "{"); })));
        QVERIFY(upgrades(Action::UnmanageService, wanting(contestedCluster(), "tidb.service.mysqlNodePort", 30999)));
    }

    void claimsHoldChangesUpToo()
    {
        const auto behind = [](const Estate& estate, const QString& name) {
            const Snapshot snapshot = snapshotFrom(estate);
            const ObjectRef claim{"PersistentVolumeClaim", "shop", name};
            Plan plan{.steps = {Step()}};
            const PlanInput input
                = planInputOf({.action = Action::DeleteClaim, .target = claim}, snapshot, fixtureTime());
            return addReleasedChanges(plan, input) ? plan.irreversible.join(u' ') : u"refused"_s;
        };
        Estate estate = wanting(fixtures::infrastructure() + fixtures::tidbCluster({.retiredTikv = {3}}),
                                "tikv.requests.storage", "200Gi");
        QCOMPARE(behind(estate, retiredClaim), "");
        fixtures::awaitNodeResize(estate, "tikv-db-tikv-0", "200Gi", 1h);
        QVERIFY(behind(estate, "tikv-db-tikv-0").contains("growing 2 disks"));
        estate.remove("PersistentVolume", estate.get("PersistentVolumeClaim", retiredClaim).text("spec.volumeName"));
        estate.edit("PersistentVolumeClaim", retiredClaim).set("status.phase", "Lost");
        QVERIFY(behind(wanting(estate, "pd.version", "v9.0.0"), retiredClaim).contains("upgrading PD"));
    }

    void aGapIsNotNonePending()
    {
        for (const Kind kind : {Kind::StatefulSet, Kind::Pod, Kind::Claim}) {
            const Snapshot snapshot = withGap(snapshotFrom(blockedCluster("v1.6.1")), kind);
            QCOMPARE(outlineOfPending(pendingIn(snapshot)), "");
            QVERIFY(!pendingIn(snapshot).gaps.isEmpty());
            const Result<Plan> plan = fullPlan(Action::UnmanageService, snapshot);
            QVERIFY(!plan && plan.error().detail.contains("cannot see which"));
            QVERIFY(fullPlan(Action::UnmanageService, withGap(snapshotFrom(contestedCluster()), kind)));
        }
        const Snapshot noClasses
            = withGap(snapshotFrom(wanting(backloggedCluster(), "enablePVReclaim", false)), Kind::StorageClass);
        QCOMPARE(fullPlan(Action::UnmanageService, noClasses)->irreversible.filter("growing 3 disks").size(), 1);
    }

    void destructionIsJudgedLikeADeletion_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const Estate& estate, const QString& expected) {
            QTest::newRow(name) << estate << expected;
        };
        const auto withTwinOf = [](const QString& claim, const Estate& estate) {
            const Manifest volume = estate.get("PersistentVolume", "pv-shop-" + claim);
            return estate
                + fixtures::bound(fixtures::claim("lab", "restored"),
                                  fixtures::volume("twin").set("spec.csi", volume.at("spec.csi")));
        };
        const QString choice = u"--release-volume"_s;
        const QString twin = u"also that of PV twin"_s;
        const Estate cleaning = backloggedCluster();
        const Estate keeping = wanting(cleaning, "enablePVReclaim", false);
        row("nothing is destroyed", keeping, "");
        row("a safe PVC", cleaning, choice);
        row("its disk is shared", withTwinOf(retiredClaim, cleaning), twin);
        row("a mark and no proof",
            changed(cleaning, "PersistentVolumeClaim", retiredClaim,
                    [](Manifest& claim) { claim.label("tidb.pingcap.com/cluster-id", "1"); }),
            "--release-volume --accept-risk");
        row("a marked PVC that is live",
            changed(cleaning, "PersistentVolumeClaim", "tikv-db-tikv-0",
                    [](Manifest& claim) { claim.annotate("tidb.pingcap.com/pvc-defer-deleting", fixtures::ago(5h)); }),
            "tikv-db-tikv-0, which is held");

        const Estate shrinking = wanting(cleaning, "tikv.replicas", 2);
        row("a member that is to leave", shrinking, choice);
        row("with a shared disk", withTwinOf("tikv-db-tikv-2", shrinking), twin);
        row("with a PVC that someone else mounts", shrinking + fixtures::pod("shop", "debug", {"tikv-db-tikv-2"}),
            "named by pod debug");
        row("with a request to keep it",
            changed(shrinking, "PersistentVolumeClaim", "tikv-db-tikv-2",
                    [](Manifest& claim) { claim.annotate("helm.sh/resource-policy", "keep"); }),
            "says to keep it");

        const Estate replacing = wanting(keeping, "enablePVCReplace", true);
        const Estate replacingForGood = wanting(replacing, "pvReclaimPolicy", "Delete");
        row("a replacement that keeps the volumes", withTwinOf("tikv-db-tikv-0", replacing), "");
        row("one that does not", replacingForGood, choice);
        row("one that destroys a shared disk", withTwinOf("tikv-db-tikv-0", replacingForGood), twin);
    }

    void destructionIsJudgedLikeADeletion()
    {
        QFETCH(Estate, estate);
        QFETCH(QString, expected);
        const Snapshot snapshot = snapshotFrom(estate);
        const ObjectRef service = snapshot.find({"Service", "shop", "db-tidb"})->ref();
        PlanInput input = planInputOf({.action = Action::UnmanageService, .target = service}, snapshot, fixtureTime());
        const Result<Plan> plan = draftPlan(input);
        if (!expected.isEmpty() && !expected.startsWith("--")) {
            QVERIFY(!plan);
            QVERIFY2(plan.error().detail.contains(expected), qPrintable(plan.error().detail));
            return;
        }
        QCOMPARE(plan ? flagsFor(plan->needs).join(u' ') : plan.error().detail, expected);
        QCOMPARE(bool(planAgain(*plan, input)), expected.isEmpty());
        input.request.releaseVolume = true;
        QCOMPARE(bool(planAgain(*plan, input)), !expected.contains("--accept-risk"));
        input.request.acceptRisk = true;
        QVERIFY(planAgain(*plan, input));
    }

    void aScaleOutDestroysNoSharedDisk()
    {
        // Behind a Lost claim, everything waits.
        Estate estate
            = wanting(fixtures::infrastructure() + fixtures::tidbCluster({.retiredTikv = {3, 4}}), "tikv.replicas", 4);
        estate.remove("PersistentVolume", "pv-shop-tikv-db-tikv-4");
        estate.edit("PersistentVolumeClaim", "tikv-db-tikv-4").set("status.phase", "Lost");
        estate += fixtures::volume("twin").set(
            "spec.csi", estate.get("PersistentVolume", "pv-shop-" + retiredClaim).at("spec.csi"));
        const auto refusalUnder = [&](const QString& policy) {
            Plan plan{.steps = {Step()}};
            const Result<> added = addReleasedChanges(
                plan,
                planInputOf(
                    {.action = Action::DeleteClaim, .target = {"PersistentVolumeClaim", "shop", "tikv-db-tikv-4"}},
                    snapshotFrom(wanting(estate, "pvReclaimPolicy", policy)), fixtureTime()));
            return added ? QString() : added.error().detail;
        };
        QCOMPARE(refusalUnder("Retain"), "");
        QVERIFY2(refusalUnder("Delete").contains("also that of PV twin"), qPrintable(refusalUnder("Delete")));
    }

    void aHeldClaimIsNotHandedToTheCleaner()
    {
        const Estate wanted = backloggedCluster()
            + fixtures::deployment("shop", "export", "example/export:1")
                  .set("spec.template.spec.volumes[0].persistentVolumeClaim.claimName", retiredClaim);
        const Result<Plan> plan = fullPlan(Action::UnmanageService, snapshotFrom(wanted));
        QVERIFY(!plan && plan.error().detail.contains("which is held"));
        QVERIFY(fullPlan(Action::UnmanageService, snapshotFrom(wanting(wanted, "enablePVReclaim", false))));
    }
};

} // namespace

TIDEWATCH_TEST(PendingChangesTest)

} // namespace tidewatch::testing

#include "pending_test.moc"
