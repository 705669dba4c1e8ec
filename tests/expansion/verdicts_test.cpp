#include "core/rules/analyzer.h"
#include "core/rules/expansion/volume_group.h"
#include "tests/expansion/verdict_rows.h"

namespace tidewatch::testing {

class VerdictsTest : public QObject {
    Q_OBJECT
private slots:
    void states_data()
    {
        verdictColumns();
        const Situation settled = Situation::statefulSet();
        const Situation asked = settled.requested("30Gi");
        const Situation grown = settled.diskGrown("30Gi");
        verdictRow("settled", settled, "none");
        verdictRow("a driver rounded up", settled.settledAt("20G", "20Gi"), "none");
        verdictRow("20G is less than 20Gi", settled.requested("20G"), "none");
        verdictRow("20Gi is more than 20G", settled.settledAt("20G", "20G").requested("20Gi"), "no-resizer");
        verdictRow("another spelling of the same size", settled.requested("21474836480"), "none");
        verdictRow("a template smaller than its PVCs", settled.settledAt("30Gi", "30Gi"), "none");
        verdictRow("not bound", asked.claim("status", QJsonObject{{"phase", "Pending"}}), "none");
        verdictRow("being deleted", grown.claim("metadata.deletionTimestamp", fixtures::ago(1min)), "none");
        verdictRow(
            "never reached the PVC",
            settled.set("StatefulSet", "web", "spec.volumeClaimTemplates[0].spec.resources.requests.storage", "30Gi"),
            "not-requested set-size --size 30Gi", "to new PVCs only");
        verdictRow("nobody picked it up", asked.event("ExternalExpanding", "waiting for an external controller"),
                   "no-resizer", "driver disk.csi.example.com");
        verdictRow(
            "a local volume has no resizer",
            asked.with(fixtures::asLocal(asked.estate().get("PersistentVolume", "pv-shop-data-web-0"), "node-0")),
            "no-resizer", "Move the data");
        verdictRow("the volume was edited by hand",
                   asked.set("PersistentVolume", "pv-shop-data-web-0", "spec.capacity.storage", "30Gi"), "no-resizer");
        verdictRow("asked for, and the class no longer allows it",
                   asked.set("StorageClass", "standard", "allowVolumeExpansion", false), "not-expandable",
                   "does not allow expansion");
        verdictRow("backend growing", asked.condition("Resizing", {}, 1min), "in-progress", "The driver is growing");
        verdictRow("backend silent, its events expired", asked.condition("Resizing", {}, 3h), "failing",
                   "No error is on record");
        verdictRow("backend failing, by condition",
                   asked.condition("ControllerResizeError", "quota SSD_TOTAL_GB exceeded"),
                   "failing set-size --size SIZE", "\"quota SSD_TOTAL_GB exceeded\"");
        verdictRow("backend failing, by event", asked.condition("Resizing").event("VolumeResizeFailed", "wait 6 hours"),
                   "failing set-size --size SIZE", "\"wait 6 hours\"");
        verdictRow("backend refuses", asked.claim(resizeStatusPath, "ControllerResizeInfeasible"),
                   "failing set-size --size SIZE", "still above 20Gi");
        verdictRow("offline-only driver",
                   asked.condition("ControllerResizeError", "FailedPrecondition")
                       .event("VolumeResizeFailed",
                              "CSI driver x only supports offline expansion and volume is currently in-use"),
                   "needs-detach", "A restart is not enough");
        verdictRow("node step, mounted", grown, "needs-restart restart-pod", "pod web-0");
        verdictRow("node step, no pod", grown.without("Pod", "web-0"), "no-consumer", "the next pod");
        verdictRow("node step, only a finished pod", grown.pod("web-0", "status.phase", "Succeeded"), "no-consumer");
        verdictRow("node step, unscheduled pod",
                   grown.with(fixtures::asUnschedulable(grown.estate().get("Pod", "web-0"))), "no-consumer",
                   "0/3 nodes");
        verdictRow("node step, declared but unmounted",
                   grown.pod("web-0", "spec.containers[0].volumeMounts", absentField), "not-mounted mount-once",
                   "add data to a container's volumeMounts");
        verdictRow("node step, read-only", grown.pod("web-0", "spec.volumes[0].persistentVolumeClaim.readOnly", true),
                   "read-only");
        verdictRow("node step failing", grown.condition("NodeResizeError", "resize2fs: bad superblock"), "failing",
                   "\"resize2fs: bad superblock\"");
        verdictRow("node step failing, by event",
                   grown.event("VolumeResizeFailed", "NodeExpandVolume.NodeExpandVolume failed: xfs_growfs"), "failing",
                   "xfs_growfs");
    }
    void states() { checkVerdict(); }

