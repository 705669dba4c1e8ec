#include "tests/claims/claim_cases.h"

namespace tidewatch::testing {
namespace {

using namespace fixtures;

constexpr char markPath[] = "metadata.annotations[tidb.pingcap.com/pvc-defer-deleting]";
constexpr char scaleInPath[] = "metadata.annotations[tidb.pingcap.com/scale-in-time]";
const QJsonValue absent(QJsonValue::Undefined);

EstateEdit withStore(const QString& map, const QString& id, const QString& podName, const QString& state)
{
    return onCluster("status.tikv." + map + '.' + id, QJsonObject{{"id", id}, {"podName", podName}, {"state", state}});
}

EstateEdit withFailure(const QString& id, const QString& podName)
{
    return onCluster("status.tikv.failureStores." + id, QJsonObject{{"storeID", id}, {"podName", podName}});
}

EstateEdit onTikvSet(const QString& path, const QJsonValue& value)
{
    return setOn("StatefulSet", "db-tikv", path, value);
}

EstateEdit removingAll(const QStringList& kinds)
{
    return [kinds](Estate& estate) {
        for (const QString& kind : kinds)
            estate.removeAll(kind);
    };
}

EstateEdit markedClaimOf(const QString& component, const QString& name)
{
    return [=](Estate& estate) {
        estate += bound(claim("shop", name)
                            .set("metadata.labels", tidbLabels(estate.get("TidbCluster", "db"), component))
                            .annotate(tidbRetiredMark, ago(2h)));
    };
}

/// A component that has been scaled to nothing.
EstateEdit emptyComponent(const QString& component, const QString& spec)
{
    return allOf({onCluster("spec." + component, jsonObject(spec)),
                  onCluster("status." + component, QJsonObject{{"phase", "Normal"}, {"synced", true}}),
                  adding(statefulSet("shop", "db-" + component, 0))});
}

EstateEdit namedBy(const QString& apiVersion, const QString& kind, const QString& templatePath = "spec.template")
{
    return adding(Manifest(apiVersion, kind, "shop", "nightly")
                      .set("spec.replicas", 0)
                      .set(templatePath + ".spec", pod("shop", "any", {retiredClaim}).at("spec")));
}

Manifest cloneIn(const QString& ns, const QString& field)
{
    return claim(ns, "copy").set("spec." + field, QJsonObject{{"kind", claimKind}, {"name", retiredClaim}});
}

/// StatefulSet `web` had four members.
EstateEdit shrunkSet(int replicas, int start = 0)
{
    const Manifest set = withStorage(statefulSet("shop", "web", replicas), "data").set("spec.ordinals.start", start);
    Estate estate = set;
    for (int ordinal = 0; ordinal < 4; ++ordinal)
        estate += bound(claimsOf(set, ordinal).first());
    return adding(estate);
}

/// Operator 2's claims carry operator 1's labels as well.
EstateEdit asV2Claim()
{
    return [](Estate& estate) {
        estate.edit(claimKind, retiredClaim)
            .merge("metadata.labels",
                   {{"pingcap.com/managed-by", "tidb-operator"},
                    {"pingcap.com/cluster", "next"},
                    {"pingcap.com/component", "tikv"},
                    {"pingcap.com/instance", "kv-x1"}});
    };
}

Manifest v2Object(const QString& kind, const QString& name)
{
    return {"core.pingcap.com/v1alpha1", kind, "shop", name};
}

constexpr char kubeBlocksClaim[] = "data-orders-mysql-3";

/// Cluster `orders` has three members, and kept the claim of a fourth.
EstateEdit kubeBlocksLeftover(const EstateEdit& then = {}, KubeBlocksRelease release = KubeBlocksRelease::V1_0)
{
    return [=](Estate& estate) {
        estate = infrastructure() + kubeBlocksCluster({.release = release});
        Manifest kept = claim("shop", kubeBlocksClaim)
                            .set("metadata.labels", estate.get(claimKind, "data-orders-mysql-0").at("metadata.labels"));
        estate = edited(estate + bound(kept.remove("metadata.labels[apps.kubeblocks.io/pod-name]")), then);
    };
}

EstateEdit onOrders(const QString& path, const QJsonValue& value)
{
    return setOn("Cluster", "orders", path, value);
}

} // namespace

QList<ClaimCase> tidbClaimCases()
{
    const EstateEdit noTombstone = onCluster("status.tikv.tombstoneStores", absent);
    const EstateEdit retiredPd = markedClaimOf("pd", "pd-db-pd-3");
    const EstateEdit retiredPump
        = allOf({emptyComponent("pump", R"({"replicas": 0})"), markedClaimOf("pump", "data-db-pump-0")});
    const EstateEdit retiredTiflash = allOf({emptyComponent("tiflash", R"({"replicas": 0, "storageClaims": [{}]})"),
                                             adding(withStorage(statefulSet("shop", "db-tiflash", 0), "data0")),
                                             markedClaimOf("tiflash", "data0-db-tiflash-0")});
    const EstateEdit advanced = onTikvSet("apiVersion", "apps.pingcap.com/v1");
    const EstateEdit deleted = removingAll({"TidbCluster", "StatefulSet", "Pod"});
    const auto deleteSlots
        = [](const char* json) { return onCluster("metadata.annotations[tikv.tidb.pingcap.com/delete-slots]", json); };
    const auto pump = [](const char* state) {
        return onCluster("status.pump.members[0]", QJsonObject{{"host", "db-pump-0.db-pump:8250"}, {"state", state}});
    };
    return {
        {"retired at scale-in", "safe", "passed: store 104 is Tombstone", {}},
        {"a live PVC", "unlisted", "", {}, "tikv-db-tikv-0"},
        {"the tombstone has expired", "review", "no tombstone for store 104", noTombstone},
        {"the operator saw it before it expired", "safe", "saw its store's tombstone",
         allOf({noTombstone, onClaim(scaleInPath, ago(2h))})},
        {"another store's tombstone is no evidence", "review", "no tombstone for store 104",
         allOf({noTombstone, withStore("tombstoneStores", "77", "db-tikv-3", "Tombstone")})},
        {"never labelled with a store", "review", "it has no store id",
         onClaim("metadata.labels[tidb.pingcap.com/store-id]", absent)},
        {"an extra storage volume", "safe", "claim template tikv-raft",
         allOf({onCluster("spec.tikv.storageVolumes[0].name", "raft"), markedClaimOf("tikv", "tikv-raft-db-tikv-3"),
                setOn(claimKind, "tikv-raft-db-tikv-3", scaleInPath, ago(2h))}),
         "tikv-raft-db-tikv-3"},
        {"under an Advanced StatefulSet", "safe", "leaves out ordinal 3", advanced},
        {"a heterogeneous cluster has no PD", "safe", "synced",
         allOf({onCluster("spec.pd", absent), onCluster("spec.cluster.name", "main")})},
        {"an operator that cannot be seen", "safe", "synced", removing("Deployment", "tidb-controller-manager")},
        {"a peer's pod of the same name", "safe", "no live or failed store",
         withStore("peerStores", "900", "db-tikv-3", "Up")},
        {"the cluster has its own instance label", "safe", "labels of a TiKV PVC of db",
         [](Estate& estate) {
             estate = tidbCluster({.retiredTikv = {3}, .labels = {{"app.kubernetes.io/instance", "release"}}});
         }},
        {"TiFlash scaled to nothing", "safe", "data0",
         allOf({retiredTiflash,
                setOn(claimKind, "data0-db-tiflash-0", "metadata.labels[tidb.pingcap.com/store-id]", "201"),
                onCluster("status.tiflash.tombstoneStores.201", QJsonObject{{"id", "201"}, {"state", "Tombstone"}})}),
         "data0-db-tiflash-0"},
        {"TiFlash never writes scale-in-time", "review", "no store id",
         allOf({retiredTiflash, setOn(claimKind, "data0-db-tiflash-0", scaleInPath, ago(2h))}), "data0-db-tiflash-0"},

        {"no labels", "review", "lacks the labels", onClaim("metadata.labels", absent)},
        {"another component's label", "review", "lacks the labels",
         onClaim("metadata.labels[app.kubernetes.io/component]", "pd")},
        {"an unlabelled PVC of a wanted ordinal", "hold", "includes ordinal 3",
         allOf({onClaim("metadata.labels", absent), onCluster("spec.tikv.replicas", 4)})},
        {"a shared PVC that was marked", "hold", "may share it", markedClaimOf("tikv", "shared-3"), "shared-3"},
        {"a shared PVC with the pod's name only", "hold", "may share it",
         adding(bound(claim("shop", "certs").label(tidbPodName, "db-tikv-3"))), "certs"},
        {"an additional volume in the spec", "hold", "may share it",
         allOf({adding(bound(claim("shop", "certs"))),
                onCluster("spec.tikv.additionalVolumes[0].persistentVolumeClaim.claimName", "certs")}),
         "certs"},
        {"a member's PVC that another member mounted", "hold", "db-tikv-1 was the last",
         onClaim("metadata.annotations[tidb.pingcap.com/pod-name]", "db-tikv-1")},
        {"a padded ordinal", "hold", "may share it", markedClaimOf("tikv", "tikv-db-tikv-03"), "tikv-db-tikv-03"},
        {"a monitor between pods", "hold", "db-monitor",
         allOf({markedClaimOf("monitor", "tidbmonitor-db-monitor-0"),
                adding(withStorage(statefulSet("shop", "db-monitor", 1), "tidbmonitor"))}),
         "tidbmonitor-db-monitor-0"},
        {"a monitor that is gone", "review", "nothing names it", markedClaimOf("monitor", "tidbmonitor-db-monitor-3"),
         "tidbmonitor-db-monitor-3"},
        {"a DM worker has the same mark", "review", "nothing names it",
         markedClaimOf("dm-worker", "dm-worker-db-dm-worker-3"), "dm-worker-db-dm-worker-3"},
        {"a backup's PVC between jobs", "hold", "used for backups",
         adding(bound(claim("shop", "backup-pvc-1f").label("app.kubernetes.io/managed-by", "backup-operator"))),
         "backup-pvc-1f"},

        {"a deleted cluster's live PVC", "review", "may be the only copy of a database", deleted, "tikv-db-tikv-0"},
        {"a deleted cluster's marked PVC", "review", "may be the only copy of a database", deleted},
        {"a deleted cluster's StatefulSet remains", "hold", "within the range", removingAll({"TidbCluster", "Pod"}),
         "tikv-db-tikv-0"},
        {"a deleted cluster's StatefulSet remains at 0", "hold", "scaled to 0",
         allOf({removingAll({"TidbCluster", "Pod"}), onTikvSet("spec.replicas", 0)}), "tikv-db-tikv-0"},
        {"two clusters with one instance label", "hold", "more than one member of db and twin",
         adding(Manifest("pingcap.com/v1alpha1", "TidbCluster", "shop", "twin")
                    .label("app.kubernetes.io/instance", "db"))},
        {"TiKV was removed from the spec", "hold", "removed from the spec", onCluster("spec.tikv", absent)},
        {"TiFlash was removed from the spec", "review", "removed from the spec",
         markedClaimOf("tiflash", "data0-db-tiflash-0"), "data0-db-tiflash-0"},
        {"of an earlier cluster of that name", "review", "only copy", onCluster("status.clusterID", "42")},

        {"its pod exists and names another PVC", "hold", "pod db-tikv-3, for which it was made",
         adding(pod("shop", "db-tikv-3"))},
        {"a live PVC between two pods", "hold", "includes ordinal 1", removing("Pod", "db-tikv-1"), "tikv-db-tikv-1"},
        {"the cluster has just been scaled out", "hold", "includes ordinal 3", onCluster("spec.tikv.replicas", 4)},
        {"a failover ordinal", "hold", "1 for failover", withFailure("102", "db-tikv-1")},
        {"a spare ordinal", "hold", "includes ordinal 3", onCluster("status.tikv.volReplaceInProgress", true)},
        {"a delete slot moves the ordinals up", "hold", "includes ordinal 3", deleteSlots("[1]")},
        {"a delete slot that may be ignored", "hold", "delete slot",
         allOf({deleteSlots("[3]"), onCluster("spec.tikv.replicas", 4)})},
        {"delete slots that do not reach it", "safe", "leaves out ordinal 3", deleteSlots("[5, 5]")},
        {"the StatefulSet still has it", "hold", "within the range", onTikvSet("spec.replicas", 4)},
        {"the StatefulSet's own delete slot", "hold", "within the range",
         allOf({advanced, onTikvSet("metadata.annotations[delete-slots]", "[0]")})},
        {"the StatefulSet has it under other templates", "hold", "wants ordinal 3",
         allOf({onTikvSet("spec.replicas", 4), onTikvSet("spec.volumeClaimTemplates", absent)})},
        {"the StatefulSet is being re-created", "hold", "unknown: StatefulSet db-tikv is absent",
         removing("StatefulSet", "db-tikv")},
        {"another StatefulSet makes the same name", "hold", "range of StatefulSet tikv",
         adding(withStorage(statefulSet("shop", "tikv", 4), "tikv-db"))},

        {"unmarked", "review", "never marked", onClaim(markPath, absent)},
        {"a mark that is no time", "hold", "does not hold a time", onClaim(markPath, "true")},
        {"within the grace period", "hold", "has 40 minutes left", onClaim(markPath, ago(20min))},
        {"marked in the future", "hold", "grace period", onClaim(markPath, ago(-5h))},
        {"TiProxy never marks", "review", "someone else marked",
         allOf({emptyComponent("tiproxy", R"({"replicas": 0, "storageVolumes": [{"name": "log"}]})"),
                markedClaimOf("tiproxy", "tiproxy-log-db-tiproxy-0")}),
         "tiproxy-log-db-tiproxy-0"},
        {"brought back", "review", "brought it back",
         onClaim("metadata.annotations[tidewatch/restored-at]", ago(1min))},

        {"the cluster is suspended", "hold", "suspended", onCluster("spec.suspendAction.suspendStatefulSet", true)},
        {"TiKV is suspended", "hold", "suspended", onCluster("spec.tikv.suspendAction.suspendStatefulSet", true)},
        {"TiKV has not resumed yet", "hold", "suspended", onCluster("status.tikv.phase", "Suspend")},
        {"a suspended cluster's live PVC", "hold", "suspended",
         allOf({removingAll({"StatefulSet", "Pod"}), onCluster("status.tikv", QJsonObject{{"phase", "Suspend"}})}),
         "tikv-db-tikv-0"},
        {"scaling", "hold", "is scaling", onCluster("status.tikv.phase", "Scale")},
        {"upgrading", "hold", "being upgraded", onCluster("status.tikv.phase", "Upgrade")},
        {"a phase of a later release", "hold", "no known phase", onCluster("status.tikv.phase", "Migrate")},
        {"replacing volumes", "hold", "replacing its volumes",
         allOf(
             {onCluster("status.tikv.volReplaceInProgress", true), onCluster("spec.tikv.spareVolReplaceReplicas", 0)})},
        {"TiKV is not synced", "hold", "TiKV is not synced", onCluster("status.tikv.synced", false)},
        {"PD is not synced", "hold", "cannot read the stores from PD", onCluster("status.pd.synced", absent)},
        {"no status", "hold", "not synced", onCluster("status", absent)},
        {"the status is older than the pod's departure", "hold", "before the pods that are leaving",
         allOf({noTombstone, onCluster("status.tikv.statefulSet.replicas", 4)})},
        {"which a tombstone makes up for", "safe", "is Tombstone", onCluster("status.tikv.statefulSet.replicas", 4)},
        {"no store at all", "hold", "lists no TiKV member", onCluster("status.tikv.stores", absent)},
        {"the operator is down", "hold", "no ready replica",
         setOn("Deployment", "tidb-controller-manager", "status.readyReplicas", 0)},

        {"another PVC's lost volume stops the sync", "hold", "stops at PVC pd-db-pd-1",
         allOf({setOn(claimKind, "pd-db-pd-1", "status.phase", "Lost"), removing(volumeKind, "pv-shop-pd-db-pd-1")})},
        {"a Lost PVC whose volume exists does not", "safe", "synced",
         setOn(claimKind, "pd-db-pd-1", "status.phase", "Lost")},

        {"its store is Offline", "hold", "store 104 of pod db-tikv-3 is Offline",
         allOf({noTombstone, withStore("stores", "104", "db-tikv-3", "Offline")})},
        {"its store is Down", "hold", "is Down", allOf({noTombstone, withStore("stores", "104", "db-tikv-3", "Down")})},
        {"a new store reused the pod's name", "hold", "store 150 of pod db-tikv-3",
         withStore("stores", "150", "db-tikv-3", "Down")},
        {"its store runs under another pod name", "hold", "store 104 of pod other",
         withStore("stores", "104", "other", "Up")},
        {"its store is listed as a peer", "hold", "store 104", withStore("peerStores", "104", "db-tikv-3", "Down")},
        {"its store is listed as failed", "hold", "listed as failed",
         allOf({withFailure("104", "other"), onCluster("spec.tikv.replicas", 2)})},
        {"a PD member that has left", "safe", "no member runs on pod db-pd-3", retiredPd, "pd-db-pd-3"},
        {"a PD member under its DNS name", "hold", "member db-pd-3 is in the cluster",
         allOf({retiredPd, onCluster("status.pd.members[db-pd-3.db-pd-peer.shop.svc].id", "9")}), "pd-db-pd-3"},
        {"a failed PD member", "hold", "listed as failed",
         allOf({retiredPd, onCluster("status.pd.failureMembers.db-pd-3.podName", "db-pd-3")}), "pd-db-pd-3"},
        {"a drained Pump", "safe", "no member runs", allOf({retiredPump, pump("offline")}), "data-db-pump-0"},
        {"a paused Pump", "hold", "is paused", allOf({retiredPump, pump("paused")}), "data-db-pump-0"},

        {"paused", "hold", "is paused", onCluster("spec.paused", true)},
        {"in recovery mode", "hold", "recovery mode", onCluster("spec.recoveryMode", true)},
        {"the cluster is being deleted", "hold", "being deleted", onCluster("metadata.deletionTimestamp", ago(1min))},
    };
}

QList<ClaimCase> kubernetesClaimCases()
{
    const Manifest user = pod("shop", "debug", {retiredClaim});
    const EstateEdit terminating = onClaim("metadata.deletionTimestamp", ago(1h));
    const Manifest scratchPod
        = pod("shop", "job")
              .append("spec.volumes", jsonObject(R"({"name": "tmp", "ephemeral": {"volumeClaimTemplate": {}}})"));
    const Estate scratch = bound(claim("shop", "job-tmp").ownedBy(scratchPod));
    return {
        {"a running pod", "unlisted", "", adding(user)},
        {"an unscheduled pod", "hold", "pod debug, which is not scheduled", adding(asUnschedulable(user))},
        {"a member that waits for its node", "unlisted", "",
         [](Estate& estate) { estate += asUnschedulable(estate.get("Pod", "db-tikv-1")); }, "tikv-db-tikv-1"},
        {"another volume has its disk", "hold", "also that of PV restored",
         adding(volume("restored").set("spec.csi.volumeHandle", retiredVolume))},
        {"a finished pod", "hold", "pod debug, which has finished",
         adding(Manifest(user).set("status.phase", "Succeeded"))},
        {"a pod of another namespace", "safe", "no pod in any phase", adding(pod("other", "debug", {retiredClaim}))},
        {"a Deployment at zero", "hold", "named by Deployment nightly", namedBy("apps/v1", "Deployment")},
        {"a ReplicaSet", "hold", "named by ReplicaSet nightly", namedBy("apps/v1", "ReplicaSet")},
        {"a ReplicationController", "hold", "named by ReplicationController", namedBy("v1", "ReplicationController")},
        {"a DaemonSet", "hold", "named by DaemonSet", namedBy("apps/v1", "DaemonSet")},
        {"a Job", "hold", "named by Job", namedBy("batch/v1", "Job")},
        {"a CronJob between runs", "hold", "named by CronJob nightly",
         namedBy("batch/v1", "CronJob", "spec.jobTemplate.spec.template")},
        {"a StatefulSet's pod template", "hold", "named by StatefulSet", namedBy("apps/v1", "StatefulSet")},
        {"an InstanceSet's pod template", "hold", "named by InstanceSet",
         namedBy("workloads.kubeblocks.io/v1", "InstanceSet")},
        {"an ephemeral volume in use", "unlisted", "", adding(scratch + scratchPod), "job-tmp"},
        {"an ephemeral volume about to be collected", "hold", "owned by Pod job", adding(scratch), "job-tmp"},
        {"a clone under way", "hold", "PVC shop/copy", adding(cloneIn("shop", "dataSource"))},
        {"a clone in another namespace", "hold", "PVC lab/copy",
         adding(cloneIn("lab", "dataSourceRef").set("spec.dataSourceRef.namespace", "shop"))},
        {"a clone of its namesake elsewhere", "safe", "no unfinished clone", adding(cloneIn("lab", "dataSource"))},
        {"a finished clone", "safe", "no unfinished clone", adding(bound(cloneIn("shop", "dataSource")))},
        {"a snapshot under way", "hold", "VolumeSnapshot weekly",
         adding(snapshotOfClaim("shop", "weekly", retiredClaim, false))},
        {"a finished snapshot", "safe", "no unfinished clone",
         adding(snapshotOfClaim("shop", "weekly", retiredClaim, true))},
        {"still attached", "hold", "attached to node node-0", adding(attachmentOf(retiredVolume))},
        {"a foreign owner", "hold", "owned by VirtualMachine vm",
         onClaim(
             "metadata.ownerReferences[0]",
             jsonObject(R"({"apiVersion": "kubevirt.io/v1", "kind": "VirtualMachine", "name": "vm", "uid": "1"})"))},
        {"a foreign finalizer", "hold", "finalizer example.com/backup",
         onClaim("metadata.finalizers[1]", "example.com/backup")},
        {"Helm is told to keep it", "hold", "helm.sh/resource-policy",
         onClaim("metadata.annotations[helm.sh/resource-policy]", "keep")},
        {"its volume names another UID", "hold", "does not name this PVC's UID",
         onVolume("spec.claimRef.uid", "earlier")},
        {"its volume is missing", "hold", "does not exist", removing(volumeKind, retiredVolume)},
        {"its volume is being deleted", "hold", "would go with the PVC",
         onVolume("metadata.deletionTimestamp", ago(1h))},
        {"Lost", "hold", "has lost PV", onClaim("status.phase", "Lost")},
        {"Terminating", "hold", "held by finalizer kubernetes.io/pvc-protection", terminating},
        {"Terminating under a running pod", "hold", "held by pod debug", allOf({terminating, adding(user)})},
        {"Terminating under a finalizer", "hold", "held by finalizer example.com/backup",
         allOf({terminating, onClaim("metadata.finalizers[0]", "example.com/backup")})},
        {"nothing names it", "review", "nothing names it", adding(bound(claim("shop", "scratch"))), "scratch"},
        {"it never had a volume", "unlisted", "", adding(claim("shop", "scratch")), "scratch"},
        {"a StatefulSet's leftover", "review", "web left it behind", shrunkSet(3), "data-web-3"},
        {"a StatefulSet's member between pods", "hold", "within the range", shrunkSet(3), "data-web-2"},
        {"a StatefulSet scaled to 0", "hold", "scaled to 0", shrunkSet(0), "data-web-3"},
        {"ordinals.start moves the range up", "hold", "within the range", shrunkSet(2, 2), "data-web-3"},
        {"below ordinals.start", "review", "from ordinal 2", shrunkSet(2, 2), "data-web-1"},
        {"a StatefulSet's leftover with a forged mark", "review", "web left it behind",
         allOf({shrunkSet(3), setOn(claimKind, "data-web-3", markPath, ago(2h))}), "data-web-3"},
    };
}

QList<ClaimCase> otherOperatorClaimCases()
{
    const Manifest kafka("kafka.strimzi.io/v1", "Kafka", "shop", "events");
    const EstateEdit broker = adding(bound(claim("shop", "data-events-kafka-0").label("strimzi.io/cluster", "events")));
    const auto operatedSet = [kafka](std::chrono::seconds scaledFor) {
        const Manifest writer = Manifest()
                                    .set("manager", "operator")
                                    .set("time", ago(scaledFor))
                                    .set("fieldsV1[f:spec][f:volumeClaimTemplates]", QJsonObject());
        return allOf(
            {shrunkSet(3), [=](Estate& estate) {
                 estate.edit("StatefulSet", "web").ownedBy(kafka).append("metadata.managedFields", writer.json());
             }});
    };
    const Manifest next = v2Object("Cluster", "next");
    const Manifest instance = v2Object("TiKV", "kv-x1").set("spec.cluster.name", "next");
    const EstateEdit owned = [instance](Estate& estate) { estate.edit(claimKind, retiredClaim).ownedBy(instance); };
    const EstateEdit gone = removingAll({"Cluster", "InstanceSet", "StatefulSet", "Pod"});
    const auto row = [](const char* title, const char* verdict, const char* fact, const EstateEdit& edit,
                        KubeBlocksRelease release = KubeBlocksRelease::V1_0) {
        return ClaimCase{title, verdict, fact, kubeBlocksLeftover(edit, release), kubeBlocksClaim};
    };
    const auto offline
        = [](const char* podName) { return onOrders("spec.componentSpecs[0].offlineInstances[0]", podName); };
    return {
        {"a broker between pods", "hold", "Kafka events (kafka.strimzi.io)", allOf({broker, adding(kafka)}),
         "data-events-kafka-0"},
        {"its Kafka is being deleted", "hold", "Kafka events",
         allOf({broker, adding(Manifest(kafka).set("metadata.deletionTimestamp", ago(1h)))}), "data-events-kafka-0"},
        {"its Kafka is gone", "review", "after no custom resource", broker, "data-events-kafka-0"},
        {"a Kafka of that name elsewhere", "review", "after no custom resource",
         allOf({broker, adding(Manifest(kafka).set("metadata.namespace", "lab"))}), "data-events-kafka-0"},
        {"named after a custom resource", "hold", "Kafka events", adding(bound(claim("shop", "events")) + kafka),
         "events"},
        {"a known operator's verdict stands", "safe", "is Tombstone",
         adding(Manifest("pingcap.com/v1alpha1", "TidbMonitor", "shop", "db"))},
        {"a suspended DMCluster", "hold", "DMCluster db",
         allOf({markedClaimOf("dm-worker", "dm-worker-db-dm-worker-0"),
                adding(Manifest("pingcap.com/v1alpha1", "DMCluster", "shop", "db"))}),
         "dm-worker-db-dm-worker-0"},
        {"a hibernated database", "hold", "is hibernated",
         adding(bound(claim("shop", "pg-1").annotate("cnpg.io/hibernateClusterManifest", "{}"))), "pg-1"},
        {"another operator scaled in", "review", "is ready without it", operatedSet(2h), "data-web-3"},
        {"or has just begun to pause", "hold", "Kafka events", operatedSet(5min), "data-web-3"},
        {"or its members are not all ready", "hold", "Kafka events",
         allOf({operatedSet(2h), setOn("StatefulSet", "web", "status.readyReplicas", 2)}), "data-web-3"},
        {"v2: its instance exists", "hold", "belongs to TiKV kv-x1",
         allOf({asV2Claim(), owned, adding({next, instance})})},
        {"v2: suspended", "hold", "suspended",
         allOf({asV2Claim(), adding(Manifest(next).set("spec.suspendAction.suspendCompute", true))})},
        {"v2: paused", "hold", "paused", allOf({asV2Claim(), adding(Manifest(next).set("spec.paused", true))})},
        {"v2: about to be collected", "hold", "owned by TiKV", allOf({asV2Claim(), owned, adding(next)})},
        {"v2: kept by hand", "review", "someone kept", allOf({asV2Claim(), adding(next)})},
        {"v2: its cluster is gone", "review", "only copy", asV2Claim()},
        row("KubeBlocks: kept at scale-in", "review", "kept on purpose", {}),
        row("KubeBlocks: an offline instance", "hold", "taken offline", offline("orders-mysql-3")),
        row("KubeBlocks: numbering skips an offline instance", "hold", "instances that its component wants",
            offline("orders-mysql-1")),
        row("KubeBlocks: stopped", "hold", "is stopped", onOrders("spec.componentSpecs[0].stop", true)),
        row("KubeBlocks 0.7: stopped at zero replicas", "hold", "is stopped",
            onOrders("spec.componentSpecs[0].replicas", 0), KubeBlocksRelease::V0_7),
        row("KubeBlocks: updating", "hold", "is Updating", onOrders("status.phase", "Updating")),
        row("KubeBlocks: a change not yet applied", "hold", "apply a change", onOrders("metadata.generation", 2)),
        row("KubeBlocks: a member is missing", "hold", "lacks ready members",
            setOn("InstanceSet", "orders-mysql", "status.readyReplicas", 2)),
        row("KubeBlocks: an operation runs", "hold", "OpsRequest",
            [](Estate& estate) { estate += volumeExpansion(estate.get("Cluster", "orders"), "mysql", "30Gi"); }),
        row("KubeBlocks: an unknown component", "hold", "no component",
            onOrders("spec.componentSpecs[0].name", "proxy")),
        row("KubeBlocks 0.7: deleted under Halt", "review", "Halt",
            allOf({gone,
                   setOn(claimKind, kubeBlocksClaim, "metadata.annotations[apps.kubeblocks.io/last-applied-cluster]",
                         "{}")}),
            KubeBlocksRelease::V0_7),
        row("KubeBlocks: deleted with its PVCs retained", "review", "only copy", gone),
        row("KubeBlocks 0.7: its StatefulSet remains at 0", "hold", "scaled to 0",
            allOf({gone, adding(withStorage(statefulSet("shop", "orders-mysql", 0), "data"))}),
            KubeBlocksRelease::V0_7),
        row("KubeBlocks: being deleted", "hold", "InstanceSet orders-mysql still exists",
            removing("Cluster", "orders")),
        row("KubeBlocks: a restore's PVC", "hold", "used for backups",
            setOn(claimKind, kubeBlocksClaim, "metadata.labels[dataprotection.kubeblocks.io/restore]", "r1")),
    };
}

} // namespace tidewatch::testing
