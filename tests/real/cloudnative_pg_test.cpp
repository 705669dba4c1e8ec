#include "tests/fixtures/cloudnative_pg.h"
#include "tests/real/take.h"
#include "tests/sandbox/stand_ins/objects.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace tidewatch::testing {

class RealCloudNativePgTest : public QObject {
    Q_OBJECT
    using Manifest = fixtures::Manifest;

    static sandbox::Outcome play(const std::function<void(Take&)>& scenario)
    {
        return Take::play({.standIns = sandbox::withNodes({"cloudnative-pg", "postgres-instances", "resizer"}),
                           .extraControllers = {"job"}},
                          scenario);
    }

    static void awaitHealthy(Take& take, const Manifest& cluster, int instances)
    {
        const auto isHealthy = [&] {
            const Manifest live = take.api().get(cluster);
            return live.text("status.phase") == fixtures::healthyPostgresPhase
                && live.number("status.readyInstances") == instances;
        };
        require(sandbox::waitUntil(isHealthy, std::chrono::minutes(4)),
                "a healthy cluster: " + fixtures::compactJson(take.api().get(cluster).map("status")));
    }

    static QStringList eachInstance(const QString& finding, std::initializer_list<int> serials)
    {
        QStringList lines;
        for (const int serial : serials)
            lines << finding + " shop/pg-" + QString::number(serial);
        return lines;
    }

    const QString m_healthy = "cluster healthy shop/pg";

private slots:
    void init() { TIDEWATCH_REQUIRE_RELEASE("cloudnative-pg-1.30"); }

    void aClusterGrowsAndItsPrimaryGoesLast()
    {
        const auto scenario = [&](Take& take) {
            const Manifest remounting = fixtures::storageClass("remount")
                                            .annotate(sandbox::needsRemountAnnotation, "true")
                                            .annotate(sandbox::backdatesAnnotation, "true");
            const Manifest cluster = fixtures::declaredPostgres({.storageClass = remounting.name(), .hasWal = true});
            take.sandbox().create(fixtures::infrastructure() + remounting + cluster).orThrow();
            awaitHealthy(take, cluster, 3);
            take.record("cloudnative-pg-1.30-growth");
            take.expect("running", {m_healthy});

            take.fix("shop", "pvc/pg-1", "--action set-size --size 30Gi");
            take.expect("the disks have grown", eachInstance("stuck-expansion needs-restart", {1, 2, 3}) << m_healthy);
            const Manifest primary = take.api().get("Pod", "shop", "pg-1");
            const QByteArray eviction
                = Manifest("policy/v1", "Eviction", "shop", "pg-1").remove("metadata.uid").bytes();
            require(take.api().send("POST", take.api().pathOf(primary) + "/eviction?dryRun=All", eviction).code == 429,
                    "a budget to protect the primary");

            take.fix("shop", "pvc/pg-3", "--action restart-pod");
            take.expect("a replica has restarted", eachInstance("stuck-expansion needs-restart", {1, 2}) << m_healthy);
            take.sandbox().audit().forget();
            take.fix("shop", "pvc/pg-1", "--action rolling-restart");
            const QStringList writes
                = take.sandbox().auditedWrites().summaries().filter(QRegularExpression("pods|clusters"));
            require(writes.size() == 3 && writes[0].endsWith("pg-2") && writes[1].contains("clusters/status")
                        && writes[2].endsWith("pg-1"),
                    "a replica, a switchover and the old primary: " + writes.join("; "));
            take.expect("all have restarted", {m_healthy});
            require(take.api().get(cluster).text("status.currentPrimary") == "pg-2", "the new primary to stay");
        };
        TIDEWATCH_VERIFY_OK(play(scenario));
    }

    void aClusterIsEditedFencedHibernatedAndScaled()
    {
        const auto scenario = [&](Take& take) {
            Manifest cluster = fixtures::declaredPostgres();
            cluster.append("spec.managed.services.additional",
                           fixtures::jsonObject(R"({"selectorType": "rw", "serviceTemplate": {
                "metadata": {"name": "pg-outside", "labels": {"team": "a"}},
                "spec": {"type": "NodePort", "ports": [{"name": "postgres", "port": 6432, "targetPort": 5432}]}}})"));
            take.sandbox().create(fixtures::infrastructure() + cluster).orThrow();
            awaitHealthy(take, cluster, 3);
            take.setFlags({"--grace", "0"});
            take.record("cloudnative-pg-1.30-life");
            take.expect("running", {m_healthy});

            take.change(take.api().get("Service", "shop", "pg-rw"), "spec.selector[cnpg.io/instanceRole]", "replica");
            take.expect("a Service is edited", {m_healthy, "service-drift edited shop/pg-rw"});
            take.fix("shop", "svc/pg-rw", "--action restore-fields --accept-risk");

            const QString fencing = "metadata.annotations[cnpg.io/fencedInstances]";
            take.change(cluster, fencing, R"(["pg-3"])");
            take.expect("a replica is fenced", {"cluster degraded shop/pg"});
            take.change(cluster, fencing, QJsonValue::Null);
            awaitHealthy(take, cluster, 3);

            const QString hibernation = "metadata.annotations[cnpg.io/hibernation]";
            take.change(cluster, hibernation, "on");
            take.expect("hibernated", eachInstance("orphaned-claim hold", {1, 2, 3}) << "cluster suspended shop/pg");
            take.change(cluster, hibernation, "off");
            awaitHealthy(take, cluster, 3);

            take.change(take.api().get("PersistentVolume", {},
                                       take.api().get("PersistentVolumeClaim", "shop", "pg-3").text("spec.volumeName")),
                        "spec.persistentVolumeReclaimPolicy", "Retain");
            take.change(cluster, "spec.instances", 2);
            take.expect("scaled in", {m_healthy, "released-volume review volume"});
        };
        TIDEWATCH_VERIFY_OK(play(scenario));
    }
};

TIDEWATCH_TEST(RealCloudNativePgTest)

} // namespace tidewatch::testing

#include "cloudnative_pg_test.moc"