    void versions_data()
    {
        verdictColumns();
        const Situation asked = Situation::statefulSet().requested("30Gi");
        const Situation gateOff = Situation::statefulSet()
                                      .diskGrown("30Gi")
                                      .claim("status.allocatedResourceStatuses", absentField)
                                      .claim("status.allocatedResources", absentField);
        const Situation statusOnly = gateOff.claim("status.conditions", absentField).requested("30Gi");
        verdictRow("gate off", gateOff, "needs-restart restart-pod");
        verdictRow("1.24 controller in progress",
                   asked.requested("30Gi", 1min).claim("status.resizeStatus", "ControllerExpansionInProgress"),
                   "in-progress", "is growing");
        verdictRow("1.24 controller failed", asked.claim("status.resizeStatus", "ControllerExpansionFailed"),
                   "failing set-size --size SIZE", "refuses");
        verdictRow("1.24 node pending", statusOnly.claim("status.resizeStatus", "NodeExpansionPending"),
                   "needs-restart restart-pod");
        verdictRow("1.24 node failed", gateOff.claim("status.resizeStatus", "NodeExpansionFailed"),
                   "failing set-size --size SIZE", "the node fails");
        verdictRow("1.28 controller failed", asked.claim(resizeStatusPath, "ControllerResizeFailed"),
                   "failing set-size --size SIZE", "refuses");
        verdictRow("1.28 node in progress", statusOnly.claim(resizeStatusPath, "NodeResizeInProgress"),
                   "needs-restart restart-pod");
        verdictRow("1.28 node failed", gateOff.claim(resizeStatusPath, "NodeResizeFailed"),
                   "failing set-size --size SIZE", "the node fails");
        verdictRow("1.31 node infeasible", gateOff.claim(resizeStatusPath, "NodeResizeInfeasible"),
                   "failing set-size --size SIZE", "the node fails");
        verdictRow("an unknown status", gateOff.claim(resizeStatusPath, "SomethingNew"), "needs-restart restart-pod");
        verdictRow("a condition that is not about size", asked.condition("ModifyVolumeError", "iops"), "no-resizer");
        verdictRow("a false condition",
                   asked.condition("ControllerResizeError").claim("status.conditions[0].status", "False"),
                   "no-resizer");

        verdictRow("pending wins over Resizing", gateOff.condition("Resizing"), "needs-restart restart-pod");
        verdictRow("a newer error wins over pending", gateOff.condition("ControllerResizeError", "quota", 6min),
                   "failing set-size --size SIZE");
        verdictRow("an error that was overcome", gateOff.condition("ControllerResizeError", "quota", 20min),
                   "needs-restart restart-pod");
        verdictRow("a disk error's event, after the disk grew", gateOff.event("VolumeResizeFailed", "quota", 2min),
                   "needs-restart restart-pod");
        verdictRow("an event of an earlier expansion", asked.event("VolumeResizeFailed", "quota", 50min), "no-resizer");
        verdictRow("raised again, and the resizer is at it", gateOff.requested("40Gi").condition("Resizing", {}, 1min),
                   "failing", "began to grow");
        verdictRow("raised again behind the node step", Situation::statefulSet().diskGrown("30Gi").requested("40Gi"),
                   "needs-restart restart-pod", "has grown to 30Gi");
    }
    void versions() { checkVerdict(); }

