#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

struct TidbV2Cluster : Object {
    static constexpr Kind kind = Kind::of<TidbV2Cluster>();

    QString id;       ///< PD's
    bool tls = false; ///< between its components
    bool paused = false;
    bool suspended = false;
    QStringList featureGates;
    std::optional<Time> specWritten;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

/// What groups and instances share. Names repeat between components, so look one up by ObjectRef.
struct TidbV2Part : Object {
    struct Storage {
        QString name;
        std::optional<Quantity> size;
        QJsonValue sizeAsWritten;
    };

    QString cluster;
    QString version;
    QList<Storage> volumes; ///< in the order of the spec
    qint64 observedGeneration = 0;
    QString currentRevision;
    QString updateRevision;
    QList<Condition> conditions;

    /// "tikv" for a TiKV and for a TiKVGroup.
    QString component() const;
};

struct TidbV2Group : TidbV2Part {
    static constexpr Kind kind = Kind::of<TidbV2Group>();

    int replicas = 0;
    std::optional<int> maxReplicas; ///< the copies of each region, where a PDGroup's `config` states them
    std::optional<FieldOwner> volumesOwner;
    std::optional<Time> specWritten;
    QMap<QString, int> ports;   ///< those overridden in the template's `server.ports`
    bool microservices = false; ///< a PDGroup's `mode` is `ms`
    int existingReplicas = 0;
    int readyReplicas = 0;
    int updatedReplicas = 0;
    QString runningVersion;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

struct TidbV2Instance : TidbV2Part {
    static constexpr Kind kind = Kind::of<TidbV2Instance>();

    bool offline = false;
    QString id;
    QString storeState; ///< Preparing, Serving, Removing or Removed
    bool leader = false;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
