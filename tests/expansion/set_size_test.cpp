#include "tests/expansion/plan_rows.h"

namespace tidewatch::testing {
namespace {

ActionRequest sizeRequest(const QString& size, bool acceptRisk = false)
{
    return {.action = Action::SetSize, .acceptRisk = acceptRisk, .size = Quantity::parse(size)};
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
            "tikv-db-tikv-1 grows from 100Gi to 200Gi.\nClaim tikv-db-tikv-2 grows from 100Gi to 200Gi.\nThe operator");
        planRow("TiFlash", tidb.about("data0-db-tiflash-0"), sizeRequest("1Ti"),
                "TidbCluster db /spec/tiflash/storageClaims/0/resources/requests/storage=1Ti", "Check the unit");
        planRow("a size that may be rounded", tidb, sizeRequest("200G"), tikvSize + "200G", "not a whole number of Gi");
        planRow("held up", tidb.cluster("status.tikv.phase", "Scale"), sizeRequest("200Gi"), tikvSize + "200Gi",
                "Nothing will grow yet");
        planRow("asked for already", tidb.cluster("spec.tikv.requests.storage", "204800Mi"), sizeRequest("200Gi"),
                "nothing");
        planRow("no size", tidb, {.action = Action::SetSize}, "refused", "--size");
        planRow("the present capacity", tidb, sizeRequest("100Gi"), "refused", "never shrink");
        planRow("100G is below 100Gi", tidb, sizeRequest("100G"), "refused", "never shrink");
        planRow("milli for mega", tidb, sizeRequest("200000m"), "refused", "never shrink");
        planRow("negative", tidb, sizeRequest("-200Gi"), "refused", "never shrink");
        planRow("a fraction of a byte", tidb, sizeRequest("1.1Ti"), "refused", "whole number of bytes");
        planRow("below a sibling", tidb.settledAt("100Gi", "300Gi").about("tikv-db-tikv-1"), sizeRequest("200Gi"),
                "refused", "claim tikv-db-tikv-0 has");
        planRow("up to a sibling", tidb.settledAt("150G", "200Gi").about("tikv-db-tikv-1"), sizeRequest("200Gi"),
                tikvSize + "200Gi");
        planRow("the class forbids it", tidb.set("StorageClass", "standard", "allowVolumeExpansion", false),
                sizeRequest("200Gi"), "refused", "does not allow expansion");
        planRow("a sibling has no class", tidb.claim("spec.storageClassName", "").about("tikv-db-tikv-1"),
                sizeRequest("200Gi"), "refused", "no storage class");
        planRow("a retired claim", tidb.about("tikv-db-tikv-3"), sizeRequest("200Gi"), "refused", "in service");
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
        planRow("they cannot be read", operated.lacking(Kind::OperatorDeployment), sizeRequest("200Gi"),
                tikvSize + "200Gi", "If it runs with VolumeReplacing=true, it will replace every TiKV member");
        planRow("a lost volume stops the sync",
                tidb.about("pd-db-pd-1")
                    .claim("status.phase", "Lost")
                    .without("PersistentVolume", "pv-shop-pd-db-pd-1")
                    .about("tikv-db-tikv-0"),
                sizeRequest("200Gi"), tikvSize + "200Gi", "Nothing will grow yet: claim pd-db-pd-1 has lost");
        planRow("its cluster is gone", tidb.without("TidbCluster", "db"), sizeRequest("200Gi"), "refused",
                "no single TidbCluster");
        planRow("its cluster cannot be read", tidb.lacking(Kind::TidbCluster), sizeRequest("200Gi"), "refused",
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
        planRow("KubeBlocks, an instance template's own size", varied.about(large.name()), sizeRequest("30Gi"),
                QString(templateSize).replace("/1/", "/1/instances/0/"),
                "large-0 grows from 20Gi to 30Gi.\nThis restarts");
        planRow("KubeBlocks, beside an instance template", varied, sizeRequest("30Gi"), templateSize,
                "mysql-0 grows from 20Gi to 30Gi.\nThis restarts");
        planRow("KubeBlocks, lowered", mysql.requested("90Ti"), sizeRequest("30Gi"), "refused", "--accept-risk");
        planRow("KubeBlocks, lowered and accepted", mysql.requested("90Ti"), sizeRequest("30Gi", true), templateSize,
                "may delete each claim");
        planRow("KubeBlocks, an operation runs",
                mysql.with(fixtures::volumeExpansion(mysql.estate().get("Cluster", "orders"), "mysql", "25Gi")),
                sizeRequest("30Gi"), templateSize, "will not succeed");
        planRow("KubeBlocks, its cluster is gone", mysql.without("Cluster", "orders"), sizeRequest("30Gi"), "refused",
                "no Cluster declares");

        planRow("a StatefulSet's claim", Situation::statefulSet(), sizeRequest("30Gi"),
                "PersistentVolumeClaim data-web-0 /spec/resources/requests/storage=30Gi", "other claims keep");
        planRow("a bare claim", Situation::bareClaim(), sizeRequest("30Gi"),
                "PersistentVolumeClaim data /spec/resources/requests/storage=30Gi", "never shrink");
        planRow("a pending claim", Situation::bareClaim().claim("status.phase", "Pending"), sizeRequest("30Gi"),
                "refused", "not bound");
    }
    void plans() { checkPlan(); }

    void aRepeatedCommandIsDoneAlready()
    {
        PlanInput input = Situation::bareClaim().input(sizeRequest("20Gi"));
        input.journal = {{.request = input.request}};
        QCOMPARE(writesOf(findAction(Action::SetSize)->plan(input)), "nothing");
    }
};

TIDEWATCH_TEST(SetSizeTest)

} // namespace tidewatch::testing

#include "set_size_test.moc"