    void ages_data()
    {
        verdictColumns();
        const Situation settled = Situation::statefulSet();
        verdictRow("just under 5 minutes", settled.diskGrown("30Gi", 299s), "in-progress", "with no restart");
        verdictRow("5 minutes", settled.diskGrown("30Gi", 300s), "needs-restart restart-pod");
        verdictRow("the node's time starts at the hand-over",
                   settled.diskGrown("30Gi", 1min).condition("Resizing", {}, 6min), "in-progress");
        verdictRow("a condition counts before the request", settled.requested("30Gi", 1h).diskGrown("30Gi", 1min),
                   "in-progress");
        verdictRow("a young request", settled.requested("30Gi", 1min), "in-progress", "Wait.");
        verdictRow("a young error is quoted",
                   settled.requested("30Gi", 1min).condition("ControllerResizeError", "quota", 1min), "in-progress",
                   "\"quota\"");
        verdictRow("retries renew the conditions",
                   settled.requested("30Gi", 1h).condition("ControllerResizeError", "quota", 1min),
                   "failing set-size --size SIZE");
        verdictRow("no time on record", settled.claim("spec.resources.requests.storage", "30Gi"), "no-resizer");
        verdictRow("not-mounted needs no waiting",
                   settled.diskGrown("30Gi", 1s).pod("web-0", "spec.containers[0].volumeMounts", absentField),
                   "not-mounted mount-once");
        const Situation raised = Situation::tidb().cluster("spec.tikv.requests.storage", "200Gi");
        verdictRow("the owner's size is young",
                   raised.cluster("metadata.managedFields", writtenAgo({"spec", "tikv", "requests", "storage"}, 1min)),
                   "in-progress");
        verdictRow("the owner's size is old",
                   raised.cluster("metadata.managedFields", writtenAgo({"spec", "tikv", "requests", "storage"}, 6min)),
                   "not-requested");
    }
    void ages() { checkVerdict(); }

    void blockedAtOnce_data()
    {
        verdictColumns();
        const Situation asked = Situation::statefulSet().requested("30Gi", 5s);
        const Situation raised
            = Situation::tidb()
                  .cluster("spec.tikv.requests.storage", "200Gi")
                  .cluster("metadata.managedFields", writtenAgo({"spec", "tikv", "requests", "storage"}, 5s));
        verdictRow("nothing is in the way", raised, "in-progress");
        verdictRow("the class forbids it", raised.set("StorageClass", "standard", "allowVolumeExpansion", false),
                   "not-expandable");
        verdictRow("the operator is down", raised.with(fixtures::tidbOperator().set("status.readyReplicas", 0)),
                   "not-requested", "no ready replica");
        verdictRow("its pod is being replaced", raised.without("Pod", "db-tikv-0"), "in-progress");
        verdictRow("queued behind one that moves", raised.diskGrown("200Gi", 2s).about("tikv-db-tikv-1"),
                   "in-progress");
        verdictRow("queued behind one that is stuck", raised.diskGrown("200Gi", 6min).about("tikv-db-tikv-1"),
                   "not-requested");
        verdictRow("refused", asked.claim(resizeStatusPath, "ControllerResizeInfeasible"),
                   "failing set-size --size SIZE");
        verdictRow("offline only", asked.event("VolumeResizeFailed", "x only supports offline expansion", 1s),
                   "needs-detach");
        verdictRow("read-only",
                   asked.diskGrown("30Gi", 1s).pod("web-0", "spec.volumes[0].persistentVolumeClaim.readOnly", true),
                   "read-only");
        verdictRow("the size was put back", Situation::tidb().diskGrown("200Gi"), "needs-restart restart-pod",
                   "its other PVCs will not follow");
    }
    void blockedAtOnce() { checkVerdict(); }

