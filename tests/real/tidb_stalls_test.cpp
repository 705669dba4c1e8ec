#include "tests/real/take.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

class RealTidbStallsTest : public QObject {
    Q_OBJECT
    using Manifest = fixtures::Manifest;
    const QString m_release = "tidb-operator-1.6";

    sandbox::Outcome playScene(const QString& scene, const std::function<void(Take&)>& scenario) const
    {
        return Take::play({.scenes = {scene}, .period = 2s, .realVersions = {m_release}}, scenario);
    }

    void refuseAScaleIn(Take& take, const Manifest& cluster) const
    {
        take.record(m_release + "-refused-scale-in");
        take.api().patch(cluster, Manifest().set("spec.tikv.replicas", 2).set("spec.tidb.replicas", 2)).orThrow();
        take.expect("refused", {"cluster changing logistics/parcels", "stalled-change scale-in logistics/parcels"});
        require(take.api().get("Pod", "logistics", "parcels-tidb-1").isEmpty(), "TiDB's scale-out to wait behind it");
        take.fix("logistics", "tc/parcels", "--action restore-replicas");
        sandbox::awaitSettled(take.sandbox(), cluster);
        take.expect("restored", {"cluster healthy logistics/parcels"});
        require(take.askPd(cluster, "stores?state=0").orThrow().number("count") == 3, "all three stores to be Up");
    }

private slots:
    void init() { TIDEWATCH_REQUIRE_RELEASE(m_release); }

    void aStalledUpgradeAndARefusedScaleInEnd()
    {
        const auto scenario = [&](Take& take) {
            const Manifest cluster = take.api().get("TidbCluster", "logistics", "parcels");
            const Manifest stuck = take.api().get("Pod", "logistics", "parcels-tikv-2");
            const QStringList stalled{"cluster degraded logistics/parcels",
                                      "member-down image logistics/parcels-tikv-2",
                                      "stalled-change upgrade logistics/parcels"};
            take.record(m_release + "-stalled-upgrade");
            take.expect("stalled", stalled);

            take.change(cluster, "spec.tikv.version", "v8.5.2");
            sandbox::await("the operator to turn to the pod again",
                           [&] { return !take.api().get(stuck).annotationValue("evictLeaderBeginTime").isEmpty(); });
            require(take.sandbox().standIn("tidb-operator").awaitPasses(5)
                        && take.api().get(stuck).uid() == stuck.uid(),
                    "the operator to wait for a pod that cannot answer");
            take.expect("the version is corrected, and the pod still has the old one", stalled);

            take.api().remove(stuck).orThrow();
            sandbox::awaitSettled(take.sandbox(), cluster);
            take.expect("upgraded", {"cluster healthy logistics/parcels"});
            refuseAScaleIn(take, cluster);
        };
        TIDEWATCH_VERIFY_OK(playScene("stalled-upgrade", scenario));
    }

    void aRecoveryRemovesTheExtraStore()
    {
        const auto scenario = [&](Take& take) {
            const QString healthy = "cluster healthy shipping/routes";
            take.setFlags({"--grace", "0"});
            take.record(m_release + "-failover");
            take.expect("the store is back", {healthy, "failover recoverable shipping/routes"});
            take.fix("shipping", "tc/routes", "--action recover-failover");
            take.expect("recovered", {healthy, "orphaned-claim safe shipping/tikv-routes-tikv-3"});
            const Manifest cluster = take.api().get("TidbCluster", "shipping", "routes");
            require(take.askPd(cluster, "stores?state=2")
                        .orThrow()
                        .text("stores[0].store.address")
                        .startsWith("routes-tikv-3."),
                    "PD to have buried the extra store, and not the one that failed");
        };
        TIDEWATCH_VERIFY_OK(playScene("failover", scenario));
    }
};

TIDEWATCH_TEST(RealTidbStallsTest)

} // namespace tidewatch::testing

#include "tidb_stalls_test.moc"
