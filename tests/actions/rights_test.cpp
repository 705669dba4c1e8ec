#include "core/session/fix_rights.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/gateway.h"
#include "tests/support/running_fix.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

namespace tidewatch::testing {

class TestRights : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    QTemporaryDir m_state;
    const ObjectRef m_retired{"PersistentVolumeClaim", "shop", "tikv-db-tikv-3"};
    const ActionRequest m_destruction{.action = Action::DeleteClaim, .target = m_retired, .releaseVolume = true};
    const QJsonObject m_deleteClaims = sandbox::allow({"delete"}, {"persistentvolumeclaims"});
    const QJsonObject m_patchVolumes = sandbox::allow({"patch"}, {"persistentvolumes"});

    sandbox::Login readerWith(QJsonArray rules)
    {
        rules.append(sandbox::allow({"get", "list", "watch"}, {"*"}));
        return m_sandbox.addUser("dba", rules);
    }
    static SessionOptions optionsOf(const QString& kubeconfig)
    {
        return {.connection = {.kubeconfig = kubeconfig}, .probes = false};
    }
    static ActionRequest restartIn(const QString& ns)
    {
        return {.action = Action::RestartPod, .target = {"PersistentVolumeClaim", ns, "tikv-db-tikv-0"}};
    }
    static fixtures::Estate awaitingRestart(const fixtures::TidbOptions& options)
    {
        fixtures::Estate estate = fixtures::tidbCluster(options);
        estate.edit("TidbCluster", "db").set("spec.tikv.requests.storage", "200Gi");
        fixtures::awaitNodeResize(estate, "tikv-db-tikv-0", "200Gi", 20min);
        return estate;
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start());
        fixtures::Estate unmounted = fixtures::bound(fixtures::claim("logs", "data", "20Gi"))
            + fixtures::pod("logs", "app", {"data"}).remove("spec.containers[0].volumeMounts");
        fixtures::awaitNodeResize(unmounted, "data", "30Gi", 1min);
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + fixtures::tidbOperator() + unmounted
                                             + fixtures::tidbCluster({.pd = 1, .tidb = 0, .retiredTikv = {3}})
                                             + awaitingRestart({.ns = "lone", .pd = 1, .tikv = 1, .tidb = 0})));
        qputenv("XDG_STATE_HOME", m_state.path().toLocal8Bit());
    }

    void init() { m_sandbox.audit().forget(); }

    void aMissingRightRefusesThePlanBeforeAnyDryRun_data()
    {
        QTest::addColumn<ActionRequest>("request");
        QTest::addColumn<QJsonArray>("rules");
        QTest::addColumn<QString>("lack");
        QTest::newRow("every step") << m_destruction << QJsonArray()
                                    << "to delete persistentvolumeclaims in shop and to patch persistentvolumes";
        QTest::newRow("the last step") << m_destruction << QJsonArray{m_deleteClaims} << "to patch persistentvolumes";
        QTest::newRow("the clean-up") << ActionRequest{Action::MountOnce, {"PersistentVolumeClaim", "logs", "data"}}
                                      << QJsonArray{sandbox::allow({"create"}, {"pods"})} << "to delete pods in logs";
        ActionRequest eviction = restartIn("lone");
        eviction.acceptRisk = true;
        QTest::newRow("a subresource") << eviction << QJsonArray{sandbox::allow({"*"}, {"pods"})}
                                       << "to create pods/eviction in lone";
    }
    void aMissingRightRefusesThePlanBeforeAnyDryRun()
    {
        QFETCH(ActionRequest, request);
        QFETCH(QJsonArray, rules);
        QFETCH(QString, lack);
        const sandbox::Login user = readerWith(rules);
        Session session(optionsOf(user.kubeconfig));
        RunningFix fix(session, request);
        QCOMPARE(fix.confirmAndFinish(), "refused");
        QVERIFY2(fix.message().startsWith("You lack the right " + lack + '.'), qPrintable(fix.message()));
        const sandbox::AuditedWrites writes = m_sandbox.auditedWrites(user.user);
        QCOMPARE(writes.real.size() + writes.dryRuns.size(), 0);
    }

    void aRightOnJustThatNameIsEnough()
    {
        QJsonObject oneClaim = m_deleteClaims;
        oneClaim["resourceNames"] = QJsonArray{m_retired.name};
        Session session(optionsOf(readerWith({oneClaim, m_patchVolumes}).kubeconfig));
        QVERIFY(RunningFix(session, m_destruction).awaitPlan());
    }

    void aRightLostWhileThePlanIsShownRefusesIt()
    {
        const sandbox::Login user = readerWith({m_deleteClaims, m_patchVolumes});
        Session session(optionsOf(user.kubeconfig));
        RunningFix fix(session, m_destruction);
        QVERIFY(fix.awaitPlan());
        readerWith({m_deleteClaims});
        QCOMPARE(fix.confirmAndFinish(), "refused");
        QCOMPARE(m_sandbox.auditedWrites(user.user).summaries(), QStringList());
    }

    void anUnansweredReviewDeniesNothing_data()
    {
        QTest::addColumn<sandbox::Fault>("fault");
        QTest::newRow("forbidden") << sandbox::Fault::status(403, "no reviews here");
        QTest::newRow("web page") << sandbox::Fault::webPage(200);
        QTest::newRow("no status") << sandbox::Fault{.body = R"({"kind":"SelfSubjectAccessReview"})"};
        QTest::newRow("undecided") << sandbox::Fault{
            .body = R"({"kind":"SelfSubjectAccessReview","status":{"allowed":false,"evaluationError":"timeout"}})"};
        QTest::newRow("silence") << sandbox::Fault{sandbox::Fault::Kind::Hang};
    }
    void anUnansweredReviewDeniesNothing()
    {
        QFETCH(sandbox::Fault, fault);
        Gateway gateway(m_sandbox);
        gateway.inject("selfsubjectaccessreviews", fault, -1);
        Session session(optionsOf(gateway.kubeconfig));
        QVERIFY(RunningFix(session, m_destruction).awaitPlan());
        QVERIFY(!gateway.requests("selfsubjectaccessreviews").isEmpty());
    }

    void offersAreAskedAboutOnceAndNeverInReadOnlyMode()
    {
        const sandbox::Login user = readerWith({});
        const auto reviews = [&] {
            return std::ranges::count_if(m_sandbox.audit().events(user.user), [](const fixtures::Manifest& event) {
                return event.text("verb") == "create";
            });
        };
        SessionOptions options = optionsOf(user.kubeconfig);
        options.readOnly = true;
        Session session(options);
        FixRights& rights = FixRights::of(session);
        const auto whyNoDeletion = [&] { return rights.whyDenied({Action::DeleteClaim, m_retired}); };
        TIDEWATCH_EVENTUALLY(session.state().connection.phase == Connection::Phase::Live);
        QCOMPARE(whyNoDeletion(), "");
        QCOMPARE(RunningFix(session, m_destruction).confirmAndFinish(), "refused");
        QCOMPARE(reviews(), 0);

        session.setReadOnly(false);
        TIDEWATCH_EVENTUALLY(whyNoDeletion() == "You lack the right to delete persistentvolumeclaims in shop.");
        QCOMPARE(reviews(), 2); // for the resource, and then by name
        TIDEWATCH_EVENTUALLY(rights.whyDenied({Action::SetSize, {"PersistentVolumeClaim", "shop", "tikv-db-tikv-0"}})
                             == "You lack the right to patch tidbclusters.pingcap.com in shop.");
    }
};

TIDEWATCH_TEST(TestRights)

} // namespace tidewatch::testing

#include "rights_test.moc"
