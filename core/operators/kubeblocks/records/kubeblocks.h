#pragma once

#include "core/mirror/records/workload.h"

#include <vector>

namespace tidewatch {

/// A component, or the template of a sharding.
struct KubeBlocksComponent {
    enum class Phase {
        Unset,
        Creating,
        Starting,
        Running,
        Updating,
        Stopping,
        Stopped,
        Deleting,
        Failed,
        Abnormal,
        Unknown
    };
    struct InstanceTemplate {
        QString name;
        int replicas = 1;
        QList<int> ordinals; ///< where it lists them
        QList<ClaimTemplate> claimTemplates;
    };
    struct DeclaredService {
        QString name;
        QString type;
        StringMap annotations;
    };

    QString name;
    QString claimTemplatesPointer; ///< a JSON Pointer: "/spec/componentSpecs/0/volumeClaimTemplates"
    QString instanceTemplatesPointer;
    std::optional<int> shards;     ///< set for a sharding
    bool legacyDefinition = false; ///< a part of a ClusterDefinition, named by `componentDefRef`
    QString serviceVersion;
    int replicas = 0;
    bool stop = false;
    bool flatOrdinals = false; ///< from 1.1: all its pods share one numbering, and no name holds an instance template's
    bool retainsScaledClaims = false;
    QList<ClaimTemplate> claimTemplates; ///< in the order of the spec
    QList<InstanceTemplate> instanceTemplates;
    QStringList offlineInstances;
    QList<DeclaredService> services;
    /// From 1.1: the sharding again for each of its shard templates, with what that one overrides.
    std::vector<KubeBlocksComponent> shardTemplates;
    QString shardTemplate; ///< in one of those: its name

    Phase phase = Phase::Unset;
    QString message;
    QString leaderPod; ///< up to 0.9
};

struct KubeBlocksCluster : Object {
    static constexpr Kind kind = Kind::of<KubeBlocksCluster>();
    using Phase = KubeBlocksComponent::Phase;

    QString version; ///< `clusterVersionRef`, up to 0.9
    QString terminationPolicy;
    QList<KubeBlocksComponent> components;
    std::optional<FieldOwner> componentsOwner;
    Phase phase = Phase::Unset;
    QString message;
    qint64 observedGeneration = 0;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

struct KubeBlocksInstanceSet : Workload {
    static constexpr Kind kind = Kind::of<KubeBlocksInstanceSet>();
    struct Role {
        QString name;
        int updatePriority = 0;
        bool votes = false;
        bool leader = false; ///< 0.9 only
    };

    int replicas = 0;
    QList<int> defaultOrdinals; ///< of the pods that belong to no instance template, where it lists them
    QList<Role> roles;
    bool paused = false;
    bool parallel = false; ///< else it creates a pod only once the one before it is Ready
    int readyReplicas = 0;
    int updatedReplicas = 0;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

/// An OpsRequest.
struct KubeBlocksOperation : Object {
    static constexpr Kind kind = Kind::of<KubeBlocksOperation>();
    enum class Phase { Pending, Creating, Running, Cancelling, Succeed, Cancelled, Failed, Aborted, Unknown };
    struct Expansion {
        QString component;
        QString claimTemplate;
        Quantity size;
    };

    QString cluster;
    QString type;           ///< VolumeExpansion, Restart, HorizontalScaling...
    QStringList components; ///< those that it names; none means the whole cluster
    QList<Expansion> expansions;
    std::optional<Duration> timeout;
    Phase phase = Phase::Pending;
    QString progress; ///< "1/3"
    std::optional<Time> started;

    bool isUnfinished() const { return phase <= Phase::Cancelling || phase == Phase::Unknown; }
    bool concerns(const QString& component) const { return components.isEmpty() || components.contains(component); }

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};
QString toString(KubeBlocksComponent::Phase phase);
QString toString(KubeBlocksOperation::Phase phase);

} // namespace tidewatch
