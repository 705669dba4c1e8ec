#include "core/operators/catalogue.h"
#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/tidb.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/support/replays.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;
using fixtures::Manifest;

// Defined last, because moc loses its way in their raw strings.
static QJsonObject containerWithSecrets();
static QJsonObject fieldsWithSecrets();

class TestRecordedSecrets : public QObject {
    Q_OBJECT

    static constexpr char planted[] = "hunter2";
    static constexpr char kubectlKey[] = "kubectl.kubernetes.io/last-applied-configuration";
    const fixtures::Estate m_estate = fixtures::infrastructure() + fixtures::tidbOperator() + fixtures::tidbCluster()
        + fixtures::tidbV2Cluster() + fixtures::kubeBlocksCluster() + Manifest("batch/v1", "CronJob", "shop", "nightly")
        + Manifest("v1", "ConfigMap", "shop", "settings") + Manifest("example.com/v1", "Widget", "shop", "widget")
        + Manifest("operations.kubeblocks.io/v1alpha1", "OpsRequest", "shop", "tune");
    ScratchFiles m_files;

    QByteArray recordedText(const Manifest& object)
    {
        const QString path = m_files.nextPath();
        ScriptedRecording recording(path, object);
        recording.change(object);
        recording.remove(object);
        recording.finish();
        return unpacked(path);
    }

private slots:
    void noneIsKept_data()
    {
        QTest::addColumn<Manifest>("object");
        const auto plant = [this](const char* kind, const char* name, const QString& path, const QJsonValue& value) {
            QTest::addRow("%s %s", kind, qPrintable(path)) << Manifest(m_estate.get(kind, name)).set(path, value);
        };
        const QJsonObject container = containerWithSecrets();
        const QJsonValue env = container["env"];
        const QString pod = "spec.template.spec.";
        for (const QString list : {"containers", "initContainers", "ephemeralContainers"})
            plant("Pod", "db-pd-0", "spec." + list + "[0]", container);
        plant("Pod", "db-pd-0", "status.containerStatuses[0].lastState.terminated.message", planted);
        plant("Pod", "db-pd-0", "metadata.annotations[ad.datadoghq.com/pd.instances]", planted);
        plant("Pod", "db-pd-0", "spec.volumes[0].flexVolume.options.password", planted);
        plant("StatefulSet", "db-pd", pod + "containers[0]", container);
        plant("StatefulSet", "db-pd", "spec.template.metadata.annotations[vault]", planted);
        plant("Deployment", "db-discovery", pod + "containers[0]", container);
        plant("Deployment", "tidb-controller-manager", pod + "containers[0]", container);
        plant("CronJob", "nightly", "spec.jobTemplate." + pod + "containers[0]", container);
        plant("TidbCluster", "db", "spec.tidb.env", env);
        plant("TidbCluster", "db", "spec.tikv.config", "password = 'hunter2'");
        plant("TidbCluster", "db", "spec.tidb.config.security[hunter2]", 1);
        plant("TidbCluster", "db", "spec.tidb.additionalContainers[0]", container);
        plant("TidbCluster", "db", "spec.tidb.service.annotations[lb.example.com/api-token]", planted);
        plant("PDGroup", "meta", pod + "overlay.pod.spec.containers[0]", container);
        plant("PDGroup", "meta", pod + "config", planted);
        plant("Cluster", "orders", "spec.componentSpecs[0].env", env);
        plant("Cluster", "orders", "spec.componentSpecs[0].instances[0].env", env);
        plant("Cluster", "orders", "spec.componentSpecs[0].systemAccounts[0].passwordConfig.seed", planted);
        plant("InstanceSet", "orders-mysql", pod + "containers[0]", container);
        plant("OpsRequest", "tune", "spec.reconfigures[0].parameters[0].value", planted);
        plant("OpsRequest", "tune", "status.lastConfiguration.components.mysql.instances[0].env", env);
        plant("PersistentVolume", "pv-shop-pd-db-pd-0", "spec.csi.volumeAttributes.key", planted);
        plant("PersistentVolume", "pv-shop-pd-db-pd-0", "spec.mountOptions[0]", "password=hunter2");
        plant("StorageClass", "standard", "parameters.restuserkey", planted);
        plant("ConfigMap", "settings", "data.password", planted);
        plant("Widget", "widget", "spec.login", planted);
        plant("Service", "db-tidb", "metadata.annotations[checks]", R"([{"password":"hunter2"}])");
        plant("Service", "db-tidb", "metadata.annotations[source]", "root:hunter2@tcp(db:4000)/");
        plant("Service", "db-tidb", "metadata.labels[example.com/token]", planted);
        plant("TidbCluster", "db", "status.conditions[0].message", "cannot open mysql://root:hunter2@db");
        plant("Service", "db-tidb", "metadata.annotations[dsn]", "mysql://root:hunter2@db");

        const Manifest set = Manifest(m_estate.get("StatefulSet", "db-pd")).set(pod + "containers[0]", container);
        const QString cluster = Manifest(m_estate.get("TidbCluster", "db")).set("spec.pd.env", env).bytes();
        const QString service = fixtures::declaredService("shop", "db-tidb").annotate(kubectlKey, cluster).bytes();
        for (const QString key : {kubectlKey, fixtures::tidbLastApplied, "kapp.k14s.io/original",
                                  "apps.kubeblocks.io/last-applied-cluster"}) {
            const QString path = "metadata.annotations[" + key + ']';
            plant("StatefulSet", "db-pd", path, QString(set.bytes()));
            plant("PersistentVolumeClaim", "pd-db-pd-0", path, cluster);
            plant("TidbCluster", "db", path, cluster);
            plant("Service", "db-tidb", path, cluster);
            QTest::addRow("a copied spec in %s", qPrintable(key))
                << Manifest(m_estate.get("Service", "db-tidb")).set(path, fixtures::compactJson(set.map("spec")));
            QTest::addRow("a copy within %s", qPrintable(key))
                << Manifest(m_estate.get("Service", "db-tidb")).set(path, service);
        }
        const QJsonObject fields = fieldsWithSecrets();
        plant("Pod", "db-pd-0", "metadata.managedFields[0]", fields);
        plant("TidbCluster", "db", "metadata.managedFields[0]", fields);
    }
    void noneIsKept()
    {
        QFETCH(Manifest, object);
        QVERIFY(object.bytes().contains(planted));
        const QByteArray text = recordedText(object);
        QVERIFY(text.contains(object.uid().toUtf8()));
        QVERIFY2(!text.contains(planted), text.mid(text.indexOf(planted) - 200, 300));
    }

