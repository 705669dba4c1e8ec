#include "tests/clusters/change_cases.h"
#include "tests/fixtures/cloudnative_pg.h"
#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

namespace tidewatch::testing::changes {

using namespace fixtures;
using Age = std::chrono::seconds;

class StalledChangeTest : public QObject {
    Q_OBJECT

    static void row(const char* name, const Estate& estate, const QString& expected)
    {
        addRow(name, transcriptOf(findingsOn(Rule::StalledChange, estate)), expected);
    }

    static void beginUpgrade(Estate& estate, const QString& component = "tikv")
    {
        clusterIn(estate)
            .set("spec." + component + ".version", "v8.5.2")
            .set("status." + component + ".phase", "Upgrade");
        estate.edit("StatefulSet", "db-" + component)
            .set("status.updateRevision", "new")
            .set("spec.template.spec.containers[0].image", "pingcap/" + component + ":v8.5.2");
    }

    static void remake(Estate& estate, const QString& pod, Age age, const QString& waiting = {})
    {
        if (!waiting.isEmpty()) {
            makeUnready(estate, pod);
            estate.edit("Pod", pod)
                .set("status.containerStatuses[0].state", QJsonObject{{"waiting", QJsonObject{{"reason", waiting}}}});
        }
        estate.edit("Pod", pod)
            .set("metadata.creationTimestamp", ago(age))
            .set("status.conditions[0].lastTransitionTime", ago(age));
    }

    static Estate replaced(Age age, const QString& waiting = {})
    {
        return underV1([&](Estate& e) {
            beginUpgrade(e);
            remake(e, "db-tikv-2", age, waiting);
            e.edit("Pod", "db-tikv-2")
                .label("controller-revision-hash", "new")
                .set("spec.containers[0].image", "pingcap/tikv:v8.5.2");
        });
    }

    static Estate evicting(
        Age age, int leaders, const EstateEdit& more = [](Estate&) {})
    {
        return underV1([&](Estate& e) {
            beginUpgrade(e);
            e.edit("Pod", "db-tikv-2").annotate("evictLeaderBeginTime", ago(age));
            clusterIn(e).set("status.tikv.stores.103.leaderCount", leaders);
            more(e);
        });
    }

    static Estate draining(int stores, Age age)
    {
        return underV1(
            [&](Estate& e) {
                scaleTikv(e, stores - 1);
                putStore(e, QString::number(100 + stores), "Offline", age);
            },
            {.tikv = stores});
    }

    static Estate refused(const EstateEdit& more = [](Estate&) {})
    {
        return edited(underV1([](Estate& e) { scaleTikv(e, 2); }), more);
    }

    /// Only PD has a StatefulSet and pods, and nothing has joined.
    static Estate newCluster(Age age, const QString& waiting = {})
    {
        Estate estate = tidbOperator();
        for (Manifest object : tidbCluster()) {
            if (object.kind() == "TidbCluster")
                estate += object.remove("status").set("metadata.creationTimestamp", ago(age));
            else if (object.name().startsWith("db-pd"))
                estate += object.set("metadata.creationTimestamp", ago(age));
        }
        if (!waiting.isEmpty())
            remake(estate, "db-pd-1", age, waiting);
        return estate;
    }

    static Estate newStore(Age age)
    {
        return underV1(
            [&](Estate& e) {
                clusterIn(e).remove("status.tikv.stores.104");
                e.edit("PersistentVolumeClaim", "tikv-db-tikv-3").remove(u"metadata.labels[%1]"_s.arg(tidbStoreId));
                remake(e, "db-tikv-3", age, "ContainerCreating");
            },
            {.tikv = 4});
    }

    static Estate underV2(const EstateEdit& edit, int stores = 3)
    {
        return edited(
            tidbV2Cluster(
                {.groups = {{"PD", "meta", 3, "10Gi"}, {"TiKV", "store", stores, "100Gi"}, {"TiDB", "sql", 2}}})
                + tidbV2Operator(),
            edit);
    }

