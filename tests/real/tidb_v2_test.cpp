#include "tests/fixtures/tidb_v2.h"
#include "tests/real/take.h"
#include "tests/support/suite.h"

#include <algorithm>

namespace tidewatch::testing {

class RealTidbV2Test : public QObject {
    Q_OBJECT
    using Manifest = fixtures::Manifest;
    const QString m_release = "tidb-operator-v2-2.0";
    const QString m_healthy = "cluster healthy shop/next";
    const QString m_changing = "cluster changing shop/next";

    static void awaitSettled(Take& take, const Manifest& group)
    {
        const auto hasSettled = [&] {
            const Manifest latest = take.api().get(group);
            return latest.number("status.observedGeneration") == latest.number("metadata.generation")
                && latest.number("status.replicas") == latest.number("spec.replicas")
                && sandbox::conditionOf(latest, "Ready").text("status") == "True"
                && sandbox::conditionOf(latest, "Synced").text("status") == "True";
        };
        // The operator asks PD every 30 seconds, with no flag against it, so each member can take a minute.
        require(sandbox::waitUntil(hasSettled, std::chrono::minutes(10)), group.kind() + " to settle");
    }

    static QList<Manifest> storeClaims(Take& take)
    {
        return sandbox::matching(take.api().list("PersistentVolumeClaim", "shop"), {{"pingcap.com/component", "tikv"}});
    }

    // The groups of cluster shop/next: three PD, four TiKV and one TiDB. Their class keeps a deleted claim's volume.
    static QList<Manifest> declare(Take& take)
    {
        const Manifest keeping = fixtures::storageClass("keeping").set("reclaimPolicy", "Retain");
        const fixtures::Estate model = fixtures::tidbV2Cluster(
            {.groups = {{"PD", "meta", 3, "10Gi"}, {"TiKV", "store", 4, "100Gi"}, {"TiDB", "sql", 1}}});
        QList<Manifest> groups{model.get("PDGroup", "meta"), model.get("TiKVGroup", "store"),
                               model.get("TiDBGroup", "sql")};
        fixtures::Estate declared = fixtures::infrastructure() + keeping;
        declared += Manifest(model.get("Cluster", "next")).remove("status");
        for (Manifest& group : groups) {
            if (group.has("spec.template.spec.volumes"))
                group.set("spec.template.spec.volumes[0].storageClassName", keeping.name());
            declared += group.remove("status");
        }
        take.sandbox().create(declared).orThrow();
        return groups;
    }

    void grow(Take& take, const Manifest& stores) const
    {
        take.fix("shop", "pvc/" + storeClaims(take).first().name(), "--action set-size --size 200Gi");
        sandbox::await("every store to grow", [&] {
            const QList<Manifest> claims = storeClaims(take);
            return std::all_of(claims.begin(), claims.end(),
                               [](const Manifest& claim) { return claim.text("status.capacity.storage") == "200Gi"; });
        });
        awaitSettled(take, stores);
        take.expect("grown", {m_healthy});
    }

    void scaleIn(Take& take, const Manifest& stores) const
    {
        take.change(stores, "spec.replicas", 3);
        take.expect("a store is leaving", {m_changing});
        sandbox::await("the operator to delete a PVC", [&] {
            const QStringList lines = linesOf(take.scan());
            require(lines.filter(" safe ").isEmpty(), "nothing to be safe: " + lines.join(", "));
            return storeClaims(take).size() == 3;
        });
        take.expect("scaled in", {m_healthy, "released-volume review volume"});
    }

private slots:
    void aClusterGrowsUpgradesAndScalesIn()
    {
        TIDEWATCH_REQUIRE_RELEASE(m_release);
        const auto scenario = [&](Take& take) {
            const QList<Manifest> groups = declare(take);
            take.setFlags({"--grace", "0"});
            take.record("tidb-operator-2.0-life");
            take.expect("being created", {m_changing});
            for (const Manifest& group : groups)
                awaitSettled(take, group);
            take.expect("running", {m_healthy});
            grow(take, groups[1]);

            for (const Manifest& group : groups)
                take.change(group, "spec.template.spec.version", "v8.5.3");
            take.expect("upgrading", {m_changing});
            for (const Manifest& group : groups)
                awaitSettled(take, group);
            take.expect("upgraded", {m_healthy});
            require(Manifest(take.scan().json()).text("clusters[0].version") == "v8.5.3", "the new version");
            scaleIn(take, groups[1]);
        };
        TIDEWATCH_VERIFY_OK(Take::play(
            {.standIns = sandbox::withNodes({"tidb-operator-v2", "resizer"}), .realVersions = {m_release}}, scenario));
    }

    void restartsFinishAnExpansionAndSuspensionKeepsTheClaims()
    {
        TIDEWATCH_REQUIRE_RELEASE(m_release);
        const auto scenario = [&](Take& take) {
            const QList<Manifest> groups = declare(take);
            const Manifest remounting = Manifest()
                                            .annotate(sandbox::needsRemountAnnotation, "true")
                                            .annotate(sandbox::backdatesAnnotation, "true");
            take.api().patch(fixtures::storageClass("keeping"), remounting).orThrow();
            for (const Manifest& group : groups)
                awaitSettled(take, group);
            const auto each = [](const QString& finding, const QList<Manifest>& claims) {
                QStringList lines;
                for (const Manifest& claim : claims)
                    lines << finding + " shop/" + claim.name();
                return lines;
            };
            const QList<Manifest> claims = storeClaims(take);
            take.setFlags({"--grace", "0"});
            take.record("tidb-operator-2.0-remount");
            take.fix("shop", "pvc/" + claims[0].name(), "--action set-size --size 200Gi");
            take.expect("the disks have grown", each("stuck-expansion needs-restart", claims) << m_healthy);
            take.fix("shop", "pvc/" + claims[0].name(), "--action restart-pod");
            take.expect("the first member has restarted",
                        each("stuck-expansion needs-restart", claims.mid(1)) << m_healthy);
            take.fix("shop", "pvc/" + claims[1].name(), "--action rolling-restart");
            take.expect("all have restarted", {m_healthy});

            // A store is not Ready until its pod has been for 15 seconds. The cluster's youth does not excuse that.
            take.api().remove(take.api().get("Pod", "shop", claims[0].name().section('-', 1))).orThrow();
            take.expect("a store has lost its pod", {"cluster degraded shop/next"});

            const Manifest cluster = fixtures::tidbV2Cluster().get("Cluster", "next");
            take.change(cluster, "spec.suspendAction.suspendCompute", true);
            take.expect("suspended",
                        each("orphaned-claim hold", take.api().list("PersistentVolumeClaim", "shop"))
                            << "cluster suspended shop/next");
        };
        TIDEWATCH_VERIFY_OK(Take::play(
            {.standIns = sandbox::withNodes({"tidb-operator-v2", "resizer"}), .realVersions = {m_release}}, scenario));
    }
};

TIDEWATCH_TEST(RealTidbV2Test)

} // namespace tidewatch::testing

#include "tidb_v2_test.moc"
