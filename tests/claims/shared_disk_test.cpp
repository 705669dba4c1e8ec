#include "core/actions/planning.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "tests/claims/estates.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;

class TestSharedDisk : public QObject {
    Q_OBJECT

    static QString csi(const QString& driver, const QString& handle, const QString& attributes = "{}")
    {
        return uR"({"csi": {"driver": "%1", "volumeHandle": "%2", "volumeAttributes": %3}})"_s.arg(driver, handle,
                                                                                                   attributes);
    }

    static QString nfs(const QString& server, const QString& path)
    {
        return uR"({"nfs": {"server": "%1", "path": "%2"}})"_s.arg(server, path);
    }

    static QString local(const QString& path, const QString& node, const QString& key = "kubernetes.io/hostname")
    {
        return uR"({"local": {"path": "%1"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [
            {"matchExpressions": [{"key": "%3", "operator": "In", "values": ["%2"]}]}]}}})"_s.arg(path, node, key);
    }

    static Estate withSources(const QString& own, const QString& other)
    {
        Estate estate = scaledInEstate()
            + fixtures::bound(fixtures::claim("lab", "restored"),
                              fixtures::volume("twin").remove("spec.csi").merge("spec", fixtures::jsonObject(other)));
        estate.edit(volumeKind, retiredVolume).remove("spec.csi").merge("spec", fixtures::jsonObject(own));
        return estate;
    }

    static bool isPlanned(Action action, const Manifest& target, const Snapshot& snapshot)
    {
        const ActionRequest request{.action = action,
                                    .target = {target.kind(), target.ns(), target.name(), target.uid()},
                                    .releaseVolume = true,
                                    .acceptRisk = true};
        return bool(makePlan(planInputOf(request, snapshot, claimsNow())));
    }