    static Estate removingV2(int stores, Age age)
    {
        return underV2(
            [&](Estate& e) {
                e.edit("TiKVGroup", "store").set("spec.replicas", stores - 1);
                e.edit("TiKV", "store-a2k7qx")
                    .set("spec.offline", true)
                    .set("status.state", "Removing")
                    .append("status.conditions", condition("Offlined", false, ago(age), "Processing"));
            },
            stores);
    }

    static Estate underKubeBlocks(const EstateEdit& edit)
    {
        return edited(kubeBlocksCluster() + kubeBlocksOperator(), edit);
    }

    static Estate restartingKubeBlocks(Age age, const QString& waiting)
    {
        return underKubeBlocks([&](Estate& e) {
            e += volumeExpansion(e.get("Cluster", "orders"), "mysql", "1Gi", age).set("spec.type", "Restart");
            remake(e, "orders-mysql-2", age, waiting);
        });
    }

    static QString planFor(const Estate& estate, const QString& kind = "TidbCluster", const QString& name = "db",
                           std::optional<Kind> gap = {})
    {
        return planOf({.action = Action::RestoreReplicas}, estate, estate.get(kind, name), gap);
    }

private slots:
    void upgrades_data()
    {
        addColumns();
        row("leaders stay", evicting(3h, 3),
            "db upgrade warning: The upgrade of TiKV in database db has stood still for 3 hours: db-tikv-2 has kept 3 "
            "leaders, and the operator waits up to 25 hours | /pd-ctl store | evictLeaderTimeout | !offers");
        row("leaders are leaving", evicting(4min, 120), "quiet");
        row("no leaders, and the pod does not say so", evicting(1h, 0), "does not tell the operator | port 20180");
        row("the spec is corrected, and the pod is down",
            evicting(5min, 0, [](Estate& e) { makeCrashing(e, "db-tikv-2"); }),
            "delete pod db-tikv-2 | caused by member-down db-tikv-2");
        row("a timeout of its own",
            evicting(1h, 3, [](Estate& e) { clusterIn(e).set("spec.tikv.evictLeaderTimeout", "4h"); }),
            "up to 4 hours");
        row("another store is down", evicting(3h, 3, [](Estate& e) { makeCrashing(e, "db-tikv-0"); }),
            "caused by member-down db-tikv-0");
        row("paused", evicting(3h, 3, [](Estate& e) { clusterIn(e).set("spec.paused", true); }), "quiet");
        row("the operator is down",
            evicting(3h, 3,
                     [](Estate& e) { e.edit("Deployment", "tidb-controller-manager").remove("status.readyReplicas"); }),
            "upgrade warning | TiDB Operator has no ready replica");
        row("a pod has just been replaced", replaced(2min), "quiet");
        row("the new pod is starting", replaced(4min, "ContainerCreating"), "quiet");
        row("its first pull fails", replaced(1min, "ErrImagePull"), "quiet");
        row("it cannot be pulled", replaced(40min, "ImagePullBackOff"),
            "for 40 minutes: it waits for db-tikv-2, which is not serving (ImagePullBackOff) | caused by member-down "
            "db-tikv-2");
        row("nothing follows the first pod", replaced(2h), "for 2 hours: no pod has been made");
        row("pods must be ready for long",
            edited(replaced(2h),
                   [](Estate& e) { clusterIn(e).annotate("tidb.pingcap.com/tikv-min-ready-seconds", "7200"); }),
            "quiet");
        row("the user replaces the pods",
            edited(replaced(2h), [](Estate& e) { clusterIn(e).set("spec.statefulSetUpdateStrategy", "OnDelete"); }),
            "quiet");
        row("just asked for, with old pods", underV1([](Estate& e) {
                beginUpgrade(e);
                written(clusterIn(e), 5s);
            }),
            "quiet");
        row("no telling since when", underV1([](Estate& e) { beginUpgrade(e); }), "quiet");
        row("a new operator rolls out", underV1([](Estate& e) {
                beginUpgrade(e, "tidb");
                written(clusterIn(e), 900h);
                written(e.edit("StatefulSet", "db-tidb"), 5s);
            }),
            "quiet");
        row("TiDB awaits its turn",
            edited(replaced(2min),
                   [](Estate& e) {
                       written(clusterIn(e), 5h).set("spec.version", "v8.5.2").set("spec.pd.version", "v8.5.1");
                   }),
            "quiet");
        row("PD cannot be read", underV1([](Estate& e) {
                beginUpgrade(e, "pd");
                written(clusterIn(e), 1h).set("status.pd.synced", false);
            }),
            "upgrade of PD | could not refresh PD's status | force-upgrade=true | force-upgrade-");
        row("asked to wait for every store", underV1([](Estate& e) {
                beginUpgrade(e);
                written(clusterIn(e), 1h).annotate("tidb.pingcap.com/tikv-check-all-stores-up-before-upgrade", "true");
                putStore(e, "101", "Down", 2h);
            }),
            "it waits for db-tikv-0 | makes the operator wait");
    }
    void upgrades() { checkRow(); }

