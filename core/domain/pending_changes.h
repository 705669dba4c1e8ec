#pragma once

#include "core/base/object_ref.h"
#include "core/mirror/resource.h"

#include <QStringList>

#include <optional>

namespace tidewatch {

class Quantity;
class Snapshot;
struct ClusterSummary;

/// One way in which a database's spec differs from what runs, and that its operator will act on.
struct PendingChange {
    enum class Type {
        ReclaimPolicy,
        Start,
        Suspension,
        ScaleOut,
        ScaleIn,
        Version,
        Image,
        Resources,
        Rollout,       ///< a new pod template, such as a new configuration, that not every pod has yet
        ClaimDeletion, ///< a scale-out takes the names of retired claims
        Destruction,   ///< retired claims go with their volumes
        Growth,
        StorageClass,
        Replacement,
    };
    /// Mildest first.
    enum class Effect { None, StopsPods, DeletesClaims, DestroysData };

    Type type = Type::Rollout;
    QString component;
    QString from;
    QString to;
    QString clause; ///< "scaling mysql from 3 to 4"
    Effect effect = Effect::None;
    bool irreversible = false;
    QList<ObjectRef> claims;
    std::optional<ObjectRef> waitsFor; ///< the object at which the operator's pass ends
    QString avertedBy;                 ///< where it destroys data, the setting that keeps it: "spec.keep to true"
};
QString toString(PendingChange::Type type);

struct PendingChanges {
    QList<PendingChange> changes; ///< in the order in which they are made
    /// Clauses. With any, there may be changes that are not listed.
    QStringList gaps;

    void noteGaps(const Snapshot& snapshot, const QList<Kind>& kinds, const QString& ns);
};

/// What an operator goes on to do once a fault no longer holds it up.
struct Backlog {
    ObjectRef database;
    PendingChanges pending;
    QStringList uncompared; ///< components whose configuration it applies too, which cannot be compared
    size_t specDigest = 0;
};

// The words that all operators share.

struct ComponentName {
    QString key;   ///< as in labels
    QString title; ///< as people write it
};
enum class Leaver {
    Stateless,
    LeavesClaims, ///< it holds a share of the data, so it cannot come back once it has been removed
    TakesClaims,
};
PendingChange scaling(const ComponentName& component, int from, int to, Leaver leaver);
PendingChange versionChange(const ComponentName& component, const QString& from, const QString& to);
PendingChange suspension(const ComponentName& component);
PendingChange growth(const ComponentName& component, const QList<ObjectRef>& claims, Quantity from, Quantity to);

/// The new versions and sizes that its members have yet to get.
QList<PendingChange> changesToMembers(const Snapshot& snapshot, const ClusterSummary& cluster);

} // namespace tidewatch