    void tidbV1_data()
    {
        verdictColumns();
        const Situation healthy = Situation::tidb({.tiflash = 1, .retiredTikv = {3}});
        const Situation raised = healthy.cluster("spec.tikv.requests.storage", "200Gi");
        verdictRow("healthy", healthy, "none");
        verdictRow("the operator is silent", raised, "not-requested", "TidbCluster db wants 200Gi");
        verdictRow("first in the queue", raised.diskGrown("200Gi"), "needs-restart restart-pod rolling-restart");
        verdictRow("queued", raised.diskGrown("200Gi").about("tikv-db-tikv-2"), "not-requested",
                   "queued behind tikv-db-tikv-0");
        verdictRow(
            "queued behind a rounded size",
            healthy.cluster("spec.tikv.requests.storage", "200G").settledAt("200G", "187Gi").about("tikv-db-tikv-1"),
            "not-requested set-size --size 187Gi", "waits for exactly 200G");
        verdictRow("a retired PVC is not waited for", raised.about("tikv-db-tikv-3"), "none");
        verdictRow("the class forbids it", raised.set("StorageClass", "standard", "allowVolumeExpansion", absentField),
                   "not-expandable", "StorageClass standard does not allow");
        verdictRow("the class is gone", raised.without("StorageClass", "standard"), "not-expandable", "does not exist");
        verdictRow("classes cannot be read", raised.lacking(Kind::StorageClass), "not-requested");
        verdictRow("not Normal", raised.cluster("status.tikv.phase", "Upgrade"), "not-requested",
                   "not in phase Normal");
        verdictRow("replacing volumes", raised.cluster("status.tikv.volReplaceInProgress", true), "not-requested",
                   "replacing the volumes");
        verdictRow("no pod", raised.without("Pod", "db-tikv-0"), "not-requested", "pod db-tikv-0 does not exist");
        verdictRow("the operator is down", raised.with(fixtures::tidbOperator().set("status.readyReplicas", 0)),
                   "not-requested", "no ready replica");
        verdictRow("smaller than the disk", healthy.cluster("spec.tikv.requests.storage", "50Gi"), "not-requested",
                   "less than the 100Gi");
        verdictRow("a static disk larger than all", healthy.settledAt("100Gi", "2Ti"), "none");
        verdictRow("TiFlash",
                   healthy.cluster("spec.tiflash.storageClaims[0].resources.requests.storage", "1Ti")
                       .about("data0-db-tiflash-0"),
                   "not-requested", "wants 1Ti");
        verdictRow("one store", Situation::tidb({.tikv = 1}).diskGrown("200Gi"),
                   "needs-restart restart-pod --accept-risk", "outage");
        verdictRow("its own store is down", healthy.diskGrown("200Gi").cluster("status.tikv.stores[101].state", "Down"),
                   "needs-restart restart-pod --accept-risk", "has to be evicted");
        verdictRow("a store is down", raised.diskGrown("200Gi").cluster("status.tikv.stores[102].state", "Down"),
                   "needs-restart restart-pod rolling-restart", "refused for now: TiKV store 102");
    }
    void tidbV1() { checkVerdict(); }

    void kubeBlocks_data()
    {
        verdictColumns();
        const auto sizePath = u"spec.componentSpecs[0].volumeClaimTemplates[0].spec.resources.requests.storage"_s;
        for (const auto release : {fixtures::KubeBlocksRelease::V0_7, fixtures::KubeBlocksRelease::V1_0}) {
            const auto row = [release](const char* name, const Situation& situation, const char* expected,
                                       const char* words = "") {
                verdictRow(qPrintable((release == fixtures::KubeBlocksRelease::V0_7 ? u"0.7: "_s : u"1.0: "_s) + name),
                           situation, expected, words);
            };
            const Situation healthy
                = Situation::kubeBlocks({.release = release, .components = {{.name = "mysql", .mountsData = false}}});
            const Situation raised = healthy.set("Cluster", "orders", sizePath, "21Gi");
            const auto operated = [&](std::chrono::seconds age) {
                return raised.with(
                    fixtures::volumeExpansion(raised.estate().get("Cluster", "orders"), "mysql", "21Gi", age));
            };
            row("healthy", healthy, "none");
            row("the incident", operated(7min).diskGrown("21Gi", 7min), "not-mounted mount-once",
                "at 0/1, with 23 minutes left of its limit of 30 minutes");
            row("the mounts are named", raised.diskGrown("21Gi"), "not-mounted mount-once",
                "Container mysql mounts log at /var/log/db");
            row("the lasting remedy", raised.diskGrown("21Gi"), "not-mounted mount-once",
                "definition of component mysql");
            row("stopped", raised.set("Cluster", "orders", "spec.componentSpecs[0].stop", true), "not-requested",
                "is stopped");
            row("not observed", raised.set("Cluster", "orders", "metadata.generation", 2), "not-requested",
                "has not acted");
            row("done, and about to be seen", operated(7min).settledAt("21Gi", "21Gi"), "none");
            row("rounded up", operated(7min).settledAt("21Gi", "32Gi"), "operation-lagging", "rounded 21Gi up");
            row("rounded up a moment ago",
                operated(7min).settledAt("21Gi", "32Gi").event("FileSystemResizeSuccessful", "ok", 5s), "none");
            row("long past its limit", operated(2h).settledAt("21Gi", "21Gi"), "operation-lagging", "past its limit");
            row("failed long ago",
                operated(2h)
                    .settledAt("21Gi", "32Gi")
                    .set("OpsRequest", "orders-expand-mysql", "status.phase", "Failed"),
                "none");
        }
    }
    void kubeBlocks() { checkVerdict(); }