    void scaling_data()
    {
        addColumns();
        row("too few stores for a drain", draining(3, 3h),
            R"(scale-in warning | for 3 hours: store 103 on db-tikv-2 is to be emptied, but 2 other stores cannot hold 3 copies | alone does not cancel | {"spec":{"tikv":{"replicas":3}}} | store cancel-delete 103 | !offers)");
        row("replicas were raised, and the drain goes on", edited(draining(3, 3h), [](Estate& e) { scaleTikv(e, 3); }),
            "cancel-delete 103 | !patch");
        row("a planned scale-in", draining(4, 3h), "quiet");
        row("one that takes days", draining(4, 50h), "scale-in info | region_count");
        row("the operator refuses", refused(),
            "cannot go on: the operator refuses to remove db-tikv-2 | offers restore-replicas: Put TiKV back to 3 "
            "replicas");
        row("one copy is enough",
            refused([](Estate& e) { clusterIn(e).set("spec.pd.config", "[replication]\nmax-replicas = 1"); }), "quiet");
        row("PD keeps more copies than the spec says",
            underV1(
                [](Estate& e) {
                    scaleTikv(e, 4);
                    e += eventAbout(clusterIn(e), "Warning", "FailedScaleIn",
                                    "equal to MaxReplicas in PD configuration(5), and so on");
                },
                {.tikv = 5}),
            "cannot hold 5 copies | The operator's event says");
        row("about to begin",
            underV1(
                [](Estate& e) {
                    scaleTikv(e, 3);
                    written(clusterIn(e), 20s);
                },
                {.tikv = 4}),
            "quiet");
        row("PD set to 0", underV1([](Estate& e) { clusterIn(e).set("spec.pd.replicas", 0); }),
            "scale-in of PD | offers restore-replicas");
        row("an unmarked PVC is in the way",
            underV1(
                [](Estate& e) {
                    scaleTikv(e, 4);
                    e.edit("PersistentVolumeClaim", "tikv-db-tikv-3")
                        .remove(u"metadata.annotations[%1]"_s.arg(tidbRetiredMark));
                },
                {.retiredTikv = {3}}),
            "scale-out warning | PVC tikv-db-tikv-3 is in the way | delete pvc tikv-db-tikv-3");
        row("a retired one is not",
            underV1(
                [](Estate& e) {
                    scaleTikv(e, 4);
                    written(clusterIn(e), 20s);
                },
                {.retiredTikv = {3}}),
            "quiet");
        row("a new store is starting", newStore(3min), "quiet");
        row("it never does", newStore(1h),
            "scale-out of TiKV in database db has stood still for | it waits for db-tikv-3");
        row("a failover has emptied it",
            edited(newStore(1h),
                   [](Estate& e) {
                       clusterIn(e).set("status.tikv.failureStores",
                                        jsonObject(R"({"104": {"podName": "db-tikv-3"}})"));
                       e.edit("StatefulSet", "db-tikv").set("spec.replicas", 5);
                   }),
            "quiet");
        row("an old member is down", underV1([](Estate& e) {
                makeCrashing(e, "db-tikv-2");
                makeCrashing(e, "db-tidb-1");
            }),
            "quiet");
    }
    void scaling() { checkRow(); }

