#include "core/operators/kubeblocks/records/kubeblocks.h"

#include "core/base/names.h"

#include <algorithm>

namespace tidewatch {
namespace {

using KubeBlocksPhase = KubeBlocksComponent::Phase;
using OperationPhase = KubeBlocksOperation::Phase;

constexpr Named<KubeBlocksPhase> kubeBlocksPhases[] = {
    {KubeBlocksPhase::Unset, ""},
    {KubeBlocksPhase::Creating, "Creating"},
    {KubeBlocksPhase::Starting, "Starting"},
    {KubeBlocksPhase::Running, "Running"},
    {KubeBlocksPhase::Updating, "Updating"},
    {KubeBlocksPhase::Stopping, "Stopping"},
    {KubeBlocksPhase::Stopped, "Stopped"},
    {KubeBlocksPhase::Deleting, "Deleting"},
    {KubeBlocksPhase::Failed, "Failed"},
    {KubeBlocksPhase::Abnormal, "Abnormal"},
    {KubeBlocksPhase::Unknown, "Unknown"},
};

constexpr Named<OperationPhase> operationPhases[] = {
    {OperationPhase::Pending, "Pending"}, {OperationPhase::Creating, "Creating"},
    {OperationPhase::Running, "Running"}, {OperationPhase::Cancelling, "Cancelling"},
    {OperationPhase::Succeed, "Succeed"}, {OperationPhase::Cancelled, "Cancelled"},
    {OperationPhase::Failed, "Failed"},   {OperationPhase::Aborted, "Aborted"},
    {OperationPhase::Unknown, "Unknown"},
};

KubeBlocksPhase decodeKubeBlocksPhase(const JsonView& phase)
{
    return valueIn(kubeBlocksPhases, phase.text()).value_or(KubeBlocksPhase::Unknown);
}

/// For a field that was renamed between releases.
QString eitherText(const JsonView& json, std::string_view newer, std::string_view older)
{
    return (json[newer].utf8().empty() ? json[older] : json[newer]).text();
}

/// Sorted. A range may be far wider than the replicas that are taken from its start, so it is cut to `needed`.
QList<int> decodeOrdinals(const JsonView& json, qint64 needed)
{
    QList<int> ordinals = json["discrete"].map([](const JsonView& ordinal) { return ordinal.count(); });
    for (const JsonView& range : json["ranges"].items()) {
        const qint64 width = qint64(range["end"].count()) - range["start"].count() + 1;
        ordinals += lowestOrdinals(int(std::clamp<qint64>(std::min(width, needed), 0, std::numeric_limits<int>::max())),
                                   {}, range["start"].count());
    }
    std::ranges::sort(ordinals);
    ordinals.erase(std::unique(ordinals.begin(), ordinals.end()), ordinals.end());
    return ordinals;
}

QList<KubeBlocksComponent::InstanceTemplate> decodeInstanceTemplates(const JsonView& spec)
{
    return spec["instances"].map([&](const JsonView& json) {
        const int replicas = json["replicas"].count(1);
        return KubeBlocksComponent::InstanceTemplate{
            .name = json["name"].text(),
            .replicas = replicas,
            .ordinals = decodeOrdinals(json["ordinals"], replicas + spec["offlineInstances"].size()),
            .claimTemplates = json["volumeClaimTemplates"].map(decodeClaimTemplate)};
    });
}

KubeBlocksComponent decodeKubeBlocksComponent(const QString& name, const QString& pointer, const JsonView& spec,
                                              const JsonView& status)
{
    KubeBlocksComponent component{.name = name,
                                  .claimTemplatesPointer = pointer + "/volumeClaimTemplates",
                                  .instanceTemplatesPointer = pointer + "/instances"};
    component.legacyDefinition = spec["componentDef"].utf8().empty() && !spec["componentDefRef"].utf8().empty();
    component.flatOrdinals = spec["flatInstanceOrdinal"].boolean();
    component.serviceVersion = spec["serviceVersion"].text();
    component.replicas = spec["replicas"].count(1);
    component.stop = spec["stop"].boolean();
    component.retainsScaledClaims = spec["persistentVolumeClaimRetentionPolicy"]["whenScaled"].utf8() == "Retain";
    component.claimTemplates = spec["volumeClaimTemplates"].map(decodeClaimTemplate);
    component.instanceTemplates = decodeInstanceTemplates(spec);
    component.offlineInstances = spec["offlineInstances"].texts();
    component.services = spec["services"].map([](const JsonView& service) {
        return KubeBlocksComponent::DeclaredService{service["name"].text(), service["serviceType"].text(),
                                                    service["annotations"].textMap()};
    });

    component.phase = decodeKubeBlocksPhase(status["phase"]);
    component.message = status["message"].textMap().values().join("; ");
    for (const JsonView& member : status["membersStatus"].items()) {
        if (member["role"]["isLeader"].boolean())
            component.leaderPod = member["podName"].text();
    }
    return component;
}

/// Each field that a shard template has replaces the sharding's whole.
KubeBlocksComponent decodeShardTemplate(const KubeBlocksComponent& sharding, const QString& pointer,
                                        const JsonView& json)
{
    const KubeBlocksComponent own = decodeKubeBlocksComponent(sharding.name, pointer, json, {});
    KubeBlocksComponent merged = sharding;
    merged.shardTemplates.clear();
    merged.shardTemplate = json["name"].text();
    merged.replicas = json["replicas"].count(sharding.replicas);
    merged.flatOrdinals = json["flatInstanceOrdinal"].boolean(sharding.flatOrdinals);
    if (json["volumeClaimTemplates"]) {
        merged.claimTemplates = own.claimTemplates;
        merged.claimTemplatesPointer = own.claimTemplatesPointer;
    }
    if (json["instances"]) {
        merged.instanceTemplates = own.instanceTemplates;
        merged.instanceTemplatesPointer = own.instanceTemplatesPointer;
    }
    return merged;
}

QList<KubeBlocksComponent> decodeKubeBlocksComponents(const JsonView& spec, const JsonView& status)
{
    QList<KubeBlocksComponent> components;
    for (const JsonView& json : spec["componentSpecs"].items()) {
        components.append(decodeKubeBlocksComponent(json["name"].text(),
                                                    u"/spec/componentSpecs/%1"_s.arg(components.size()), json,
                                                    status["components"][json["name"].utf8()]));
    }
    for (const char* key : {"shardings", "shardingSpecs"}) {
        const QList<JsonView> shardings = spec[key].items();
        for (qsizetype index = 0; index < shardings.size(); ++index) {
            const JsonView json = shardings[index];
            const QString pointer = u"/spec/%1/%2"_s.arg(QLatin1StringView(key)).arg(index);
            components.append(decodeKubeBlocksComponent(json["name"].text(), pointer + "/template", json["template"],
                                                        status["shardings"][json["name"].utf8()]));
            KubeBlocksComponent& sharding = components.last();
            sharding.shards = json["shards"].count();
            for (const JsonView& variant : json["shardTemplates"].items()) {
                const QString place = pointer + "/shardTemplates/" + QString::number(sharding.shardTemplates.size());
                sharding.shardTemplates.push_back(decodeShardTemplate(sharding, place, variant));
            }
        }
    }
    return components;
}

/// Each type of operation lists its components under a key of its own.
QStringList componentsNamedIn(const JsonView& spec)
{
    QStringList names;
    for (const JsonView::Member& field : spec.members()) {
        for (const JsonView& item : field.value.items() + field.value["components"].items() + QList{field.value}) {
            if (const JsonView name = item["componentName"])
                names.append(name.text());
        }
    }
    names.removeDuplicates();
    return names;
}

QString kubeBlocksMemberPaths()
{
    return "offlineInstances instances.name" + claimTemplatePaths() + under("instances", claimTemplatePaths());
}

} // namespace

QString toString(KubeBlocksComponent::Phase phase)
{
    return nameIn(kubeBlocksPhases, phase);
}

QString toString(KubeBlocksOperation::Phase phase)
{
    return nameIn(operationPhases, phase);
}

KindInfo KubeBlocksCluster::describe()
{
    const QString recorded = under("spec", "clusterDef clusterDefinitionRef clusterVersionRef terminationPolicy")
        + under("spec.shardings spec.shardingSpecs", "name")
        + under("spec.shardings.shardTemplates", "name " + kubeBlocksMemberPaths())
        + under("spec.componentSpecs spec.shardings.template spec.shardingSpecs.template",
                "name componentDef componentDefRef serviceVersion persistentVolumeClaimRetentionPolicy services "
                    + kubeBlocksMemberPaths())
        + under("status status.components.* status.shardings.*", "phase message membersStatus");
    return {.recorded = recorded,
            .topics = {Topic::Health, Topic::Services, Topic::Claims, Topic::Sizes},
            .isDatabase = true,
            .hasRestlessStatus = true,
            .keepsJson = true};
}

std::shared_ptr<Object> KubeBlocksCluster::decode(const JsonView& json)
{
    const JsonView spec = json["spec"];
    const JsonView status = json["status"];
    auto cluster = std::make_shared<KubeBlocksCluster>();
    cluster->version = spec["clusterVersionRef"].text();
    cluster->terminationPolicy = spec["terminationPolicy"].text();
    cluster->components = decodeKubeBlocksComponents(spec, status);
    for (const char* key : {"componentSpecs", "shardings", "shardingSpecs"}) {
        const std::optional<FieldOwner> owner = findFieldOwner(json, {"spec", key});
        if (owner && (!cluster->componentsOwner || owner->time > cluster->componentsOwner->time))
            cluster->componentsOwner = owner;
    }
    cluster->phase = decodeKubeBlocksPhase(status["phase"]);
    cluster->message = status["message"].text();
    cluster->observedGeneration = status["observedGeneration"].integer();
    return cluster;
}

KindInfo KubeBlocksInstanceSet::describe()
{
    const QString recorded = "spec.roles.name spec.podManagementPolicy" + under("spec", kubeBlocksMemberPaths())
        + under("spec.template.spec", podSpecPaths());
    return {.recorded = recorded, .topics = {Topic::Health, Topic::Claims}, .hasRestlessStatus = true};
}

std::shared_ptr<Object> KubeBlocksInstanceSet::decode(const JsonView& json)
{
    const JsonView spec = json["spec"];
    auto set = std::make_shared<KubeBlocksInstanceSet>();
    set->replicas = spec["replicas"].count(1);
    set->defaultOrdinals
        = decodeOrdinals(spec["defaultTemplateOrdinals"], set->replicas + spec["offlineInstances"].texts().size());
    set->namedClaims = claimsNamedIn(spec["template"]["spec"]);
    set->roles = spec["roles"].map([](const JsonView& role) {
        return Role{.name = role["name"].text(),
                    .updatePriority = role["updatePriority"].count(),
                    .votes = role["participatesInQuorum"].boolean() || role["canVote"].boolean(),
                    .leader = role["isLeader"].boolean()};
    });
    set->paused = spec["paused"].boolean();
    set->parallel = createsPodsInParallel(spec);
    set->readyReplicas = json["status"]["readyReplicas"].count();
    set->updatedReplicas = json["status"]["updatedReplicas"].count();
    return set;
}

KindInfo KubeBlocksOperation::describe()
{
    const QString recorded = "status.phase status.progress"
        + under("spec", "clusterName clusterRef type volumeExpansion *.componentName *.components.componentName");
    return {.recorded = recorded, .topics = {Topic::Health, Topic::Claims, Topic::Sizes}, .hasRestlessStatus = true};
}

std::shared_ptr<Object> KubeBlocksOperation::decode(const JsonView& json)
{
    const JsonView spec = json["spec"];
    const JsonView status = json["status"];
    auto operation = std::make_shared<KubeBlocksOperation>();
    operation->cluster = eitherText(spec, "clusterName", "clusterRef");
    operation->type = spec["type"].text();
    operation->components = componentsNamedIn(spec);
    for (const JsonView& component : spec["volumeExpansion"].items()) {
        for (const JsonView& claim : component["volumeClaimTemplates"].items()) {
            if (const std::optional<Quantity> size = claim["storage"].quantity())
                operation->expansions.append({component["componentName"].text(), claim["name"].text(), *size});
        }
    }
    if (const int seconds = spec["timeoutSeconds"].count(); seconds > 0)
        operation->timeout = std::chrono::seconds(seconds);
    if (!status["phase"].utf8().empty())
        operation->phase = valueIn(operationPhases, status["phase"].text()).value_or(Phase::Unknown);
    if (status["progress"].utf8() != "-/-")
        operation->progress = status["progress"].text();
    operation->started = status["startTimestamp"].time();
    return operation;
}

} // namespace tidewatch
