#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

/// Its fields are compared one by one, from `json`.
struct Service : Object {
    static constexpr Kind kind = Kind::of<Service>();
    enum class Type { ClusterIP, NodePort, LoadBalancer, ExternalName };

    struct Target {
        int port = 0;
        QString name;   ///< of the container's port, if `targetPort` is a name
        int number = 0; ///< or else its number
    };

    Type type = Type::ClusterIP;
    StringMap selector;
    QList<int> nodePorts; ///< the health check's too
    QList<Target> targets;
    bool headless = false;
    bool publishesUnready = false;
    bool awaitsAddress = false; ///< a load balancer with neither an ingress nor an external IP

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
