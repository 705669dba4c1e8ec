#pragma once

#include "core/mirror/change_recorder.h"
#include "core/mirror/tap.h"

#include <QSet>

namespace tidewatch {

/// The parts whose rules have to run again.
struct DirtyParts {
    QSet<QString> parts;
    bool all = false;
};

/// Applies lists and watch events to a snapshot, and remembers which parts they touched.
class Store {
public:
    /// `tap` may be null. Whoever lists tells it of each item.
    explicit Store(const Catalogue& catalogue, StoreTap* tap = nullptr)
        : m_tap(tap)
        , m_snapshot(catalogue)
    {
    }

    StoreTap* tap() const { return m_tap; }
    const Snapshot& snapshot() const { return m_snapshot; }
    DirtyParts takeDirtyParts() { return std::exchange(m_dirty, {}); }

    /// Decodes one item of a list, unless the snapshot has that version already.
    ObjectPtr listed(const Resource& resource, const JsonView& json) const;
    /// Makes `objects` all there is of the resource in `ns`. None of it counts as churn.
    void replace(const Resource& resource, const QString& ns, const QList<ObjectPtr>& objects);
    void changed(const Resource& resource, const JsonView& json, Time seen);
    void deleted(const Resource& resource, const JsonView& json);

    void setScope(const QStringList& namespaces);
    void setServed(const QList<kube::ApiResource>& resources);
    void setCoverage(const Resource& resource, const QString& ns, const Coverage& coverage);
    void clearCoverage(const Resource& resource, const QString& ns);
    void setAnswer(const QString& ns, const QString& key, const QString& version,
                   std::shared_ptr<const KeptAnswer> answer);

private:
    ObjectPtr stored(const Resource& resource, const JsonView& json) const;
    void put(const ObjectPtr& before, const ObjectPtr& after);
    void remove(const ObjectPtr& object);
    void markReadersOf(const Object& object);

    StoreTap* m_tap;
    Snapshot m_snapshot;
    ChangeRecorder m_recorder;
    DirtyParts m_dirty{.all = true};
};

} // namespace tidewatch
