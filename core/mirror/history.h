#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

class Snapshot;

/// One new `resourceVersion`, seen on a watch.
struct Change {
    Time seen;
    QString resourceVersion;
};

/// The recent changes of one object, oldest first.
struct History {
    ObjectRef object;
    QList<Change> changes;
    qint64 total = 0; ///< including those that no longer fit
};

/// Turns watch events into the snapshot's histories, within a bound on memory. A relist never comes through here.
class ChangeRecorder {
public:
    static constexpr qsizetype changesPerObject = 256;

    /// Both are versions of one UID. `before` has no JSON if this is the first change of a kind that keeps none.
    void record(Snapshot& snapshot, const Object& before, const Object& after, Time seen);
    void forget(Snapshot& snapshot, const Object& deleted);
};

} // namespace tidewatch
