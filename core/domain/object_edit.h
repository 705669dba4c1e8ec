#pragma once

#include "core/domain/finding.h"
#include "core/kube/write.h"

namespace tidewatch {

struct FieldEdit {
    QStringList keys;  ///< from the object's root; an item of a list goes by its number
    QJsonValue before; ///< undefined where the field is absent
    QJsonValue after;

    /// `spec.componentSpecs[0].replicas`, `metadata.annotations[some/key]`
    QString path() const;
    QJsonValue valueIn(const QJsonObject& object) const;
    bool hasGoneBackIn(const QJsonObject& object) const;
    /// Whether one is the other, or lies within it.
    bool overlaps(const QStringList& otherKeys) const;
};

/// What a fix changes in one object. The journal keeps it, so that a revert can be told later.
struct ObjectEdit {
    ObjectRef object;
    QList<FieldEdit> fields;
    /// A YAML merge patch that makes the same change where the object is declared. Empty with `whyNoPatch` set.
    QString patch;
    QString whyNoPatch;
    QString place; ///< the repository and path, where they could be read

    /// `live` is the write's target, whole.
    static ObjectEdit of(const kube::Write& write, const QJsonObject& live);
    /// Drops the patch of an earlier fix unless the object would give the same one today. A patch repeats a list whole,
    /// so it would otherwise take back whatever has changed there since.
    void dropPatchIfOutdated(const QJsonObject& live);
    void keepIn(QJsonObject& memo) const;
    static std::optional<ObjectEdit> keptIn(const QJsonObject& memo);
};

/// The detail of a finding that is mended in Git.
struct PatchForGit : Detail {
    QString yaml;
};

/// The keys of a JSON Pointer.
QStringList keysOf(const QString& pointer);

} // namespace tidewatch