    void aDigestCannotBeMatchedAcrossRecordings()
    {
        const Manifest map = Manifest(m_estate.get("ConfigMap", "settings")).set("data.password", planted);
        const auto digestIn = [](const QByteArray& text) { return text.mid(text.indexOf("withheld-"), 21); };
        QVERIFY(digestIn(recordedText(map)) != digestIn(recordedText(map)));
    }

    void aFightOverWithheldValuesStillShows()
    {
        const QString path = m_files.nextPath();
        Manifest map = m_estate.get("ConfigMap", "settings");
        ScriptedRecording recording(path, {});
        for (int round = 0; round < 8; ++round) {
            recording.wait(3s);
            map.set("metadata.managedFields[0]",
                    fixtures::jsonObject(R"({"fieldsV1": {"f:data": {"f:password": {}}}})"));
            recording.change(map.set("data.password", round % 2 ? planted : "other")
                                 .set("metadata.managedFields[0].manager", round % 2 ? "vault" : "argo"));
        }
        recording.finish();
        const State state = stateOfFiles({{path}});
        QCOMPARE(verdictsIn(state), QStringList{"write-churn fight shop/settings"});
        QVERIFY(wordingOf(state).contains("keep undoing each other's write to data.password"));
    }

    void repliesAndAddressesAreReducedToo()
    {
        const QString path = m_files.nextPath();
        const auto writer = *replay::RecordingWriter::create(standardCatalogue(), path);
        writer->begin("prod", "https://admin:hunter2@prod.example", fixturesNow);
        const Manifest cluster = Manifest(m_estate.get("TidbCluster", "db")).set("spec.tikv.config", planted);
        const Source unredacted{.name = "test"};
        const Question dryRun{.key = {&unredacted, "shop", "patch"},
                              .request = kube::Write{.target = {"TidbCluster", "shop", "db", "uid", "pingcap.com"}}};
        writer->answered(dryRun, kube::Response{200, cluster.bytes()});
        writer->answered(dryRun, Error{Error::Kind::Invalid, {}, cluster.bytes()});
        writer->answered({.key = {&unredacted, "shop", "helm"}}, kube::Response{200, R"({"kind":"hunter2"})"});
        QVERIFY(writer->finish());
        QCOMPARE(unpacked(path).count("\"answer\""), 2);
        QVERIFY(!unpacked(path).contains(planted));
    }
};

QJsonObject containerWithSecrets()
{
    return fixtures::jsonObject(R"({"name": "tidb-operator", "env": [{"name": "hunter2", "value": "hunter2"}],
            "envFrom": [{"secretRef": {"name": "hunter2"}}], "command": ["hunter2"], "args": ["-password=hunter2"],
            "livenessProbe": {"exec": {"command": ["hunter2"]}, "httpGet": {"path": "/?token=hunter2"}},
            "lifecycle": {"preStop": {"httpGet": {"httpHeaders": [{"name": "hunter2", "value": "hunter2"}]}}}})");
}

QJsonObject fieldsWithSecrets()
{
    return fixtures::jsonObject(R"({"manager": "kubectl", "fieldsV1": {"f:spec": {
            "f:containers": {"k:{\"name\":\"pd\"}": {"f:env": {"k:{\"name\":\"hunter2\"}": {}}}},
            "f:flags": {"v:\"hunter2\"": {}}, "f:tidb": {"f:config": {"f:hunter2": {}}}}}})");
}

TIDEWATCH_TEST(TestRecordedSecrets)
#include "secrets_test.moc"
