#pragma once

#include "tests/sandbox/api.h"

#include <QMap>

#include <mutex>

namespace tidewatch::sandbox {

/// The objects of every kind that a stand-in has asked for, kept current by watches. Any thread may use it.
class Cache {
public:
    /// `onChange` gets the kind, on the connection's thread.
    Cache(Connection& connection, Identity who, std::function<void(const QString&)> onChange);

    /// Sorted by namespace and name. The first call for a kind lists it and starts its watch.
    QList<Manifest> all(const QString& kind, const QString& ns = {});
    Manifest find(const QString& kind, const QString& ns, const QString& name);
    /// Takes the answer to a write, so that its writer does not have to wait for the watch.
    void remember(const Manifest& object);
    /// Makes the next read of each kind list it again, and so see every write made before this call.
    void invalidate();

private:
    struct Entry {
        qint64 version = 0; ///< this server's versions are etcd revisions, which can be compared
        Manifest object;    ///< empty once deleted
    };
    struct Collection {
        QMap<QString, Entry> entries;
        bool listed = false;
        bool watched = false;
    };

    QMap<QString, Entry> entriesOf(const QString& kind);
    void watch(const QString& kind, const QString& fromVersion);
    void store(const QString& path, const Manifest& object, bool deleted);

    Connection& m_connection;
    Identity m_who;
    std::function<void(const QString&)> m_onChange;
    std::mutex m_listing;
    std::mutex m_mutex;
    QHash<QString, Collection> m_collections; ///< by path
};

} // namespace tidewatch::sandbox
