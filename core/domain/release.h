#pragma once

#include "core/mirror/snapshot.h"

#include <QVersionNumber>

#include <optional>

namespace tidewatch {

/// The releases of an operator that may be at work on an object, beside those that Tidewatch was tested with.
struct OperatorRelease {
    QString product;                 ///< "KubeBlocks"
    QVersionNumber oldestTested;     ///< major and minor
    QVersionNumber newestTested;     ///< major and minor
    QList<QVersionNumber> installed; ///< empty if none can be seen, or none names a release

    /// A clause, if one of them is of a newer minor version than any tested.
    std::optional<QString> caveat() const;
};

/// A clause, if the operator of this pod, claim, volume or database is of a newer minor version than any tested:
/// "KubeBlocks 1.1.0 is newer than the versions that Tidewatch was tested with (0.7 to 1.0)".
/// What its objects mean may then have changed, so a restart, resize or deletion needs the risk accepted.
std::optional<QString> untestedOperator(const Snapshot& snapshot, const Object& object);

} // namespace tidewatch
