#include "core/actions/journal.h"
#include "core/session/fix.h"
#include "core/session/session.h"
#include "tests/claims/on_server.h"
#include "tests/support/gateway.h"
#include "tests/support/suite.h"

#include <QJsonArray>

using namespace tidewatch;
using namespace tidewatch::testing;

// Things that happen at the worst moment. No operator runs here, so each cluster stays as the test leaves it.
class TestRaces : public QObject {
    Q_OBJECT

    enum class Race { PodTakesIt, ScaledOut, Recreated, PolicyTurns, ClonedElsewhere };

    sandbox::Sandbox m_sandbox;

    // A server that has only just started turns the first watches away.
    static Session& live(Session& session)
    {
        sandbox::await("the connection", [&] { return session.state().connection.phase == Connection::Phase::Live; });
        return session;
    }

    /// A fix that has passed its dry run, and waits for the confirmation.
    struct ReviewedFix {
        ReviewedFix(const QString& kubeconfig, const ActionRequest& request)
            : session({.connection = {.kubeconfig = kubeconfig}, .allNamespaces = true, .probes = false})
            , fix(live(session), request)
        {
            connect(&fix, &Fix::planned, &fix, [this](const Preview& shown) { preview = shown; });
            connect(&fix, &Fix::finished, &fix, [this](const Outcome& last) { outcome = last; });
            sandbox::await("the plan", [this] { return preview || outcome; });
            if (outcome)
                throw sandbox::Failure(outcome->message);
        }

        void confirm() { fix.confirm(preview.value().plan.confirmation); }
        Outcome awaitOutcome()
        {
            sandbox::await("the outcome", [this] { return outcome.has_value(); });
            return outcome.value();
        }

        Session session;
        Fix fix;
        std::optional<Preview> preview;
        std::optional<Outcome> outcome;
    };

    static ActionRequest deletion(const ScaledInCluster& db, bool release)
    {
        return {.action = Action::DeleteClaim, .target = {claimKind, db.ns(), retiredClaim}, .releaseVolume = release};
    }

    void recreateClaim(const ScaledInCluster& db)
    {
        const Manifest old = db.claim();
        m_sandbox.api().remove(old).orThrow();
        sandbox::await("the PVC to go", [&] { return db.claim().isEmpty(); });
        // Its twin passes every check too. Only the UID tells them apart.
        const Manifest twin = fixtures::claim(db.ns(), retiredClaim)
                                  .set("metadata.labels", old.at("metadata.labels"))
                                  .annotate(fixtures::tidbRetiredMark, fixtures::ago(2h));
        m_sandbox.create(fixtures::bound(twin, fixtures::volume("twin-" + db.ns()))).orThrow();
    }

    void bringAbout(Race race, const ScaledInCluster& db, const Session& session)
    {
        const sandbox::Api& api = m_sandbox.api();
        switch (race) {
        case Race::PodTakesIt:
            api.create(fixtures::pod(db.ns(), "debug", {retiredClaim}).remove("spec.nodeName")).orThrow();
            break;
        case Race::ScaledOut: api.patch(db.cluster(), Manifest().set("spec.tikv.replicas", 4)).orThrow(); break;
        case Race::Recreated: recreateClaim(db); break;
        case Race::PolicyTurns:
            api.patch(db.volume(), Manifest().set("spec.persistentVolumeReclaimPolicy", "Delete")).orThrow();
            break;
        case Race::ClonedElsewhere:
            api.create(fixtures::claim("default", db.ns(), "1Gi", "none")
                           .set("spec.dataSourceRef",
                                QJsonObject{{"kind", claimKind}, {"name", retiredClaim}, {"namespace", db.ns()}}))
                .orThrow();
            sandbox::await("the clone to show", [&] {
                return session.state().snapshot.find(ObjectRef{claimKind, "default", db.ns()}) != nullptr;
            });
            break;
        }
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(
            m_sandbox.start({.standIns = {"provisioner"},
                             .crds = sandbox::Crds::OnlyTidb,
                             .apiServerFlags = {"--feature-gates=CrossNamespaceVolumeDataSource=true"}}));
    }

