#pragma once

#include "core/base/json.h"

namespace tidewatch {

/// What the kubelet says of one container.
struct ContainerState {
    enum class Phase { Waiting, Running, Terminated };
    struct Exit {
        int code = 0;
        QString reason;  ///< "OOMKilled", "Error"
        QString message; ///< the runtime's, or what the container left as its termination message
        std::optional<Time> started;
        std::optional<Time> finished;
    };

    QString name;
    Phase phase = Phase::Waiting;
    bool init = false;
    bool ready = false;
    int restarts = 0;
    QString waitingReason;
    QString waitingMessage;
    std::optional<Time> runningSince;
    std::optional<Exit> exit; ///< the latest
    std::optional<Quantity> memoryLimit;

    /// Set if it runs between crashes that follow each other closely: when it will have run long enough to be trusted.
    std::optional<Time> trustedFrom() const;
};

/// Init containers first. One that is ready and was never restarted is left out, so a healthy pod has none.
QList<ContainerState> decodeTroubledContainers(const JsonView& pod);

} // namespace tidewatch
