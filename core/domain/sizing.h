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
    QString component; ///< as people write it
    QString claimTemplate;
    QString variant; ///< the instance or shard template, where one overrides the component's size
    std::optional<Quantity> size;
    std::optional<FieldOwner> sizeOwner;
    Rollout rollout = Rollout::Never;
    bool inService = true; ///< false for the claim of a member that was scaled in
    QString loweringBar;   ///< a clause: what, outside Kubernetes itself, refuses a smaller size
    /// Where a mount that its pods lack belongs, and what to do if they need none.
    QString mountsAt = u"the pod's template, or drop the volume if nothing needs it"_s;

    /// The same for all the claims that take their size from one field.
    QString key() const { return QStringList{owner.kind, owner.name, component, claimTemplate, variant}.join(u'/'); }
    /// "StatefulSet db"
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

    QString loweringDeletes; ///< a sentence, if it deletes a claim whose request is lowered
};

/// An object through which a person asks an operator for a size, and that waits for the claims to have it.
struct SizeOperation {
    ObjectRef object;
    QString product;       ///< who carries it out
    QString exactReleases; ///< those that take no capacity above the target for done
    Quantity target;
    QString phase;
    QString progress; ///< "1/3"
    bool unfinished = false;
    bool running = false;
    bool succeeded = false;
    Time created;
    std::optional<Time> started;
    Duration limit{}; ///< after which it fails

    QString title() const { return product + u" volume expansion"_s; }
    /// One sentence, with the time that it has left.
    QString describe(Time now) const;
};

} // namespace tidewatch
