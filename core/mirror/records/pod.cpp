#include "core/mirror/records/pod.h"

#include "core/base/names.h"
#include "core/base/recent.h"
#include "core/mirror/records/placement.h"
#include "core/mirror/records/workload.h"

namespace tidewatch {
namespace {

PodVolume decodePodVolume(const JsonView& json, const QString& podName)
{
    PodVolume volume{.name = json["name"].text()};
    if (const JsonView claim = json["persistentVolumeClaim"]) {
        volume.source = PodVolume::Source::Claim;
        volume.claimName = claim["claimName"].text();
        volume.readOnly = claim["readOnly"].boolean();
    } else if (json["ephemeral"]) {
        volume.source = PodVolume::Source::Ephemeral;
        volume.claimName = podName + u'-' + volume.name;
    } else if (json["emptyDir"]) {
        volume.source = PodVolume::Source::EmptyDir;
    }
    return volume;
}

QList<Container> decodeContainers(const JsonView& containers, Container::Role role)
{
    return containers.map([role](const JsonView& json) {
        Container container{.name = json["name"].text(), .image = json["image"].text(), .role = role};
        for (const JsonView& mount : json["volumeMounts"].items())
            container.mounts.append({mount["name"].text(), mount["mountPath"].text()});
        for (const JsonView& device : json["volumeDevices"].items())
            container.mounts.append({device["name"].text(), device["devicePath"].text()});
        for (const JsonView& port : json["ports"].items())
            container.ports.append({port["name"].text(), port["containerPort"].count()});
        return container;
    });
}

} // namespace

std::optional<QString> Pod::whyUnschedulable() const
{
    const Condition* scheduled = findCondition(conditions, u"PodScheduled"_s);
    // The scheduler calls it an error of its own when a volume that it asked for could not be provisioned.
    if (!node.isEmpty() || !scheduled || scheduled->isTrue
        || (scheduled->reason != "Unschedulable"_L1 && scheduled->reason != "SchedulerError"_L1))
        return std::nullopt;
    return scheduled->message;
}

bool Pod::isBetweenCrashes(Time now) const
{
    return std::ranges::any_of(
        troubled, [now](const ContainerState& container) { return now < container.trustedFrom().value_or(now); });
}

Time Pod::unreadySince() const
{
    const Condition* readiness = findCondition(conditions, u"Ready"_s);
    return readiness ? readiness->since.value_or(created) : created;
}

ObjectRef Pod::controllerRef() const
{
    const OwnerRef* owner = controller();
    return owner ? ObjectRef{owner->kind, ns, owner->name, owner->uid, owner->group} : ObjectRef();
}

QString Pod::mainContainer(const QString& preferred) const
{
    if (std::ranges::count(containers, preferred, &Container::name) > 0)
        return preferred;
    const auto unready = std::ranges::find(troubled, false, &ContainerState::ready);
    return unready == troubled.end() ? containers.value(0).name : unready->name;
}

bool Pod::mounts(const QString& volumeName) const
{
    return std::ranges::any_of(containers, [&](const Container& container) {
        return std::ranges::count(container.mounts, volumeName, &Container::Mount::volume) > 0;
    });
}

QList<IndexKey> Pod::indexKeys() const
{
    QList<IndexKey> keys = Object::indexKeys();
    for (const PodVolume& volume : volumes) {
        if (!volume.claimName.isEmpty())
            keys.append({Index::ClaimName, volume.claimName});
    }
    return keys;
}

KindInfo Pod::describe()
{
    const QString recorded = "status.phase status.reason status.message spec.tolerations spec.nodeSelector"
        + under("spec", podSpecPaths())
        + under("spec.affinity.nodeAffinity spec.affinity.podAntiAffinity",
                "requiredDuringSchedulingIgnoredDuringExecution")
        + under("status.containerStatuses status.initContainerStatuses",
                "name state.waiting.reason state.waiting.message" + under("state.* lastState.*", "reason"))
        + under("spec.containers spec.initContainers", "resources");
    return {.recorded = recorded, .hasRestlessStatus = true};
}

std::shared_ptr<Object> Pod::decode(const JsonView& json)
{
    static constexpr Named<Phase> phases[] = {{Phase::Pending, "Pending"},
                                              {Phase::Pending, ""},
                                              {Phase::Running, "Running"},
                                              {Phase::Succeeded, "Succeeded"},
                                              {Phase::Failed, "Failed"}};
    const JsonView spec = json["spec"];
    const JsonView status = json["status"];
    const QString name = json["metadata"]["name"].text();

    auto pod = std::make_shared<Pod>();
    pod->phase = valueIn(phases, status["phase"].text()).value_or(Phase::Unknown);
    pod->node = spec["nodeName"].text();
    pod->volumes = spec["volumes"].map([&](const JsonView& volume) { return decodePodVolume(volume, name); });
    if (pod->node.isEmpty() || std::ranges::count(pod->volumes, PodVolume::Source::Claim, &PodVolume::source) > 0)
        pod->placement = std::make_shared<const Placement>(Placement::decode(json));
    pod->containers = decodeContainers(spec["containers"], Container::Role::Main)
        + decodeContainers(spec["initContainers"], Container::Role::Init)
        + decodeContainers(spec["ephemeralContainers"], Container::Role::Ephemeral);
    pod->containers = sharedList(pod->containers, qHash(pod->containers.value(0).image));

    for (const Condition& condition : decodeConditions(status["conditions"])) {
        if (condition.type == "Ready"_L1)
            pod->ready = condition.isTrue;
        if (condition.type == "Ready"_L1 || condition.type == "PodScheduled"_L1)
            pod->conditions.append(condition);
    }
    pod->conditions.squeeze();
    pod->troubled = decodeTroubledContainers(json);
    for (const ContainerState& container : std::as_const(pod->troubled)) {
        pod->restarts += container.restarts;
        if (pod->waitingReason.isEmpty())
            pod->waitingReason = container.waitingReason;
    }
    if (pod->phase == Phase::Failed && status["reason"])
        pod->failure = status["reason"].text() + ": " + status["message"].text();
    return pod;
}

} // namespace tidewatch
