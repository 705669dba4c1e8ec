#include "core/actions/planning.h"
#include "core/kube/lease.h"
#include "tests/expansion/live.h"
#include "tests/support/suite.h"

#include <QFile>
#include <QJsonObject>

namespace tidewatch::testing {

/// What a fix that is killed leaves in the cluster is found, and can be taken back.
class LeftBehindTest : public QObject {
    Q_OBJECT

    static constexpr char requestKey[] = "tidb.pingcap.com/evict-leader";
    static constexpr char expiryKey[] = "tidb.pingcap.com/tikv-evict-leader-expiration-time";

    static Situation withRequest(std::chrono::seconds left)
    {
        return Situation::tidb().pod("db-tikv-0", "metadata.annotations",
                                     QJsonObject{{requestKey, "delete-pod"}, {expiryKey, fixtures::ago(-left)}});
    }

    static QString verdictIn(const Situation& situation)
    {
        const QList<Finding> findings = findingsOf(Rule::LeftoverHelper, situation.snapshot(), fixtureTime());
        return findings.size() == 1 && findings.first().offers(Action::WithdrawRestart)
            ? toString(findings.first().verdict)
            : u"none"_s;
    }

    static Result<Plan> withdrawalIn(const Situation& situation)
    {
        return makePlan(situation.input({.action = Action::WithdrawRestart, .target = {"Pod", "shop", "db-tikv-0"}}));
    }

private slots:
    void findsARequest()
    {
        QCOMPARE(verdictIn(Situation::tidb()), "none");
        QCOMPARE(verdictIn(withRequest(2min)), "in-progress");
        QCOMPARE(verdictIn(withRequest(-2min)), "abandoned");
        const QJsonObject ofPd{{"tidb.pingcap.com/pd-transfer-leader", "delete-pod"},
                               {"tidb.pingcap.com/pd-evict-leader-expiration-time", fixtures::ago(2min)}};
        QCOMPARE(verdictIn(Situation::tidb().pod("db-pd-0", "metadata.annotations", ofPd)), "abandoned");
    }

    void leavesSomeoneElsesRequestAlone()
    {
        const Situation byHand
            = Situation::tidb().pod("db-tikv-0", "metadata.annotations", QJsonObject{{requestKey, "none"}});
        QCOMPARE(verdictIn(byHand), "none");
        QCOMPARE(writesOf(withdrawalIn(byHand)), "nothing");
    }

    void aPodThatIsGoingCannotBeKept()
    {
        const Situation going = withRequest(2min).pod("db-tikv-0", "metadata.deletionTimestamp", fixtures::ago(0s));
        QCOMPARE(verdictIn(going), "none");
        QCOMPARE(writesOf(withdrawalIn(going)), "refused");
        const Step step = withdrawalIn(withRequest(2min))->steps.first();
        QCOMPARE(step.done(going.snapshot(), fixtureTime()).state, Progress::State::Failed);
    }

    void aKilledRestartIsFoundAndWithdrawn()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        sandbox::Sandbox sandbox;
        TIDEWATCH_VERIFY_OK(sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(sandbox.create(Situation::tidb().diskGrown("200Gi").estate()));
        const LiveClaim claim{sandbox, "shop", "tikv-db-tikv-0"};
        QFile role(TIDEWATCH_SOURCE_DIR "/packaging/rbac/tidewatch-read.yaml");
        QVERIFY(role.open(QIODevice::ReadOnly));
        TIDEWATCH_VERIFY_OK(sandbox.api().send("POST", "/apis/rbac.authorization.k8s.io/v1/clusterroles",
                                               role.readAll(), "application/yaml"));
        const sandbox::Login reader
            = sandbox.addUser("reader", sandbox.api().get("ClusterRole", {}, "tidewatch-read").at("rules").toArray());
        const auto verdict = [&] {
            return runPlugin(reader.kubeconfig, {"scan", "-n", "shop", "-o", "json"})
                .finding("leftover-helper", "db-tikv-0")["verdict"]
                .toString("none");
        };

        const auto process = claim.start("restart-pod");
        TIDEWATCH_EVENTUALLY(claim.pod("db-tikv-0").annotationValue(requestKey) == "delete-pod");
        QCOMPARE(verdict(), "in-progress");
        process->kill();
        QVERIFY(process->waitForFinished());

        // This stands for the time that the Lease takes to run out.
        const fixtures::Manifest lease("coordination.k8s.io/v1", "Lease", "shop", kube::leaseName("db"));
        TIDEWATCH_VERIFY_OK(
            sandbox.api().patch(lease, fixtures::Manifest().set("spec.renewTime", "2020-01-01T00:00:00.000000Z")));
        QCOMPARE(verdict(), "abandoned");
        TIDEWATCH_VERIFY_OK(sandbox.api().remove(lease));
        QCOMPARE(verdict(), "abandoned");

        sandbox.audit().forget();
        const PluginRun run
            = runPlugin(sandbox.kubeconfig(), {"fix", "pod/db-tikv-0", "-n", "shop", "--confirm", "db-tikv-0"});
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(claim.writes(), "patch pods shop/db-tikv-0");
        QCOMPARE(claim.pod("db-tikv-0").map("metadata.annotations"), QJsonObject());
        QCOMPARE(verdict(), "none");
    }
};

TIDEWATCH_TEST(LeftBehindTest)

} // namespace tidewatch::testing

#include "left_behind_test.moc"
