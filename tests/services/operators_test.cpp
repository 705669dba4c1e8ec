#include "core/mirror/change.h"
#include "core/operators/tidb_v1/facts.h"
#include "tests/fixtures/kubeblocks.h"
#include "tests/services/cases.h"

namespace tidewatch::testing {
namespace {

using Change = std::function<void(Manifest&)>;

Estate withService(const Estate& estate, const Change& change, const QString& name = "db-tidb")
{
    return changed(estate, "Service", name, change);
}

Estate withSetting(const Estate& estate, const QString& path, const QJsonValue& value)
{
    return changed(estate, "TidbCluster", "db", [&](Manifest& cluster) { cluster.set(path, value); });
}

Estate withField(const Estate& estate, const QString& path, const QJsonValue& value, const QString& name = "db-tidb")
{
    return withService(
        estate, [&](Manifest& service) { service.set(path, value); }, name);
}

Estate pdBalancer()
{
    Estate estate = withSetting(balancedCluster(), "spec.pd.service.type", "LoadBalancer");
    Manifest pd = fixtures::tidbServices(estate.get("TidbCluster", "db"), "pd", "v1.6.1").first();
    pd.annotate(fixtures::tidbLastApplied, fixtures::compactJson(pd.map("spec")));
    return estate + fixtures::asServed(pd).set("spec.loadBalancerClass", nlbClass);
}

Estate tidbGroup()
{
    const Manifest group = Manifest("core.pingcap.com/v1alpha1", "TiDBGroup", "shop", "sql")
                               .set("metadata.generation", 1)
                               .set("spec.cluster.name", "db")
                               .set("status.observedGeneration", 1);
    const QJsonObject labels{{"pingcap.com/managed-by", "tidb-operator"},
                             {"pingcap.com/cluster", "db"},
                             {"pingcap.com/component", "tidb"},
                             {"pingcap.com/group", "sql"}};
    return {group,
            fixtures::asServed(Manifest("v1", "Service", "shop", "sql-tidb")
                                   .ownedBy(group)
                                   .set("metadata.labels", labels)
                                   .set("spec.selector", labels)
                                   .set("spec.ipFamilyPolicy", "PreferDualStack")
                                   .set("spec.ports", fixtures::jsonArray(R"([
                {"name": "mysql-client", "port": 4000, "targetPort": "mysql-client"},
                {"name": "status", "port": 10080, "targetPort": "status"}])")))};
}

QStringList offersOf(const Finding& finding)
{
    QStringList ids;
    for (const Offer& offer : finding.actions)
        ids << toString(offer.request.action);
    return ids;
}

void addCase(const char* name, const Estate& estate, const QStringList& expected = {})
{
    QTest::newRow(name) << estate << expected;
}

const QString poolPath = "metadata.annotations[" + poolKey + ']';
const QString classBlocked = u"db-tidb blocked spec.loadBalancerClass"_s;
const QString classLatent = u"db-tidb latent spec.loadBalancerClass"_s;

void addHealthyCases()
{
    addCase("every component", fixtures::tidbCluster({.tiflash = 1, .ticdc = 1}));
    addCase("a load balancer with allocated ports", balancedCluster());
    addCase("another instance label", fixtures::tidbCluster({.labels = {{"app.kubernetes.io/instance", "release"}}}));
    addCase("every setting of spec.tidb.service", fixtures::tidbCluster({.service = fixtures::jsonObject(R"({
        "type": "LoadBalancer", "port": 3306, "portName": "sql", "mysqlNodePort": 30006, "exposeStatus": false,
        "loadBalancerClass": "a/b", "loadBalancerIP": "192.0.2.1", "loadBalancerSourceRanges": ["10.0.0.0/8"],
        "labels": {"team": "db", "app.kubernetes.io/name": "loses"}, "annotations": {"a": ""},
        "additionalPorts": [{"name": "extra", "port": 9000, "protocol": "UDP"}]})")}));
    addCase("an address declared after creation",
            withSetting(balancedCluster(), "spec.tidb.service.clusterIP", "10.96.9.9"));
    addCase("new, before the update of node ports",
            withField(blockedCluster("v1.5.2"), "spec.loadBalancerClass", QJsonValue::Undefined));
    addCase("a foreign key on PD's, which merges", withField(balancedCluster(), poolPath, "default", "db-pd"));
    addCase("a foreign key while paused", withSetting(contestedCluster(), "spec.paused", true));
    addCase("a foreign key, declared",
            withSetting(contestedCluster(), "spec.tidb.service.annotations[" + poolKey + ']', "default"));
    addCase("no longer managed", withSetting(blockedCluster("v1.5.2"), "spec.tidb.service", QJsonValue::Undefined));
    addCase("owned by an earlier cluster of that name",
            withField(contestedCluster(), "metadata.ownerReferences[0].uid", "gone"));
    addCase("being deleted", withField(contestedCluster(), "metadata.deletionTimestamp", fixtures::ago(1s)));
    addCase("an operator built with other ports",
            withService(
                balancedCluster(),
                [](Manifest& peer) {
                    peer.set("spec.ports[0]", fixtures::servicePort("peer", 30160));
                    peer.annotate(fixtures::tidbLastApplied,
                                  fixtures::compactJson(
                                      Manifest(fixtures::jsonObject(peer.annotationValue(fixtures::tidbLastApplied)))
                                          .set("ports", peer.at("spec.ports"))
                                          .json()));
                },
                "db-tikv-peer"));
}

void addDriftCases()
{
    addCase("MetalLB's annotation", contestedCluster(), {"db-tidb contested " + poolPath});
    addCase("a foreign label", withField(balancedCluster(), "metadata.labels.team", "x"),
            {"db-tidb contested metadata.labels[team]"});
    addCase("a foreign label on discovery", withField(balancedCluster(), "metadata.labels.team", "x", "db-discovery"),
            {"db-discovery contested metadata.labels[team]"});
    addCase("a declared key that its controller changed",
            withSetting(contestedCluster(), "spec.tidb.service.annotations[" + poolKey + ']', "old"),
            {"db-tidb contested " + poolPath});
    addCase("no owner: the operator adopts it",
            withField(contestedCluster(), "metadata.ownerReferences", QJsonValue::Undefined),
            {"db-tidb contested " + poolPath});
    addCase("a key that was taken out of the cluster",
            withService(balancedCluster(),
                        [](Manifest& service) {
                            managedBy(service.annotate("old", "x"), "tidb-controller-manager",
                                      {"f:metadata", "f:annotations", "f:old"});
                        }),
            {"db-tidb pending metadata.annotations[old]"});
    addCase("a newly declared key", withSetting(balancedCluster(), "spec.tidb.service.labels.team", "db"),
            {"db-tidb pending metadata.labels[team]"});
    addCase("a newly declared port", withSetting(balancedCluster(), "spec.tidb.service.port", 3306),
            {"db-tidb pending spec.ports[3306/TCP] spec.ports[4000/TCP]"});
    addCase("an edited target", withField(balancedCluster(), "spec.ports[0].targetPort", 4001),
            {"db-tidb edited spec.ports[4000/TCP].targetPort"});
    addCase("an edited default", withField(balancedCluster(), "spec.internalTrafficPolicy", "Local"),
            {"db-tidb edited spec.internalTrafficPolicy"});
    addCase("a narrowed selector", withField(balancedCluster(), "spec.selector.zone", "a", "db-pd"),
            {"db-pd edited spec.selector[zone]"});
    addCase("a peer that hides unready pods",
            withField(balancedCluster(), "spec.publishNotReadyAddresses", QJsonValue::Undefined, "db-tikv-peer"),
            {"db-tikv-peer edited spec.publishNotReadyAddresses"});
}

void addBlockedCases()
{
    const QString setting = "spec.tidb.service.loadBalancerClass";
    const Estate quiet = withField(balancedCluster(), "spec.loadBalancerClass", nlbClass);
    addCase("a webhook's class", blockedCluster("v1.5.2"), {classBlocked});
    addCase("upgrading alone does nothing", blockedCluster("v1.6.1"), {classBlocked});
    addCase("declared", withSetting(blockedCluster("v1.6.1"), setting, nlbClass));
    addCase("declared to 1.6.0", withSetting(blockedCluster("v1.6.0"), setting, nlbClass), {classBlocked});
    addCase("declared to an unknown version", withSetting(blockedCluster("latest"), setting, nlbClass),
            {"db-tidb pending spec.loadBalancerClass"});
    addCase("another class declared", withSetting(blockedCluster("v1.6.1"), setting, "other/class"), {classBlocked});
    addCase("a class declared too late", withSetting(balancedCluster(), setting, nlbClass), {classBlocked});
    addCase("no write due", quiet, {classLatent});
    addCase("a change makes one due", withSetting(quiet, "spec.tidb.service.port", 3306), {classBlocked});
    addCase("a foreign key makes one due", withField(quiet, poolPath, "x"),
            {classBlocked, "db-tidb contested " + poolPath});
    addCase("paused", withSetting(blockedCluster("v1.5.2"), "spec.paused", true), {classLatent});
    addCase("suspended", withSetting(blockedCluster("v1.5.2"), "spec.tidb.suspendAction.suspendStatefulSet", true),
            {classLatent});
    addCase("leaving LoadBalancer is allowed", withSetting(quiet, "spec.tidb.service.type", "NodePort"),
            {"db-tidb pending spec.type"});
    addCase("PD", pdBalancer(), {"db-pd latent spec.loadBalancerClass"});
    addCase("PD with a foreign key", withField(pdBalancer(), poolPath, "x", "db-pd"),
            {"db-pd blocked spec.loadBalancerClass"});
}

void addOtherOperatorCases()
{
    addCase("v2", tidbGroup());
    addCase("v2 keeps foreign fields",
            withService(
                tidbGroup(),
                [](Manifest& service) {
                    service.annotate(poolKey, "x")
                        .set("spec.sessionAffinity", "ClientIP")
                        .append("spec.ports", fixtures::servicePort("x", 1));
                },
                "sql-tidb"));
    addCase("v2, edited", withField(tidbGroup(), "spec.ports[0].targetPort", 4001, "sql-tidb"),
            {"sql-tidb edited spec.ports[4000/TCP].targetPort"});
    addCase("v2, a new port",
            changed(tidbGroup(), "TiDBGroup", "sql",
                    [](Manifest& group) {
                        group.set("spec.template.spec.server.ports.client.port", 3306).set("metadata.generation", 2);
                    }),
            {"sql-tidb pending spec.ports[3306/TCP]"});

    const Estate orders = fixtures::kubeBlocksCluster();
    addCase("KubeBlocks 1.0", orders);
    addCase("KubeBlocks 0.7", fixtures::kubeBlocksCluster({.release = fixtures::KubeBlocksRelease::V0_7}));
    addCase("KubeBlocks, a role in the selector",
            withField(orders, "spec.selector[kubeblocks.io/role]", "leader", "orders-mysql"));
    addCase("KubeBlocks, another cluster in the selector",
            withField(orders, "spec.selector[app.kubernetes.io/instance]", "x", "orders-mysql"),
            {"orders-mysql edited spec.selector[app.kubernetes.io/instance]"});
    addCase("KubeBlocks, a new type",
            changed(orders, "Cluster", "orders",
                    [](Manifest& cluster) {
                        cluster
                            .set("spec.componentSpecs[0].services[0]",
                                 QJsonObject{{"name", "default"}, {"serviceType", "NodePort"}})
                            .set("metadata.generation", 2);
                    }),
            {"orders-mysql pending spec.type"});
}

class OperatorServicesTest : public QObject {
    Q_OBJECT
private slots:
    void verdicts_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QStringList>("expected");
        addHealthyCases();
        addDriftCases();
        addBlockedCases();
        addOtherOperatorCases();
    }

    void verdicts()
    {
        QFETCH(Estate, estate);
        QFETCH(QStringList, expected);
        const Snapshot snapshot = snapshotFrom(estate);
        QCOMPARE(serviceVerdicts(snapshot).join("; "), expected.join("; "));

        if (const auto* cluster = snapshot.find<TidbCluster>("shop", "db")) {
            const auto block = tidb_v1::blockedSync(snapshot, *cluster);
            QCOMPARE(block ? QStringList{block->service.name + " blocked " + block->field} : QStringList(),
                     expected.filter(" blocked "));
        }
    }

    void aNodePortThatAnotherServiceHoldsBlocks()
    {
        Estate estate = balancedCluster();
        estate.edit("TidbCluster", "db").set("spec.tidb.service.mysqlNodePort", 30999).set("spec.tidb.replicas", 3);
        QCOMPARE(serviceVerdicts(snapshotFrom(estate)), {"db-tidb pending spec.ports[4000/TCP].nodePort"});

        estate
            += fixtures::service("edge", "gateway").set("spec.type", "NodePort").set("spec.ports[0].nodePort", 30999);
        const Snapshot snapshot = snapshotFrom(estate);
        QCOMPARE(serviceVerdicts(snapshot), {"db-tidb blocked spec.ports[4000/TCP].nodePort"});
        const Finding finding = onlyFinding(Rule::ServiceBlocked, snapshot);
        QVERIFY(finding.summary.contains("edge/gateway holds node port 30999"));
        QVERIFY(finding.evidence.contains("Waiting now: scaling TiDB from 2 to 3."));
        QVERIFY(tidb_v1::blockedSync(snapshot, *snapshot.find<TidbCluster>("shop", "db")));
    }

    void anUnreadClusterIsNoBaseline()
    {
        const Snapshot snapshot = withGap(snapshotFrom(contestedCluster()), TidbCluster::kind);
        QCOMPARE(serviceVerdicts(snapshot), QStringList());
        QCOMPARE(diffOf(snapshot, "db-tidb").notes, {"What its owner, TidbCluster db, wants of it is not known."});
    }

    void aContestNamesBothSides()
    {
        const Finding finding = onlyFinding(Rule::ServiceDrift, snapshotFrom(contestedCluster()));
        QVERIFY(finding.summary.contains("MetalLB puts it back"));
        QCOMPARE(finding.fields[0].desired, QJsonValue());
        QCOMPARE(finding.fields[0].live, "default");
        QCOMPARE(finding.fields[0].manager, "controller");
        QCOMPARE(finding.writers.size(), 2);
        QVERIFY(finding.writers[0].name == "controller" && !finding.writers[0].inferred);
        QVERIFY(finding.writers[1].name == "tidb-controller-manager" && finding.writers[1].inferred);
        QCOMPARE(offersOf(finding), QStringList({"declare-in-cluster", "unmanage-service"}));
    }

    void aContestOutlastsTheInstantOfARemoval()
    {
        const auto strippedAgo = [](const Estate& before, Duration age) {
            Snapshot snapshot = snapshotFrom(before);
            const ObjectPtr carrying = putObject(snapshot, before.get("Service", "db-tidb").json());
            const ObjectPtr stripped = putObject(snapshot, balancedCluster().get("Service", "db-tidb").json());
            const History history{stripped->ref(), {describeChange(*carrying, *stripped, fixtureTime() - age)}, 1};
            snapshot.setHistory(history.object, std::make_shared<History>(history));
            return snapshot;
        };
        const Snapshot instant = strippedAgo(contestedCluster(), 5ms);
        QCOMPARE(serviceVerdicts(instant), {"db-tidb contested " + poolPath});
        QCOMPARE(onlyFinding(Rule::ServiceDrift, instant).fields[0].live, "default");
        QCOMPARE(analyze(instant, fixtureTime())["shop"]->validUntil, fixtureTime() - 5ms + 5s);

        QCOMPARE(serviceVerdicts(strippedAgo(contestedCluster(), 6s)), QStringList());
        QCOMPARE(serviceVerdicts(strippedAgo(withField(balancedCluster(), "metadata.labels.old", "x"), 5ms)),
                 QStringList());
    }

    void remedies_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QStringList>("offers");
        QTest::addColumn<QString>("advice");
        QTest::addColumn<bool>("manifest");
        const QStringList both{"declare-in-cluster", "unmanage-service"};
        QTest::newRow("1.5.2") << blockedCluster("v1.5.2") << both.mid(1) << "Operator 1.5.2 has no field" << true;
        QTest::newRow("1.6.0") << blockedCluster("v1.6.0") << both.mid(1) << "Operator 1.6.0 has no field" << true;
        QTest::newRow("1.6.1") << blockedCluster("v1.6.1") << both << "Set spec.tidb.service.loadBalancerClass"
                               << false;
        QTest::newRow("unknown") << blockedCluster("latest") << both << "If it and its CRDs are 1.6.1 or later" << true;
        QTest::newRow("PD") << pdBalancer() << QStringList() << "destroys the present load balancer" << true;
    }

    void remedies()
    {
        QFETCH(Estate, estate);
        QFETCH(QString, advice);
        const Finding finding = onlyFinding(Rule::ServiceBlocked, snapshotFrom(estate));
        QTEST(offersOf(finding), "offers");
        QVERIFY2(finding.advice.contains(advice), qPrintable(finding.advice));
        QTEST(!finding.detailAs<services::ServiceDiff>()->separateManifest.isEmpty(), "manifest");
    }

    void aBlockSaysWhatWaits()
    {
        const Estate estate = withSetting(blockedCluster("v1.5.2"), "spec.tidb.replicas", 3);
        const QString evidence = onlyFinding(Rule::ServiceBlocked, snapshotFrom(estate)).evidence.join(u' ');
        QVERIFY(evidence.contains("volume expansion of every component"));
        QVERIFY(evidence.contains("Waiting now: scaling TiDB from 2 to 3."));
    }

    void onlyARefusalOfTheFieldIsQuotedAsProof()
    {
        const auto refusalAfter = [](Error::Kind kind, const QString& message) {
            const Snapshot snapshot
                = answered(snapshotFrom(blockedCluster("v1.5.2")), "service-update", Error{kind, {}, message});
            return onlyFinding(Rule::ServiceBlocked, snapshot).detailAs<services::ServiceDiff>()->refusal;
        };
        const QString words = "spec.loadBalancerClass: Invalid value: null: may not change once set";
        QCOMPARE(refusalAfter(Error::Kind::Invalid, words), words);
        QCOMPARE(refusalAfter(Error::Kind::Invalid, "admission webhook does not support dry run"), "");
        QCOMPARE(refusalAfter(Error::Kind::Forbidden, "cannot update services"), "");
    }

    void aWebhookThatKeepsTheClassClearsTheBlock()
    {
        const Estate estate = blockedCluster("v1.5.2");
        const Snapshot snapshot = answered(snapshotFrom(estate), "service-update",
                                           kube::Response{200, estate.get("Service", "db-tidb").bytes()});
        QCOMPARE(serviceVerdicts(snapshot), QStringList());
        QVERIFY(!tidb_v1::blockedSync(snapshot, *snapshot.find<TidbCluster>("shop", "db")));
        QVERIFY(diffOf(snapshot, "db-tidb").notes.value(0).endsWith("a webhook keeps it."));
    }

    void anOldDefinitionWithdrawsTheOffer()
    {
        const Estate estate = blockedCluster("v1.6.1");
        const Snapshot snapshot = answered(snapshotFrom(estate), "service-class-field",
                                           kube::Response{200, estate.get("TidbCluster", "db").bytes()});
        QCOMPARE(offersOf(onlyFinding(Rule::ServiceBlocked, snapshot)), {"unmanage-service"});
    }
};

} // namespace

TIDEWATCH_TEST(OperatorServicesTest)

} // namespace tidewatch::testing

#include "operators_test.moc"
