#include "core/domain/cluster_summary.h"
#include "core/mirror/history.h"
#include "core/mirror/records/pod.h"
#include "core/operators/catalogue.h"
#include "core/session/session.h"
#include "tests/fixtures/tidb.h"
#include "tests/sandbox/crds.h"
#include "tests/support/gateway.h"
#include "tests/support/suite.h"

#include <QSignalSpy>

using namespace tidewatch;
using fixtures::Manifest;

namespace {

bool isIn(const Session& session, Connection::Phase phase)
{
    return session.state().connection.phase == phase;
}

QStringList gapsOf(const Session& session)
{
    QStringList gaps;
    for (const Gap& gap : session.state().snapshot.gaps())
        gaps << gap.reason() + ' ' + gap.resource->plural + ' ' + gap.ns;
    return gaps;
}

qint64 changesOf(const Session& session, const Manifest& object)
{
    const auto history = session.state().snapshot.history({.ns = object.ns(), .uid = object.uid()});
    return history ? history->total : 0;
}

} // namespace

class TestSession : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::None}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + fixtures::service("shop", "web")
                                             + fixtures::pod("shop", "web-0") + fixtures::pod("other", "job-0")));
    }

    void aKindThatIsNotServedIsNoGapAndItsCrdIsNoticed()
    {
        const Session session({.connection = {.kubeconfig = m_sandbox.kubeconfig()}});
        TIDEWATCH_EVENTUALLY(isIn(session, Connection::Phase::Live));
        QCOMPARE(gapsOf(session), QStringList());
        const auto clusters = [&] { return session.state().parts.value("shop")->clusters.size(); };
        QCOMPARE(clusters(), 0);

        const Manifest definition = sandbox::minimalCrd("pingcap.com", "TidbCluster", {"v1alpha1"}, false);
        TIDEWATCH_VERIFY_OK(m_sandbox.install(definition));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::tidbCluster().edit("TidbCluster", "db")));
        TIDEWATCH_EVENTUALLY(clusters() == 1);

        TIDEWATCH_VERIFY_OK(m_sandbox.api().remove(definition));
        TIDEWATCH_EVENTUALLY(!session.state().snapshot.served("pingcap.com", "TidbCluster"));
        QCOMPARE(clusters(), 0);
        QCOMPARE(gapsOf(session), QStringList());
    }

    void rightsInOneNamespaceAreEnough()
    {
        const auto login = m_sandbox.addUser("tenant", {sandbox::allow({"list", "watch"}, {"*"})}, {"shop"});
        const Session session({.connection = {.kubeconfig = login.kubeconfig}, .namespaces = {"shop"}});
        TIDEWATCH_EVENTUALLY(isIn(session, Connection::Phase::Live));

        QCOMPARE(
            gapsOf(session),
            (QStringList{"forbidden persistentvolumes ", "forbidden storageclasses ", "forbidden volumeattachments "}));
        QVERIFY(session.state().snapshot.find<Pod>("shop", "web-0"));
        QVERIFY(!session.state().snapshot.isKnown(Kind::Pod, "other"));
    }

    void allNamespacesFallsBackToTheContexts()
    {
        const auto login = m_sandbox.addUser("tenant", {sandbox::allow({"list", "watch"}, {"*"})}, {"shop"});
        QFile file(m_sandbox.filePath("with-namespace"));
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write(
            u"current-context: c\ncontexts: [{name: c, context: {cluster: c, namespace: shop}}]\nclusters: [{name: c, cluster: {server: '%1', certificate-authority: '%2'}}]\n"_s
                .arg(m_sandbox.server(), m_sandbox.caFile())
                .toUtf8());
        file.close();

        const Session session({.connection = {.kubeconfig = file.fileName(), .token = login.token},
                               .allNamespaces = true,
                               .watch = false});
        TIDEWATCH_EVENTUALLY(isIn(session, Connection::Phase::Live));
        QVERIFY(gapsOf(session).contains("forbidden pods "));
        QVERIFY(session.state().snapshot.find<Pod>("shop", "web-0"));
        QVERIFY(session.state().snapshot.isKnown(Kind::Pod, "shop"));
    }

    void aLostWatchIsStaleUntilItIsBack()
    {
        testing::Gateway gateway(m_sandbox);
        const Session session({.connection = {.kubeconfig = gateway.kubeconfig}, .namespaces = {"shop"}});
        TIDEWATCH_EVENTUALLY(isIn(session, Connection::Phase::Live) && !gateway.requests("pods.*watch=true").isEmpty());

        gateway.inject("/pods", sandbox::Fault::webPage(502), -1);
        gateway.breakWatches(sandbox::WatchFault::Cut);
        TIDEWATCH_EVENTUALLY(isIn(session, Connection::Phase::Stale)
                             && gapsOf(session) == QStringList{"stale pods shop"});
        QVERIFY(session.state().snapshot.find<Pod>("shop", "web-0"));

        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::pod("shop", "web-1")));
        gateway.clearFaults();
        TIDEWATCH_EVENTUALLY(isIn(session, Connection::Phase::Live)
                             && session.state().snapshot.find<Pod>("shop", "web-1"));
        const Coverage pods = session.state().snapshot.coverage(*standardCatalogue().find({}, "Pod"), "shop");
        QVERIFY(!pods.outages.isEmpty() && pods.outages.last().until);
    }

    void aGatewayThatAllowsTenWatchesLosesNothing_data()
    {
        QTest::addColumn<int>("code");
        QTest::newRow("too many requests") << 429;
        QTest::newRow("unavailable") << 503;
    }
    void aGatewayThatAllowsTenWatchesLosesNothing()
    {
        QFETCH(int, code);
        testing::Gateway gateway(m_sandbox);
        gateway.limitWatches(10, sandbox::Fault::webPage(code));
        const Session session({.connection = {.kubeconfig = gateway.kubeconfig}, .timings = {.quietPoll = 1s}});
        const auto isPolled = [&](const QString& group, const QString& kind) {
            return session.state().snapshot.coverage(*standardCatalogue().find(group, kind), {}).polled;
        };
        TIDEWATCH_EVENTUALLY(isIn(session, Connection::Phase::Live) && gapsOf(session).isEmpty()
                             && notesOn(session.state().snapshot.notes()).join(u' ').contains("refuses to watch"));

        const QString ns = u"crowded-%1"_s.arg(code);
        TIDEWATCH_VERIFY_OK(m_sandbox.create({fixtures::pod(ns, "web-0"), fixtures::deployment(ns, "web", "nginx")}));
        TIDEWATCH_EVENTUALLY(session.state().snapshot.find<Pod>(ns, "web-0")
                             && !session.state().snapshot.objects(Kind::Workload, ns).isEmpty());
        TIDEWATCH_EVENTUALLY(gapsOf(session).isEmpty() && !isPolled({}, "Pod") && !isPolled({}, "Service")
                             && !isPolled({}, "PersistentVolumeClaim") && !isPolled({}, "PersistentVolume")
                             && !isPolled("apps", "StatefulSet"));
    }

    void anotherKindCanBeWatchedButNeverSecrets()
    {
        const Manifest map = Manifest("v1", "ConfigMap", "shop", "tuning").set("data.level", "0");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(map));
        const Manifest created = m_sandbox.api().get(map);
        m_sandbox.audit().forget();

        const Session session({.connection = {.kubeconfig = m_sandbox.kubeconfig()},
                               .namespaces = {"shop"},
                               .otherResources = {"configmaps", "secrets"}});
        const QSignalSpy refused(&session, &Session::otherResourceRefused);
        TIDEWATCH_EVENTUALLY(isIn(session, Connection::Phase::Live));
        for (const QString level : {"1", "2", "2"})
            TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(map, Manifest().set("data.level", level)));
        TIDEWATCH_EVENTUALLY(changesOf(session, created) == 2);

        QCOMPARE(session.state().snapshot.histories("shop").first()->changes.last().fields.first().path, "data.level");
        QCOMPARE(refused.first().first(), "secrets");
        for (const Manifest& event : m_sandbox.audit().events(sandbox::productUser))
            QVERIFY(event.text("objectRef.resource") != "secrets");
    }

    void endingASessionInMidRequestIsSafe()
    {
        testing::Gateway gateway(m_sandbox);
        gateway.inject("/pods", {sandbox::Fault::Kind::Hang}, -1);
        const Session session({.connection = {.kubeconfig = gateway.kubeconfig}});
        TIDEWATCH_EVENTUALLY(session.state().connection.loading == QStringList{"pods"});
        QVERIFY(isIn(session, Connection::Phase::Loading));
        QVERIFY(session.state().parts.isEmpty());
    }

private:
    sandbox::Sandbox m_sandbox;
};

TIDEWATCH_TEST(TestSession)
#include "session_test.moc"