    void aChangeAfterTheDryRunIsRefused_data()
    {
        QTest::addColumn<int>("race");
        QTest::addColumn<bool>("release");
        QTest::addColumn<QString>("reason");
        QTest::newRow("a pod takes the PVC") << int(Race::PodTakesIt) << true << "pod debug";
        QTest::newRow("the cluster scales out") << int(Race::ScaledOut) << true << "includes ordinal 3";
        QTest::newRow("the PVC is re-created") << int(Race::Recreated) << true << "re-created";
        QTest::newRow("the policy turns to Delete") << int(Race::PolicyTurns) << false << "would destroy its data";
        QTest::newRow("the same during a release") << int(Race::PolicyTurns) << true << "would be different";
        QTest::newRow("another namespace clones it")
            << int(Race::ClonedElsewhere) << true << "its copy to PVC default/";
    }
    void aChangeAfterTheDryRunIsRefused()
    {
        QFETCH(int, race);
        QFETCH(bool, release);
        QFETCH(QString, reason);
        const ScaledInCluster db(m_sandbox);
        ReviewedFix reviewed(m_sandbox.kubeconfig(), deletion(db, release));
        bringAbout(Race(race), db, reviewed.session);
        reviewed.confirm();
        const Outcome outcome = reviewed.awaitOutcome();
        QVERIFY2(outcome.kind == Outcome::Kind::Refused && outcome.message.contains(reason),
                 qPrintable(outcome.message));
        QCOMPARE(db.takeWrites(), QStringList());
    }

