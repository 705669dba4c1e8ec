#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

enum class VolumeMode { Filesystem, Block };
VolumeMode decodeVolumeMode(const JsonView& mode);

struct LabelRequirement {
    enum class Test { In, NotIn, Exists, DoesNotExist, Unknown };
    QString key;
    Test test = Test::In;
    QStringList values;

    bool matches(const StringMap& labels) const;
};
QList<LabelRequirement> decodeRequirements(const JsonView& matchExpressions);

struct Claim : Object {
    static constexpr Kind kind = Kind::of<Claim>();
    enum class Phase { Pending, Bound, Lost };
    /// `resizeStatus` up to Kubernetes 1.27 and `allocatedResourceStatuses` since, under one set of names.
    enum class Resize { None, ControllerInProgress, ControllerInfeasible, NodePending, NodeInProgress, NodeInfeasible };

    Phase phase = Phase::Pending;
    QString volumeName;
    std::optional<QString> storageClass; ///< unset means the default class; empty means none
    QString attributesClass;
    QStringList accessModes;
    VolumeMode volumeMode = VolumeMode::Filesystem;
    QList<LabelRequirement> selector;
    std::optional<ObjectRef> dataSource; ///< its namespace is always filled in

    Quantity request;
    QString requestAsWritten;
    std::optional<Quantity> capacity;
    std::optional<Quantity> allocated;
    std::optional<FieldOwner> requestOwner;
    Resize resize = Resize::None;
    QList<Condition> conditions;

    QList<IndexKey> indexKeys() const override;
    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
