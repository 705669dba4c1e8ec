#include "tests/claims/edit_rows.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;

/// Claims that wait for a provisioner, and volumes that will not go or should not.
class TestSupply : public QObject {
    Q_OBJECT

    static void check(const std::optional<Finding>& finding, const QStringList& more)
    {
        QFETCH(QString, words);
        QTEST((QStringList{verdictOf(finding)} + more).join(u' '), "expected");
        const QString text
            = finding ? (QStringList{finding->summary, finding->advice} + finding->evidence).join(u'\n') : QString();
        QVERIFY2(words.isEmpty() || text.contains(words), qPrintable(text));
    }

    static QStringList severityOf(const std::optional<Finding>& finding)
    {
        return finding ? QStringList{toString(finding->severity)} : QStringList();
    }

    /// Claim blog/wanted asks the provisioner of class `standard` for 100Gi, of which a retired claim holds as much.
    static Estate waitingEstate()
    {
        return scaledInEstate() + fixtures::claim("blog", "wanted", "100Gi")
            + fixtures::asUnschedulable(fixtures::pod("blog", "waiter", {"wanted"}))
                  .set("status.conditions[0].message", "pod has unbound immediate PersistentVolumeClaims");
    }

    static EstateEdit failingWith(const QString& error)
    {
        return adding(fixtures::eventAbout(fixtures::claim("blog", "wanted"), "Warning", "ProvisioningFailed", error));
    }

    static EstateEdit refusedDeletion(const QString& error)
    {
        return adding(fixtures::eventAbout(fixtures::volume(retiredVolume), "Warning", "VolumeFailedDelete", error));
    }

