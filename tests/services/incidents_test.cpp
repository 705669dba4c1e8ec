#include "tests/sandbox/sandbox.h"
#include "tests/services/cases.h"
#include "tests/support/plugin.h"

namespace tidewatch::testing {
namespace {

/// The flapping and the blocked Service, kept going by stand-ins and fixed through the plugin.
class ServiceIncidentsTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

    PluginRun run(const QString& ns, const QStringList& arguments)
    {
        return runPlugin(m_sandbox.kubeconfig(), arguments + QStringList{"-n", ns});
    }

    Manifest scanFor(const QString& ns, const QString& rule, const QString& name, const QStringList& flags = {})
    {
        return run(ns, QStringList{"scan", "-o", "json"} + flags).finding(rule, name);
    }

    QStringList realWrites()
    {
        const QStringList writes = m_sandbox.auditedWrites().summaries();
        m_sandbox.audit().forget();
        return writes;
    }

    /// Stops the operator, and waits for the annotation to be back, so that no read falls between the two writes.
    auto holdTheFlap()
    {
        m_sandbox.standIn("tidb-operator").pause();
        sandbox::await("the annotation", [&] {
            return !m_sandbox.api().get("Service", "payments", "ledger-tidb").annotationValue(poolKey).isEmpty();
        });
        return qScopeGuard([this] { m_sandbox.standIn("tidb-operator").resume(); });
    }

    void verifyThatOnlyAConfirmedFixWrites(const QString& ns, const QString& name)
    {
        const QStringList fix{"fix", "svc/" + name};
        QCOMPARE(run(ns, fix).exitCode, 3);
        QCOMPARE(run(ns, fix + QStringList{"--confirm", "another"}).exitCode, 3);
        QCOMPARE(run(ns, fix + QStringList{"--confirm", name, "--dry-run"}).exitCode, 0);
        QCOMPARE(m_sandbox.auditedWrites().dryRuns.isEmpty(), false);
        QCOMPARE(realWrites(), QStringList());

        QCOMPARE(run(ns, fix + QStringList{"--confirm", name, "--read-only"}).exitCode, 3);
        QCOMPARE(run(ns, {"scan", "--read-only"}).exitCode, 0);
        QCOMPARE(m_sandbox.auditedWrites().dryRuns.size(), 0);
        QCOMPARE(realWrites(), QStringList());
    }

    void verifyFixedOnce(const QString& ns, const QString& name, const QString& action, const QString& cluster)
    {
        const QStringList fix{"fix", "svc/" + name, "--confirm", name};
        const PluginRun first = run(ns, fix);
        QVERIFY2(first.exitCode == 0, first.transcript());
        QCOMPARE(realWrites(), {u"patch tidbclusters %1/%2"_s.arg(ns, cluster)});
        for (const QStringList& again : {fix, fix + QStringList{"--action", action}}) {
            const PluginRun second = run(ns, again);
            QVERIFY2(second.exitCode == 0, second.transcript());
        }
        QCOMPARE(realWrites(), QStringList());
    }

    int readyTidbs(const QString& ns, const QString& cluster)
    {
        return m_sandbox.api().get("StatefulSet", ns, cluster + "-tidb").number("status.readyReplicas");
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(
            m_sandbox.start({.scenes = {"flapping-service", "blocked-service"}, .crds = sandbox::Crds::OnlyTidb}));
    }

    void init() { m_sandbox.audit().forget(); }

    void theFlapIsFound()
    {
        const Manifest finding = scanFor("payments", "service-drift", "ledger-tidb", {"--watch-for", "3s"});
        QCOMPARE(finding.text("verdict"), "contested");
        QCOMPARE(finding.items("fields").size(), 1);
        QCOMPARE(finding.text("fields[0].path"), "metadata.annotations[" + poolKey + ']');
        QCOMPARE(finding.text("writers[0].name"), "controller");
        QCOMPARE(finding.text("actions[0].id"), "declare-in-cluster");
    }

    void theFlapIsLeftAloneUnlessConfirmed()
    {
        const auto held = holdTheFlap();
        verifyThatOnlyAConfirmedFixWrites("payments", "ledger-tidb");
    }

