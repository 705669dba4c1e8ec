#pragma once

#include "core/mirror/object.h"

#include <QJsonObject>

namespace tidewatch::cloudnative_pg {

inline constexpr QLatin1StringView apiGroup("postgresql.cnpg.io");

struct Cluster : Object {
    static constexpr Kind kind = Kind::of<Cluster>();
    /// What its many phases come to.
    enum class Phase {
        Unset,
        Healthy,
        Creating,   ///< a new instance
        Waiting,    ///< for pods to start
        Restarting, ///< its instances, one at a time
        Switchover, ///< to a primary that someone has chosen
        Failover,
        Postponed, ///< a rollout waits for a person, or for its turn
        OutOfSpace,
        Stuck,
        Unknown,
    };
    /// One of the claims that each instance has.
    struct Storage {
        QString title;   ///< "data", "WAL", "tablespace history"
        QString suffix;  ///< what its claim's name adds to the pod's
        QString pointer; ///< to its size
        std::optional<Quantity> size;
        std::optional<FieldOwner> sizeOwner;
        QList<std::pair<QString, QJsonValue>> premises; ///< as in SizeControl
    };
    struct ExtraService {
        QString name;
        QString selectorType; ///< `rw`, `ro` or `r`
        StringMap labels;
        StringMap annotations;
        QJsonObject spec;
    };

    int instances = 1;
    std::optional<FieldOwner> instancesOwner;
    QString image;
    QList<Storage> storages;
    bool growsClaims = true;
    int awaitedReplicas = 0; ///< a commit waits for this many of its own, however long it takes
    bool hasBudgets = true;
    QList<ExtraService> extraServices;

    bool wantsHibernation = false;
    bool isPaused = false;
    QStringList fenced;

    Phase phase = Phase::Unset;
    QString phaseText;
    QString phaseReason;
    QString currentPrimary;
    QString targetPrimary;
    std::optional<Time> targetChosen;
    QStringList instanceNames;
    QStringList unusableClaims;
    QList<Condition> conditions;
    std::optional<Time> unsettledSince; ///< when it left the healthy phase

    bool isFenced(const QString& instance) const { return fenced.contains(instance) || fenced.contains(u'*'); }
    bool isChangingPrimary() const
    {
        return !currentPrimary.isEmpty() && !targetPrimary.isEmpty() && currentPrimary != targetPrimary;
    }
    /// A clause that quotes the phase and its reason.
    QString describePhase() const;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

/// The operator's own Deployment, in any namespace.
struct Installation : Object {
    static constexpr Kind kind = Kind::of<Installation>();

    QString image;
    int readyReplicas = 0;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch::cloudnative_pg
