#pragma once

#include "core/replay/dump_file.h"

namespace tidewatch::replay {

using io::Input;

/// Reads the output of `kubectl get`, and the files of support bundles, into a store.
class DumpReader {
public:
    explicit DumpReader(const Catalogue& catalogue, ObjectObserver observer = {});

    /// A file with no objects is skipped. So is a damaged one, unless the user named it.
    Result<> read(Input& input);
    /// Call it once, after the last file. It fails if no object was of a kind that the rules read.
    Result<> fill(Store& store, AbsentKinds absent);

    /// The newest time in the dump at which something happened. It cannot have been taken before that.
    Time moment() const { return m_moment; }
    /// After fill(): sentences on what was skipped.
    QStringList notes() const;
    bool holdsOnlyManifests() const { return m_onlyManifests; }
    const DumpLogs& logs() const { return m_logs; }

private:
    void add(const DumpFile& file, const Input& input);

    const Catalogue& m_catalogue;
    ObjectObserver m_observer;
    QList<ObjectPtr> m_objects;
    QList<ObjectPtr> m_manifests;
    QHash<const Resource*, QString> m_versions;
    QList<ListContents> m_lists;
    QHash<QString, ListContents> m_listsByFolder;
    DumpLogs m_logs;
    Time m_moment;

    QStringList m_withoutObjects;
    QStringList m_manifestFiles;
    QStringList m_damaged; ///< what is wrong with each
    std::optional<Error> m_firstFault;
    bool m_mayLackKinds = false; ///< a file that was skipped may have been meant to hold some
    bool m_onlyManifests = false;
};

} // namespace tidewatch::replay
