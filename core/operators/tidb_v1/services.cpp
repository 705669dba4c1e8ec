#include "core/operators/tidb_v1/services.h"

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/domain/services/update_question.h"
#include "core/operators/tidb_v1/facts.h"
#include "core/operators/tidb_v1/operator.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tidewatch::tidb_v1 {
namespace {

using services::Baseline;
using services::Field;
using services::Shape;

/// The operator has four ways of updating a Service.
enum class ServiceSync {
    Exact,     ///< TiDB's own: it also writes for a foreign key, and removes it
    Merging,   ///< it also writes for a foreign key, and keeps it
    SpecOnly,  ///< it writes for the spec alone
    Discovery, ///< it also writes for a foreign label, and removes it
};
enum class ServiceRole { Sql, PdClient, Proxy, Headless, Discovery };

struct ServiceRecipe {
    QString suffix;
    std::optional<TidbComponent::Type> component;
    ServiceRole role;
    ServiceSync sync;
    QString usedBy;
    QJsonArray ports;
};

QJsonObject tcpPort(const char* name, int number)
{
    return {{"name", name}, {"port", number}, {"protocol", "TCP"}, {"targetPort", number}};
}

const QList<ServiceRecipe>& serviceRecipes()
{
    using Type = TidbComponent::Type;
    using enum ServiceSync;
    constexpr ServiceRole headless = ServiceRole::Headless;
    static const QJsonArray pdClient{tcpPort("client", 2379)};
    static const QJsonArray pdPeer{tcpPort("tcp-peer-2380", 2380), tcpPort("tcp-peer-2379", 2379)};
    // clang-format off
    static const QList<ServiceRecipe> recipes{
        {"-tso", Type::Tso, ServiceRole::PdClient, Merging, "end-user", pdClient},
        {"-tso-peer", Type::Tso, headless, Merging, "peer", pdPeer},
        {"-scheduling", Type::Scheduling, ServiceRole::PdClient, Merging, "end-user", pdClient},
        {"-scheduling-peer", Type::Scheduling, headless, Merging, "peer", pdPeer},
        {"-pd", Type::Pd, ServiceRole::PdClient, Merging, "end-user", pdClient},
        {"-pd-peer", Type::Pd, headless, Merging, "peer", pdPeer},
        {"-tiproxy", Type::TiProxy, ServiceRole::Proxy, Merging, "end-user",
         {tcpPort("tiproxy-api", 3080), tcpPort("tiproxy-sql", 6000)}},
        {"-tiproxy-peer", Type::TiProxy, headless, Merging, "peer",
         {tcpPort("tiproxy-api", 3080), tcpPort("tiproxy-peer", 3081)}},
        {"-tiflash-peer", Type::TiFlash, headless, Merging, {},
         {tcpPort("tiflash", 3930), tcpPort("proxy", 20170), tcpPort("metrics", 8234), tcpPort("proxy-metrics", 20292)}},
        {"-tikv-peer", Type::TiKv, headless, Merging, "peer", {tcpPort("peer", 20160)}},
        {"-pump", Type::Pump, headless, SpecOnly, {}, {tcpPort("pump", 8250)}},
        {"-tidb-peer", Type::TiDb, headless, SpecOnly, "peer", {tcpPort("status", 10080)}},
        {"-tidb", Type::TiDb, ServiceRole::Sql, Exact, "end-user",
         {tcpPort("mysql-client", 4000), tcpPort("status", 10080)}},
        {"-ticdc-peer", Type::TiCdc, headless, SpecOnly, {}, {tcpPort("ticdc", 8301)}},
        {"-discovery", {}, ServiceRole::Discovery, Discovery, {},
         {tcpPort("discovery", 10261), tcpPort("proxy", 10262)}},
    };
    // clang-format on
    return recipes;
}

/// Null unless the cluster's spec calls for a Service of this name.
const ServiceRecipe* recipeFor(const TidbCluster& cluster, const Service& service)
{
    if (!service.name.startsWith(cluster.name))
        return nullptr;
    const auto* recipe = firstWith(serviceRecipes(), &ServiceRecipe::suffix, service.name.sliced(cluster.name.size()));
    if (!recipe)
        return nullptr;
    if (!recipe->component)
        return cluster.component(TidbComponent::Type::Pd) || cluster.acrossKubernetes ? recipe : nullptr;
    const TidbComponent* component = cluster.component(*recipe->component);
    return component && (recipe->role != ServiceRole::Sql || component->service) ? recipe : nullptr;
}

void copyServiceFields(const QJsonObject& from, QJsonObject& to, std::initializer_list<const char*> names)
{
    for (const char* field : names) {
        const QLatin1StringView name(field);
        if (from.contains(name) && from[name] != QString())
            to[name] = from[name];
    }
}

QJsonArray recipePorts(const ServiceRecipe& recipe, const QJsonObject& block)
{
    const QString chosen = block["portName"_L1].toString();
    if (chosen.isEmpty())
        return recipe.ports;
    QJsonArray ports = recipe.ports;
    QJsonObject first = ports.first().toObject();
    first["name"_L1] = chosen;
    ports[0] = first;
    return ports;
}

QJsonArray sqlServicePorts(const QJsonArray& standard, const QJsonObject& block)
{
    const auto pinned = [&](const QJsonValue& port, QLatin1StringView setting) {
        QJsonObject object = port.toObject();
        if (block[setting].toInt() != 0)
            object["nodePort"_L1] = block[setting];
        return object;
    };
    QJsonObject sql = pinned(standard[0], "mysqlNodePort"_L1);
    copyServiceFields(block, sql, {"port"});
    QJsonArray ports = block["additionalPorts"_L1].toArray();
    ports.prepend(sql);
    if (block["exposeStatus"_L1].toBool(true))
        ports.append(pinned(standard[1], "statusNodePort"_L1));
    return ports;
}

Shape desiredServiceShape(const TidbCluster& cluster, const ServiceRecipe& recipe)
{
    const TidbComponent* component = recipe.component ? cluster.component(*recipe.component) : nullptr;
    const bool configurable = component && (recipe.role == ServiceRole::Sql || recipe.role == ServiceRole::PdClient);
    const QJsonObject block = configurable ? component->service.value_or(QJsonObject()) : QJsonObject();
    const StringMap base{{u"app.kubernetes.io/name"_s, u"tidb-cluster"_s},
                         {u"app.kubernetes.io/managed-by"_s, u"tidb-operator"_s},
                         {u"app.kubernetes.io/instance"_s, cluster.instance()},
                         {u"app.kubernetes.io/component"_s, component ? component->name() : u"discovery"_s}};

    Shape shape{toStringMap(block["labels"_L1]), toStringMap(block["annotations"_L1])};
    shape.labels.insert(base);
    if (!recipe.usedBy.isEmpty())
        shape.labels.insert(u"app.kubernetes.io/used-by"_s, recipe.usedBy);

    StringMap selector = component ? StringMap() : cluster.discoveryLabels;
    selector.insert(base);
    QJsonObject& spec = shape.spec;
    spec["selector"_L1] = toJsonObject(selector);
    spec["ports"_L1] = recipePorts(recipe, block);
    if (cluster.preferIpv6)
        spec["ipFamilyPolicy"_L1] = "PreferDualStack";

    switch (recipe.role) {
    case ServiceRole::Sql:
        spec["ports"_L1] = sqlServicePorts(recipePorts(recipe, block), block);
        copyServiceFields(block, spec, {"type", "clusterIP", "externalTrafficPolicy"});
        if (block["type"_L1] == "LoadBalancer"_L1)
            copyServiceFields(block, spec, {"loadBalancerIP", "loadBalancerSourceRanges", "loadBalancerClass"});
        break;
    case ServiceRole::PdClient:
        spec["type"_L1] = cluster.legacyPdServiceType.isEmpty() ? u"ClusterIP"_s : cluster.legacyPdServiceType;
        copyServiceFields(block, spec, {"type", "clusterIP", "loadBalancerIP"});
        break;
    case ServiceRole::Proxy:
        spec["type"_L1] = "NodePort";
        spec["publishNotReadyAddresses"_L1] = true;
        break;
    case ServiceRole::Headless:
        spec["clusterIP"_L1] = "None";
        spec["publishNotReadyAddresses"_L1] = true;
        break;
    case ServiceRole::Discovery: spec["type"_L1] = "ClusterIP"; break;
    }
    return shape;
}

/// The operator copies these into its own spec before it compares, so a new load balancer always gets one update.
QJsonObject withLiveNodePorts(QJsonObject spec, const QJsonObject& live)
{
    copyServiceFields(live, spec, {"healthCheckNodePort"});
    if (spec.value("type"_L1) != "LoadBalancer"_L1 && spec.value("type"_L1) != "NodePort"_L1)
        return spec;
    const services::Fields allocated = services::fieldsOf({.spec = live});
    QJsonArray ports;
    for (const QJsonValue entry : spec.value("ports"_L1).toArray()) {
        QJsonObject port = entry.toObject();
        if (port.value("nodePort"_L1).toInt() == 0)
            port.insert("nodePort"_L1, services::valueOf(allocated, Field::ofPort(port, u"nodePort"_s)));
        ports.append(port);
    }
    spec["ports"_L1] = ports;
    return spec;
}

void readLastAppliedSpec(Baseline& baseline, const Service& service)
{
    if (!service.annotations.contains(lastAppliedKey))
        return;
    const QJsonDocument document = QJsonDocument::fromJson(service.annotations.value(lastAppliedKey).toUtf8());
    if (document.isObject())
        baseline.lastApplied = Shape{.spec = document.object()};
    else
        baseline.notes << u"Annotation %1 is not a JSON object, which fails the operator's sync. Remove it, and the "
                          "operator writes a new one."_s.arg(lastAppliedKey);
}

void settleLoadBalancerClass(Baseline& baseline, const Snapshot& snapshot, const TidbCluster& cluster)
{
    const QString name = u"loadBalancerClass"_s;
    if (!baseline.desired.spec.contains(name) || (baseline.lastApplied && baseline.lastApplied->spec.contains(name)))
        return;
    const std::optional<bool> known = knowsLoadBalancerClass(snapshot, cluster);
    if (!known) {
        baseline.unproven = Field{Field::Group::Spec, name};
    } else if (!*known) {
        baseline.desired.spec.remove(name);
        baseline.notes << u"%1 sets spec.tidb.service.%2, which an operator before 1.6.1 ignores."_s.arg(baseline.title,
                                                                                                         name);
    }
}

/// The operator compares its spec with the annotation, never with the live spec.
void predictServiceWrite(Baseline& baseline, ServiceSync sync, const Service& service, const QJsonObject& liveSpec)
{
    using KeyRule = Baseline::KeyRule;
    Shape& desired = baseline.desired;
    const bool exact = sync == ServiceSync::Exact;
    Shape sent{service.labels, service.annotations, exact ? withLiveNodePorts(desired.spec, liveSpec) : desired.spec};
    sent.annotations.remove(lastAppliedKey);

    const bool keysDiffer = (sync != ServiceSync::SpecOnly && sent.labels != desired.labels)
        || ((exact || sync == ServiceSync::Merging) && sent.annotations != desired.annotations);
    baseline.behind = !baseline.lastApplied;
    baseline.writeDue = !baseline.lastApplied || !services::sameSpec(sent.spec, baseline.lastApplied->spec)
        || keysDiffer || !service.controller();

    if (sync == ServiceSync::SpecOnly)
        baseline.labelRule = baseline.annotationRule = KeyRule::CreatesOnly;
    if (exact || sync == ServiceSync::Discovery) {
        baseline.labelRule = KeyRule::Replaces;
        sent.labels = desired.labels;
    }
    if (exact) {
        baseline.annotationRule = KeyRule::Replaces;
        sent.annotations = {};
    }
    sent.annotations.insert(desired.annotations);
    sent.annotations.insert(lastAppliedKey, QString::fromUtf8(toCompactJson(sent.spec)));

    // A declared address counts at creation only.
    if (sync != ServiceSync::SpecOnly) {
        sent.spec.insert("clusterIP"_L1, liveSpec["clusterIP"_L1]);
        if (desired.spec.value("clusterIP"_L1) != liveSpec["clusterIP"_L1])
            desired.spec.remove("clusterIP"_L1);
    }
    baseline.update = sent;
}

QString whyServiceSyncRests(const TidbCluster& cluster, const TidbComponent* component)
{
    if (cluster.deleting)
        return u"TidbCluster %1 is being deleted"_s.arg(cluster.name);
    if (component && cluster.paused)
        return u"TidbCluster %1 is paused"_s.arg(cluster.name);
    if (component && (component->suspended || component->phase == TidbComponent::Phase::Suspend))
        return u"%1 is suspended"_s.arg(component->title());
    return {};
}

Baseline serviceBaselineFrom(const Snapshot& snapshot, const TidbCluster& cluster, const ServiceRecipe& recipe,
                             const Service& service, const QJsonObject& liveSpec)
{
    Baseline baseline{.source = Baseline::Source::Operator,
                      .title = "TidbCluster " + cluster.name,
                      .owner = cluster.ref(),
                      .desired = desiredServiceShape(cluster, recipe),
                      .specRule = Baseline::SpecRule::Replaces,
                      .managers = {u"tidb-controller-manager"_s},
                      .idle = whyServiceSyncRests(cluster, componentOf(cluster, service)),
                      .recordKey = lastAppliedKey,
                      // A load balancer's class depends on the operator's version too.
                      .restsOnOwnerAlone = service.controller() && service.type != Service::Type::LoadBalancer};
    readLastAppliedSpec(baseline, service);
    // These ports are compiled into the operator, so its own record beats our table of the usual builds.
    if (baseline.lastApplied && recipe.role != ServiceRole::Sql && recipe.role != ServiceRole::PdClient)
        copyServiceFields(baseline.lastApplied->spec, baseline.desired.spec, {"ports"});
    settleLoadBalancerClass(baseline, snapshot, cluster);
    predictServiceWrite(baseline, recipe.sync, service, liveSpec);
    return baseline;
}

/// What can be said of the update that the operator is trying to make.
struct DueUpdate {
    std::optional<Field> refused;
    bool doubtful = false; ///< it may fail for a reason that cannot be seen from here
};

DueUpdate judgeDueUpdate(const Snapshot& snapshot, const TidbCluster& cluster, const Service& service)
{
    const ServiceRecipe* recipe = recipeFor(cluster, service);
    if (!recipe || clusterOf(snapshot, service) != &cluster)
        return {};
    const Shape live = Shape::of(services::jsonOf(service));
    const Baseline baseline = serviceBaselineFrom(snapshot, cluster, *recipe, service, live.spec);
    if (!baseline.writeDue || !baseline.idle.isEmpty())
        return {};
    const Shape sent = baseline.nextWrite(live);
    if (const QList<Field> refused = services::refusedFields(live.spec, sent.spec); !refused.isEmpty()) {
        const auto answer = services::UpdateQuestion(service, live.spec, sent.spec).answerIn(snapshot);
        if (!answer || answer->kind != services::UpdateAnswer::Kind::Accepted)
            return {.refused = refused.first()};
    }
    const QList<services::WantedNodePort> ports = services::wantedNodePorts(snapshot, service, sent);
    for (const services::WantedNodePort& port : ports) {
        if (port.holder)
            return {.refused = port.field};
    }
    // The port's holder may be in a namespace that is not read, and the operator may be too old to know a field.
    const bool damagedRecord = !baseline.lastApplied && service.annotations.contains(lastAppliedKey);
    return {.doubtful = !ports.isEmpty() || damagedRecord || baseline.unproven.has_value()};
}

/// A quick test that spares nearly every Service the comparison.
bool couldBeRefused(const TidbComponent& component, const Service& service)
{
    const QJsonObject block = component.service.value_or(QJsonObject());
    const auto isNew
        = [&](const QJsonValue& port) { return port.toInt() != 0 && !service.nodePorts.contains(port.toInt()); };
    if (isNew(block["mysqlNodePort"_L1]) || isNew(block["statusNodePort"_L1]) || block.contains("additionalPorts"_L1))
        return true;
    return service.type == Service::Type::LoadBalancer
        && (block.contains("loadBalancerClass"_L1) || service.json.unpacked().contains("\"loadBalancerClass\""));
}

} // namespace

