#include "core/actions/planning.h"
#include "core/operators/common/operator_deployment.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "tests/expansion/plan_rows.h"
#include "tests/support/replays.h"

#include <QJsonArray>

namespace tidewatch::testing {
namespace {

ActionRequest sizeRequest(const QString& size, bool acceptRisk = false)
{
    return {.action = Action::SetSize, .acceptRisk = acceptRisk, .size = Quantity::parse(size)};
}

fixtures::Manifest kubeBlocks11()
{
    return fixtures::kubeBlocksOperator().label("app.kubernetes.io/version", "1.1.0");
}

/// Sharding `part` of 20Gi. Its shard `part-bbb` is of template `hot`, and has 100Gi.
Situation sharded()
{
    const Situation plain
        = Situation::kubeBlocks({.components = {{.name = "part-aaa"}, {.name = "part-bbb", .storage = "100Gi"}}});
    const fixtures::Manifest& cluster = plain.estate().get("Cluster", "orders");
    const QJsonObject hot{{"name", "hot"},
                          {"shards", 1},
                          {"volumeClaimTemplates", cluster.at("spec.componentSpecs[1].volumeClaimTemplates")}};
    return plain
        .set("Cluster", "orders", "spec.shardings[0]",
             QJsonObject{{"name", "part"},
                         {"shards", 2},
                         {"template", cluster.at("spec.componentSpecs[0]")},
                         {"shardTemplates", QJsonArray{hot}}})
        .set("Cluster", "orders", "spec.componentSpecs", QJsonValue::Undefined)
        .set("InstanceSet", "orders-part-bbb", "metadata.labels[apps.kubeblocks.io/shard-template]", "hot")
        .with(kubeBlocks11())
        .about("data-orders-part-bbb-0");
}

} // namespace

class SetSizeTest : public QObject {
    Q_OBJECT
private slots:
    void plans_data()
    {
        planColumns();
        const Situation tidb = Situation::tidb({.tiflash = 1, .retiredTikv = {3}});
        const QString tikvSize = "TidbCluster db /spec/tikv/requests/storage=";
        planRow(
            "TiKV", tidb, sizeRequest("200Gi"), tikvSize + "200Gi",
            "tikv-db-tikv-1 grows from 100Gi to 200Gi.\nPVC tikv-db-tikv-2 grows from 100Gi to 200Gi.\nThe operator");
        planRow("TiFlash", tidb.about("data0-db-tiflash-0"), sizeRequest("1Ti"),
                "TidbCluster db /spec/tiflash/storageClaims/0/resources/requests/storage=1Ti", "Check the unit");
        planRow("another component holds it up", tidb.cluster("status.tidb.phase", "Upgrade"), sizeRequest("200Gi"),
                tikvSize + "200Gi", "TiDB is being scaled or upgraded");
        planRow("held up", tidb.cluster("status.tikv.phase", "Scale"), sizeRequest("200Gi"), tikvSize + "200Gi",
                "stays at 100Gi for now");
        planRow("asked for already", tidb.cluster("spec.tikv.requests.storage", "204800Mi"), sizeRequest("200Gi"),
                "nothing");
        planRow("no size", tidb, {.action = Action::SetSize}, "refused", "needs a size");
        planRow("the present capacity", tidb, sizeRequest("100Gi"), "refused", "never shrink");
        planRow("100G is below 100Gi", tidb, sizeRequest("100G"), "refused", "never shrink");
        planRow("milli for mega", tidb, sizeRequest("200000m"), "refused", "never shrink");
        planRow("negative", tidb, sizeRequest("-200Gi"), "refused", "never shrink");
        planRow("a fraction of a byte", tidb, sizeRequest("1.1Ti"), "refused", "whole number of bytes");
        planRow("below a sibling", tidb.settledAt("100Gi", "300Gi").about("tikv-db-tikv-1"), sizeRequest("200Gi"),
                "refused", "PVC tikv-db-tikv-0 has");
        planRow("up to a sibling", tidb.settledAt("150G", "200Gi").about("tikv-db-tikv-1"), sizeRequest("200Gi"),
                tikvSize + "200Gi");
        planRow("the class forbids it", tidb.set("StorageClass", "standard", "allowVolumeExpansion", false),
                sizeRequest("200Gi"), "refused", "does not allow expansion");
        planRow("a sibling has no class", tidb.claim("spec.storageClassName", "").about("tikv-db-tikv-1"),
                sizeRequest("200Gi"), "refused", "no StorageClass");
        planRow("a retired PVC", tidb.about("tikv-db-tikv-3"), sizeRequest("200Gi"), "refused", "in service");
        planRow("paused", tidb.cluster("spec.paused", true), sizeRequest("200Gi"), "refused",
                "would delete StatefulSet db-tikv");
        planRow("replacement is on", tidb.cluster("spec.enablePVCReplace", true), sizeRequest("200Gi"), "refused",
                "replace each member");
        planRow("replacement is a feature",
                tidb.with(fixtures::tidbOperator().append("spec.template.spec.containers[0].command",
                                                          "-features=VolumeReplacing=true")),
                sizeRequest("200Gi"), "refused", "replace each member");
        const Situation operated = tidb.with(fixtures::tidbOperator());
        planRow("the operator's features are known", operated, sizeRequest("200Gi"), tikvSize + "200Gi",
                "\nThis restarts no pod");
        planRow("they cannot be read", operated.lacking(OperatorDeployment::kind), sizeRequest("200Gi"),
                tikvSize + "200Gi", "If it runs with VolumeReplacing=true, it will replace every TiKV member");
        planRow("a lost volume stops the sync",
                tidb.about("pd-db-pd-1")
                    .claim("status.phase", "Lost")
                    .without("PersistentVolume", "pv-shop-pd-db-pd-1")
                    .about("tikv-db-tikv-0"),
                sizeRequest("200Gi"), tikvSize + "200Gi", "PVC pd-db-pd-1 has lost");
        planRow("its cluster is gone", tidb.without("TidbCluster", "db"), sizeRequest("200Gi"), "refused",
                "no single TidbCluster");
        planRow("its cluster cannot be read", tidb.lacking(TidbCluster::kind), sizeRequest("200Gi"), "refused",
                "tidbclusters");

        const Situation tooLarge = tidb.cluster("spec.tikv.requests.storage", "90Ti").requested("90Ti");
        planRow("lowered", tooLarge, sizeRequest("200Gi"), tikvSize + "200Gi", "1.32");
        planRow("lowered all the way", tooLarge, sizeRequest("100Gi"), "refused", "never shrink");
        planRow("lowered after the disk grew", tooLarge.diskGrown("90Ti"), sizeRequest("200Gi"), "refused",
                "already grown to 90Ti");

        const QString templateSize
            = "Cluster orders /spec/componentSpecs/1/volumeClaimTemplates/0/spec/resources/requests/storage=30Gi";
        const Situation mysql
            = Situation::kubeBlocks({.components = {{.name = "proxy"}, {.name = "mysql", .replicas = 2}}});
        planRow("KubeBlocks", mysql, sizeRequest("30Gi"), templateSize, "data-orders-mysql-1 grows");
        const QJsonValue templates
            = mysql.estate().get("Cluster", "orders").at("spec.componentSpecs[1].volumeClaimTemplates");
        const fixtures::Manifest large = fixtures::claim("shop", "data-orders-mysql-large-0", "20Gi")
                                             .set("metadata.labels", mysql.claim().at("metadata.labels"));
        const Situation varied = mysql
                                     .set("Cluster", "orders", "spec.componentSpecs[1].instances[0]",
                                          QJsonObject{{"name", "large"}, {"volumeClaimTemplates", templates}})
                                     .with(fixtures::bound(large));
        const Situation before11 = varied.with(fixtures::kubeBlocksOperator());
        const Situation from11 = varied.with(kubeBlocks11());
        planRow("KubeBlocks 1.0, an instance template's own size", before11.about(large.name()),
                sizeRequest("30Gi", true), "refused", "Set the size of component mysql instead");
        planRow("KubeBlocks unseen, an instance template's own size", varied.about(large.name()),
                sizeRequest("30Gi", true), "refused", "before 1.1");
        planRow("KubeBlocks 1.0, beside an instance template", before11, sizeRequest("30Gi"), templateSize,
                "mysql-0 grows from 20Gi to 30Gi.\nPVC data-orders-mysql-large-0 grows");
        planRow("KubeBlocks 1.1 is untested", from11, sizeRequest("30Gi"), "refused", "1.1.0 is newer");
        planRow("KubeBlocks 1.1, an instance template's own size", from11.about(large.name()),
                sizeRequest("30Gi", true), QString(templateSize).replace("/1/", "/1/instances/0/"),
                "large-0 grows from 20Gi to 30Gi.\nThis restarts");
        planRow("KubeBlocks 1.1, beside an instance template", from11, sizeRequest("30Gi", true), templateSize,
                "mysql-0 grows from 20Gi to 30Gi.\nThis restarts");
        planRow("KubeBlocks, lowered", mysql.requested("90Ti"), sizeRequest("30Gi"), "refused", "--accept-risk");
        planRow("KubeBlocks, lowered and accepted", mysql.requested("90Ti"), sizeRequest("30Gi", true), templateSize,
                "may delete each PVC");
        planRow("KubeBlocks, an operation runs",
                mysql.with(fixtures::volumeExpansion(mysql.estate().get("Cluster", "orders"), "mysql", "25Gi")),
                sizeRequest("30Gi"), templateSize, "will not succeed");
        planRow("KubeBlocks, its cluster is gone", mysql.without("Cluster", "orders"), sizeRequest("30Gi"), "refused",
                "no Cluster declares");

        planRow("a StatefulSet's PVC", Situation::statefulSet(), sizeRequest("30Gi"),
                "PersistentVolumeClaim data-web-0 /spec/resources/requests/storage=30Gi", "other PVCs keep");
        planRow("a bare PVC", Situation::bareClaim(), sizeRequest("30Gi"),
                "PersistentVolumeClaim data /spec/resources/requests/storage=30Gi", "never shrink");
        planRow("a pending PVC", Situation::bareClaim().claim("status.phase", "Pending"), sizeRequest("30Gi"),
                "refused", "not bound");
    }
    void plans() { checkPlan(); }

