#include "tests/real/take.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

class RealKubeBlocksTest : public QObject {
    Q_OBJECT
    using Manifest = fixtures::Manifest;

    static void operate(Take& take, const Manifest& cluster, const QString& type)
    {
        Manifest request = fixtures::volumeExpansion(cluster, "mysql", {}).remove("status").remove("metadata.labels");
        request.set("metadata.name", type.toLower()).set("spec.type", type).remove("spec.volumeExpansion");
        take.api().create(request).orThrow();
        sandbox::await(type, [&] { return take.api().get(request).text("status.phase") == "Succeed"; });
    }

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("release");
        QTest::newRow("0.7") << "kubeblocks-0.7";
        QTest::newRow("1.0") << "kubeblocks-1.0";
    }

    void init()
    {
        QFETCH_GLOBAL(QString, release);
        TIDEWATCH_REQUIRE_RELEASE(release);
    }

    void oneMountEndsTheStuckExpansion()
    {
        QFETCH_GLOBAL(QString, release);
        const auto scenario = [&](Take& take) {
            const auto phase
                = [&] { return take.api().get("OpsRequest", "analytics", "polar-expand-cn").text("status.phase"); };
            const auto member = [&] { return take.api().get("Pod", "analytics", "polar-cn-0").uid(); };
            const QString before = member();
            take.record(release + "-stuck-expansion");
            take.expect("stuck",
                        {"cluster changing analytics/polar", "stuck-expansion not-mounted analytics/data-polar-cn-0"});
            require(phase() == "Running", "the operation to wait");
            take.fix("analytics", "pvc/data-polar-cn-0", "--action mount-once");
            sandbox::await("the operation to succeed", [&] { return phase() == "Succeed"; });
            take.expect("mounted once", {"cluster healthy analytics/polar"});
            require(member() == before, "the database's pod to keep running");
        };
        TIDEWATCH_VERIFY_OK(Take::play({.scenes = {"stuck-expansion"}, .realVersions = {release}}, scenario));
    }

    void aClusterGrowsStopsAndStarts()
    {
        QFETCH_GLOBAL(QString, release);
        const auto scenario = [&](Take& take) {
            const auto each = [](const QString& finding, int first) {
                QStringList lines;
                for (int ordinal = first; ordinal < 3; ++ordinal)
                    lines << finding + " shop/data-orders-mysql-" + QString::number(ordinal);
                return lines;
            };
            const Manifest remounting = fixtures::storageClass("remount")
                                            .annotate(sandbox::needsRemountAnnotation, "true")
                                            .annotate(sandbox::backdatesAnnotation, "true");
            take.sandbox().create(fixtures::infrastructure() + remounting).orThrow();
            const Manifest cluster = sandbox::stageKubeBlocks(take.sandbox(), {.storageClass = remounting.name()});
            const QString healthy = "cluster healthy shop/orders";
            const QString changing = "cluster changing shop/orders";
            take.record(release + "-life");
            take.expect("running", {healthy});

            take.fix("shop", "pvc/data-orders-mysql-0", "--action set-size --size 30Gi");
            take.expect("the disks have grown", each("stuck-expansion needs-restart", 0) << changing);
            if (release == "kubeblocks-0.7") {
                // This release makes a disruption budget that sets no limit, and so allows no eviction.
                const PluginRun refused = take.fix("shop", "pvc/data-orders-mysql-0", "--action restart-pod", 3);
                require(refused.err.simplified().contains("never allows an eviction"), "the reason: " + refused.err);
                for (const Manifest& pod : take.api().list("Pod", "shop"))
                    take.api().remove(pod).orThrow();
            } else {
                take.fix("shop", "pvc/data-orders-mysql-0", "--action restart-pod");
                take.expect("the first member has restarted", each("stuck-expansion needs-restart", 1) << changing);
                take.fix("shop", "pvc/data-orders-mysql-1", "--action rolling-restart");
            }
            take.expect("all have restarted", {healthy});

            operate(take, cluster, "Stop");
            take.expect("stopped", each("orphaned-claim hold", 0) << "cluster suspended shop/orders");
            operate(take, cluster, "Start");
            take.expect("started", {healthy});
        };
        TIDEWATCH_VERIFY_OK(Take::play(
            {.standIns = sandbox::withNodes({"kubeblocks", "resizer"}), .realVersions = {release}}, scenario));
    }

    void aScaleInTakesTheClaimWithIt()
    {
        QFETCH_GLOBAL(QString, release);
        if (release != "kubeblocks-0.7")
            QSKIP("This release has a retention policy for PVCs.");
        const auto scenario = [&](Take& take) {
            take.sandbox().create(fixtures::infrastructure()).orThrow();
            const Manifest cluster = sandbox::stageKubeBlocks(take.sandbox(), {});
            const auto scale = [&](int replicas) {
                take.api()
                    .edit(cluster, [&](Manifest& latest) { latest.set("spec.componentSpecs[0].replicas", replicas); })
                    .orThrow();
                sandbox::await("the scaling", [&] { return take.api().list("Pod", "shop").size() == replicas; });
            };
            take.setFlags({"--grace", "0"});
            take.record(release + "-scale-in");
            scale(2);
            take.expect("scaled in", {"cluster healthy shop/orders"});
            require(take.api().list("PersistentVolumeClaim", "shop").size() == 2, "the PVC to be gone");

            // A component with no replicas counts as stopped, and keeps its data.
            scale(0);
            take.expect("scaled to nothing",
                        {"cluster suspended shop/orders", "orphaned-claim hold shop/data-orders-mysql-0",
                         "orphaned-claim hold shop/data-orders-mysql-1"});
            // Starting again with fewer members leaves the other's claim behind.
            scale(1);
            take.expect("scaled out to one",
                        {"cluster healthy shop/orders", "orphaned-claim review shop/data-orders-mysql-1"});
        };
        TIDEWATCH_VERIFY_OK(
            Take::play({.standIns = sandbox::withNodes({"kubeblocks"}), .realVersions = {release}}, scenario));
    }

    void aScaleInDeletesTheClaimOrKeepsItOnPurpose()
    {
        QFETCH_GLOBAL(QString, release);
        if (release == "kubeblocks-0.7")
            QSKIP("This release has no retention policy for PVCs.");
        const auto scenario = [&](Take& take) {
            take.sandbox().create(fixtures::infrastructure()).orThrow();
            const Manifest cluster = sandbox::stageKubeBlocks(take.sandbox(), {});
            const auto scale = [&](int replicas, const QString& whenScaled) {
                const auto edit = [&](Manifest& latest) {
                    latest.set("spec.componentSpecs[0].replicas", replicas)
                        .set("spec.componentSpecs[0].persistentVolumeClaimRetentionPolicy.whenScaled", whenScaled);
                };
                take.api().edit(cluster, edit).orThrow();
                sandbox::await("the scaling", [&] { return take.api().list("Pod", "shop").size() == replicas; });
            };
            const auto claim = [&] { return take.api().get("PersistentVolumeClaim", "shop", "data-orders-mysql-2"); };
            const QString healthy = "cluster healthy shop/orders";
            const QString before = claim().uid();
            take.setFlags({"--grace", "0"});
            take.record(release + "-scale-in");

            scale(2, "Retain");
            // The InstanceSet goes on owning the claim, and takes it back at the next scale-out.
            take.expect("scaled in under Retain", {healthy, "orphaned-claim hold shop/data-orders-mysql-2"});
            scale(3, "Retain");
            take.expect("scaled out again", {healthy});
            require(claim().uid() == before, "the member to have its old PVC back");
            scale(2, "Delete");
            take.expect("scaled in under Delete", {healthy});
            require(take.api().list("PersistentVolumeClaim", "shop").size() == 2, "the PVC to be gone");
        };
        TIDEWATCH_VERIFY_OK(
            Take::play({.standIns = sandbox::withNodes({"kubeblocks"}), .realVersions = {release}}, scenario));
    }
};

TIDEWATCH_TEST(RealKubeBlocksTest)

} // namespace tidewatch::testing

#include "kubeblocks_test.moc"
