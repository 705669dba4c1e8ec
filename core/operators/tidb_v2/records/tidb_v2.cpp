#include "core/operators/tidb_v2/records/tidb_v2.h"

#include "core/operators/common/pd_config.h"

namespace tidewatch {
namespace {

/// `member` is an instance's spec, or that of a group's template.
void decodeTidbV2Part(const JsonView& json, const JsonView& member, TidbV2Part& part)
{
    const JsonView status = json["status"];
    part.cluster = json["spec"]["cluster"]["name"].text();
    part.version = member["version"].text();
    part.volumes = member["volumes"].map([](const JsonView& volume) {
        return TidbV2Part::Storage{volume["name"].text(), volume["storage"].quantity(), volume["storage"].toValue()};
    });
    part.observedGeneration = status["observedGeneration"].integer();
    part.currentRevision = status["currentRevision"].text();
    part.updateRevision = status["updateRevision"].text();
    part.conditions = decodeConditions(status["conditions"]);
}

QString tidbV2Paths()
{
    return "spec.cluster spec.featureGates.name"
        + under("spec spec.template.spec", "version mode volumes.name volumes.storage")
        + under("status", "currentRevision updateRevision version id state");
}

} // namespace

KindInfo TidbV2Cluster::describe()
{
    return {.recorded = tidbV2Paths(),
            .topics = {Topic::Health, Topic::Claims},
            .isDatabase = true,
            .hasRestlessStatus = true,
            .keepsJson = true};
}

std::shared_ptr<Object> TidbV2Cluster::decode(const JsonView& json)
{
    const JsonView spec = json["spec"];
    auto cluster = std::make_shared<TidbV2Cluster>();
    cluster->id = json["status"]["id"].text();
    cluster->tls = spec["tlsCluster"]["enabled"].boolean();
    cluster->paused = spec["paused"].boolean();
    cluster->suspended = spec["suspendAction"]["suspendCompute"].boolean();
    cluster->featureGates = spec["featureGates"].map([](const JsonView& gate) { return gate["name"].text(); });
    cluster->specWritten = lastSpecWrite(json);
    return cluster;
}

QString TidbV2Part::component() const
{
    const QString name = resource->apiKind.toLower();
    constexpr QLatin1StringView suffix("group");
    return name.endsWith(suffix) ? name.chopped(suffix.size()) : name;
}

KindInfo TidbV2Group::describe()
{
    return {.recorded = tidbV2Paths(),
            .excerpt = excerptOfPdConfig,
            .topics = {Topic::Health, Topic::Services, Topic::Sizes},
            .hasRestlessStatus = true,
            .keepsJson = true};
}

std::shared_ptr<Object> TidbV2Group::decode(const JsonView& json)
{
    const JsonView member = json["spec"]["template"]["spec"];
    const JsonView status = json["status"];
    auto group = std::make_shared<TidbV2Group>();
    decodeTidbV2Part(json, member, *group);
    group->replicas = json["spec"]["replicas"].count();
    group->maxReplicas = decodeMaxReplicas(member["config"]);
    group->specWritten = lastSpecWrite(json);
    group->volumesOwner = findFieldOwner(json, {"spec", "template", "spec", "volumes"});
    for (const JsonView::Member& port : member["server"]["ports"].members()) {
        if (const JsonView number = port.value["port"])
            group->ports.insert(port.key(), number.count());
    }
    group->microservices = member["mode"].utf8() == "ms";
    group->existingReplicas = status["replicas"].count();
    group->readyReplicas = status["readyReplicas"].count();
    group->updatedReplicas = status["updatedReplicas"].count();
    group->runningVersion = status["version"].text();
    return group;
}

KindInfo TidbV2Instance::describe()
{
    return {.recorded = tidbV2Paths(), .topics = {Topic::Health, Topic::Claims}, .hasRestlessStatus = true};
}

std::shared_ptr<Object> TidbV2Instance::decode(const JsonView& json)
{
    const JsonView status = json["status"];
    auto instance = std::make_shared<TidbV2Instance>();
    decodeTidbV2Part(json, json["spec"], *instance);
    instance->offline = json["spec"]["offline"].boolean();
    instance->id = status["id"].text();
    instance->storeState = status["state"].text();
    instance->leader = status["isLeader"].boolean();
    return instance;
}

} // namespace tidewatch
