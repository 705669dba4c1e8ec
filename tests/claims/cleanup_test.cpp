#include "tests/claims/on_server.h"
#include "tests/support/suite.h"

#include <QJsonArray>

using namespace tidewatch;
using namespace tidewatch::testing;

// The plugin against a real control plane, with stand-ins for TiDB Operator and the provisioners.
class TestCleanup : public QObject {
    Q_OBJECT

    static constexpr char policyPath[] = "spec.persistentVolumeReclaimPolicy";
    sandbox::Sandbox m_sandbox;

    static EstateEdit onRetiredVolume(const std::function<void(Manifest&)>& change)
    {
        return [change](Estate& estate) {
            change(estate.edit(volumeKind, estate.get(claimKind, retiredClaim).text("spec.volumeName")));
        };
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = {"leftover-claims"}, .crds = sandbox::Crds::OnlyTidb}));
    }

    void freeingALeftoverFeedsTheStarvedCluster()
    {
        const auto plugin = [&](const QStringList& arguments) { return runPlugin(m_sandbox.kubeconfig(), arguments); };
        const PluginRun before = plugin({"scan", "-A", "-o", "json"});
        const QJsonObject starved = before.finding("starved-claim", "tikv-daily-tikv-3");
        QVERIFY2(starved["verdict"] == "reclaimable", before.transcript());
        QCOMPARE(starved["related"][0]["name"], "tikv-history-tikv-3");
        QCOMPARE(before.finding("orphaned-claim", "tikv-history-tikv-3").value("verdict"), "safe");

        const QStringList fix{"fix",          "pvc/tikv-history-tikv-3", "-n", "archive", "--action",
                              "delete-claim", "--release-volume"};
        const QStringList confirmed = fix + QStringList{"--confirm", "tikv-history-tikv-3"};
        m_sandbox.audit().forget();
        TIDEWATCH_EXITS(3, plugin(fix));
        TIDEWATCH_EXITS(3, plugin(fix + QStringList{"--confirm", "tikv-history-tikv-4"}));
        TIDEWATCH_EXITS(3, plugin(confirmed + QStringList{"--read-only"}));
        TIDEWATCH_EXITS(3, plugin(confirmed + QStringList{"--grace", "3h", "--accept-risk"}));
        TIDEWATCH_EXITS(3, plugin({"fix", "pvc/tikv-history-tikv-3", "--confirm", "tikv-history-tikv-3"}));
        TIDEWATCH_EXITS(3,
                        plugin({"fix", "pvc/tikv-history-tikv-0", "--action", "delete-claim", "--accept-risk",
                                "--confirm", "tikv-history-tikv-0"}));
        TIDEWATCH_EXITS(0, plugin(confirmed + QStringList{"--dry-run"}));
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
        const Manifest claim = m_sandbox.api().get(claimKind, "archive", "tikv-history-tikv-3");
        QVERIFY(!claim.isEmpty() && !claim.has("metadata.deletionTimestamp"));

        TIDEWATCH_EXITS(0, plugin(confirmed));
        TIDEWATCH_EXITS(0, plugin(confirmed));
        const sandbox::AuditedWrites writes = m_sandbox.auditedWrites();
        QCOMPARE(writes.summaries(),
                 (QStringList{"delete persistentvolumeclaims archive/tikv-history-tikv-3",
                              "patch persistentvolumes pv-archive-tikv-history-tikv-3"}));
        QCOMPARE(writes.real.first().body()["preconditions"]["uid"], claim.uid());
        TIDEWATCH_EVENTUALLY(m_sandbox.api().get(claimKind, "reports", "tikv-daily-tikv-3").text("status.phase")
                             == "Bound");
        const PluginRun after = plugin({"scan", "-A", "-o", "json"});
        QVERIFY2(after.exitCode == 0 && after.finding("starved-claim", "tikv-daily-tikv-3").isEmpty()
                     && after.finding("orphaned-claim", "tikv-history-tikv-3").isEmpty(),
                 after.transcript());
    }

    void aDeletedClaimComesBackOnItsVolume()
    {
        const ScaledInCluster db(m_sandbox);
        const Manifest notes
            = Manifest()
                  .annotate("example.com/owner", "team a")
                  .annotate("example.com/password", "hunter2")
                  .annotate("kubectl.kubernetes.io/last-applied-configuration", R"({"kind":"PersistentVolumeClaim"})");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(db.claim(), notes));
        const Manifest old = db.claim();
        const QString volumeUid = db.volume().uid();
        TIDEWATCH_EXITS(0, db.run(db.claimFix("delete-claim")));
        TIDEWATCH_EXITS(0, db.run(db.claimFix("delete-claim")));
        QCOMPARE(db.takeWrites(), QStringList{claimDeleted});
        TIDEWATCH_EVENTUALLY(db.volume().text("status.phase") == "Released");
        QCOMPARE(db.verdict("released-volume", db.volumeName()), "review");

        TIDEWATCH_EXITS(0, db.run(db.volumeFix("restore-claim")));
        TIDEWATCH_EXITS(0, db.run(db.volumeFix("restore-claim")));
        QCOMPARE(db.takeWrites(), (QStringList{volumePatched, "create persistentvolumeclaims tikv-db-tikv-3"}));
        const Manifest restored = db.claim();
        QCOMPARE(restored.text("status.phase"), "Bound");
        QCOMPARE(db.volume().uid(), volumeUid);
        QCOMPARE(db.volume().text("spec.claimRef.uid"), restored.uid());
        QCOMPARE(restored.map("metadata.labels"), old.map("metadata.labels"));
        for (const QString& key : notes.map("metadata.annotations").keys() + QStringList{fixtures::tidbRetiredMark})
            QCOMPARE(restored.annotationValue(key), old.annotationValue(key));
        QVERIFY(parseTime(restored.annotationValue(restoredMark)));
        QCOMPARE(db.verdict("orphaned-claim", retiredClaim), "review");

        // The journal's word on the first claim does not carry over to this one.
        TIDEWATCH_EXITS(3, db.run(db.claimFix("delete-claim")));
        TIDEWATCH_EXITS(0, db.run(db.claimFix("delete-claim", {"--accept-risk"})));
        TIDEWATCH_EVENTUALLY(db.volume().text("status.phase") == "Released");
        TIDEWATCH_EXITS(3, db.run(db.volumeFix("release-volume")));
        QCOMPARE(db.takeWrites(), QStringList{claimDeleted});
    }

    void aLateResetOfThePolicyIsOvercome()
    {
        const ScaledInCluster db(m_sandbox);
        TIDEWATCH_EXITS(0, db.run(db.claimFix("delete-claim")));
        TIDEWATCH_EVENTUALLY(db.volume().text("status.phase") == "Released");
        m_sandbox.standIn("provisioner").pause();
        auto resume = qScopeGuard([this] { m_sandbox.standIn("provisioner").resume(); });
        const auto release = startPlugin(m_sandbox.kubeconfig(), db.volumeFix("release-volume"));
        TIDEWATCH_EVENTUALLY(db.volume().text(policyPath) == "Delete");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(db.volume(), Manifest().set(policyPath, "Retain")));
        TIDEWATCH_EVENTUALLY(db.volume().text(policyPath) == "Delete");
        m_sandbox.standIn("provisioner").step();
        TIDEWATCH_EXITS(0, finishPlugin(*release));
        QVERIFY(db.volume().isEmpty());
        TIDEWATCH_EXITS(0, db.run(db.volumeFix("release-volume")));
        QCOMPARE(db.takeWrites(), (QStringList{claimDeleted, volumePatched, volumePatched}));
    }

    void aReleaseThatIsUnderWayIsFollowedToItsEnd()
    {
        const ScaledInCluster db(m_sandbox);
        m_sandbox.standIn("provisioner").pause();
        auto resume = qScopeGuard([this] { m_sandbox.standIn("provisioner").resume(); });
        TIDEWATCH_EXITS(0, db.run(db.claimFix("delete-claim")));
        TIDEWATCH_EVENTUALLY(db.volume().text("status.phase") == "Released");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(db.volume(), Manifest().set(policyPath, "Delete")));
        TIDEWATCH_EXITS(0, db.run(db.volumeFix("release-volume", {"--dry-run"})));
        TIDEWATCH_EXITS(4, db.run(db.volumeFix("release-volume", {"--timeout", "1s"})));
        TIDEWATCH_EXITS(4, db.run(db.claimFix("delete-claim", {"--release-volume", "--timeout", "1s"})));

        const auto release = startPlugin(m_sandbox.kubeconfig(), db.volumeFix("release-volume"));
        QByteArray printed;
        TIDEWATCH_EVENTUALLY((printed += release->readAllStandardError()).contains("Waiting for"));
        m_sandbox.standIn("provisioner").step();
        TIDEWATCH_EXITS(0, finishPlugin(*release));
        QVERIFY(db.volume().isEmpty());
        QCOMPARE(db.takeWrites(), QStringList{claimDeleted});
    }

    void aVolumeThatNothingRemovesIsExplained()
    {
        const ScaledInCluster db(m_sandbox, {3}, onRetiredVolume([](Manifest& volume) {
                                     volume = fixtures::asLocal(volume, "node-0")
                                                  .remove("metadata.annotations[pv.kubernetes.io/provisioned-by]");
                                 }));
        const PluginRun run = db.run(db.claimFix("delete-claim", {"--release-volume"}));
        QVERIFY2(run.exitCode == 4
                     && run.err.simplified().contains("erase /mnt/disks/" + db.volumeName() + " on node node-0"),
                 run.transcript());
        QCOMPARE(db.volume().text("status.phase"), "Failed");
        TIDEWATCH_EXITS(0, db.run(db.volumeFix("restore-claim")));
        QCOMPARE(db.claim().text("status.phase"), "Bound");
        QCOMPARE(db.volume().text(policyPath), "Retain");
    }

    void theClaimWaitsForItsSnapshot()
    {
        const ScaledInCluster db(m_sandbox, {3}, adding(snapshotClass("disks")));
        const auto fix = startPlugin(m_sandbox.kubeconfig(), db.claimFix("delete-claim", {"--snapshot-first"}));
        QByteArray printed;
        TIDEWATCH_EVENTUALLY((printed += fix->readAllStandardOutput()).contains("Waiting for VolumeSnapshot"));
        const Manifest copy = m_sandbox.api().list("VolumeSnapshot", db.ns()).value(0);
        QCOMPARE(copy.text("spec.source.persistentVolumeClaimName"), retiredClaim);
        QCOMPARE(db.takeWrites(), QStringList{"create volumesnapshots " + copy.name()});
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patchStatus(copy, {{"readyToUse", true}}));
        TIDEWATCH_EXITS(0, finishPlugin(*fix));
        QCOMPARE(db.takeWrites(), QStringList{claimDeleted});
    }

    void aBatchIsConfirmedWithTheClusterAndTheCount()
    {
        const ScaledInCluster db(m_sandbox, {3, 4});
        const QStringList batch{"fix",      "pvc/tikv-db-tikv-3", "pvc/tikv-db-tikv-4", "-n",       db.ns(),
                                "--action", "delete-claim",       "--release-volume",   "--confirm"};
        TIDEWATCH_EXITS(3, db.run(batch + QStringList{retiredClaim}));
        TIDEWATCH_EXITS(0, db.run(batch + QStringList{"db 2"}));
        TIDEWATCH_EXITS(0, db.run(batch + QStringList{"db 2"}));
        QCOMPARE(db.takeWrites().size(), 4);
        QVERIFY(db.volume().isEmpty() && db.volume("tikv-db-tikv-4").isEmpty());
    }

    void whatIsLeftOfABatchComesBack()
    {
        const ScaledInCluster db(m_sandbox, {3, 4});
        const QString other = "tikv-db-tikv-4";
        TIDEWATCH_EXITS(0,
                        db.run({"fix", "pvc/tikv-db-tikv-3", "pvc/" + other, "-n", db.ns(), "--action", "delete-claim",
                                "--confirm", "db 2"}));
        TIDEWATCH_EVENTUALLY(db.volume().text("status.phase") == "Released"
                             && db.volume(other).text("status.phase") == "Released");
        TIDEWATCH_EXITS(0, db.run(db.volumeFix("release-volume")));
        // With no namespace given, only the second volume says where to look.
        TIDEWATCH_EXITS(0,
                        db.run({"fix", "pv/" + db.volumeName(), "pv/" + db.volumeName(other), "--action",
                                "restore-claim", "--confirm", db.volumeName()}));
        QCOMPARE(db.claim(other).text("status.phase"), "Bound");
    }

    void theOperatorReclaimsOnceItIsAllowedTo()
    {
        const ScaledInCluster db(m_sandbox, {3, 4});
        TIDEWATCH_EXITS(3, db.run(db.claimFix("enable-reclaim")));
        TIDEWATCH_EXITS(3, db.run(db.claimFix("enable-reclaim", {"-o", "patch"})));
        TIDEWATCH_EXITS(0, db.run(db.claimFix("enable-reclaim", {"-o", "patch", "--release-volume"})));
        TIDEWATCH_EXITS(0, db.run(db.claimFix("enable-reclaim", {"--release-volume"})));
        QVERIFY(db.volume().isEmpty() && db.volume("tikv-db-tikv-4").isEmpty()
                && !db.claim("tikv-db-tikv-2").isEmpty());
        TIDEWATCH_EXITS(0, db.run(db.claimFix("enable-reclaim", {"--release-volume"})));
        QCOMPARE(db.takeWrites(), QStringList{"patch tidbclusters db"});
    }
};

TIDEWATCH_TEST(TestCleanup)
#include "cleanup_test.moc"
