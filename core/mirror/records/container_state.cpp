#include "core/mirror/records/container_state.h"

#include <algorithm>

namespace tidewatch {
namespace {

std::optional<ContainerState::Exit> decodeExit(const JsonView& json)
{
    if (!json)
        return std::nullopt;
    return ContainerState::Exit{json["exitCode"].count(), json["reason"].text(), json["message"].text(),
                                json["startedAt"].time(), json["finishedAt"].time()};
}

ContainerState decodeContainerState(const JsonView& json, const JsonView& specs, bool init)
{
    using Phase = ContainerState::Phase;
    const JsonView state = json["state"];
    ContainerState container{.name = json["name"].text(),
                             .phase = state["waiting"] ? Phase::Waiting
                                 : state["terminated"] ? Phase::Terminated
                                                       : Phase::Running,
                             .init = init,
                             .ready = json["ready"].boolean(),
                             .restarts = json["restartCount"].count(),
                             .waitingReason = state["waiting"]["reason"].text(),
                             .waitingMessage = state["waiting"]["message"].text(),
                             .runningSince = state["running"]["startedAt"].time(),
                             .exit = decodeExit((state["terminated"] ? state : json["lastState"])["terminated"])};
    for (const JsonView& spec : specs.items()) {
        if (spec["name"].utf8() == json["name"].utf8())
            container.memoryLimit = spec["resources"]["limits"]["memory"].quantity();
    }
    return container;
}

} // namespace

std::optional<Time> ContainerState::trustedFrom() const
{
    // The kubelet forgets its back-off after such a run. A member that starts before its peers may well exit twice.
    constexpr Duration longRun = 10min;
    constexpr Duration shortestProof = 5min;
    if (phase != Phase::Running || !exit || restarts < (ready ? 3 : 2))
        return std::nullopt;
    const Duration lastRun = exit->started && exit->finished ? *exit->finished - *exit->started : Duration();
    const std::optional<Time> since = runningSince ? runningSince : exit->finished;
    if (!since || lastRun >= longRun)
        return std::nullopt;
    return *since + std::max(shortestProof, 2 * lastRun);
}

QList<ContainerState> decodeTroubledContainers(const JsonView& pod)
{
    QList<ContainerState> containers;
    for (const bool init : {true, false}) {
        for (const JsonView& json : pod["status"][init ? "initContainerStatuses" : "containerStatuses"].items()) {
            if (!json["ready"].boolean() || json["restartCount"].count() > 0 || json["state"]["waiting"])
                containers.append(
                    decodeContainerState(json, pod["spec"][init ? "initContainers" : "containers"], init));
        }
    }
    return containers;
}

} // namespace tidewatch