    void sideEffects_data()
    {
        planColumns();
        const Situation tidb = Situation::tidb();
        const QString tikvSize = "TidbCluster db /spec/tikv/requests/storage=200Gi";
        const auto withArguments = [&](const QStringList& arguments) {
            return tidb.with(fixtures::tidbOperator().set("spec.template.spec.containers[0].args",
                                                          QJsonArray::fromStringList(arguments)));
        };
        for (const QStringList& on : QList<QStringList>{{"-features=AutoScaling=false, VolumeReplacing=1"},
                                                        {"--features", "VolumeReplacing = T"},
                                                        {"-features=VolumeReplacing=TRUE,AutoScaling=false"}})
            planRow(qPrintable(on.join(u' ')), withArguments(on), sizeRequest("200Gi", true), "refused",
                    "replace each member");
        for (const char* off : {"-features=VolumeReplacing=false", "-features=VolumeReplacing=0,VolumeModifying=true"})
            planRow(off, withArguments({off}), sizeRequest("200Gi"), tikvSize);

        const Situation limited = tidb.cluster("spec.tikv.limits.storage", "100Gi");
        planRow("above the limit", limited, sizeRequest("200Gi"), "refused", "100Gi in spec.tikv.limits.storage");
        planRow("above the limit, accepted", limited, sizeRequest("200Gi", true), tikvSize, "restarts its pods");
        planRow("up to the limit", tidb.cluster("spec.tikv.limits.storage", "200Gi"), sizeRequest("200Gi"), tikvSize);
        planRow("PD has no such limit", tidb.cluster("spec.pd.limits.storage", "10Gi").about("pd-db-pd-0"),
                sizeRequest("20Gi"), "TidbCluster db /spec/pd/requests/storage=20Gi");

        const QString request = "PersistentVolumeClaim data /spec/resources/requests/storage=30Gi";
        const Situation bare = Situation::bareClaim();
        planRow("Helm", bare.claim("metadata.annotations[meta.helm.sh/release-name]", "app"), sizeRequest("30Gi"),
                request, "data is deployed by Helm release app");

        const Situation broker = bare.claim("metadata.labels[brokers.example.com/cluster]", "events");
        const Situation operated
            = broker.with(fixtures::Manifest("brokers.example.com/v1", "Broker", "shop", "events"));
        planRow("an unknown operator", operated, sizeRequest("30Gi"), "refused", "Broker events (brokers.example.com)");
        planRow("an unknown operator, accepted", operated, sizeRequest("30Gi", true), request, "Broker events");
        planRow("a label that names nothing", broker, sizeRequest("30Gi"), request);
        planRow("custom resources cannot be listed", broker.lacking(Kind::Custom), sizeRequest("30Gi"), "refused",
                "--accept-risk");

        const auto mistyped = [&](const char* status) {
            return bare.requested("900Gi")
                .claim("status.allocatedResources.storage", "900Gi")
                .claim("status.allocatedResourceStatuses.storage", status);
        };
        const Situation growing = mistyped("ControllerResizeInProgress");
        planRow("the resizer is at work", growing, sizeRequest("30Gi"), request, "grows from 20Gi to 900Gi");
        planRow("it was lowered before", growing.requested("30Gi"), sizeRequest("30Gi"), "nothing",
                "already growing PVC data to 900Gi");
        planRow("the driver has refused", mistyped("ControllerResizeInfeasible"), sizeRequest("30Gi"), request,
                "grows from 20Gi to 30Gi");
        planRow(
            "the node has refused",
            mistyped("NodeResizeInfeasible").set("PersistentVolume", "pv-shop-data", "spec.capacity.storage", "900Gi"),
            sizeRequest("30Gi"), request, "only if its driver expands on the node alone");

        const QString storage = "/volumeClaimTemplates/0/spec/resources/requests/storage=";
        planRow("a shard template", sharded(), sizeRequest("200Gi", true),
                "Cluster orders /spec/shardings/0/shardTemplates/0" + storage + "200Gi",
                "size.\nPVC data-orders-part-bbb-0 grows from 100Gi to 200Gi.\nThis restarts");
        planRow("beside a shard template", sharded().about("data-orders-part-aaa-0"), sizeRequest("30Gi", true),
                "Cluster orders /spec/shardings/0/template" + storage + "30Gi",
                "size.\nPVC data-orders-part-aaa-0 grows from 20Gi to 30Gi.\nThis restarts");
    }
    void sideEffects() { checkPlan(); }

