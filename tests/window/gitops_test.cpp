#include "tests/fixtures/gitops.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/plugin.h"
#include "tests/window/driver.h"

#include <QApplication>
#include <QClipboard>

namespace tidewatch::testing {

/// The demo's story, in order: a fix is undone, Tidewatch hands over the patch, and with that committed it holds.
class GitOpsTest : public QObject {
    Q_OBJECT

    const QString m_claim = u"tikv-seats-tikv-0"_s;
    const QString m_patch
        = "apiVersion: pingcap.com/v1alpha1\nkind: TidbCluster\nmetadata:\n  name: seats\n  namespace: venues\n"
          "spec:\n  tikv:\n    requests:\n      storage: 200Gi\n";
    sandbox::Sandbox m_sandbox;

    PluginRun plugin(const QString& arguments) const
    {
        return runPlugin(m_sandbox.kubeconfig(), QString(arguments + " -n venues").split(u' '));
    }
    PluginRun grow(const QString& more) const
    {
        return plugin(u"fix pvc/%1 --action set-size --size 200Gi %2"_s.arg(m_claim, more));
    }
    fixtures::Manifest revert() const { return plugin("scan -o json").finding("reverted-fix", "seats"); }
    QString declaredSize() const
    {
        return m_sandbox.api().get("TidbCluster", "venues", "seats").text("spec.tikv.requests.storage");
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = {"reverted-fix"}, .crds = sandbox::Crds::OnlyTidb}));
        m_sandbox.audit().forget();
    }

    void thePatchComesFirstAndWritesNothing()
    {
        const PluginRun refused = grow("--confirm " + m_claim);
        QVERIFY2(refused.exitCode == 3 && refused.err.contains("--accept-risk") && refused.out.contains("-o patch")
                     && refused.out.simplified().contains("git.example.com/infra.git, path git"),
                 refused.transcript());
        const PluginRun patch = grow("-o patch");
        QVERIFY2(patch.exitCode == 0 && patch.out == m_patch, patch.transcript());
        const PluginRun none = plugin("fix pvc/" + m_claim + " --action delete-claim -o patch");
        QVERIFY2(none.exitCode == 3 && none.out.isEmpty(), none.transcript());
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aPolicyThatTightensAfterThePlanStopsIt()
    {
        const fixtures::Manifest application
            = m_sandbox.api().get("argoproj.io/v1alpha1/Application", "argocd", "venues");
        const auto setSelfHeal = [&](bool on) {
            return m_sandbox.api().patch(application,
                                         fixtures::Manifest().set("spec.syncPolicy.automated.selfHeal", on));
        };
        TIDEWATCH_VERIFY_OK(setSelfHeal(false));
        WindowDriver user(m_sandbox.kubeconfig(), "venues");
        QVERIFY(user.waitUntilLive());
        user.window().reviewFix({.action = Action::SetSize,
                                 .target = {"PersistentVolumeClaim", "venues", m_claim},
                                 .size = Quantity::parse(u"200Gi")});
        QVERIFY(user.waitForText("at the next commit that it syncs") && !user.find("acceptRisk"));
        TIDEWATCH_VERIFY_OK(setSelfHeal(true));
        QVERIFY(user.confirm(m_claim));
        QCOMPARE(user.waitForOutcome(), "refused");
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aFixIsUndoneAndHoldsOnceItIsCommitted()
    {
        WindowDriver user(m_sandbox.kubeconfig(), "venues");
        QVERIFY(user.goTo("expansions") && user.selectRow(m_claim, "Settled"));
        QVERIFY(user.click("set-size") && user.type("size", "200Gi"));
        user.press(Qt::Key_Return);
        QVERIFY(user.waitForText("A change that is made here will be undone") && user.waitForPlan());
        QVERIFY(!user.find("confirm")->isEnabled());
        user.screenshot("gitops-plan");
        QVERIFY(user.click("copyPatch"));
        QCOMPARE(QApplication::clipboard()->text(), m_patch);

        m_sandbox.standIn("argo-cd").pause();
        QVERIFY(user.click("acceptRisk") && user.confirm(m_claim));
        QCOMPARE(user.waitForOutcome(), "done");
        QVERIFY(user.click("dismiss") && revert().isEmpty());
        m_sandbox.standIn("argo-cd").resume();
        TIDEWATCH_EVENTUALLY(declaredSize() == "100Gi");

        const auto windowSeesIt = [&user] {
            return std::ranges::count(allFindings(user.window().state().parts), Rule::RevertedFix, &Finding::rule) == 1;
        };
        QVERIFY(user.waitUntil(windowSeesIt) && user.goTo("problems") && user.selectRow("Fix reverted"));
        QVERIFY(user.waitForText("The patch to commit"));
        user.screenshot("gitops-reverted");
        const fixtures::Manifest finding = revert();
        QCOMPARE(finding.text("summary"), "A fix of TidbCluster seats was undone, by Argo CD application venues.");
        QCOMPARE(finding.text("writers[0].name"), "argocd-controller");
        QCOMPARE(finding.text("patch"), m_patch);
        const PluginRun handedOver = grow("-o patch");
        QVERIFY2(handedOver.out == m_patch, handedOver.transcript());

        TIDEWATCH_VERIFY_OK(m_sandbox.create(
            fixtures::Manifest("v1", "ConfigMap", "git", "fix").set("data[patch.yaml]", handedOver.out)));
        QVERIFY(user.waitUntil(std::not_fn(windowSeesIt)) && m_sandbox.standIn("argo-cd").awaitPasses(3));
        QCOMPARE(declaredSize(), "200Gi");
        QVERIFY(revert().isEmpty());
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList{"patch tidbclusters venues/seats"});

        m_sandbox.standIn("argo-cd").pause();
        m_sandbox.standIn("tidb-operator").pause();
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(m_sandbox.api().get("TidbCluster", "venues", "seats"),
                                                  fixtures::Manifest().set("spec.tikv.requests.storage", "300Gi")));
        const PluginRun outdated = grow("-o patch");
        QVERIFY2(outdated.exitCode == 3 && outdated.out.isEmpty(), outdated.transcript());
    }
};

TIDEWATCH_TEST(GitOpsTest)

} // namespace tidewatch::testing

#include "gitops_test.moc"
