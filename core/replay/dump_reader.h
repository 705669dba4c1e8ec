#pragma once

#include "core/io/splitter.h"
#include "core/replay/dump_coverage.h"

namespace tidewatch::replay {

using io::Input;

/// Hears of each object as a file holds it.
using ObjectObserver = std::function<void(const Resource&, const JsonView&)>;

/// Reads the output of `kubectl get -o json` or `-o yaml`, from any number of files, into a store.
class DumpReader {
public:
    explicit DumpReader(const Catalogue& catalogue, ObjectObserver observer = {});

    Result<> read(Input& input);
    /// Call it once, after the last file. It fails if no object was of a kind that the rules read.
    Result<> fill(Store& store, AbsentKinds absent);
    /// The newest time in the dump at which something happened. It cannot have been taken before that.
    Time moment() const { return m_moment; }

private:
    Result<> take(const io::Piece& piece);
    Result<> wholeList(const JsonView& list);
    void listStarted(const JsonView& head);
    Result<> listFinished(const JsonView& list);
    Result<> object(const JsonView& json);
    Result<> keep(const Resource& resource, const JsonView& json);

    const Catalogue& m_catalogue;
    ObjectObserver m_observer;
    QHash<const Resource*, QList<ObjectPtr>> m_objects;
    QHash<const Resource*, QList<ObjectPtr>> m_customObjects;
    QHash<const Resource*, QString> m_versions;
    QList<ListContents> m_lists;
    std::optional<ListContents> m_openList;
    ListContents m_documents;
    /// The server's own lists, such as a PodList, say these once for all their items.
    QString m_itemApiVersion;
    QString m_itemKind;
    Time m_moment;
};

} // namespace tidewatch::replay
