#include "core/actions/planning.h"
#include "tests/sandbox/sandbox.h"
#include "tests/services/cases.h"

#include <QJsonDocument>
#include <QRandomGenerator>

namespace tidewatch::testing {
namespace {

constexpr quint32 generatedServices = 120;

/// Valid Services, and single changes to them. One seed gives one sequence.
class ServiceGenerator {
public:
    struct Edit {
        QString path;
        std::function<void(Manifest&)> apply;
    };

    explicit ServiceGenerator(quint32 seed)
        : m_seed(seed)
        , m_random(seed)
    {
    }

    Manifest declare()
    {
        Manifest service("v1", "Service", "shop", u"generated-%1"_s.arg(m_seed));
        service.label("tier", "db").annotate("example.com/note", pick<QString>({"", "a b", "true"}));
        const QString type
            = pick<QString>({"", "ClusterIP", "NodePort", "LoadBalancer", "LoadBalancer", "ExternalName"});
        if (!type.isEmpty())
            service.set("spec.type", type);
        addPorts(service, type == "NodePort" || type == "LoadBalancer");
        if (type == "ExternalName")
            return service.set("spec.externalName", "db.example.com");

        maybe(service, "selector",
              {QJsonObject{{"app", "db"}}, QJsonObject{{"app", "db"}, {"a/b", ""}}, QJsonObject()});
        maybe(service, "sessionAffinity", {"None", "ClientIP"});
        maybe(service, "sessionAffinityConfig.clientIP.timeoutSeconds", {60, 10800});
        maybe(service, "internalTrafficPolicy", {"Cluster", "Local"});
        maybe(service, "publishNotReadyAddresses", {true, false});
        maybe(service, "ipFamilyPolicy", {"SingleStack", "PreferDualStack"});
        maybe(service, "ipFamilies", {QJsonArray{"IPv4"}, QJsonArray()});
        maybe(service, "externalIPs", {QJsonArray{"192.0.2.7"}, QJsonArray()});
        if (type.isEmpty() || type == "ClusterIP")
            return maybe(service, "clusterIP", {"None", "", "10.96.0." + QString::number(10 + m_seed % 5)});
        maybe(service, "externalTrafficPolicy", {"Cluster", "Local", "Local"});
        if (type == "LoadBalancer") {
            maybe(service, "loadBalancerClass", {nlbClass});
            maybe(service, "allocateLoadBalancerNodePorts", {true, false});
            maybe(service, "loadBalancerSourceRanges", {QJsonArray{"10.0.0.0/8"}});
        }
        return service;
    }

    Edit edit(const Manifest& live)
    {
        const int index = m_random.bounded(int(live.items("spec.ports").size()));
        const QString port = u"spec.ports[%1]"_s.arg(index);
        const QString portPath
            = u"spec.ports[%1/%2]"_s.arg(live.number(port + ".port")).arg(live.text(port + ".protocol"));
        QList<Edit> edits;
        const auto offer = [&](const QString& path, const QString& at, const QJsonValue& value) {
            edits.append({path, [=](Manifest& service) { service.set(at, value); }});
        };
        const auto offerSpec
            = [&](const QString& name, const QJsonValue& value) { offer("spec." + name, "spec." + name, value); };
        offer("metadata.labels[tier]", "metadata.labels", QJsonValue::Undefined);
        offer("metadata.annotations[example.com/note]", "metadata.annotations[example.com/note]", "edited");
        offer(portPath + ".targetPort", port + ".targetPort", 9999);
        offer(portPath + ".appProtocol", port + ".appProtocol", "edited");
        edits.append(
            {"spec.ports[7/SCTP]", [](Manifest& service) {
                 service.append("spec.ports", QJsonObject{{"name", "added"}, {"port", 7}, {"protocol", "SCTP"}});
             }});
        if (live.items("spec.ports").size() > 1) {
            QJsonArray fewer = live.at("spec.ports").toArray();
            fewer.removeAt(index);
            offer(portPath, "spec.ports", fewer);
        }
        const QString type = live.text("spec.type");
        if (type != "ExternalName") {
            offer("spec.selector[app]", "spec.selector.app", "edited");
            offerSpec("publishNotReadyAddresses", !live.flag("spec.publishNotReadyAddresses"));
            offerSpec("internalTrafficPolicy",
                      live.text("spec.internalTrafficPolicy") == "Local" ? "Cluster" : "Local");
        }
        if (live.text("spec.sessionAffinity") == "None")
            offerSpec("sessionAffinity", "ClientIP");
        if (type == "NodePort" || type == "LoadBalancer")
            offerSpec("externalTrafficPolicy",
                      live.text("spec.externalTrafficPolicy") == "Local" ? "Cluster" : "Local");
        if (type == "NodePort" || (type == "ClusterIP" && live.text("spec.clusterIP") != "None"))
            offerSpec("type", "LoadBalancer");
        return pick(edits);
    }

