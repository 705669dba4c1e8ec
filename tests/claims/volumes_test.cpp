#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "core/rules/analyzer.h"
#include "tests/claims/edit_rows.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;

class TestVolumes : public QObject {
    Q_OBJECT

    static void checkWords(const std::optional<Finding>& finding)
    {
        QFETCH(QString, words);
        const QString text
            = finding ? (QStringList{finding->summary, finding->advice} + finding->evidence).join(u'\n') : QString();
        QVERIFY2(words.isEmpty() || text.contains(words), qPrintable(text));
    }

    static Estate starvedEstate()
    {
        return fixtures::infrastructure() + fixtures::localStorageClass("local")
            + fixtures::tidbCluster({.storageClass = "local", .localVolumes = true, .retiredTikv = {3}})
            + fixtures::claim("blog", "wanted", "100Gi", "local")
            + fixtures::asUnschedulable(fixtures::pod("blog", "waiter", {"wanted"}));
    }

private slots:
    void released_data()
    {
        editColumns();
        const char* both = "review restore-claim release-volume";
        const EstateEdit destroying = onVolume("spec.persistentVolumeReclaimPolicy", "Delete");
        const EstateEdit failed = allOf({onVolume("status.phase", "Failed"), onVolume("status.message", "no deleter")});
        const EstateEdit namesake = adding(fixtures::bound(
            fixtures::claim("shop", retiredClaim).set("metadata.uid", "new"), fixtures::volume("fresh")));
        const auto store = [](const char* state) {
            return onCluster("status.tikv.stores.104", QJsonObject{{"podName", "db-tikv-3"}, {"state", state}});
        };
        editRow("its PVC was deleted", both, "deleted PVC shop/tikv-db-tikv-3", {});
        editRow("the name is in use again", both, "another UID", namesake);
        editRow("its namespace is gone", both, "only copy",
                [](Estate& estate) { estate = estate.get(volumeKind, retiredVolume); });
        editRow("Failed under Retain", both, "is Failed", failed);
        editRow("no deleter exists", "review restore-claim", "erase pv-shop-tikv-db-tikv-3 yourself",
                allOf({destroying, failed}));
        editRow("its store is Down", "hold restore-claim", "store 104, which is still part",
                allOf({store("Down"), namesake}));
        editRow("its store is Up, with no PVC", "hold restore-claim", "Do not destroy", store("Up"));
        const char* kept = "hold restore-claim";
        const Manifest member = fixtures::pod("shop", "db-tikv-3", {retiredClaim});
        const EstateEdit copy = allOf({store("Up"), namesake, adding(member)});
        const EstateEdit operatorDown = setOn("Deployment", "tidb-controller-manager", "status.readyReplicas", 0);
        const EstateEdit unlabelled = onVolume("metadata.labels[tidb.pingcap.com/store-id]", QJsonValue::Undefined);
        editRow("its store runs from a copy", both, "another UID", copy);
        editRow(
            "a pod that has only just become Ready may yet be refused by PD", kept, "still part",
            allOf({copy, setOn("Pod", "db-tikv-3", "status", fixtures::runningStatus(member, fixtures::ago(30s)))}));
        editRow("a frozen Up is no sign of a copy", kept, "no ready replica", allOf({copy, operatorDown}));
        editRow("nor is an Up whose pod is not Ready", kept, "still part",
                allOf({copy, adding(fixtures::asUnready(member))}));
        editRow("suspended, with its stores cleared", kept, "TiKV is suspended",
                onCluster("status.tikv", QJsonObject{{"phase", "Suspend"}}));
        editRow("about to be suspended", kept, "TiKV is suspended",
                onCluster("spec.suspendAction.suspendStatefulSet", true));
        editRow("not synced", kept, "could not refresh", onCluster("status.tikv.synced", false));
        editRow("no store at all", kept, "lists no TiKV member", onCluster("status.tikv.stores", QJsonObject()));
        editRow("its store is a peer", kept, "store 104, which is still part",
                onCluster("status.tikv.peerStores.104.state", "Up"));
        editRow("its store has failed", kept, "listed as failed",
                onCluster("status.tikv.failureStores.104.storeID", "104"));
        editRow("no store id, and its pod has a store", kept, "store of pod db-tikv-3",
                allOf({unlabelled, store("Down")}));
        editRow("no store id, and its pod has none", both, "deleted PVC", unlabelled);
        editRow("the provisioner has yet to remove it", "hold", "waiting for disk.csi.example.com", destroying);
        editRow("it is being deleted", "hold", "being deleted",
                onVolume("metadata.deletionTimestamp", fixtures::ago(1min)));
        editRow("still attached", "hold", "attached", adding(attachmentOf(retiredVolume)));
        editRow("a PVC asks for it", "hold", "PVC rescue asks",
                adding(fixtures::claim("shop", "rescue").set("spec.volumeName", retiredVolume)));
        editRow("its PVC still exists", "hold", "still exists", adding(fixtures::claim("shop", retiredClaim)));
        editRow("KubeBlocks is moving it", "hold", "KubeBlocks",
                onVolume("metadata.labels[apps.kubeblocks.io/pvc-name]", "data-0"));
        editRow("KubeBlocks is rebuilding from it", "hold", "KubeBlocks",
                onVolume("metadata.annotations[apps.kubeblocks.io/source-reclaim-policy]", "Delete"));
        editRow("KubeBlocks 1.0 is rebuilding from it", "hold", "KubeBlocks",
                onVolume("metadata.labels[operations.kubeblocks.io/rebuild-tmp-pvc]", "rebuild-1"));
        const auto leftBy = [](const QString& claimName, const Estate& estate) {
            return allOf({onVolume("metadata.labels", QJsonObject()), onVolume("spec.claimRef.name", claimName),
                          adding(estate)});
        };
        const Estate v2 = fixtures::tidbV2Cluster();
        const Estate orders = fixtures::kubeBlocksCluster();
        const Manifest web = fixtures::withStorage(fixtures::statefulSet("shop", "web", 1), "data");
        const Manifest kafka("kafka.strimzi.io/v1", "Kafka", "shop", "events");
        editRow("a v2 instance runs on an empty PVC", kept, "which still exists",
                leftBy("data-store-tikv-" + fixtures::suffixOf(1), v2));
        editRow("its v2 instance is gone", both, "its instance is gone",
                leftBy("data-store-tikv-" + fixtures::suffixOf(7), v2));
        editRow("a KubeBlocks member runs on an empty PVC", kept, "instance orders-mysql-1",
                leftBy("data-orders-mysql-1", orders));
        editRow("KubeBlocks has scaled in", both, "component mysql of cluster orders",
                leftBy("data-orders-mysql-3", orders));
        editRow("a StatefulSet's member has no other volume", kept, "wants pod web-0", leftBy("data-web-0", web));
        editRow("its cluster is gone, and its StatefulSet is not", kept, "wants pod db-tikv-3",
                allOf({removing("TidbCluster", "db"), setOn("StatefulSet", "db-tikv", "spec.replicas", 4)}));
        editRow("it has moved on", both, "another UID", leftBy("data-web-0", fixtures::withMembers(web)));
        editRow("an unknown operator's", kept, "Kafka events", leftBy("data-events-kafka-0", kafka));
        const Manifest postgres("postgresql.cnpg.io/v1", "Cluster", "shop", "pg-main");
        editRow("named at the start", kept, "Cluster pg-main", leftBy("pg-main-1-wal", postgres));
        editRow("named at the end", kept, "Kafka events", leftBy("data-events", kafka));
        editRow("a claim template is no name", both, "after no custom resource", leftBy("events-web-0", kafka));
        const Manifest stopped = Manifest(web).set("spec.replicas", 0);
        editRow("its StatefulSet is stopped", kept, "scaled to 0", leftBy("data-web-0", stopped));
        editRow("and gives its PVCs up", both, "deleted PVC",
                leftBy("data-web-0",
                       Manifest(stopped).set("spec.persistentVolumeClaimRetentionPolicy.whenScaled", "Delete")));
        editRow("its KubeBlocks component is at zero", kept, "scaled to 0",
                allOf({leftBy("data-orders-mysql-3", orders),
                       setOn("Cluster", "orders", "spec.componentSpecs[0].replicas", 0)}));
        Manifest wiki = fixtures::deployment("shop", "wiki", "example/wiki:1");
        wiki.set("spec.template.spec.volumes[0].persistentVolumeClaim.claimName", "pages");
        editRow("a Deployment misses its PVC", kept, "named by Deployment wiki", leftBy("pages", wiki));
        editRow("a pod does", kept, "named by pod editor", leftBy("pages", fixtures::pod("shop", "editor", {"pages"})));
        editRow("the Deployment has a new PVC", both, "another UID",
                leftBy("pages", Estate(wiki) + fixtures::bound(fixtures::claim("shop", "pages"))));
        editRow("only an old Job names it", both, "deleted PVC",
                leftBy("pages", Manifest(wiki).set("apiVersion", "batch/v1").set("kind", "Job")));
        editRow("named after nothing", both, "after no custom resource", leftBy("data-eventsx-kafka-0", kafka));
        editRow("Available", "unlisted", "", onVolume("status.phase", "Available"));
    }
    void released()
    {
        QFETCH(EstateEdit, edit);
        const auto finding = findingAbout(Rule::ReleasedVolume, retiredVolume,
                                          snapshotOfEstate(edited(edited(scaledInEstate(), deletingClaim()), edit)));
        QStringList outcome{verdictOf(finding)};
        for (const Offer& offer : finding ? finding->actions : QList<Offer>())
            outcome.append(toString(offer.request.action));
        QTEST(outcome.join(u' '), "expected");
        checkWords(finding);
    }

