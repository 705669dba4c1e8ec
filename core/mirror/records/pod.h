#pragma once

#include "core/mirror/object.h"
#include "core/mirror/records/container_state.h"

namespace tidewatch {

struct Placement;

struct PodVolume {
    enum class Source { Claim, Ephemeral, EmptyDir, Other };

    QString name;
    Source source = Source::Other;
    QString claimName;     ///< for an ephemeral volume, the name that its claim is given
    bool readOnly = false; ///< on the claim source, where it stops a node from growing the volume
};

struct Container {
    enum class Role { Main, Init, Ephemeral };
    struct Mount {
        QString volume;
        QString path;

        friend bool operator==(const Mount&, const Mount&) = default;
    };

    struct Port {
        QString name;
        int number = 0;

        friend bool operator==(const Port&, const Port&) = default;
    };

    QString name;
    QString image;
    Role role = Role::Main;
    QList<Mount> mounts;
    QList<Port> ports;

    friend bool operator==(const Container&, const Container&) = default;
};

struct Pod : Object {
    static constexpr Kind kind = Kind::of<Pod>();
    enum class Phase { Pending, Running, Succeeded, Failed, Unknown };

    Phase phase = Phase::Pending;
    QString node;
    bool ready = false;
    QList<Condition> conditions; ///< only Ready and PodScheduled
    int restarts = 0;
    QString waitingReason;          ///< of the first container that waits, such as CrashLoopBackOff
    QList<ContainerState> troubled; ///< the containers that are not ready, or have been restarted
    QString failure;                ///< why its kubelet ended it: "Evicted: The node was low on ..."
    QList<PodVolume> volumes;
    QList<Container> containers;
    std::shared_ptr<const Placement> placement; ///< only of a pod with a claim, or without a node

    bool hasFinished() const { return phase == Phase::Succeeded || phase == Phase::Failed; }
    /// Ready, and not on its way out.
    bool isServing() const { return ready && !deleting; }
    /// Whether a container runs now, and has lately crashed again and again.
    bool isBetweenCrashes(Time now) const;
    /// For a pod that is not Ready.
    Time unreadySince() const;
    /// Its controller; empty if it has none.
    ObjectRef controllerRef() const;
    /// The one of this name if it has one, else the one that is in trouble, else its first.
    QString mainContainer(const QString& preferred = {}) const;
    /// The scheduler's words, while it cannot place this pod.
    std::optional<QString> whyUnschedulable() const;
    /// Whether any container, init containers included, uses the volume of this name.
    bool mounts(const QString& volumeName) const;

    QList<IndexKey> indexKeys() const override;
    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