    void aShardHasTheSizeOfItsTemplate() { QVERIFY(!sharded().finding()); }

    void aRecordingKeepsWhatTheOffersRestOn()
    {
        const Situation single = Situation::tidb().diskGrown("200Gi").cluster(
            "spec.pd.config", "password = 'hunter2'\n[replication]\nmax-replicas = 1");
        ScratchFiles files;
        for (const Situation& situation : {single, sharded()}) {
            const QString path = files.nextPath();
            ScriptedRecording(path, situation.estate()).finish();
            QCOMPARE(wordingOf(stateOfFiles({.paths = {path}})), wordingOf(situation.snapshot()));
            QVERIFY(!unpacked(path).contains("hunter2"));
        }
        TIDEWATCH_CONTAINS(wordingOf(single.snapshot()), "max-replicas is 1");
    }

    void growingTakesTheTypedName() { QVERIFY(Situation::bareClaim().plan(sizeRequest("30Gi"))->needsTypedName()); }

    void aRepeatedCommandIsDoneAlready()
    {
        PlanInput input = Situation::bareClaim().input(sizeRequest("20Gi"));
        input.journal = {{.request = input.request}};
        QCOMPARE(writesOf(makePlan(input)), "nothing");
    }
};

TIDEWATCH_TEST(SetSizeTest)

} // namespace tidewatch::testing

#include "set_size_test.moc"