    static EstateEdit tiedTo(const QString& volume, const QString& key, const QString& value)
    {
        const QJsonObject requirement{{"key", key}, {"operator", "In"}, {"values", QJsonArray{value}}};
        return setOn(volumeKind, volume, "spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0]",
                     requirement);
    }

private slots:
    void provisioned_data()
    {
        editColumns();
        const char* fed = "reclaimable tikv-db-tikv-3";
        const auto wanted
            = [](const char* path, const QJsonValue& value) { return setOn(claimKind, "wanted", path, value); };
        const auto scheduler = [](const char* reason, const char* message) {
            return allOf({setOn("Pod", "waiter", "status.conditions[0].reason", reason),
                          setOn("Pod", "waiter", "status.conditions[0].message", message)});
        };
        const EstateEdit full = failingWith("rpc error: code = ResourceExhausted desc = the pool is used up");
        editRow("the pool is full", fed, "5 minutes", full);
        editRow("a quota", fed, "", failingWith("code = Internal desc = Quota 'SSD_TOTAL_GB' exceeded"));
        editRow("no space", fed, "", failingWith("volume group has insufficient free space"));
        editRow("denied", "no-supply", "nothing shows that freeing space would help",
                failingWith("code = PermissionDenied desc = insufficient scopes"));
        editRow("too many calls", "no-supply", "Remove the cause",
                failingWith("code = ResourceExhausted desc = Rate limit exceeded"));
        editRow("silence", "no-supply", "provisioner disk.csi.example.com is running", {});
        editRow("a new volume can have any mode", fed, "", allOf({full, wanted("spec.volumeMode", "Block")}));

        const EstateEdit late = setOn("StorageClass", "standard", "volumeBindingMode", "WaitForFirstConsumer");
        const EstateEdit unjudged = setOn("Pod", "waiter", "status.conditions", QJsonArray());
        const EstateEdit selected = wanted("metadata.annotations[volume.kubernetes.io/selected-node]", "node-0");
        editRow("late, and the scheduler errs", fed, "cannot be scheduled",
                allOf({late, full, scheduler("SchedulerError", "running PreBind plugin \"VolumeBinding\"")}));
        editRow("late, between the scheduler's tries", fed, "", allOf({late, full, unjudged}));
        editRow("late, and the capacity is tracked", fed, "",
                allOf({late, scheduler("Unschedulable", "1 node(s) did not have enough free storage")}));
        editRow("late, and the pod lacks memory", "unlisted", "",
                allOf({late, scheduler("Unschedulable", "3 Insufficient memory")}));
        editRow("late, and its pod has gone", "unlisted", "", allOf({late, full, removing("Pod", "waiter")}));
        editRow("late, and the provisioner is silent", "no-supply", "is running", allOf({late, unjudged, selected}));
        editRow(
            "late, for a new pod", "unlisted", "",
            allOf({late, unjudged, selected, setOn("Pod", "waiter", "metadata.creationTimestamp", fixtures::ago(5s))}));

        const auto more = [](const char* name, const char* size, const char* className = "standard") {
            return adding(fixtures::bound(fixtures::claim("lab", name, size, className)));
        };
        const EstateEdit large = allOf({full, wanted("spec.resources.requests.storage", "150Gi")});
        const auto on
            = [](const char* volume, const char* node) { return tiedTo(volume, "topology.example.com/node", node); };
        editRow("one is too small", "no-supply", "more space or quota", large);
        editRow("two together", "reclaimable tikv-db-tikv-3 b", "2 leftovers together",
                allOf({large, more("a", "10Gi"), more("b", "50Gi")}));
        editRow("two that fall short", "no-supply", "", allOf({large, more("b", "49Gi")}));
        editRow("two in one node", "reclaimable tikv-db-tikv-3 b", "on node-1",
                allOf({large, more("b", "50Gi"), on(retiredVolume, "node-1"), on("pv-lab-b", "node-1")}));
        editRow("two in different nodes", "no-supply", "",
                allOf({large, more("b", "50Gi"), on(retiredVolume, "node-1"), on("pv-lab-b", "node-2")}));
        editRow("another class of the provisioner", "no-supply", "leftovers of class other",
                allOf({large, more("b", "200Gi", "other")}));

        const EstateEdit byHand = setOn("StorageClass", "standard", "provisioner", "kubernetes.io/no-provisioner");
        const EstateEdit spare = allOf({byHand, removing("Pod", "waiter"), adding(fixtures::volume("spare"))});
        const EstateEdit gold = wanted("spec.volumeAttributesClassName", "gold");
        editRow("made by hand, two do not add up", "no-supply", "", allOf({byHand, large, more("b", "50Gi")}));
        editRow("another attributes class", "no-supply",
                "it has no attributes class, and the PVC has attributes class gold", allOf({spare, gold}));
        editRow("the same attributes class", "unlisted", "",
                allOf({spare, gold, setOn(volumeKind, "spare", "spec.volumeAttributesClassName", "gold")}));
        editRow("its pod waits for another PVC", "unlisted", "",
                allOf({byHand,
                       adding(Estate() + fixtures::volume("spare") + fixtures::claim("blog", "huge", "9Ti")
                              + fixtures::asUnschedulable(fixtures::pod("blog", "waiter", {"wanted", "huge"})))}));
    }
    void provisioned()
    {
        QFETCH(EstateEdit, edit);
        const auto finding
            = findingAbout(Rule::StarvedClaim, "wanted", snapshotOfEstate(edited(waitingEstate(), edit)));
        QStringList supply;
        for (const ObjectRef& leftover : finding ? finding->related : QList<ObjectRef>())
            supply.append(leftover.name);
        check(finding, supply);
    }

    void aGapIsNoSignOfShortage()
    {
        const Snapshot denied = snapshotOfEstate(edited(waitingEstate(), failingWith("code = PermissionDenied")));
        for (const Kind kind : {Kind::StorageClass, Kind::Event})
            QCOMPARE(verdictOf(findingAbout(Rule::StarvedClaim, "wanted", withGap(denied, kind))), "no-supply");
    }

