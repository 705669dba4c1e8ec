#pragma once

#include "core/domain/services/baseline.h"

namespace tidewatch::services {

/// Why a live value is not the declared one. From the least to the most serious.
enum class Difference {
    None,
    Defaulted,
    Allocated,
    Controller, ///< added by a controller that is known to do so
    Undeclared, ///< added by someone else, and the owner leaves it alone
    Pending,
    Edited,
    Contested,
    Immutable,
};
QString toString(Difference difference);
inline bool isFault(Difference difference)
{
    return difference >= Difference::Pending;
}

/// One field, three ways. A value that is not set is undefined.
struct FieldDiff {
    Field field;
    QJsonValue desired = QJsonValue::Undefined;
    QJsonValue lastApplied = QJsonValue::Undefined;
    QJsonValue live = QJsonValue::Undefined;
    QJsonValue byDefault = QJsonValue::Undefined;
    Difference difference = Difference::None;
    FieldOwner owner;   ///< empty where `managedFields` names nobody
    QString controller; ///< the one that is known to write this field: "MetalLB"

    /// The declared value, or the default that stands for it.
    QJsonValue wanted() const { return desired.isUndefined() ? byDefault : desired; }

    friend bool operator==(const FieldDiff& a, const FieldDiff& b);
};
using FieldDiffs = QList<FieldDiff>;

/// Every field that any side sets. Without a baseline: the live fields and their owners. `refused` are the fields that
/// the server will not let the owner's next write change.
FieldDiffs compareService(const QJsonObject& service, const Baseline* baseline, const QList<Field>& refused);
/// Whether compareService() would find only fields that match or that the server filled in. Many times as quick.
bool isAsDeclared(const Shape& shape, const Baseline& baseline);
FieldDiffs withDifference(const FieldDiffs& diffs, Difference difference);

/// A value on one line: a string as it is, a port as "sql → 3306", anything else as JSON. Empty if it is not set.
QString displayValue(const Field& field, const QJsonValue& value);

} // namespace tidewatch::services
