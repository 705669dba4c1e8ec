#include "core/io/yaml.h"
#include "core/rules/expansion/helper_pod.h"
#include "tests/expansion/live.h"
#include "tests/fixtures/cloudnative_pg.h"
#include "tests/sandbox/crds.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QJsonArray>

namespace tidewatch::testing {

/// CloudNativePG's fixes against a real API server, under the shipped roles.
class PostgresLiveTest : public QObject {
    Q_OBJECT
    using Manifest = fixtures::Manifest;

    sandbox::Sandbox m_sandbox;
    sandbox::Login m_actor;
    sandbox::Login m_oldActor; ///< with the roles as they were before they knew this operator

    static QJsonArray rulesOfBothRoles(bool withPostgres)
    {
        QJsonArray rules;
        for (const QString role : {"read", "act"}) {
            const QString path = TIDEWATCH_SOURCE_DIR "/packaging/rbac/tidewatch-" + role + ".yaml";
            for (const Manifest& rule : Manifest(parseYaml(fileContent(path))->toJson().toObject()).items("rules")) {
                if (withPostgres || rule.text("apiGroups[0]") != "postgresql.cnpg.io")
                    rules.append(rule.json());
            }
        }
        return rules;
    }

    PluginRun fix(const sandbox::Login& login, const QString& ns, const QString& claim, const QString& arguments)
    {
        m_sandbox.audit().forget();
        return runPlugin(login.kubeconfig,
                         QStringList{"fix", "pvc/" + claim, "-n", ns, "--confirm", claim, "--action"}
                             + arguments.split(u' '));
    }

    QString writesBy(const sandbox::Login& login)
    {
        QStringList writes = m_sandbox.auditedWrites(login.user).summaries();
        writes.removeIf([](const QString& write) { return write.contains(" leases "); });
        return writes.join("; ");
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(
            m_sandbox.start({.standIns = sandbox::withNodes({"resizer"}), .crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_sandbox.install(sandbox::minimalCrd("postgresql.cnpg.io", "Cluster", {"v1"})));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure()
                                             + fixtures::storageClass("remount")
                                                   .annotate(sandbox::needsRemountAnnotation, "true")
                                                   .annotate(sandbox::backdatesAnnotation, "true")));
        m_sandbox.standIn("cloudnative-pg");
        m_sandbox.standIn("postgres-instances");
        m_actor = m_sandbox.addUser("actor", rulesOfBothRoles(true));
        m_oldActor = m_sandbox.addUser("old-actor", rulesOfBothRoles(false));
    }

    void oneMountEndsTheDeadlock_data()
    {
        QTest::addColumn<QString>("ns");
        QTest::newRow("the shipped roles") << "stuck";
        QTest::newRow("roles that cannot see the Cluster") << "unseen";
    }
    void oneMountEndsTheDeadlock()
    {
        QFETCH(QString, ns);
        const sandbox::Login& login = ns == "stuck" ? m_actor : m_oldActor;
        fixtures::Estate estate
            = fixtures::postgresCluster({.ns = ns, .operatorVersion = "1.27.0"}).remove("Pod", "pg-3");
        fixtures::awaitNodeResize(estate, "pg-3", "30Gi", 1h);
        estate.edit("PersistentVolumeClaim", "pg-3")
            .append("status.conditions", fixtures::condition("Resizing", true, fixtures::ago(1h)));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        const LiveClaim claim{m_sandbox, ns, "pg-3"};
        m_sandbox.standIn("cloudnative-pg").step();
        QVERIFY(claim.pod("pg-3").isEmpty());

        const PluginRun run = fix(login, ns, "pg-3", "mount-once");
        if (ns == "unseen") { // a scale-in might wait behind the deadlock
            TIDEWATCH_EXITS(run, 3);
            QCOMPARE(writesBy(login), QString());
            return;
        }
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(writesBy(login), u"create pods %1/%2; delete pods %1/%2"_s.arg(ns, expansion::helperName("pg-3")));
        QCOMPARE(claim.capacity(), "30Gi");
        TIDEWATCH_EVENTUALLY(sandbox::isReady(claim.pod("pg-3")));
    }

    void itGrowsAtItsClusterAndItsPrimaryGoesLast()
    {
        const fixtures::Estate estate = fixtures::postgresCluster({.storageClass = "remount"});
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));

        const PluginRun blind = runPlugin(m_oldActor.kubeconfig, {"scan", "-n", "shop", "-o", "json"});
        QVERIFY(blind.json()["complete"].toBool());
        TIDEWATCH_CONTAINS(blind.out, "list and watch clusters.postgresql.cnpg.io");
        const PluginRun refused = fix(m_oldActor, "shop", "pg-1", "set-size --size 30Gi --accept-risk");
        TIDEWATCH_EXITS(refused, 3);
        QCOMPARE(writesBy(m_oldActor), "");

        const PluginRun sized = fix(m_actor, "shop", "pg-1", "set-size --size 30Gi");
        TIDEWATCH_EXITS(sized, 0);
        QCOMPARE(writesBy(m_actor), "patch clusters shop/pg");
        const LiveClaim primary{m_sandbox, "shop", "pg-1"};
        TIDEWATCH_EVENTUALLY(primary.verdict() == "needs-restart");

        const PluginRun rolled = fix(m_actor, "shop", "pg-1", "rolling-restart");
        TIDEWATCH_EXITS(rolled, 0);
        QCOMPARE(writesBy(m_actor),
                 "create pods/eviction shop/pg-2; create pods/eviction shop/pg-3; patch clusters/status shop/pg; "
                 "create pods/eviction shop/pg-1");
        QCOMPARE(primary.capacity(), "30Gi");
        QCOMPARE(m_sandbox.api().get(estate.get("Cluster", "pg")).text("status.currentPrimary"), "pg-2");
    }
};

TIDEWATCH_TEST(PostgresLiveTest)

} // namespace tidewatch::testing

#include "postgres_live_test.moc"