    void declaringTheKeyEndsTheFlap()
    {
        const auto version
            = [&] { return m_sandbox.api().get("Service", "payments", "ledger-tidb").resourceVersion(); };
        sandbox::Runner& tidbOperator = m_sandbox.standIn("tidb-operator");
        const QString flapping = version();
        TIDEWATCH_EVENTUALLY(version() != flapping);
        {
            const auto held = holdTheFlap();
            verifyFixedOnce("payments", "ledger-tidb", "declare-in-cluster", "ledger");
        }
        QVERIFY(tidbOperator.awaitPasses(2));
        const QString still = version();
        for (int pass = 0; pass < 20; ++pass)
            tidbOperator.step();
        QCOMPARE(version(), still);
        QCOMPARE(run("payments", {"scan", "--fail-on", "info"}).exitCode, 0);
    }

    void theBlockIsFoundAndProved()
    {
        const Manifest finding = scanFor("checkout", "service-blocked", "carts-tidb");
        QCOMPARE(finding.text("verdict"), "blocked");
        QCOMPARE(finding.items("fields").size(), 1);
        QCOMPARE(finding.text("fields[0].path"), "spec.loadBalancerClass");
        QCOMPARE(finding.text("fields[0].live"), nlbClass);
        const QString evidence = fixtures::compactJson({{"evidence", finding.at("evidence")}});
        QVERIFY2(evidence.contains("The server refused a dry run") && evidence.contains("may not change once set")
                     && evidence.contains("scaling TiDB from 2 to 3"),
                 qPrintable(evidence));
        QCOMPARE(finding.items("actions").size(), 1);

        const sandbox::AuditedWrites writes = m_sandbox.auditedWrites();
        QCOMPARE(writes.real.size(), 0);
        QCOMPARE(writes.dryRuns.size(), 1);
        QCOMPARE(writes.dryRuns[0].code(), 422);
    }

    void theBlockIsLeftAloneUnlessConfirmed()
    {
        QCOMPARE(run("checkout", {"fix", "svc/carts-tidb", "--action", "declare-in-cluster", "--confirm", "carts-tidb"})
                     .exitCode,
                 3);
        verifyThatOnlyAConfirmedFixWrites("checkout", "carts-tidb");
    }

    void unmanagingLetsTheScaleOutThrough()
    {
        QCOMPARE(readyTidbs("checkout", "carts"), 2);
        const Manifest before = m_sandbox.api().get("Service", "checkout", "carts-tidb");
        verifyFixedOnce("checkout", "carts-tidb", "unmanage-service", "carts");
        TIDEWATCH_EVENTUALLY(readyTidbs("checkout", "carts") == 3);
        QCOMPARE(m_sandbox.api().get(before).resourceVersion(), before.resourceVersion());
        // The new member counts as healthy from the operator's next pass.
        TIDEWATCH_EVENTUALLY(run("checkout", {"scan", "--fail-on", "info"}).exitCode == 0);
    }

    void declaringTheClassLetsTheScaleOutThrough()
    {
        Estate estate = fixtures::tidbOperator("v1.6.1", "newer", false) + blockedCluster("v1.6.1", "newer");
        estate.edit("TidbCluster", "db").set("spec.tidb.replicas", 3);
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        TIDEWATCH_EVENTUALLY(
            !m_sandbox.standIn("tidb-operator").log().filter("db-tidb").filter("may not change").isEmpty());

        verifyFixedOnce("newer", "db-tidb", "declare-in-cluster", "db");
        TIDEWATCH_EVENTUALLY(readyTidbs("newer", "db") == 3);
        QCOMPARE(m_sandbox.api().get("Service", "newer", "db-tidb").text("spec.loadBalancerClass"), nlbClass);
        QCOMPARE(run("newer", {"scan", "--fail-on", "info"}).exitCode, 0);
    }
};

} // namespace

TIDEWATCH_TEST(ServiceIncidentsTest)

} // namespace tidewatch::testing

#include "incidents_test.moc"