    void gaps_data()
    {
        verdictColumns();
        const Situation grown = Situation::statefulSet().diskGrown("30Gi");
        verdictRow("forbidden pods are not no pods", grown.lacking(Kind::Pod), "none");
        verdictRow("stale pods prove nothing",
                   grown.pod("web-0", "spec.containers[0].volumeMounts", absentField)
                       .lacking(Kind::Pod, Coverage::State::Stale),
                   "none");
        verdictRow("the PVC tells of an unreadable volume", grown.lacking(Kind::Volume), "needs-restart restart-pod",
                   "the volume cannot be read");
        verdictRow("an error needs no pods", grown.condition("NodeResizeError", "bad").lacking(Kind::Pod), "failing");
    }
    void gaps() { checkVerdict(); }

    void linksToTheBlockedService()
    {
        const Situation blocked
            = Situation::tidb({.operatorVersion = "v1.5.2", .service = QJsonObject{{"type", "LoadBalancer"}}})
                  .set("Service", "db-tidb", "spec.loadBalancerClass", "service.k8s.aws/nlb")
                  .cluster("spec.tidb.service.port", 4001)
                  .cluster("spec.tikv.requests.storage", "200Gi");
        const Finding finding = blocked.finding().value_or(Finding());
        QCOMPARE(toString(finding.verdict), "not-requested");
        TIDEWATCH_CONTAINS(finding.summary, "Service db-tidb is refused");
        QCOMPARE(finding.related.value(0).name, "db-tidb");
    }

    void anEarlierOperationIsNotMentioned()
    {
        const Situation grown = Situation::kubeBlocks().diskGrown("30Gi");
        const auto earlier = fixtures::volumeExpansion(grown.estate().get("Cluster", "orders"), "mysql", "15Gi", 900h)
                                 .set("status.phase", "Succeed");
        QCOMPARE(wordsOf(grown.with(earlier).finding().value_or(Finding())),
                 wordsOf(grown.finding().value_or(Finding())));
    }

    void looksAgainWhenPatienceEnds()
    {
        const PartReports reports = analyze(Situation::bareClaim().diskGrown("30Gi", 280s).snapshot(), fixtureTime());
        QCOMPARE(reports.value("shop")->validUntil, fixtureTime() + 20s);
    }

    void groupsByComponentInOrdinalOrder()
    {
        const Situation situation = Situation::tidb({.tikv = 11}).with(Situation::bareClaim().estate());
        QStringList groups;
        for (const auto& group :
             analyze(situation.snapshot(), fixtureTime()).value("shop")->detailsOf<expansion::VolumeGroup>())
            groups.append(group->claims.first().claim.name + ".." + group->claims.last().claim.name);
        groups.sort();
        QCOMPARE(groups.join(u' '), "data..data pd-db-pd-0..pd-db-pd-2 tikv-db-tikv-0..tikv-db-tikv-10");
    }
};

TIDEWATCH_TEST(VerdictsTest)

} // namespace tidewatch::testing

#include "verdicts_test.moc"
