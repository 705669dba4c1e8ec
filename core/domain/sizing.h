#pragma once

#include "core/mirror/object.h"

#include <QJsonValue>

namespace tidewatch {

/// The size that a claim's owner wants it to have.
struct Sizing {
    enum class Rollout {
        Never,      ///< the size is only for new claims, as in a StatefulSet
        AllAtOnce,  ///< an operator raises every request
        OneAtATime, ///< it raises one member's, and waits for exactly that capacity before the next
    };

    ObjectRef owner; ///< the object that holds the size
    QString cluster;
    QString component; ///< as people write it: "TiKV"
    QString claimTemplate;
    QString variant; ///< the instance or shard template, where one overrides the component's size
    std::optional<Quantity> size;
    std::optional<FieldOwner> sizeOwner;
    Rollout rollout = Rollout::Never;
    bool inService = true; ///< false for the claim of a member that was scaled in
    QString loweringBar;   ///< a clause: what, outside Kubernetes itself, refuses a smaller size

    /// The same for all the claims that take their size from one field.
    QString key() const { return QStringList{owner.kind, owner.name, component, claimTemplate, variant}.join(u'/'); }
    /// "TidbCluster db"
    QString ownerTitle() const { return owner.kind + u' ' + owner.name; }
};

/// How to change the size at the operator that owns a claim, and what stands in that operator's way.
struct SizeControl {
    /// The most that the database uses, however large its disk.
    struct Ceiling {
        Quantity size;
        QString field;
    };

    QString pointer; ///< in Sizing::owner
    /// What must still be so for `pointer` to mean this volume, by JSON Pointer.
    QList<std::pair<QString, QJsonValue>> premises;
    QString danger;    ///< a clause: why no size may be set now
    QString unchecked; ///< sentences: a danger to the pods that could not be ruled out
    std::optional<Ceiling> ceiling;

    QString holdup; ///< a clause: why the operator is raising no request now
    QString remedy; ///< a sentence: what ends the holdup
    std::optional<ObjectRef> blocker;
    bool holdupPasses = false; ///< it is normal for a moment

    bool recreatesLoweredClaims = false;
};

} // namespace tidewatch
