#include "core/mirror/records/workload.h"

namespace tidewatch {

bool createsPodsInParallel(const JsonView& spec)
{
    const std::string_view policy = spec["podManagementPolicy"].utf8();
    return !policy.empty() && policy != "OrderedReady";
}

QStringList claimsNamedIn(const JsonView& podSpec)
{
    QStringList names;
    for (const JsonView& volume : podSpec["volumes"].items()) {
        if (const JsonView claim = volume["persistentVolumeClaim"])
            names.append(claim["claimName"].text());
    }
    return names;
}

ClaimTemplate decodeClaimTemplate(const JsonView& json)
{
    const JsonView storageClass = json["spec"]["storageClassName"];
    return {.name = (json["name"] ? json["name"] : json["metadata"]["name"]).text(),
            .size = json["spec"]["resources"]["requests"]["storage"].quantity(),
            .storageClass = storageClass ? std::optional(storageClass.text()) : std::nullopt};
}

std::optional<ComputeResources> decodeComputeResources(const JsonView& json)
{
    bool readable = true;
    const auto read = [&](std::string_view bound, std::string_view name) {
        const JsonView value = json[bound][name];
        const std::optional<Quantity> amount = value ? value.quantity() : Quantity();
        readable &= amount.has_value();
        return amount.value_or(Quantity());
    };
    const ComputeResources resources{read("requests", "cpu"), read("requests", "memory"), read("limits", "cpu"),
                                     read("limits", "memory")};
    return readable ? std::optional(resources) : std::nullopt;
}

QList<int> parseDeleteSlots(const QString& annotation)
{
    if (annotation.isEmpty())
        return {};
    JsonParser parser;
    const Result<JsonView> parsed = parser.parse(annotation.toUtf8());
    constexpr int notAnInteger = std::numeric_limits<int>::min();
    const QList<int> ordinals
        = parsed ? parsed->map([](const JsonView& item) { return item.count(notAnInteger); }) : QList<int>();
    return ordinals.contains(notAnInteger) ? QList<int>() : ordinals;
}

QList<int> lowestOrdinals(int count, const QList<int>& skipped, int start)
{
    // A mistyped replica count must not exhaust memory; no cluster holds more pods than this.
    constexpr int mostPods = 150'000;
    QList<int> ordinals;
    for (int ordinal = start; ordinals.size() < std::min(count, mostPods) && ordinal < std::numeric_limits<int>::max();
         ++ordinal) {
        if (!skipped.contains(ordinal))
            ordinals.append(ordinal);
    }
    return ordinals;
}

KindInfo StatefulSet::describe()
{
    const QString recorded = under("status", "currentRevision updateRevision")
        + under("spec", "selector persistentVolumeClaimRetentionPolicy podManagementPolicy" + claimTemplatePaths())
        + under("spec", "serviceName template.metadata.labels")
        + under("spec.template.spec", "containers.resources " + podSpecPaths());
    return {.recorded = recorded, .hasRestlessStatus = true};
}

std::shared_ptr<Object> StatefulSet::decode(const JsonView& json)
{
    const JsonView spec = json["spec"];
    const JsonView status = json["status"];

    auto set = std::make_shared<StatefulSet>();
    set->replicas = spec["replicas"].count(1);
    set->firstOrdinal = spec["ordinals"]["start"].count();
    // Kubernetes' own controller ignores the annotation. Only custom resources say what they are in a list.
    if (const std::string_view api = json["apiVersion"].utf8(); !api.empty() && !api.starts_with("apps/"))
        set->deleteSlots = parseDeleteSlots(json["metadata"]["annotations"]["delete-slots"].text());
    set->selector = spec["selector"]["matchLabels"].textMap();
    set->podLabels = spec["template"]["metadata"]["labels"].textMap();
    set->serviceName = spec["serviceName"].text();
    set->claimTemplates = spec["volumeClaimTemplates"].map(decodeClaimTemplate);
    set->claimTemplatesOwner = findFieldOwner(json, {"spec", "volumeClaimTemplates"});
    set->specWritten = lastSpecWrite(json);
    set->namedClaims = claimsNamedIn(spec["template"]["spec"]);
    set->containers = spec["template"]["spec"]["containers"].map([](const JsonView& container) {
        return ContainerTemplate{container["name"].text(), container["image"].text(),
                                 decodeComputeResources(container["resources"])};
    });
    set->deletesScaledClaims = spec["persistentVolumeClaimRetentionPolicy"]["whenScaled"].utf8() == "Delete";
    set->parallel = createsPodsInParallel(spec);
    set->observedGeneration = status["observedGeneration"].integer();
    set->existingReplicas = status["replicas"].count();
    set->readyReplicas = status["readyReplicas"].count();
    set->updatedReplicas = status["updatedReplicas"].count();
    set->currentRevision = status["currentRevision"].text();
    set->updateRevision = status["updateRevision"].text();
    return set;
}

KindInfo Workload::describe()
{
    return {.recorded
            = under("spec.template spec.jobTemplate.spec.template", "metadata.labels" + under("spec", podSpecPaths()))};
}

std::shared_ptr<Object> Workload::decode(const JsonView& json)
{
    const JsonView job = json["spec"]["jobTemplate"];
    const JsonView pod = (job ? job : json)["spec"]["template"];
    const JsonView podSpec = pod["spec"];
    auto workload = std::make_shared<Workload>();
    workload->podLabels = pod["metadata"]["labels"].textMap();
    workload->namedClaims = claimsNamedIn(podSpec);
    workload->image = podSpec["containers"].items().value(0)["image"].text();
    return workload;
}

QString claimTemplatePaths()
{
    return under("volumeClaimTemplates", "name metadata.name spec.storageClassName spec.resources");
}

QString podSpecPaths()
{
    return "nodeName volumes.name volumes.persistentVolumeClaim"
        + under("containers initContainers ephemeralContainers",
                "name image ports.name volumeMounts.name volumeMounts.mountPath volumeDevices");
}

} // namespace tidewatch