    /// An update that is valid but for, perhaps, an immutable field.
    Manifest update(Manifest live)
    {
        const QJsonValue omitted = QJsonValue::Undefined;
        if (live.text("spec.type") == "LoadBalancer") {
            if (m_random.bounded(4) == 0)
                return live.set("spec.type", "NodePort")
                    .remove("spec.loadBalancerClass")
                    .remove("spec.loadBalancerSourceRanges");
            maybe(live, "loadBalancerClass", {omitted, nlbClass, "other/class"});
            if (live.has("spec.healthCheckNodePort"))
                maybe(live, "healthCheckNodePort", {omitted, 30080});
        }
        if (live.text("spec.type") != "ExternalName")
            maybe(live.remove("spec.clusterIPs"), "clusterIP", {omitted, "10.96.0.3"});
        return live;
    }

private:
    template <typename T>
    T pick(const QList<T>& choices)
    {
        return choices[m_random.bounded(int(choices.size()))];
    }

    Manifest& maybe(Manifest& service, const QString& field, const QList<QJsonValue>& choices)
    {
        return m_random.bounded(2) == 0 ? service : service.set("spec." + field, pick(choices));
    }

    void addPorts(Manifest& service, bool withNodePorts)
    {
        const int count = 1 + m_random.bounded(3);
        for (int index = 0; index < count; ++index) {
            const QString port = u"ports[%1]."_s.arg(index);
            service.set("spec." + port + "name", u"p%1"_s.arg(index))
                .set("spec." + port + "port", index < 2 ? 53 : 3306);
            if (index == 1)
                service.set("spec." + port + "protocol", "UDP");
            else
                maybe(service, port + "protocol", {"TCP", ""});
            maybe(service, port + "targetPort", {0, 53, 8080, "named"});
            if (withNodePorts)
                maybe(service, port + "nodePort", {0, 30001 + int(m_seed % 20) * 3 + index});
        }
    }

    quint32 m_seed;
    QRandomGenerator m_random;
};

class ServicePropertyTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    int m_refused = 0;
    int m_accepted = 0;

    sandbox::Reply restore(const Manifest& live)
    {
        const Snapshot snapshot = snapshotFrom(live);
        const ActionRequest request{
            .action = Action::RestoreFields, .target = snapshot.all<Service>("shop")[0]->ref(), .acceptRisk = true};
        const Result<Plan> plan = makePlan(planInputOf(request, snapshot, fixtureTime()));
        const QByteArray patch = QJsonDocument(plan->steps.at(0).write.patch.operations()).toJson();
        return m_sandbox.api().send("PATCH", m_sandbox.api().pathOf(live), patch, "application/json-patch+json");
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::None}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::namespaceNamed("shop")));
    }

    void theDiffAgreesWithTheServer_data()
    {
        QTest::addColumn<quint32>("seed");
        for (quint32 seed = 1; seed <= generatedServices; ++seed)
            QTest::addRow("seed %u", seed) << seed;
    }

    void theDiffAgreesWithTheServer()
    {
        QFETCH(quint32, seed);
        const sandbox::Api& api = m_sandbox.api();
        ServiceGenerator generator(seed);
        const Manifest declared = withKubectlRecord(generator.declare());
        TIDEWATCH_VERIFY_OK(api.create(declared));
        const auto remove = qScopeGuard([&] { QVERIFY(api.remove(declared).ok()); });
        const Manifest created = api.get(declared);
        QCOMPARE(serviceVerdicts(snapshotFrom(created)).join("; "), "");

        const Manifest update = generator.update(created);
        const sandbox::Reply reply = api.send("PUT", api.pathOf(created) + "?dryRun=All", update.bytes());
        const bool predicted = !services::refusedFields(created.map("spec"), update.map("spec")).isEmpty();
        QVERIFY2(reply.ok() != predicted, qPrintable(reply.message() + update.bytes()));
        ++(predicted ? m_refused : m_accepted);

        const ServiceGenerator::Edit edit = generator.edit(created);
        TIDEWATCH_VERIFY_OK(api.withAgent("editor").edit(declared, edit.apply));
        const Manifest edited = api.get(declared);
        QCOMPARE(serviceVerdicts(snapshotFrom(edited)).join("; "), declared.name() + " edited " + edit.path);
        const FieldAtFault field = onlyFinding(Rule::ServiceDrift, snapshotFrom(edited)).fields[0];
        QCOMPARE(field.manager, field.live.isNull() ? "" : "editor");

        TIDEWATCH_VERIFY_OK(restore(edited));
        QCOMPARE(serviceVerdicts(snapshotFrom(api.get(declared))).join("; "), "");
    }

    void bothAnswersWereSeen() { QVERIFY(m_refused >= 20 && m_accepted >= 20); }
};

} // namespace

TIDEWATCH_TEST(ServicePropertyTest)

} // namespace tidewatch::testing

#include "property_test.moc"
