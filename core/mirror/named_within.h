#pragma once

#include "core/mirror/snapshot.h"

namespace tidewatch {

QList<const Object*> objectsNamedWithin(const Snapshot& snapshot, Kind kind, const QString& ns, const QString& text);

/// Those whose name is a run of the words in `text`, as `db` and `db-store` are in `data-db-store-0`. Sorted by name.
/// Controllers name what they make after its owner, so this finds the owner at a cost that no crowded namespace raises.
template <typename T>
QList<const T*> namedWithin(const Snapshot& snapshot, const QString& ns, const QString& text)
{
    return downcast<T>(objectsNamedWithin(snapshot, T::kind, ns, text));
}

} // namespace tidewatch
