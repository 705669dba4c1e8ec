#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

/// Its fields are compared one by one, from `json`.
struct Service : Object {
    static constexpr Kind kind = Kind::of<Service>();
    enum class Type { ClusterIP, NodePort, LoadBalancer, ExternalName };

    Type type = Type::ClusterIP;
    StringMap selector;
    QList<int> nodePorts; ///< the health check's too

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
