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
    /// If an object of its name was deleted lately, this one carries that one's history on.
    void recordCreation(Snapshot& snapshot, const Object& object, Time seen);
    void recordDeletion(Snapshot& snapshot, const ObjectPtr& object);

private:
    struct Tracked {
        ObjectRef object;
        qsizetype bytes = 0;
    };

    struct Deleted {
        ObjectPtr object;
        std::shared_ptr<const History> history;
    };
    static constexpr qsizetype mostDeleted = 100;

    void forget(Snapshot& snapshot, const ObjectRef& object);
    void append(Snapshot& snapshot, const History* earlier, const Object& before, const Object& after, Time seen);

    QList<Deleted> m_deleted; ///< the latest first
    qsizetype m_budget;
    qsizetype m_used = 0;
    std::list<Tracked> m_quietestFirst;
    QHash<QString, std::list<Tracked>::iterator> m_byUid;
};

} // namespace tidewatch
