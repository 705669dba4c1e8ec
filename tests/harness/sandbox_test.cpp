#include "tests/fixtures/tidb.h"
#include "tests/sandbox/crds.h"
#include "tests/sandbox/real/isolation.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTcpServer>

using namespace tidewatch;
using namespace tidewatch::fixtures;
using namespace tidewatch::sandbox;

class TestSandbox : public QObject {
    Q_OBJECT
    Sandbox m_sandbox;

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = Crds::OldTidb}));
    }

    void createsAClusterWithRealUidsPortsAndStatus()
    {
        const QJsonObject wish{{"type", "LoadBalancer"}, {"externalTrafficPolicy", "Local"}};
        TIDEWATCH_VERIFY_OK(m_sandbox.create(infrastructure() + tidbCluster({.service = wish, .retiredTikv = {3}})));
        const Api& api = m_sandbox.api();
        const Manifest cluster = api.get("TidbCluster", "shop", "db");
        QCOMPARE(cluster.text("status.tikv.stores.101.state"), "Up");
        QCOMPARE(api.get("Pod", "shop", "db-pd-0").text("status.phase"), "Running");

        const Manifest leftover = api.get("PersistentVolumeClaim", "shop", "tikv-db-tikv-3");
        QCOMPARE(leftover.text("status.phase"), "Bound");
        QCOMPARE(api.get("PersistentVolume", {}, leftover.text("spec.volumeName")).text("spec.claimRef.uid"),
                 leftover.uid());

        const Manifest sql = api.get("Service", "shop", "db-tidb");
        const Manifest applied = jsonObject(sql.annotationValue(tidbLastApplied));
        QCOMPARE(sql.text("metadata.ownerReferences[0].uid"), cluster.uid());
        QCOMPARE(applied.at("ports"), sql.at("spec.ports"));
        QCOMPARE(applied.number("healthCheckNodePort"), sql.number("spec.healthCheckNodePort"));
        QCOMPARE(sql.text("metadata.managedFields[0].manager"), "tidb-controller-manager");
    }

    void theServerDialsNoNode()
    {
        QTcpServer kubelet;
        QVERIFY(kubelet.listen(QHostAddress::LocalHost));
        const Manifest reachable
            = node("reachable")
                  .set("status.addresses[0]", QJsonObject{{"type", "InternalIP"}, {"address", "127.0.0.1"}})
                  .set("status.daemonEndpoints.kubeletEndpoint.Port", kubelet.serverPort());
        const Manifest talker = pod("egress", "talker").set("spec.nodeName", reachable.name());
        TIDEWATCH_VERIFY_OK(m_sandbox.create({reachable, talker}));
        QCOMPARE(m_sandbox.api().send("GET", m_sandbox.api().pathOf(talker) + "/log").code, 500);
        QVERIFY(m_sandbox.egressAttempts().contains("127.0.0.1:" + QString::number(kubelet.serverPort())));
        QVERIFY(!kubelet.waitForNewConnection(0));
    }

    void realProgramsNeedAPrivateNetwork()
    {
        if (isIsolated())
            QSKIP("This process has one.");
        const Outcome outcome
            = Sandbox().start({.scenes = {"healthy"}, .realPrograms = m_sandbox.filePath("programs")});
        QVERIFY2(outcome.error.contains("private network namespace"), qPrintable(outcome.error));
    }

    void theNewestReleasePlaysUnlessAnotherIsWanted()
    {
        const QTemporaryDir folder;
        for (const QString name : {"tidb-operator-1.5.2", "tidb-operator-1.6.6", "tidb-operator-1.6.10"}) {
            QVERIFY(QDir(folder.path()).mkdir(name));
            QVERIFY(QFile::link(findProgram("true"), folder.filePath(name + "/tidb-controller-manager")));
        }
        QVERIFY(QDir(folder.path()).mkdir("metallb-0.15.3"));
        QCOMPARE(releasesIn(folder.path(), {}).keys(), QStringList{"tidb-operator"});
        QCOMPARE(releasesIn(folder.path(), {}).first().version, "1.6.10");
        QCOMPARE(releasesIn(folder.path(), {"tidb-operator-1.5"}).first().version, "1.5.2");
        QVERIFY_THROWS_EXCEPTION(Failure, releasesIn(folder.path(), {"tidb-operator-1.6.1"}));
    }

    void refusesAMisspeltField()
    {
        const Outcome outcome = m_sandbox.create(pod("shop", "typo").set("spec.nodename", "node-0"));
        QVERIFY2(outcome.error.contains("unknown field \"spec.nodename\""), qPrintable(outcome.error));
    }

    void onlyTheOldCrdPrunesTheClass()
    {
        const Manifest cluster = tidbCluster({.ns = "pruned"}).get("TidbCluster", "db");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(cluster));
        const QString path = "spec.tidb.service.loadBalancerClass";
        const auto keepsClass = [&] {
            const QByteArray patch = Manifest().set(path, "nlb").bytes();
            return m_sandbox.api()
                .send("PATCH", m_sandbox.api().pathOf(cluster), patch, "application/merge-patch+json")
                .orThrow()
                .has(path);
        };
        QVERIFY(!keepsClass());
        TIDEWATCH_VERIFY_OK(m_sandbox.install(tidbCrds()));
        TIDEWATCH_EVENTUALLY(keepsClass());
    }

    void tellsDryRunsFromRealWrites()
    {
        const Manifest target = service("audited", "web");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(target));
        const Api product = m_sandbox.apiWithToken(m_sandbox.token());
        const QString path = product.pathOf(target);
        TIDEWATCH_VERIFY_OK(product.patch(target, Manifest().label("earlier", "yes")));
        m_sandbox.audit().forget();

        TIDEWATCH_VERIFY_OK(product.send("PATCH", path + "?dryRun=All", "{}", "application/merge-patch+json"));
        TIDEWATCH_VERIFY_OK(product.send("DELETE", path + "?dryRun=All"));
        TIDEWATCH_VERIFY_OK(product.remove(target, {{"dryRun", QJsonArray{"All"}}}));
        QVERIFY(!product.get(target).isEmpty());
        QCOMPARE(m_sandbox.auditedWrites().dryRuns.size(), 3);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());

        TIDEWATCH_VERIFY_OK(product.send("DELETE", path + "?dryRun=All", R"({"gracePeriodSeconds": 0})"));
        QVERIFY(product.get(target).isEmpty());
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList{"delete services audited/web"});
    }

    void aUserHasOnlyTheRightsGiven()
    {
        const Login login = m_sandbox.addUser("reader", {allow({"list"}, {"pods"})}, {"team"});
        const Api reader = m_sandbox.apiWithToken(login.token);
        QCOMPARE(reader.send("GET", "/api/v1/namespaces/team/pods").code, 200);
        QCOMPARE(reader.send("GET", "/api/v1/pods").code, 403);
        QCOMPARE(m_sandbox.audit().events(login.user).last().text("requestURI"), "/api/v1/pods");

        m_sandbox.addUser("reader", {}, {"team"});
        QCOMPARE(reader.send("GET", "/api/v1/namespaces/team/pods").code, 403);
    }

    void kubectlLogsInByCertificate()
    {
        if (findProgram("kubectl").isEmpty())
            QSKIP("kubectl is not installed.");
        const CertificateFiles files = m_sandbox.clientCertificate("holder");
        QProcess kubectl;
        kubectl.start(findProgram("kubectl"),
                      {"--kubeconfig", m_sandbox.kubeconfig(), "--client-certificate", files.certificate,
                       "--client-key", files.key, "get", "--raw", "/api"});
        QVERIFY(kubectl.waitForFinished(-1));
        QVERIFY2(kubectl.exitCode() == 0, kubectl.readAllStandardError().constData());
        QVERIFY(!m_sandbox.audit().events("holder").isEmpty());
    }

    void leavesNothingBehind()
    {
        const QString kubeconfig = m_sandbox.kubeconfig();
        m_sandbox.stop();
        QVERIFY(!QFileInfo(kubeconfig).dir().exists());
    }
};

TIDEWATCH_TEST(TestSandbox)
#include "sandbox_test.moc"
