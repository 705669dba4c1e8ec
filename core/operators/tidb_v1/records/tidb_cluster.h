#pragma once

#include "core/mirror/records/volume.h"
#include "core/mirror/records/workload.h"

#include <QJsonObject>

namespace tidewatch {

/// A component that is in a TidbCluster's `spec`, with what `status` says of it.
struct TidbComponent {
    /// In the order of the operator's sync pass.
    enum class Type { Tso, Scheduling, Pd, TiProxy, TiFlash, TiKv, Pump, TiDb, TiCdc };
    enum class Phase { Unset, Normal, Scale, Upgrade, Suspend, Unknown };

    /// A store, member or capture.
    struct Member {
        QString id;  ///< the store or member id, where there is one
        QString pod; ///< without any DNS suffix
        bool healthy = false;
        QString state; ///< a store's or Pump's own word: Up, Down, Offline, Tombstone, online...
        std::optional<Time> since;
        int leaderCount = 0;
        bool leader = false; ///< the PD leader, or the TiCDC owner
    };
    struct Failure {
        QString id;
        QString pod;
        bool memberDeleted = false;
        std::optional<Time> since;
    };
    struct Storage {
        QString claimTemplate; ///< "tikv", "data0", "tikv-raft"
        std::optional<Quantity> size;
        QString sizePointer; ///< where the size is, as a JSON Pointer: "/spec/tikv/requests/storage"
        QJsonValue sizeAsWritten;
        std::optional<FieldOwner> sizeOwner;
        QString storageClass;          ///< empty if it names none
        std::optional<Quantity> limit; ///< `limits.storage`, which a store takes for its capacity whatever its disk has
    };

    Type type = Type::Pd;
    int replicas = 0;
    QString version; ///< its own, else the cluster's
    QString image;   ///< as the operator composes it
    std::optional<ComputeResources> resources;
    QList<Storage> storage;
    std::optional<QJsonObject> service; ///< the `service` block as written
    bool suspended = false;             ///< by its own `suspendAction`, else the cluster's
    int spareReplicas = 1;
    QList<int> deleteSlots;
    QStringList namedClaims; ///< those in its `additionalVolumes`

    bool updatesOnDelete = false; ///< a person replaces its pods, and not the operator
    Duration evictLeaderTimeout{};
    int maxFailoverCount = 0;
    bool recoversAlways = false; ///< `recoverFailover`
    QString recoverByUid;

    bool hasStatus = false;
    Phase phase = Phase::Unset;
    bool synced = false; ///< TiDB and Pump never set it
    bool replacingVolumes = false;
    int podsSeen = 0; ///< by the pass that wrote this status, just before it asked for the members
    QList<Member> members;
    QList<Member> peers; ///< of other clusters that share this PD
    QList<Member> tombstones;
    QList<Failure> failures;
    QString failoverUid;
    QStringList evictingLeaders; ///< pods

    /// The key in names and labels: "tikv".
    QString name() const;
    /// As people write it: "TiKV".
    QString title() const;
    bool hasStores() const { return type == Type::TiKv || type == Type::TiFlash; }
    /// Whether its members are PD's own, or its stores.
    bool isListedByPd() const { return hasStores() || type == Type::Pd; }
    /// The names of the claims that it gives this pod.
    QStringList claimsOf(const QString& pod) const;
};
std::optional<TidbComponent::Type> parseTidbComponent(QStringView name);

struct TidbCluster : Object {
    static constexpr Kind kind = Kind::of<TidbCluster>();

    QString version;
    QString clusterId;              ///< PD's, which a database keeps for life
    std::optional<int> maxReplicas; ///< the copies of each region, where `spec.pd.config` states them
    bool tls = false;               ///< between its components
    bool paused = false;
    bool recoveryMode = false;
    bool enablePvReclaim = false;
    bool enablePvcReplace = false;
    std::optional<ReclaimPolicy> pvReclaimPolicy; ///< unset acts as Retain
    bool preferIpv6 = false;
    bool acrossKubernetes = false;
    std::optional<ObjectRef> joins; ///< the cluster whose PD a heterogeneous one uses
    QString legacyPdServiceType;
    StringMap discoveryLabels;       ///< `spec.labels` and `spec.discovery.labels`
    std::optional<Time> specWritten; ///< by anyone but the operator
    size_t specDigest = 0;           ///< changes with any field of the spec; it means nothing outside this process
    QList<TidbComponent> components;
    QList<Condition> conditions;

    const TidbComponent* component(TidbComponent::Type type) const;
    /// The instance label on its pods and claims.
    QString instance() const { return instanceLabel().isEmpty() ? name : instanceLabel(); }
    QString statefulSetName(const TidbComponent& component) const { return name + u'-' + component.name(); }
    QString podName(const TidbComponent& component, int ordinal) const;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
