#include "core/operators/tidb_v1/records/tidb_cluster.h"

#include "core/base/lists.h"
#include "core/base/names.h"
#include "core/operators/common/pd_config.h"

#include <QHashFunctions>

namespace tidewatch {
namespace {

using ComponentType = TidbComponent::Type;

constexpr Named<ComponentType> tidbComponentNames[] = {
    {ComponentType::Tso, "tso"},         {ComponentType::Scheduling, "scheduling"},
    {ComponentType::Pd, "pd"},           {ComponentType::TiProxy, "tiproxy"},
    {ComponentType::TiFlash, "tiflash"}, {ComponentType::TiKv, "tikv"},
    {ComponentType::Pump, "pump"},       {ComponentType::TiDb, "tidb"},
    {ComponentType::TiCdc, "ticdc"},
};

/// One component's place in the document.
struct ComponentJson {
    JsonView cluster;
    JsonView spec;
    JsonView status;
    std::string_view specKey;
    QString pointer;
};

QString podOfHost(const QString& host)
{
    return host.section(u':', 0, 0).section(u'.', 0, 0);
}

QList<TidbComponent::Member> decodeStores(const JsonView& stores)
{
    QList<TidbComponent::Member> members;
    for (const JsonView::Member& entry : stores.members()) {
        const JsonView store = entry.value;
        members.append({.id = store["id"].text().isEmpty() ? entry.key() : store["id"].text(),
                        .pod = podOfHost(store["podName"].text()),
                        .healthy = store["state"].utf8() == "Up",
                        .state = store["state"].text(),
                        .since = store["lastTransitionTime"].time(),
                        .leaderCount = store["leaderCount"].count()});
    }
    return members;
}

QList<TidbComponent::Member> decodeNamedMembers(const JsonView& named, std::string_view leader)
{
    QList<TidbComponent::Member> members;
    for (const JsonView::Member& entry : named.members()) {
        members.append({.id = entry.value["id"].text(),
                        .pod = podOfHost(entry.key()),
                        .healthy = entry.value["health"].boolean(),
                        .since = entry.value["lastTransitionTime"].time(),
                        .leader = entry.utf8 == leader});
    }
    return members;
}

void decodeTidbMembers(const JsonView& status, TidbComponent& component)
{
    switch (component.type) {
    case ComponentType::TiKv:
    case ComponentType::TiFlash:
        component.members = decodeStores(status["stores"]);
        component.peers = decodeStores(status["peerStores"]);
        component.tombstones = decodeStores(status["tombstoneStores"]);
        break;
    case ComponentType::Pd:
    case ComponentType::TiDb:
    case ComponentType::TiProxy:
        component.members = decodeNamedMembers(status["members"], status["leader"]["name"].utf8());
        component.peers = decodeNamedMembers(status["peerMembers"], status["leader"]["name"].utf8());
        break;
    case ComponentType::TiCdc:
        for (const JsonView::Member& entry : status["captures"].members()) {
            const JsonView capture = entry.value;
            component.members.append({.id = capture["id"].text(),
                                      .pod = podOfHost(capture["podName"] ? capture["podName"].text() : entry.key()),
                                      .healthy = capture["ready"].boolean(),
                                      .leader = capture["isOwner"].boolean()});
        }
        break;
    case ComponentType::Pump:
        component.members = status["members"].map([](const JsonView& pump) {
            return TidbComponent::Member{.id = pump["nodeId"].text(),
                                         .pod = podOfHost(pump["host"].text()),
                                         .healthy = pump["state"].utf8() == "online",
                                         .state = pump["state"].text()};
        });
        break;
    case ComponentType::Tso:
    case ComponentType::Scheduling:
        // These are listed by URL, and only while they are registered with PD.
        for (const QString& url : status["members"].texts())
            component.members.append({.pod = podOfHost(url.section("//", -1)), .healthy = true});
        break;
    }
}

void decodeTidbStatus(const JsonView& status, TidbComponent& component)
{
    using Phase = TidbComponent::Phase;
    static constexpr Named<Phase> phases[] = {{Phase::Unset, ""},
                                              {Phase::Normal, "Normal"},
                                              {Phase::Scale, "Scale"},
                                              {Phase::Upgrade, "Upgrade"},
                                              {Phase::Suspend, "Suspend"}};
    component.hasStatus = status.size() > 0;
    component.phase = valueIn(phases, status["phase"].text()).value_or(Phase::Unknown);
    component.synced = status["synced"].boolean();
    component.podsSeen = status["statefulSet"]["replicas"].count();
    component.replacingVolumes = status["volReplaceInProgress"].boolean();
    component.evictingLeaders = status["evictLeader"].textMap().keys();
    component.failoverUid = status["failoverUID"].text();
    decodeTidbMembers(status, component);
    for (const JsonView::Member& entry : status[component.hasStores() ? "failureStores" : "failureMembers"].members()) {
        const JsonView failure = entry.value;
        component.failures.append({.id = failure[component.hasStores() ? "storeID" : "memberID"].text(),
                                   .pod = podOfHost(failure["podName"] ? failure["podName"].text() : entry.key()),
                                   .memberDeleted = failure["memberDeleted"].boolean(),
                                   .since = failure["createdAt"].time()});
    }
}

void decodeTidbStorage(const ComponentJson& json, TidbComponent& component)
{
    const auto add = [&](const QString& claimTemplate, const JsonView& size, const QString& pointer,
                         const std::vector<std::string_view>& ownedPath, const JsonView& storageClass) {
        component.storage.append({claimTemplate, size.quantity(), json.pointer + pointer, size.toValue(),
                                  findFieldOwner(json.cluster, ownedPath), storageClass.text()});
    };
    if (component.type == ComponentType::Pd || component.type == ComponentType::TiKv
        || component.type == ComponentType::Pump) {
        add(component.type == ComponentType::Pump ? u"data"_s : component.name(), json.spec["requests"]["storage"],
            u"/requests/storage"_s, {"spec", json.specKey, "requests", "storage"}, json.spec["storageClassName"]);
    }
    for (int index = 0; const JsonView& claim : json.spec["storageClaims"].items()) {
        add(u"data%1"_s.arg(index), claim["resources"]["requests"]["storage"],
            u"/storageClaims/%1/resources/requests/storage"_s.arg(index), {"spec", json.specKey, "storageClaims"},
            claim["storageClassName"]);
        ++index;
    }
    // Those so far hold the data.
    for (TidbComponent::Storage& storage : component.storage)
        storage.limit = component.hasStores() ? json.spec["limits"]["storage"].quantity() : std::nullopt;
    for (int index = 0; const JsonView& volume : json.spec["storageVolumes"].items()) {
        add(component.name() + u'-' + volume["name"].text(), volume["storageSize"],
            u"/storageVolumes/%1/storageSize"_s.arg(index), {"spec", json.specKey, "storageVolumes"},
            (volume["storageClassName"] ? volume : json.spec)["storageClassName"]);
        ++index;
    }
}

/// `baseImage` wins over `image`, and has a default as soon as there is a version.
QString decodeTidbImage(const JsonView& spec, const TidbComponent& component)
{
    QString base = spec["baseImage"].text();
    if (component.version.isEmpty())
        return base.isEmpty() ? spec["image"].text() : base;
    if (base.isEmpty()) {
        const QString program = component.type == ComponentType::Pump ? u"tidb-binlog"_s : component.name();
        base = "pingcap/" + (component.type < ComponentType::Pd ? u"pd"_s : program);
    }
    return base + u':' + component.version;
}

TidbComponent decodeTidbComponent(ComponentType type, const ComponentJson& json)
{
    const auto inherited
        = [&](std::string_view key) { return json.spec[key] ? json.spec[key] : json.cluster["spec"][key]; };
    TidbComponent component{.type = type};
    component.replicas = json.spec["replicas"].count();
    component.version = inherited("version").text();
    component.image = decodeTidbImage(json.spec, component);
    component.resources = decodeComputeResources(json.spec);
    component.suspended = inherited("suspendAction")["suspendStatefulSet"].boolean();
    component.updatesOnDelete = inherited("statefulSetUpdateStrategy").utf8() == "OnDelete";
    component.evictLeaderTimeout = parseDuration(json.spec["evictLeaderTimeout"].text()).value_or(1500min);
    component.maxFailoverCount = json.spec["maxFailoverCount"].count(3);
    component.recoversAlways = json.spec["recoverFailover"].boolean();
    component.recoverByUid = json.spec["failover"]["recoverByUID"].text();
    component.spareReplicas = json.spec["spareVolReplaceReplicas"].count(1);
    if (const JsonView service = json.spec["service"])
        component.service = service.toValue().toObject();
    component.deleteSlots = parseDeleteSlots(
        json.cluster["metadata"]["annotations"][component.name().toStdString() + ".tidb.pingcap.com/delete-slots"]
            .text());
    for (const JsonView& volume : json.spec["additionalVolumes"].items()) {
        if (const JsonView claim = volume["persistentVolumeClaim"])
            component.namedClaims.append(claim["claimName"].text());
    }
    decodeTidbStorage(json, component);
    decodeTidbStatus(json.status, component);
    return component;
}

QList<TidbComponent> decodeTidbComponents(const JsonView& json)
{
    QList<TidbComponent> components;
    if (json["spec"]["pd"]["mode"].utf8() == "ms") {
        for (int index = 0; const JsonView& spec : json["spec"]["pdms"].items()) {
            const auto type = parseTidbComponent(spec["name"].text());
            if (type && *type < ComponentType::Pd)
                components.append(decodeTidbComponent(
                    *type,
                    {json, spec, json["status"]["pdms"][spec["name"].utf8()], "pdms", u"/spec/pdms/%1"_s.arg(index)}));
            ++index;
        }
    }
    for (const auto& [type, key] : tidbComponentNames) {
        if (const JsonView spec = json["spec"][key])
            components.append(decodeTidbComponent(type, {json, spec, json["status"][key], key, u"/spec/"_s + key}));
    }
    components.squeeze();
    return components;
}

} // namespace

std::optional<TidbComponent::Type> parseTidbComponent(QStringView name)
{
    return valueIn(tidbComponentNames, name);
}

QString TidbComponent::name() const
{
    return nameIn(tidbComponentNames, type);
}

QString TidbComponent::title() const
{
    static constexpr Named<Type> titles[] = {{Type::Tso, "TSO"},         {Type::Scheduling, "Scheduling"},
                                             {Type::Pd, "PD"},           {Type::TiProxy, "TiProxy"},
                                             {Type::TiFlash, "TiFlash"}, {Type::TiKv, "TiKV"},
                                             {Type::Pump, "Pump"},       {Type::TiDb, "TiDB"},
                                             {Type::TiCdc, "TiCDC"}};
    return nameIn(titles, type);
}

QStringList TidbComponent::claimsOf(const QString& pod) const
{
    return textsOf(storage, [&pod](const Storage& one) -> QString { return one.claimTemplate + u'-' + pod; });
}

const TidbComponent* TidbCluster::component(TidbComponent::Type type) const
{
    return firstWith(components, &TidbComponent::type, type);
}

QString TidbCluster::podName(const TidbComponent& component, int ordinal) const
{
    return statefulSetName(component) + u'-' + QString::number(ordinal);
}

KindInfo TidbCluster::describe()
{
    const QString recorded
        = "status spec.version spec.pvReclaimPolicy spec.cluster spec.services spec.labels spec.discovery.labels "
          "spec.pd.mode spec.pdms.name spec.statefulSetUpdateStrategy"
        + under(
              under("spec", "pd pdms tikv tidb tiflash tiproxy ticdc pump"),
              "image baseImage limits storageClassName storageClaims.storageClassName storageVolumes.storageClassName "
              "version service requests storageClaims.resources storageVolumes.name storageVolumes.storageSize "
              "additionalVolumes.persistentVolumeClaim statefulSetUpdateStrategy evictLeaderTimeout failover");
    return {.recorded = recorded,
            .excerpt = excerptOfPdConfig,
            .topics = {Topic::Health, Topic::Services, Topic::Claims, Topic::Sizes},
            .isDatabase = true,
            .hasRestlessStatus = true,
            .keepsJson = true};
}

std::shared_ptr<Object> TidbCluster::decode(const JsonView& json)
{
    const JsonView spec = json["spec"];
    auto cluster = std::make_shared<TidbCluster>();
    cluster->version = spec["version"].text();
    cluster->clusterId = json["status"]["clusterID"].text();
    cluster->maxReplicas = decodeMaxReplicas(spec["pd"]["config"]);
    cluster->tls = spec["tlsCluster"]["enabled"].boolean();
    cluster->paused = spec["paused"].boolean();
    cluster->recoveryMode = spec["recoveryMode"].boolean();
    cluster->enablePvcReplace = spec["enablePVCReplace"].boolean();
    cluster->enablePvReclaim = spec["enablePVReclaim"].boolean();
    if (const JsonView policy = spec["pvReclaimPolicy"])
        cluster->pvReclaimPolicy = decodeReclaimPolicy(policy);
    cluster->preferIpv6 = spec["preferIPv6"].boolean();
    cluster->acrossKubernetes = spec["acrossK8s"].boolean();
    if (const JsonView joined = spec["cluster"]; !joined["name"].utf8().empty()) {
        const JsonView ns = joined["namespace"].utf8().empty() ? json["metadata"]["namespace"] : joined["namespace"];
        cluster->joins = ObjectRef{
            .kind = u"TidbCluster"_s, .ns = ns.text(), .name = joined["name"].text(), .group = u"pingcap.com"_s};
    }
    for (const JsonView& service : spec["services"].items()) {
        if (service["name"].utf8() == "pd")
            cluster->legacyPdServiceType = service["type"].text();
    }
    cluster->discoveryLabels = spec["labels"].textMap();
    cluster->discoveryLabels.insert(spec["discovery"]["labels"].textMap());
    // With no status subresource, each status that the operator writes renews its entry.
    cluster->specWritten = lastSpecWrite(json, "tidb-controller-manager");
    cluster->specDigest = qHash(spec.toBytes());
    cluster->components = decodeTidbComponents(json);
    cluster->conditions = decodeConditions(json["status"]["conditions"]);
    return cluster;
}

} // namespace tidewatch
