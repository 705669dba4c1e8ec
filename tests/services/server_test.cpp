#include "tests/sandbox/sandbox.h"
#include "tests/services/cases.h"
#include "tests/support/plugin.h"

namespace tidewatch::testing {
namespace {

/// The plugin against a real server with no operator, and a TidbCluster definition from before 1.6.1.
class ServiceServerTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

    PluginRun run(const QString& ns, const QStringList& arguments)
    {
        return runPlugin(m_sandbox.kubeconfig(), arguments + QStringList{"-n", ns});
    }

    bool secretsWereRead()
    {
        return std::ranges::any_of(m_sandbox.audit().events(sandbox::productUser),
                                   [](const Manifest& event) { return event.text("objectRef.resource") == "secrets"; });
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::OldTidb}));
    }

    void init() { m_sandbox.audit().forget(); }

    void aDefinitionThatPrunesTheClassRefusesTheFix()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(blockedCluster("v1.6.1", "pruning")));
        const Manifest finding = run("pruning", {"scan", "-o", "json"}).finding("service-blocked", "db-tidb");
        QCOMPARE(finding.text("actions[0].id"), "unmanage-service");
        QVERIFY(finding.text("advice").contains("CRD drops the field"));

        const PluginRun fix
            = run("pruning", {"fix", "svc/db-tidb", "--action", "declare-in-cluster", "--confirm", "db-tidb"});
        QVERIFY2(fix.exitCode == 3 && fix.transcript().contains("dropped the field"), fix.transcript());
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void theSeparateServiceIsOneThatTheServerAccepts()
    {
        Estate estate = blockedCluster("v1.5.2", "separate");
        estate.edit("TidbCluster", "db").set("spec.tidb.service.annotations.internal", "true");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        const QString yaml = diffOf(snapshotFrom(estate), "db-tidb").separateManifest;
        TIDEWATCH_VERIFY_OK(m_sandbox.api().send("POST", "/api/v1/namespaces/separate/services?fieldValidation=Strict",
                                                 yaml.toUtf8(), "application/yaml"));
        const Manifest own = m_sandbox.api().get("Service", "separate", "db-tidb-external");
        QCOMPARE(own.at("spec.selector"), estate.get("Service", "db-tidb").at("spec.selector"));
        QCOMPARE(own.items("spec.ports").size(), 2);
        QCOMPARE(own.annotationValue("internal"), "true");
    }

    void restoringLeavesEverythingElse()
    {
        const Manifest dns = withKubectlRecord(declaredDns("edits"));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(dns));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().edit(dns, [](Manifest& service) {
            service.set("spec.ports[1].targetPort", 1).set("spec.selector.app", "green").annotate("note", "mine");
        }));
        const Manifest edited = m_sandbox.api().get(dns);
        const QStringList fix{"fix", "svc/dns", "--action", "restore-fields", "--confirm", "dns"};
        QCOMPARE(run("edits", fix).exitCode, 3);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());

        for (int time = 0; time < 2; ++time) {
            const PluginRun restored = run("edits", fix + QStringList{"--accept-risk"});
            QVERIFY2(restored.exitCode == 0, restored.transcript());
            QCOMPARE(m_sandbox.auditedWrites().summaries(), {"patch services edits/dns"});
        }
        const Manifest live = m_sandbox.api().get(dns);
        QCOMPARE(live.number("spec.ports[0].targetPort"), 53);
        QCOMPARE(live.number("spec.ports[1].targetPort"), 5353);
        QCOMPARE(live.text("spec.selector.app"), "dns");
        QCOMPARE(live.annotationValue("note"), "mine");

        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(live, Manifest().set("spec", edited.at("spec"))));
        const Manifest reverted = run("edits", {"scan", "-o", "json"}).finding("reverted-fix", "dns");
        QVERIFY2(reverted.text("patch").startsWith("apiVersion: v1\n"), reverted.bytes());
    }

    void helmIsReadOnlyOnRequest()
    {
        TIDEWATCH_VERIFY_OK(
            m_sandbox.create({helmService("charts", 9090), helmSecret("charts", 1, "superseded", helmManifest(1)),
                              helmSecret("charts", 2, "deployed", helmManifest(8080))}));
        QCOMPARE(run("charts", {"scan", "--fail-on", "info"}).exitCode, 0);
        QCOMPARE(run("charts", {"fix", "svc/web", "--action", "restore-fields", "--confirm", "web"}).exitCode, 3);
        QVERIFY(!secretsWereRead());

        const PluginRun scan = run("charts", {"scan", "--helm", "--read-only", "-o", "json"});
        const Manifest finding = scan.finding("service-drift", "web");
        QCOMPARE(finding.number("fields[0].desired"), 8080);
        QVERIFY(finding.text("advice").endsWith("the lasting fix is in Helm release shop."));
        QVERIFY(secretsWereRead());

        const PluginRun fix = run("charts", {"fix", "svc/web", "--helm", "--confirm", "web"});
        QVERIFY2(fix.exitCode == 0, fix.transcript());
        QCOMPARE(m_sandbox.api().get("Service", "charts", "web").number("spec.ports[0].targetPort"), 8080);
        QVERIFY(!(scan.transcript() + fix.transcript()).contains("hunter2"));
    }
};

} // namespace

TIDEWATCH_TEST(ServiceServerTest)

} // namespace tidewatch::testing

#include "server_test.moc"
