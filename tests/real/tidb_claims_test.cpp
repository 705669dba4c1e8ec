#include "tests/real/take.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

class RealTidbClaimsTest : public QObject {
    Q_OBJECT
    using Manifest = fixtures::Manifest;

    static sandbox::Options operatorAlone(const QString& release)
    {
        return {.standIns = sandbox::withNodes({"tidb-operator"}), .period = 2s, .realVersions = {release}};
    }

    // Cluster shop/db, which has just retired its fourth TiKV.
    static Manifest stageScaledIn(Take& take)
    {
        take.sandbox().create(fixtures::infrastructure()).orThrow();
        return sandbox::stageTidb(take.sandbox(), {.tidb = 1, .retiredTikv = {3}, .retiredFor = 0s});
    }

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("release");
        QTest::newRow("1.5") << "tidb-operator-1.5";
        QTest::newRow("1.6") << "tidb-operator-1.6";
    }

    void init()
    {
        QFETCH_GLOBAL(QString, release);
        TIDEWATCH_REQUIRE_RELEASE(release);
    }

    void aReleasedLeftoverFeedsTheStarvedClaim()
    {
        QFETCH_GLOBAL(QString, release);
        const auto scenario = [&](Take& take) {
            const QString claim = "pvc/tikv-history-tikv-4";
            const QString volume = "pv/" + fixtures::volumeNameOf("archive", "tikv-history-tikv-4");
            const QStringList others{"cluster healthy archive/history",
                                     "orphaned-claim safe archive/tikv-history-tikv-3"};
            const QStringList starved = others
                + QStringList{"cluster changing reports/daily", "starved-claim reclaimable reports/tikv-daily-tikv-3"};
            take.record(release + "-leftovers");
            take.expect("scaled in", starved + QStringList{"orphaned-claim safe archive/tikv-history-tikv-4"});
            take.fix("archive", claim, "--action delete-claim");
            take.expect("PVC deleted", starved + QStringList{"released-volume review volume"});
            take.fix("archive", volume, "--action restore-claim");
            take.expect("PVC restored", starved + QStringList{"orphaned-claim review archive/tikv-history-tikv-4"});
            take.fix("archive", claim, "--action delete-claim --accept-risk");
            take.fix("archive", volume, "--action release-volume --accept-risk");
            take.expect("volume released", others + QStringList{"cluster healthy reports/daily"});
        };
        TIDEWATCH_VERIFY_OK(
            Take::play({.scenes = {"leftover-claims"}, .period = 2s, .realVersions = {release}}, scenario));
    }

    void theOperatorTakesALeftoverBackOrDestroysIt()
    {
        QFETCH_GLOBAL(QString, release);
        const auto scenario = [&](Take& take) {
            const Manifest cluster = stageScaledIn(take);
            const auto claim = [&] { return take.api().get("PersistentVolumeClaim", "shop", "tikv-db-tikv-3"); };
            const Manifest retired = claim();
            take.record(release + "-reclaim");
            take.expect("in the grace period", {"cluster healthy shop/db", "orphaned-claim hold shop/tikv-db-tikv-3"});
            take.fix("shop", "pvc/tikv-db-tikv-3", "--action delete-claim --accept-risk", 3);

            take.change(cluster, "spec.tikv.replicas", 4);
            sandbox::awaitSettled(take.sandbox(), cluster);
            require(claim().uid() != retired.uid(), "a new PVC of the old name");
            take.setFlags({"--grace", "0"});
            take.expect("scaled out again", {"cluster healthy shop/db", "released-volume review volume"});
            take.fix("shop", "pv/" + retired.text("spec.volumeName"), "--action release-volume --accept-risk");

            take.change(cluster, "spec.tikv.replicas", 3);
            take.expect("scaled in again", {"cluster healthy shop/db", "orphaned-claim safe shop/tikv-db-tikv-3"});
            take.fix("shop", "pvc/tikv-db-tikv-3", "--action enable-reclaim --release-volume");
            take.expect("reclaimed", {"cluster healthy shop/db"});
            require(take.api().list("PersistentVolume").size() == 6, "the volumes of three PD and three TiKV");
        };
        TIDEWATCH_VERIFY_OK(Take::play(operatorAlone(release), scenario));
    }

    void noLiveClaimIsSafeInAClustersLife()
    {
        QFETCH_GLOBAL(QString, release);
        const auto scenario = [&](Take& take) {
            const Manifest cluster = stageScaledIn(take);
            const auto claims = [](const QString& verdict, int tikv) {
                QStringList lines;
                for (int ordinal = 0; ordinal < tikv; ++ordinal) {
                    lines << QString("orphaned-claim %1 shop/tikv-db-tikv-%2").arg(verdict).arg(ordinal);
                    if (ordinal < 3)
                        lines << QString("orphaned-claim %1 shop/pd-db-pd-%2").arg(verdict).arg(ordinal);
                }
                return lines;
            };
            const QStringList settled{"cluster healthy shop/db", "orphaned-claim safe shop/tikv-db-tikv-3"};
            take.setFlags({"--grace", "0"});
            take.record(release + "-life");
            take.expect("settled", settled);

            take.change(cluster, "spec.paused", true);
            take.expect("paused", {"cluster healthy shop/db", "orphaned-claim hold shop/tikv-db-tikv-3"});
            take.change(cluster, "spec.paused", false);

            take.change(cluster, "spec.suspendAction.suspendStatefulSet", true);
            take.expect("suspended", claims("hold", 4) << "cluster suspended shop/db");
            take.change(cluster, "spec.suspendAction.suspendStatefulSet", false);
            take.expect("resumed", settled);

            // With no kubelet, the upgrade waits at the first pod that it replaces.
            take.sandbox().standIn("kubelet").pause();
            take.change(cluster, "spec.tikv.version", "v8.5.2");
            take.expect("upgrading", {"cluster changing shop/db", "orphaned-claim hold shop/tikv-db-tikv-3"});
            take.sandbox().standIn("kubelet").resume();
            sandbox::awaitSettled(take.sandbox(), cluster);
            take.expect("upgraded", settled);

            const Manifest pod = take.api().get("Pod", "shop", "db-tikv-1");
            take.api().patchStatus(pod, fixtures::asUnready(pod).map("status")).orThrow();
            sandbox::await("a failover", [&] { return sandbox::isReady(take.api().get("Pod", "shop", "db-tikv-3")); });
            take.expect("failed over",
                        {"cluster degraded shop/db", "failover active shop/db", "member-down not-ready shop/db-tikv-1",
                         "released-volume review volume"});
            take.api().remove(pod).orThrow();
            take.expect("recovered, and the extra store stays",
                        {"cluster healthy shop/db", "failover recoverable shop/db", "released-volume review volume"});

            take.api().remove(cluster).orThrow();
            take.expect("deleted", claims("review", 4) << "released-volume review volume");
        };
        TIDEWATCH_VERIFY_OK(Take::play(operatorAlone(release), scenario));
    }
};

TIDEWATCH_TEST(RealTidbClaimsTest)

} // namespace tidewatch::testing

#include "tidb_claims_test.moc"