    void aBatchStopsAtTheFirstSurprise()
    {
        const ScaledInCluster db(m_sandbox, {3, 4, 5});
        ActionRequest request = deletion(db, true);
        request.others = {{claimKind, db.ns(), "tikv-db-tikv-4"}, {claimKind, db.ns(), "tikv-db-tikv-5"}};
        m_sandbox.standIn("provisioner").pause();
        const auto resume = qScopeGuard([this] { m_sandbox.standIn("provisioner").resume(); });
        ReviewedFix reviewed(m_sandbox.kubeconfig(), request);
        reviewed.confirm();
        TIDEWATCH_EVENTUALLY(db.volume().text("spec.persistentVolumeReclaimPolicy") == "Delete");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().create(fixtures::pod(db.ns(), "debug", {"tikv-db-tikv-4"})));
        m_sandbox.standIn("provisioner").step();
        const Outcome outcome = reviewed.awaitOutcome();
        QVERIFY2(outcome.kind == Outcome::Kind::Stopped && outcome.message.contains("in use by pod debug"),
                 qPrintable(outcome.message));
        QCOMPARE(db.takeWrites(), (QStringList{claimDeleted, volumePatched}));
    }

    void aSnapshotThatGoesAwayKeepsTheVolume()
    {
        const ScaledInCluster db(m_sandbox, {3}, adding(snapshotClass("disks")));
        ActionRequest request = deletion(db, true);
        request.snapshotFirst = true;
        Gateway gateway(m_sandbox);
        gateway.inject("^PATCH (?!.*dryRun)", sandbox::Fault::throttle(1), 4);
        ReviewedFix reviewed(gateway.kubeconfig, request);
        reviewed.confirm();
        TIDEWATCH_EVENTUALLY(!m_sandbox.api().list("VolumeSnapshot", db.ns()).isEmpty());
        const Manifest copy = m_sandbox.api().list("VolumeSnapshot", db.ns()).first();
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patchStatus(copy, {{"readyToUse", true}}));
        TIDEWATCH_EVENTUALLY(db.claim().isEmpty());
        TIDEWATCH_VERIFY_OK(m_sandbox.api().remove(copy));
        const Outcome outcome = reviewed.awaitOutcome();
        QVERIFY2(outcome.kind == Outcome::Kind::Stopped && outcome.message.contains("no longer ready"),
                 qPrintable(outcome.message));
        QCOMPARE(db.volume().text("spec.persistentVolumeReclaimPolicy"), "Retain");
    }

    void aReleaseWithNoAnswerStaysInDoubt()
    {
        const ScaledInCluster db(m_sandbox);
        Gateway proxy(m_sandbox);
        proxy.inject("^PATCH (?!.*dryRun)", sandbox::Fault::webPage(504));
        const PluginRun run
            = runPlugin(proxy.kubeconfig, db.claimFix("delete-claim", {"--release-volume", "--timeout", "12s"}));
        QVERIFY2(run.exitCode == 4 && run.err.simplified().contains("The answer was lost"), run.transcript());
        QCOMPARE(proxy.requests("^PATCH (?!.*dryRun)").size(), 1);
    }

    void aBatchThatIsTakenUpAgainWaitsForItsFirstVolume()
    {
        const ScaledInCluster db(m_sandbox, {3, 4});
        TIDEWATCH_VERIFY_OK(
            m_sandbox.api().patch(db.volume(), Manifest().set("metadata.finalizers", QJsonArray{"example.com/hold"})));
        const QStringList batch{
            "fix",          "pvc/tikv-db-tikv-3", "pvc/tikv-db-tikv-4", "-n", db.ns(),     "--action",
            "delete-claim", "--release-volume",   "--timeout",          "8s", "--confirm", "db 2"};
        TIDEWATCH_EXITS(4, db.run(batch));
        const PluginRun again = db.run(batch);
        QVERIFY2(again.exitCode == 4 && again.err.contains(db.volumeName()), again.transcript());
        TIDEWATCH_EVENTUALLY(db.volume("tikv-db-tikv-4").isEmpty());
    }

    void aKilledReleaseCanBeFinished_data()
    {
        QTest::addColumn<QString>("withheld"); // this request never reaches the server
        QTest::addColumn<QString>("last");     // the program dies once this one has been sent
        QTest::addColumn<QStringList>("written");
        const QString deleting = "^DELETE [^?]*$";
        const QString patching = "^PATCH (?!.*dryRun)";
        QTest::newRow("before the delete") << deleting << deleting << QStringList();
        QTest::newRow("after the delete") << patching << deleting << QStringList{claimDeleted};
        QTest::newRow("before the patch") << patching << patching << QStringList{claimDeleted};
        QTest::newRow("after the patch") << "^$" << patching << QStringList{claimDeleted, volumePatched};
    }
    void aKilledReleaseCanBeFinished()
    {
        QFETCH(QString, withheld);
        QFETCH(QString, last);
        QFETCH(QStringList, written);
        const ScaledInCluster db(m_sandbox);
        Gateway proxy(m_sandbox);
        const QString kubeconfig = proxy.kubeconfig;
        const QStringList release = db.claimFix("delete-claim", {"--release-volume"});
        {
            m_sandbox.standIn("provisioner").pause();
            const auto resume = qScopeGuard([this] { m_sandbox.standIn("provisioner").resume(); });
            proxy.inject(withheld, {.kind = sandbox::Fault::Kind::Hang});
            const auto process = startPlugin(kubeconfig, release);
            TIDEWATCH_EVENTUALLY(!proxy.requests(last).isEmpty()
                                 && m_sandbox.auditedWrites().real.size() == written.size());
            process->kill();
            finishPlugin(*process);
            proxy.clearFaults();
        }
        const JournalRun interrupted = readJournal()->runs.last();
        QCOMPARE(interrupted.status(), "interrupted");
        QVERIFY(interrupted.isUnfinished());
        if (!written.isEmpty())
            TIDEWATCH_EVENTUALLY(db.claim().isEmpty());

        // Nothing goes on by itself, or without a new confirmation.
        QStringList unconfirmed = release;
        unconfirmed.remove(unconfirmed.indexOf("--confirm"), 2);
        TIDEWATCH_EXITS(written.size() == 2 ? 0 : 3, runPlugin(kubeconfig, unconfirmed));
        QCOMPARE(db.takeWrites(), written);

        TIDEWATCH_EXITS(0, runPlugin(kubeconfig, release));
        QCOMPARE(written + db.takeWrites(), (QStringList{claimDeleted, volumePatched}));
        TIDEWATCH_EVENTUALLY(db.volume().isEmpty());
    }
};

TIDEWATCH_TEST(TestRaces)
#include "races_test.moc"