    void stuckDeletion_data()
    {
        editColumns();
        const EstateEdit refused = refusedDeletion("it still has snapshots");
        const EstateEdit terminating
            = allOf({onVolume("metadata.deletionTimestamp", fixtures::ago(1h)),
                     onVolume("metadata.finalizers[1]", "external-provisioner.volume.kubernetes.io/finalizer")});
        const auto on = [](const char* node) { return tiedTo(retiredVolume, "kubernetes.io/hostname", node); };
        editRow("not yet removed", "hold info", "waiting for disk.csi.example.com", {});
        editRow("refused", "hold warning", "\"it still has snapshots\"", refused);
        editRow("refused, with no finalizer", "hold warning", "it would go at once", refused);
        editRow("refused, and deleted", "hold warning", "Do not remove the volume's finalizer",
                allOf({refused, terminating}));
        editRow("deleted, and held by a finalizer", "hold info",
                "and external-provisioner.volume.kubernetes.io/finalizer", terminating);
        editRow("its node is gone", "hold warning", "kubectl delete pv pv-shop-tikv-db-tikv-3", on("node-9"));
        editRow("its node is gone, and it has an event", "hold warning",
                "node-9, which is gone, so disk.csi.example.com can never remove it (VolumeFailedDelete",
                allOf({on("node-9"), refused}));
        editRow("its node is gone, and it was deleted", "hold warning", "out of its finalizers",
                allOf({on("node-9"), terminating}));
        editRow("its node is there", "hold info", "waiting for", on("node-1"));
        editRow("its zone has no node", "hold info", "waiting for",
                tiedTo(retiredVolume, "topology.kubernetes.io/zone", "zone-z"));
        editRow("it is under Retain again", "review info", "still holds the data",
                allOf({refused, onVolume("spec.persistentVolumeReclaimPolicy", "Retain")}));
    }
    void stuckDeletion()
    {
        QFETCH(EstateEdit, edit);
        const Estate estate = edited(
            scaledInEstate(), allOf({deletingClaim(), onVolume("spec.persistentVolumeReclaimPolicy", "Delete")}));
        const auto finding = findingAbout(Rule::ReleasedVolume, retiredVolume, snapshotOfEstate(edited(estate, edit)));
        check(finding, severityOf(finding));
    }

    void unreadNodesAreNotGone()
    {
        const Snapshot snapshot
            = snapshotOfEstate(edited(scaledInEstate(),
                                      allOf({deletingClaim(), onVolume("spec.persistentVolumeReclaimPolicy", "Delete"),
                                             tiedTo(retiredVolume, "kubernetes.io/hostname", "node-9")})));
        const auto finding
            = findingAbout(Rule::ReleasedVolume, retiredVolume, withGap(snapshot, Kind::Node, Coverage::State::Stale));
        QCOMPARE(severityOf(finding), QStringList{"info"});
    }

    void endangered_data()
    {
        editColumns();
        const auto live = [](const char* path, const QJsonValue& value) {
            return setOn(volumeKind, "pv-shop-tikv-db-tikv-0", path, value);
        };
        const EstateEdit deleted = live("metadata.deletionTimestamp", fixtures::ago(3h));
        const EstateEdit destroying = allOf({deleted, live("spec.persistentVolumeReclaimPolicy", "Delete")});
        editRow("not deleted", "unlisted", "", {});
        editRow("under Retain", "terminating warning", "under reclaim policy Retain the data stays", deleted);
        editRow("it names the pod", "terminating warning", "Pod db-tikv-0 uses the PVC", deleted);
        editRow("under Delete", "terminating critical", "either destroyed or left behind", destroying);
        editRow(
            "with the provisioner's finalizer", "terminating critical", "Delete the disk is destroyed",
            allOf({destroying, live("metadata.finalizers[1]", "external-provisioner.volume.kubernetes.io/finalizer")}));
        editRow("the policy is the volume's own", "terminating critical", "kubectl patch pv pv-shop-tikv-db-tikv-0",
                destroying);
        editRow("the policy is the operator's", "terminating critical", "policy in TidbCluster db to Retain",
                allOf({destroying, onCluster("spec.pvReclaimPolicy", "Delete")}));
        editRow("its PVC is going too", "terminating critical", "its last pod stops",
                allOf({deleted, setOn(claimKind, "tikv-db-tikv-0", "metadata.deletionTimestamp", fixtures::ago(1h))}));
        editRow("its PVC has gone", "unlisted", "", allOf({deleted, removing(claimKind, "tikv-db-tikv-0")}));
        editRow("Released", "unlisted", "", allOf({deleted, live("status.phase", "Released")}));
    }
    void endangered()
    {
        QFETCH(EstateEdit, edit);
        const auto finding = findingAbout(Rule::EndangeredVolume, "pv-shop-tikv-db-tikv-0",
                                          snapshotOfEstate(edited(scaledInEstate(), edit)));
        check(finding, severityOf(finding));
    }

    void anUnreadClaimLeavesItsVolumeEndangered()
    {
        const Snapshot snapshot
            = snapshotOfEstate(edited(scaledInEstate(), onVolume("metadata.deletionTimestamp", fixtures::ago(3h))));
        QCOMPARE(verdictOf(findingAbout(Rule::EndangeredVolume, retiredVolume, withGap(snapshot, Kind::Claim))),
                 "terminating");
    }
};

TIDEWATCH_TEST(TestSupply)
#include "supply_test.moc"