    void startsAndDeletions_data()
    {
        addColumns();
        row("a new cluster", newCluster(3min), "quiet");
        row("a new cluster with a pod to come", newCluster(3min, "ContainerCreating"), "quiet");
        row("PD's image is wrong", newCluster(3h, "ImagePullBackOff"),
            "start warning: The start of PD | it waits for db-pd-1 | caused by member-down");
        row("PD runs and never forms", newCluster(3h), "has not reached a PD with members | db-cluster-client-secret");
        row("the spec is invalid",
            edited(newCluster(2min),
                   [](Estate& e) {
                       e += eventAbout(clusterIn(e), "Warning", "FailedValidation", "spec.pd.requests: Required value");
                   }),
            "FailedValidation says \"spec.pd.requests: Required value\"");
        row("a quota refuses the pods",
            edited(newCluster(3h),
                   [](Estate& e) {
                       e.removeAll("Pod");
                       e += eventAbout(e.get("StatefulSet", "db-pd"), "Warning", "FailedCreate", "exceeded quota");
                   }),
            "exceeded quota");
        row("suspended",
            edited(newCluster(3h), [](Estate& e) { clusterIn(e).set("spec.suspendAction.suspendStatefulSet", true); }),
            "quiet");
        const auto deleted = [](Age age) {
            return underV1([age](Estate& e) {
                clusterIn(e)
                    .set("metadata.deletionTimestamp", ago(age))
                    .append("metadata.finalizers", "example.com/keep");
            });
        };
        row("just deleted", deleted(1min), "quiet");
        row("a finalizer stays", deleted(3h),
            "deletion warning: The deletion of database db has stood still for 3 hours: it is held by finalizer "
            "example.com/keep");
    }
    void startsAndDeletions() { checkRow(); }

