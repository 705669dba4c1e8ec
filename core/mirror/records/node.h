#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

struct Node : Object {
    static constexpr Kind kind = Kind::of<Node>();
    struct Taint {
        QString key;
        QString value;
        QString effect;
    };

    bool ready = false;
    std::optional<Time> readinessChanged;
    bool cordoned = false;
    QList<Taint> taints; ///< those that keep new pods off

    QString zone() const { return labels.value(u"topology.kubernetes.io/zone"_s); }

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
