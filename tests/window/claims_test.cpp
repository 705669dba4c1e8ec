#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"
#include "tests/window/driver.h"

using namespace tidewatch;
using namespace tidewatch::testing;

class TestClaimsPage : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

    fixtures::Manifest claim(const QString& ns, const QString& name) const
    {
        return m_sandbox.api().get("PersistentVolumeClaim", ns, name);
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = {"leftover-claims"}, .crds = sandbox::Crds::OnlyTidb}));
        fixtures::Estate shop = fixtures::tidbCluster({.pd = 1, .tidb = 0, .retiredTikv = {3, 4, 5}});
        shop.edit("PersistentVolumeClaim", "tikv-db-tikv-5").annotate(fixtures::tidbRetiredMark, fixtures::ago(5min));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(shop + fixtures::bound(fixtures::claim("shop", "scratch", "20Gi"))));
    }

    void init() { m_sandbox.audit().forget(); }

    void showsSpaceChecksAndWhoWaits()
    {
        WindowDriver user(m_sandbox.kubeconfig());
        QVERIFY(user.goTo("claims"));
        QVERIFY(user.waitForText("200Gi safe to free · 20Gi to review · 100Gi on hold"));
        QVERIFY(user.waitForText("100Gi wanted by 1 PVC"));
        QVERIFY(user.selectRow("tikv-history-tikv-3", "Its space would fit reports/tikv-daily-tikv-3"));
        QVERIFY(user.waitForText("Store 104 is Tombstone"));
        user.screenshot("claims");

        QVERIFY(user.selectRow("tikv-db-tikv-5", "Hold"));
        QVERIFY(user.waitForText("The grace period of 60 minutes has"));
        QVERIFY(!user.find("delete-claim"));
        user.screenshot("claims-hold");
        QVERIFY(user.choose("grace", "None"));
        QVERIFY(user.selectRow("tikv-db-tikv-5", "Safe"));
        QVERIFY(user.choose("grace", "60 minutes"));
        QVERIFY(user.selectRow("tikv-db-tikv-5", "Hold"));
    }

    void theChecklistFollowsTheSelection()
    {
        WindowDriver user(m_sandbox.kubeconfig(), "archive");
        QVERIFY(user.goTo("claims"));
        QVERIFY(user.selectRow("tikv-history-tikv-3", "Safe") && user.waitForText("leaves out ordinal 3"));
        QVERIFY(user.selectRow("tikv-history-tikv-4", "Safe") && user.waitForText("leaves out ordinal 4"));
        QVERIFY(!user.text().contains("leaves out ordinal 3"));
    }

    void aClaimUnderReviewNeedsTheRiskAndTheName()
    {
        WindowDriver user(m_sandbox.kubeconfig(), "shop");
        QVERIFY(user.goTo("claims"));
        QVERIFY(user.selectRow("scratch", "Review"));
        QVERIFY(!user.find("deleteAllSafe"));
        QVERIFY(user.review(Action::DeleteClaim));
        QVERIFY(user.waitForText("needs a review"));
        QVERIFY(user.click("acceptRisk") && user.waitForPlan());
        QVERIFY(user.type("typedName", "scratc"));
        QVERIFY(!user.find("confirm")->isEnabled());
        QVERIFY(user.click("dismiss"));
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void enableReclaimOpensAsAPlanThatAsksForConsent()
    {
        WindowDriver user(m_sandbox.kubeconfig(), "archive");
        QVERIFY(user.goTo("claims") && user.selectRow("tikv-history-tikv-3", "Safe"));
        QVERIFY(user.review(Action::EnableReclaim) && user.waitForText("This needs your consent"));
        QVERIFY(user.waitForText("After every later scale-in") && user.waitForText("Dry run passed"));
        QVERIFY(!user.text().contains("--release-volume") && !user.text().contains("Refused"));
        QVERIFY(!user.find("confirm")->isEnabled() && !user.find("typedName"));
        user.screenshot("claims-reclaim");
        QVERIFY(user.click("releaseVolume") && user.waitForPlan() && user.find("typedName"));
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aFixThatTheUserMayNotPerformIsDisabled()
    {
        const QJsonArray rules{sandbox::allow({"get", "list", "watch"}, {"*"}),
                               sandbox::allow({"patch"}, {"tidbclusters"})};
        WindowDriver user(m_sandbox.addUser("reader", rules).kubeconfig, "archive");
        QVERIFY(user.goTo("claims"));
        QVERIFY(user.selectRow("tikv-history-tikv-3", "Safe"));
        QVERIFY(user.waitForText("You lack the right to delete persistentvolumeclaims in archive."));
        QVERIFY(!user.find("delete-claim")->isEnabled());
        QVERIFY(user.waitUntil([&] { return !user.find("deleteAllSafe")->isEnabled(); }));
        QVERIFY(user.find("enable-reclaim")->isEnabled());
        user.screenshot("claims-no-right");
    }

    void fromTheStarvedClaimToItsNewDisk()
    {
        WindowDriver user(m_sandbox.kubeconfig());
        QVERIFY(user.goTo("claims"));
        QVERIFY(user.selectRow("tikv-daily-tikv-3", "Waiting"));
        user.screenshot("claims-starved");
        QVERIFY(user.click("free:tikv-history-tikv-3") && user.waitForPlan());
        QVERIFY(user.waitForText("and keep the data") && user.waitForText("Keeping the data frees nothing"));
        user.screenshot("claims-free-it");
        QVERIFY(user.click("releaseVolume") && user.waitForPlan());
        QVERIFY(!user.text().contains("frees nothing"));
        user.screenshot("claims-plan");
        QVERIFY(user.confirm("tikv-history-tikv-3"));
        QCOMPARE(user.waitForOutcome(), "done");
        QVERIFY(user.click("dismiss"));
        QCOMPARE(m_sandbox.auditedWrites().summaries(),
                 (QStringList{"delete persistentvolumeclaims archive/tikv-history-tikv-3",
                              "patch persistentvolumes pv-archive-tikv-history-tikv-3"}));
        TIDEWATCH_EVENTUALLY(claim("reports", "tikv-daily-tikv-3").text("status.phase") == "Bound");
        QVERIFY(user.waitUntil([&] { return user.rows().filter("tikv-daily-tikv-3").isEmpty(); }));
    }

    void aDeletedClaimIsBroughtBack()
    {
        const fixtures::Manifest old = claim("archive", "tikv-history-tikv-4");
        WindowDriver user(m_sandbox.kubeconfig(), "archive");
        QVERIFY(user.goTo("claims"));
        QVERIFY(user.selectRow(old.name(), "Safe"));
        QCOMPARE(user.fix(Action::DeleteClaim, old.name()), "done");
        QVERIFY(user.selectRow(old.text("spec.volumeName"), "Review"));
        user.screenshot("claims-released");
        QCOMPARE(user.fix(Action::RestoreClaim), "done");
        QVERIFY(user.selectRow(old.name(), "Review"));
        const fixtures::Manifest restored = claim("archive", old.name());
        QVERIFY(restored.uid() != old.uid());
        QCOMPARE(restored.text("spec.volumeName"), old.text("spec.volumeName"));
    }

    void aBatchOfSafeClaimsIsUndoneFromTheJournal()
    {
        WindowDriver user(m_sandbox.kubeconfig(), "shop");
        QVERIFY(user.goTo("claims"));
        QVERIFY(user.selectRow("tikv-db-tikv-4", "Safe"));
        QVERIFY(user.click("deleteAllSafe") && user.waitForPlan());
        QVERIFY(!user.find("choose:tikv-db-tikv-5") && !user.find("choose:scratch"));
        QVERIFY(user.click("choose:tikv-db-tikv-3") && user.waitForText("Delete PVC tikv-db-tikv-4 and keep the data"));
        QVERIFY(user.click("choose:tikv-db-tikv-3") && user.waitForText("Delete 2 PVCs of db and keep the data"));
        // Ticked by keyboard, and the name typed to whatever has the focus, before the plan and after it.
        for (const char* title : {"Delete PVC tikv-db-tikv-4 and", "Delete 2 PVCs of db and"}) {
            user.find("choose:tikv-db-tikv-3")->setFocus();
            user.press(Qt::Key_Space);
            user.press(Qt::Key_Space);
            QVERIFY(user.waitForText(title) && user.waitForPlan());
        }
        for (const Qt::Key key : {Qt::Key_D, Qt::Key_B, Qt::Key_Space, Qt::Key_2})
            user.press(key);
        QVERIFY(user.confirm());
        QCOMPARE(user.waitForOutcome(), "done");
        QVERIFY(user.click("dismiss"));
        QVERIFY(claim("shop", "tikv-db-tikv-3").isEmpty() && claim("shop", "tikv-db-tikv-4").isEmpty());
        QVERIFY(user.selectRow("pv-shop-tikv-db-tikv-4", "Review"));

        QVERIFY(user.goTo("journal"));
        QVERIFY(user.selectRow("Delete 2 PVCs of db and keep the data"));
        QCOMPARE(user.fix(Action::RestoreClaim), "done");
        for (const QString name : {"tikv-db-tikv-3", "tikv-db-tikv-4"})
            QCOMPARE(claim("shop", name).text("status.phase"), "Bound");
    }

    void aVolumeDeletedUnderItsClaimIsShownWithNoButton()
    {
        const fixtures::Estate estate
            = fixtures::bound(fixtures::claim("till", "data")) + fixtures::pod("till", "app", {"data"});
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        WindowDriver user(m_sandbox.kubeconfig(), "till");
        QVERIFY(user.waitUntilLive() && user.goTo("claims"));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().remove(m_sandbox.api().get("PersistentVolume", {}, "pv-till-data")));
        QVERIFY(user.selectRow("pv-till-data", "Deleted while bound to PVC data"));
        QVERIFY(user.waitForText("under reclaim policy Retain the data stays")
                && user.waitForText("Pod app uses the PVC"));
        QVERIFY(!user.find("release-volume"));
        user.screenshot("claims-endangered");
    }

    void aKilledBatchIsFinishedFromTheJournal()
    {
        TIDEWATCH_VERIFY_OK(
            m_sandbox.create(fixtures::tidbCluster({.ns = "lab", .pd = 1, .tidb = 0, .retiredTikv = {3, 4}})));
        const auto volume = [&](const char* name) {
            return m_sandbox.api().get("PersistentVolume", {}, fixtures::volumeNameOf("lab", name));
        };
        m_sandbox.standIn("provisioner").pause();
        const auto plugin = startPlugin(m_sandbox.kubeconfig(),
                                        {"fix", "pvc/tikv-db-tikv-3", "pvc/tikv-db-tikv-4", "-n", "lab", "--action",
                                         "delete-claim", "--release-volume", "--confirm", "db 2"});
        TIDEWATCH_EVENTUALLY(volume("tikv-db-tikv-3").text("spec.persistentVolumeReclaimPolicy") == "Delete");
        plugin->kill();
        finishPlugin(*plugin);
        m_sandbox.standIn("provisioner").resume();

        WindowDriver user(m_sandbox.kubeconfig(), "lab");
        QVERIFY(user.waitUntilLive() && user.goTo("journal"));
        QVERIFY(user.selectRow("Delete 2 PVCs of db and destroy the data", "Interrupted"));
        QVERIFY(!claim("lab", "tikv-db-tikv-4").isEmpty());
        QCOMPARE(user.fix(Action::DeleteClaim, "db 2"), "done");
        QVERIFY(volume("tikv-db-tikv-4").isEmpty());
    }
};

TIDEWATCH_TEST(TestClaimsPage)
#include "claims_test.moc"