const TidbCluster* clusterOf(const Snapshot& snapshot, const Service& service)
{
    if (const OwnerRef* owner = service.controller()) {
        const TidbCluster* cluster = snapshot.find<TidbCluster>(service.ns, owner->name);
        return cluster && cluster->uid == owner->uid ? cluster : nullptr;
    }
    const QLatin1StringView suffix("-tidb");
    if (!service.name.endsWith(suffix))
        return nullptr;
    const TidbCluster* cluster = snapshot.find<TidbCluster>(service.ns, service.name.chopped(suffix.size()));
    return cluster && recipeFor(*cluster, service) ? cluster : nullptr;
}

const TidbComponent* componentOf(const TidbCluster& cluster, const Service& service)
{
    const ServiceRecipe* recipe = recipeFor(cluster, service);
    return recipe && recipe->component ? cluster.component(*recipe->component) : nullptr;
}

bool isTidbService(const TidbCluster& cluster, const Service& service)
{
    return service.name == cluster.name + "-tidb";
}

std::optional<bool> knowsLoadBalancerClass(const Snapshot& snapshot, const TidbCluster& cluster)
{
    const std::optional<QVersionNumber> version = installationOf(snapshot, cluster).version;
    return version ? std::optional(*version >= QVersionNumber(1, 6, 1)) : std::nullopt;
}