    void otherOperators_data()
    {
        addColumns();
        const auto upgraded = [](Age age, const EstateEdit& more) {
            return underV2([&](Estate& e) {
                written(e.edit("TiKVGroup", "store"), age).set("spec.template.spec.version", "v8.5.3");
                more(e);
            });
        };
        const auto pdIsAhead = [](Estate& e) {
            e.edit("PDGroup", "meta").set("spec.template.spec.version", "v8.5.3").set("status.version", "v8.5.3");
        };
        row("2: too few stores", removingV2(3, 3h),
            "scale-in warning | 2 other stores cannot hold 3 copies | offers restore-replicas");
        row("2: a planned scale-in", removingV2(4, 3h), "quiet");
        row("2: PD was left behind", upgraded(1h, [](Estate&) {}),
            "it waits for PDGroup meta to have v8.5.3, and that is set to v8.5.2");
        row("2: PD goes first",
            upgraded(1h,
                     [](Estate& e) {
                         e.edit("PDGroup", "meta").set("spec.template.spec.version", "v8.5.3");
                         remake(e, "meta-pd-a0k7qx", 1min);
                     }),
            "quiet");
        row("2: PD is not healthy",
            upgraded(1h,
                     [&](Estate& e) {
                         pdIsAhead(e);
                         makeUnready(e, "meta-pd-a1k7qx");
                     }),
            "upgrade of TiKV | it waits for meta-pd-a1k7qx");
        row("2: an upgrade in progress",
            upgraded(1h,
                     [&](Estate& e) {
                         pdIsAhead(e);
                         remake(e, "store-tikv-a0k7qx", 2min, "ContainerCreating");
                     }),
            "quiet");
        row("2: its new pod crashes",
            upgraded(1h,
                     [&](Estate& e) {
                         pdIsAhead(e);
                         remake(e, "store-tikv-a0k7qx", 50min, "CrashLoopBackOff");
                     }),
            "for 50 minutes: it waits for store-tikv-a0k7qx");
        row("2: paused", upgraded(1h, [](Estate& e) { e.edit("Cluster", "next").set("spec.paused", true); }), "quiet");
        row("2: just declared", justDeclared(tidbV2Cluster(), {"Cluster", "PDGroup", "TiKVGroup"}), "quiet");
        row("2: never started", underV2([](Estate& e) {
                e.edit("PDGroup", "meta").remove("status.version");
                remake(e, "meta-pd-a0k7qx", 2h, "ImagePullBackOff");
            }),
            "start of PD");
        const auto postgres = [](const QString& phase, Age age, const QString& waiting) {
            return edited(postgresCluster() + postgresOperator(), [&](Estate& e) {
                e.edit("Cluster", "pg")
                    .set("status.phase", phase)
                    .set("status.conditions", QJsonArray{condition("Ready", false, ago(3h))});
                remake(e, "pg-3", age, waiting);
            });
        };
        row("CloudNativePG: a rollout in progress", postgres("Upgrading cluster", 2min, "ContainerCreating"), "quiet");
        row("CloudNativePG: its pod stays away", postgres("Upgrading cluster", 1h, "ImagePullBackOff"),
            "upgrade of PostgreSQL | it waits for pg-3");
        row("CloudNativePG: it waits for a person", postgres("Waiting for user action", 2h, {}), "quiet");
        row("CloudNativePG: a member is down, and nothing changes",
            postgres("Waiting for the instances to become active", 1h, "CrashLoopBackOff"), "quiet");
        row("KubeBlocks: a restart in progress", restartingKubeBlocks(2min, "ContainerCreating"), "quiet");
        row("KubeBlocks: its pod stays away", restartingKubeBlocks(1h, "CrashLoopBackOff"),
            "upgrade of mysql | it waits for orders-mysql-2 | describe opsrequest");
        row("KubeBlocks: a member is down, and nothing changes", underKubeBlocks([](Estate& e) {
                written(e.edit("Cluster", "orders"), 5h).set("status.phase", "Updating");
                remake(e, "orders-mysql-2", 1h, "CrashLoopBackOff");
            }),
            "quiet");
        row("KubeBlocks: DoNotTerminate", underKubeBlocks([](Estate& e) {
                e.edit("Cluster", "orders")
                    .set("metadata.deletionTimestamp", ago(1h))
                    .set("spec.terminationPolicy", "DoNotTerminate");
            }),
            "deletion warning | DoNotTerminate");
    }
    void otherOperators() { checkRow(); }

    void aGapIsNoStall()
    {
        for (const Kind kind : {Kind::Pod, Kind::StatefulSet, Kind::Claim}) {
            const Snapshot snapshot
                = withGap(snapshotOfEstate(underV1([](Estate& e) { written(clusterIn(e), 5h); })), kind);
            QCOMPARE(transcriptOf(findingsOf(Rule::StalledChange, snapshot, fixturesNow())), "quiet");
        }
    }

    void aRecordingSaysTheSame()
    {
        const Estate timed = evicting(1h, 3, [](Estate& e) { clusterIn(e).set("spec.tikv.evictLeaderTimeout", "4h"); });
        const Estate manual = edited(
            replaced(2h), [](Estate& e) { clusterIn(e).set("spec.tikv.statefulSetUpdateStrategy", "OnDelete"); });
        const Estate patient = edited(
            replaced(2h), [](Estate& e) { clusterIn(e).annotate("tidb.pingcap.com/tikv-min-ready-seconds", "7200"); });
        for (const Estate& estate : {timed, manual, patient, refused([](Estate& e) { written(clusterIn(e), 1h); })})
            QCOMPARE(lossInRecording(estate), "");
    }