private slots:
    void holdsWhateverTheFlags_data()
    {
        QTest::addColumn<QString>("own");
        QTest::addColumn<QString>("other");
        QTest::addColumn<bool>("shared");
        const auto row = [](const char* title, bool shared, const QString& own, const QString& other) {
            QTest::newRow(title) << own << other << shared;
        };
        const QString gce = "pd.csi.storage.gke.io";
        row("one handle", true, csi("a.example.com", "vol-1"), csi("a.example.com", "vol-1"));
        row("another handle", false, csi("a.example.com", "vol-1"), csi("a.example.com", "vol-10"));
        row("another driver", false, csi("a.example.com", "vol-1"), csi("b.example.com", "vol-1"));
        row("one export", true, nfs("Filer", "/exports/db/"), nfs("filer", "/exports//db"));
        row("a folder within it", true, nfs("filer", "/exports"), nfs("filer", "/exports/db"));
        row("the export around it", true, nfs("filer", "/exports/db"), nfs("filer", "/"));
        row("the folder beside it", false, nfs("filer", "/exports/db"), nfs("filer", "/exports/db2"));
        row("another server", false, nfs("filer", "/exports/db"), nfs("filer2", "/exports/db"));
        row("an export through its driver", true, nfs("filer", "/exports/db"),
            csi("nfs.csi.k8s.io", "any", R"({"server": "filer", "share": "/exports", "subdir": "db"})"));
        row("a server's full name", true, nfs("nfs.store.svc", "/db"), nfs("nfs.store.svc.cluster.local.", "/db"));
        row("its namesake elsewhere", false, nfs("nfs.store.svc", "/db"), nfs("nfs.lab.svc.cluster.local", "/db"));
        row("EFS as plain NFS", true, csi("efs.csi.aws.com", "fs-1:/db"),
            nfs("fs-1.efs.eu-west-1.amazonaws.com", "/db"));
        row("another EFS", false, csi("efs.csi.aws.com", "fs-1:/db"), nfs("fs-2.efs.eu-west-1.amazonaws.com", "/db"));
        const QString filestore
            = csi("filestore.csi.storage.gke.io", "modeInstance/a/f/vol1", R"({"ip": "10.0.0.2", "volume": "vol1"})");
        row("Filestore as plain NFS", true, filestore, nfs("10.0.0.2", "/vol1/db"));
        row("another Filestore", false, filestore, nfs("10.0.0.3", "/vol1"));
        const auto smb = [](const QString& source, const QString& folder) {
            return csi("smb.csi.k8s.io", source + folder, uR"({"source": "%1", "subdir": "%2"})"_s.arg(source, folder));
        };
        row("one SMB folder", true, smb("//Filer/Data", "db"), smb("//filer/data/db", ""));
        row("another SMB folder", false, smb("//filer/data", "db"), smb("//filer/data", "web"));
        const auto cephFs = [](const QString& handle, const QString& key, const QString& path) {
            return csi("rook-ceph.cephfs.csi.ceph.com", handle,
                       uR"({"clusterID": "rook", "%1": "%2"})"_s.arg(key, path));
        };
        const QString subvolume = cephFs("0001", "subvolumePath", "/volumes/csi/a/1");
        row("a subvolume shared with another namespace", true, subvolume,
            cephFs("0001-lab", "rootPath", "/volumes/csi/a/1"));
        row("another subvolume", false, subvolume, cephFs("0002", "subvolumePath", "/volumes/csi/b/1"));
        row("a path on one node", true, local("/mnt/d1", "node-0"), local("/mnt/d1/", "node-0"));
        row("that path on another", false, local("/mnt/d1", "node-0"), local("/mnt/d1", "node-1"));
        row("nodes by a driver's key", false, local("/mnt/d1", "a", "x.io/node"), local("/mnt/d1", "b", "x.io/node"));
        row("nodes that cannot be told apart", true, local("/mnt/d1", "node-0"), local("/mnt/d1", "b", "x.io/node"));
        row("a host path on any node", true, local("/mnt/d1", "node-0"), R"({"hostPath": {"path": "/mnt/d1/db"}})");
        row("EBS, in-tree and migrated", true, R"({"awsElasticBlockStore": {"volumeID": "aws://eu-west-1a/vol-1"}})",
            csi("ebs.csi.aws.com", "vol-1"));
        row("two EBS disks", false, R"({"awsElasticBlockStore": {"volumeID": "vol-1"}})",
            R"({"awsElasticBlockStore": {"volumeID": "vol-2"}})");
        row("GCE, in-tree and migrated", true, R"({"gcePersistentDisk": {"pdName": "data"}})",
            csi(gce, "projects/p/zones/a/disks/data"));
        row("GCE with no project", true, csi(gce, "projects/UNSPECIFIED/zones/a/disks/data"),
            csi(gce, "projects/p/zones/a/disks/data"));
        row("GCE in two zones", false, csi(gce, "projects/p/zones/b/disks/data"),
            csi(gce, "projects/p/zones/a/disks/data"));
        row("Azure ignores case", true, R"({"azureDisk": {"diskURI": "/subscriptions/s/resourceGroups/RG/disks/d"}})",
            csi("disk.csi.azure.com", "/subscriptions/s/resourcegroups/rg/disks/d"));
        row("an Azure share", true, R"({"azureFile": {"shareName": "db"}})",
            csi("file.csi.azure.com", "rg#account#db#"));
        row("Cinder", true, R"({"cinder": {"volumeID": "c1"}})", csi("cinder.csi.openstack.org", "c1"));
        row("an RBD image", true, R"({"rbd": {"pool": "kube", "image": "i1"}})",
            csi("rook-ceph.rbd.csi.ceph.com", "0001", R"({"pool": "kube", "imageName": "i1"})"));
        row("one LUN", true, R"({"iscsi": {"iqn": "iqn.x", "lun": 1}})", R"({"iscsi": {"iqn": "iqn.x", "lun": 1}})");
        row("another LUN", false, R"({"iscsi": {"iqn": "iqn.x", "lun": 1}})",
            R"({"iscsi": {"iqn": "iqn.x", "lun": 10}})");
        row("two access points", false, csi("efs.csi.aws.com", "fs-1::fsap-1"), csi("efs.csi.aws.com", "fs-1::fsap-2"));
    }
    void holdsWhateverTheFlags()
    {
        QFETCH(QString, own);
        QFETCH(QString, other);
        QFETCH(bool, shared);
        const Estate estate = withSources(own, other);
        const Snapshot bound = snapshotOfEstate(estate);
        QCOMPARE(verdictOf(findingAbout(Rule::OrphanedClaim, retiredClaim, bound)), shared ? "hold" : "safe");
        QCOMPARE(isPlanned(Action::DeleteClaim, estate.get(claimKind, retiredClaim), bound), !shared);
        QCOMPARE(isPlanned(Action::EnableReclaim, estate.get(claimKind, retiredClaim), bound), !shared);
        const Snapshot released = snapshotOfEstate(edited(estate, deletingClaim()));
        QCOMPARE(verdictOf(findingAbout(Rule::ReleasedVolume, retiredVolume, released)), shared ? "hold" : "review");
        QCOMPARE(isPlanned(Action::ReleaseVolume, estate.get(volumeKind, retiredVolume), released), !shared);
        QCOMPARE(isPlanned(Action::RestoreClaim, estate.get(volumeKind, retiredVolume), released), !shared);
    }

    void aProvisionersOwnMountHoldsNoFolder()
    {
        for (const auto& [path, verdict] : {std::pair("/exports/db", "safe"), std::pair("/exports", "hold")}) {
            Estate estate = withSources(nfs("filer", path), nfs("filer", "/exports"));
            estate.edit(volumeKind, "twin").label("nfs-subdir-external-provisioner", "nfs");
            QCOMPARE(verdictOf(findingAbout(Rule::OrphanedClaim, retiredClaim, snapshotOfEstate(estate))), verdict);
        }
    }

    void onlyWhatNothingHoldsIsToBeErasedByHand()
    {
        const Estate failed = edited(withSources(nfs("filer", "/db"), nfs("filer", "/web")),
                                     allOf({deletingClaim(), onVolume("spec.persistentVolumeReclaimPolicy", "Delete"),
                                            onVolume("status.phase", "Failed")}));
        const auto timesTold = [](const Snapshot& snapshot) {
            const Finding finding = findingAbout(Rule::ReleasedVolume, retiredVolume, snapshot).value_or(Finding());
            const ActionRequest request{.action = Action::ReleaseVolume, .target = finding.object, .acceptRisk = true};
            const Result<Plan> plan = makePlan(planInputOf(request, snapshot, claimsNow()));
            return QStringList{finding.advice, plan ? QString() : plan.error().hint}.filter("erase filer:/db").size();
        };
        QCOMPARE(timesTold(snapshotOfEstate(failed)), 2);
        QCOMPARE(timesTold(snapshotOfEstate(failed
                                            + fixtures::claim("shop", "rescue").set("spec.volumeName", retiredVolume))),
                 0);
        QCOMPARE(timesTold(snapshotOfEstate(failed + attachmentOf(retiredVolume))), 0);
        QCOMPARE(timesTold(withGap(snapshotOfEstate(failed), TidbCluster::kind)), 0);
    }

    void nobodyIsToldToEraseIt()
    {
        const Estate estate = edited(withSources(nfs("filer", "/db"), nfs("filer", "/db")),
                                     allOf({deletingClaim(), onVolume("spec.persistentVolumeReclaimPolicy", "Delete"),
                                            onVolume("status.phase", "Failed")}));
        const Snapshot snapshot = snapshotOfEstate(estate);
        const Finding finding = findingAbout(Rule::ReleasedVolume, retiredVolume, snapshot).value();
        QCOMPARE(finding.advice,
                 "Do not destroy it: its storage is also that of PV twin (bound to lab/restored). Set its reclaim "
                 "policy to Retain at once, or the data may be erased.");
        const ActionRequest request{.action = Action::ReleaseVolume, .target = finding.object, .acceptRisk = true};
        const Result<Plan> plan = makePlan(planInputOf(request, snapshot, claimsNow()));
        QVERIFY(!plan);
        QVERIFY2(plan.error().hint.contains("Retain at once"), qPrintable(plan.error().hint));
    }
};

TIDEWATCH_TEST(TestSharedDisk)
#include "shared_disk_test.moc"
