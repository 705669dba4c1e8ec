#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

struct Node : Object {
    static constexpr Kind kind = Kind::of<Node>();
    struct Taint {
        QString key;
        QString value;
        QString effect;

        friend bool operator==(const Taint&, const Taint&) = default;
    };

    bool ready = false;
    std::optional<Condition> readiness; ///< unset until its kubelet first reports
    QList<Condition> pressures;         ///< those of MemoryPressure, DiskPressure and PIDPressure that hold
    std::optional<Quantity> cpu;        ///< allocatable
    std::optional<Quantity> memory;
    bool cordoned = false;
    QList<Taint> taints; ///< those that keep new pods off

    bool isInTrouble() const { return (readiness && !ready) || !pressures.isEmpty(); }
    /// Nodes report in every few minutes, and hardly any report changes what a rule reads.
    bool isHeartbeatAfter(const Node& earlier) const;
    QString zone() const { return labels.value(u"topology.kubernetes.io/zone"_s); }

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