    void aGapHoldsAReleasedVolume()
    {
        const Snapshot whole = snapshotOfEstate(edited(scaledInEstate(), deletingClaim()));
        for (const Kind kind : {Kind::Claim, Kind::Volume, Kind::VolumeAttachment, TidbCluster::kind})
            QCOMPARE(verdictOf(findingAbout(Rule::ReleasedVolume, retiredVolume,
                                            withGap(whole, kind, Coverage::State::Stale))),
                     "hold");
    }

    void unreadServicesKeepAVolumeFromRelease()
    {
        const Snapshot snapshot = withGap(snapshotOfEstate(edited(scaledInEstate(), deletingClaim())), Kind::Service);
        const QList<Offer> offers = findingAbout(Rule::ReleasedVolume, retiredVolume, snapshot).value().actions;
        QCOMPARE(offers.size(), 1);
        QCOMPARE(toString(offers.first().request.action), "restore-claim");
    }

    void starved_data()
    {
        editColumns();
        const char* fed = "reclaimable tikv-db-tikv-3";
        const auto wanted
            = [](const char* path, const QJsonValue& value) { return setOn(claimKind, "wanted", path, value); };
        const EstateEdit noPod = removing("Pod", "waiter");
        const EstateEdit immediate = allOf({noPod, setOn("StorageClass", "local", "volumeBindingMode", "Immediate")});
        const EstateEdit provisioned = allOf({noPod, wanted("spec.storageClassName", "standard")});
        const EstateEdit young = wanted("metadata.creationTimestamp", fixtures::ago(5s));
        const EstateEdit spare = adding(fixtures::volume("spare", "100Gi", "local"));
        editRow("a leftover in another namespace", fed, "100Gi of class local on node-0, and is safe", {});
        editRow("it needs no waiting", fed, "cannot be scheduled", young);
        editRow("a smaller request", fed, "", wanted("spec.resources.requests.storage", "100G"));
        editRow("a Released volume", "reclaimable pv-shop-tikv-db-tikv-3", "Destroy the data on PV", deletingClaim());
        editRow("the safest first", "reclaimable tikv-db-tikv-3 old", "needs a review",
                adding(fixtures::bound(fixtures::claim("lab", "old", "100Gi", "local"))));
        editRow("the default class", fed, "",
                allOf({wanted("spec.storageClassName", QJsonValue::Undefined),
                       setOn("StorageClass", "local",
                             "metadata.annotations[storageclass.kubernetes.io/is-default-class]", "true")}));
        editRow("too small", "no-supply", "Add a volume", wanted("spec.resources.requests.storage", "101Gi"));
        editRow("another access mode", "no-supply", "", wanted("spec.accessModes[0]", "ReadWriteMany"));
        editRow("another volume mode", "no-supply", "", wanted("spec.volumeMode", "Block"));
        editRow("a selector", "no-supply", "", wanted("spec.selector.matchLabels.disk", "ssd"));
        editRow("a class that does not exist", "no-supply", "No StorageClass fast",
                wanted("spec.storageClassName", "fast"));
        editRow("a held PVC is no supply", "no-supply", "", onCluster("spec.paused", true));
        editRow("the grace period is running", "no-supply", "has 50 minutes left",
                onClaim("metadata.annotations[tidb.pingcap.com/pvc-defer-deleting]", fixtures::ago(10min)));
        editRow("waiting for its first pod", "unlisted", "", noPod);
        editRow("its pod has not been tried yet", "unlisted", "",
                setOn("Pod", "waiter", "status.conditions", QJsonArray()));
        editRow("immediate binding needs no pod", fed, "", immediate);
        editRow("about to be bound", "unlisted", "", allOf({immediate, spare}));
        editRow("a free volume where its pod cannot run", fed, "spare is Available", spare);
        editRow("its provisioner has only just been asked", "unlisted", "", allOf({provisioned, young}));
        editRow("its provisioner never answered", "no-supply", "disk.csi.example.com", provisioned);
        editRow("its provisioner failed", "no-supply", "quota exceeded",
                allOf({provisioned, young,
                       adding(fixtures::eventAbout(fixtures::claim("blog", "wanted"), "Warning", "ProvisioningFailed",
                                                   "quota exceeded"))}));
    }
    void starved()
    {
        QFETCH(EstateEdit, edit);
        const auto finding
            = findingAbout(Rule::StarvedClaim, "wanted", snapshotOfEstate(edited(starvedEstate(), edit)));
        QStringList outcome{verdictOf(finding)};
        for (const ObjectRef& leftover : finding ? finding->related : QList<ObjectRef>())
            outcome.append(leftover.name);
        QTEST(outcome.join(u' '), "expected");
        checkWords(finding);
    }

    void unreadVolumesAreNotNoSupply()
    {
        QCOMPARE(verdictOf(findingAbout(Rule::StarvedClaim, "wanted",
                                        withGap(snapshotOfEstate(starvedEstate()), Kind::Volume))),
                 "unlisted");
    }

    void aStarvedClaimFollowsChangesInOtherNamespaces()
    {
        Analyzer analyzer;
        analyzer.updateAll(snapshotOfEstate(starvedEstate()), claimsNow(), {});
        QCOMPARE(analyzer.reports().value("blog")->findings.first().related.size(), 1);
        analyzer.update(snapshotOfEstate(edited(starvedEstate(), onCluster("spec.paused", true))), {"shop"},
                        claimsNow(), {});
        QCOMPARE(analyzer.reports().value("blog")->findings.first().related.size(), 0);
    }
};

TIDEWATCH_TEST(TestVolumes)
#include "volumes_test.moc"