bool mayStopSync(const Snapshot& snapshot, const TidbCluster& cluster, const Service& service)
{
    const DueUpdate update = judgeDueUpdate(snapshot, cluster, service);
    return update.refused || update.doubtful;
}

std::optional<SyncBlock> blockedSync(const Snapshot& snapshot, const TidbCluster& cluster)
{
    for (const ServiceRecipe& recipe : serviceRecipes()) {
        if (!recipe.component || (recipe.role != ServiceRole::Sql && recipe.role != ServiceRole::PdClient))
            continue;
        const TidbComponent* component = cluster.component(*recipe.component);
        const Service* service = component ? snapshot.find<Service>(cluster.ns, cluster.name + recipe.suffix) : nullptr;
        if (!service || !couldBeRefused(*component, *service))
            continue;
        if (const std::optional<Field> field = judgeDueUpdate(snapshot, cluster, *service).refused)
            return SyncBlock{service->ref(), field->path(), component->type};
    }
    return std::nullopt;
}

std::shared_ptr<services::Baseline> TidbV1Operator::serviceBaseline(const Snapshot& snapshot, const Service& service,
                                                                    const QJsonObject& liveSpec) const
{
    const TidbCluster* cluster = clusterOf(snapshot, service);
    const ServiceRecipe* recipe = cluster ? recipeFor(*cluster, service) : nullptr;
    if (!recipe)
        return nullptr;
    return std::make_shared<services::Baseline>(serviceBaselineFrom(snapshot, *cluster, *recipe, service, liveSpec));
}

} // namespace tidewatch::tidb_v1
