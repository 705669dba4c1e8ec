#pragma once

#include "core/mirror/snapshot.h"

#include <QHash>

#include <list>

namespace tidewatch {

/// Turns watch events into the snapshot's histories, within a bound on memory. A relist never comes through here.
class ChangeRecorder {
public:
    static constexpr qsizetype changesPerObject = 300;

    /// Past `budgetBytes`, the objects that have been quiet for longest lose their history.
    explicit ChangeRecorder(qsizetype budgetBytes = 32 << 20)
        : m_budget(budgetBytes)
    {
    }

    /// Both are versions of one UID.
    void record(Snapshot& snapshot, const Object& before, const Object& after, Time seen);
    void forget(Snapshot& snapshot, const ObjectRef& object);

private:
    struct Tracked {
        ObjectRef object;
        qsizetype bytes = 0;
    };

    qsizetype m_budget;
    qsizetype m_used = 0;
    std::list<Tracked> m_quietestFirst;
    QHash<QString, std::list<Tracked>::iterator> m_byUid;
};

} // namespace tidewatch