    void restoreReplicas_data()
    {
        addColumns();
        addRow("a refused scale-in", planFor(refused()),
               "planned | spec.tikv.replicas in TidbCluster db from 2 to 3 | no change is seen to wait");
        addRow("it names what waited", planFor(refused([](Estate& e) { clusterIn(e).set("spec.tidb.replicas", 5); })),
               "planned | starts scaling TiDB from 2 to 5 | !scaling TiKV");
        addRow("a failover's store is not a replica",
               planFor(underV1(
                   [](Estate& e) {
                       failOver(e);
                       scaleTikv(e, 1);
                       putStore(e, "102", "Down", 1h);
                   },
                   {.tikv = 4})),
               "planned | from 1 to 3");
        const auto begun = [](std::chrono::seconds age, bool refusedAMinuteAgo) {
            return planFor(refused([&](Estate& e) {
                e.edit("Pod", "db-tikv-2").annotate("tidb.pingcap.com/scale-in-time", ago(age));
                if (refusedAMinuteAgo)
                    e += eventAbout(clusterIn(e), "Warning", "FailedScaleIn", "MaxReplicas in PD configuration(3)");
            }));
        };
        addRow("the operator has begun", begun(10s, false), "refused");
        addRow("it has begun since it last refused", begun(10s, true), "refused");
        addRow("it has refused since it began", begun(5min, true), "planned | evict-leader-scheduler");
        addRow("a store is Offline", planFor(draining(3, 3h)), "refused | alone does not cancel");
        addRow("a store is Offline with room to go", planFor(draining(4, 1min)), "refused");
        addRow("one of those to leave is Tombstone", planFor(refused([](Estate& e) {
                   scaleTikv(e, 1);
                   clusterIn(e).remove("status.tikv.stores.102");
               })),
               "refused");
        addRow("the operator is about to begin", planFor(underV1([](Estate& e) { scaleTikv(e, 3); }, {.tikv = 4})),
               "refused");
        addRow("the status is stale",
               planFor(refused([](Estate& e) { clusterIn(e).set("status.tikv.synced", false); })), "refused");
        addRow("paused", planFor(refused([](Estate& e) { clusterIn(e).set("spec.paused", true); })), "refused");
        addRow("being deleted",
               planFor(refused([](Estate& e) { clusterIn(e).set("metadata.deletionTimestamp", ago(1min)); })),
               "refused");
        addRow("delete slots",
               planFor(refused([](Estate& e) { clusterIn(e).annotate("tikv.tidb.pingcap.com/delete-slots", "[1]"); })),
               "refused");
        addRow("Services cannot be read", planFor(refused(), "TidbCluster", "db", Kind::Service), "refused");
        addRow("no scale-in", planFor(tidbCluster()), "nothing");
        addRow("2: a drain with nowhere to go", planFor(removingV2(3, 3h), "Cluster", "next"),
               "planned | spec.replicas in TiKVGroup store from 2 to 3 | !starts scaling");
        addRow(
            "2: it names what waited",
            planFor(edited(removingV2(3, 3h),
                           [](Estate& e) { e.edit("TiKVGroup", "store").set("spec.template.spec.version", "v8.5.3"); }),
                    "Cluster", "next"),
            "planned | starts upgrading TiKV");
        addRow("2: the instance was deleted",
               planFor(
                   edited(removingV2(3, 3h),
                          [](Estate& e) { e.edit("TiKV", "store-a2k7qx").set("metadata.deletionTimestamp", ago(3h)); }),
                   "Cluster", "next"),
               "refused");
    }
    void restoreReplicas() { checkRow(); }
};

TIDEWATCH_TEST(StalledChangeTest)

} // namespace tidewatch::testing::changes

#include "stalled_change_test.moc"
#include "tests/fixtures/cloudnative_pg.h"
