#include "tests/sandbox/cache.h"

#include <QJsonDocument>

#include <utility>

namespace tidewatch::sandbox {

Cache::Cache(Connection& connection, Identity who, std::function<void(const QString&)> onChange)
    : m_connection(connection)
    , m_who(std::move(who))
    , m_onChange(std::move(onChange))
{
}

QList<Manifest> Cache::all(const QString& kind, const QString& ns)
{
    const QMap<QString, Entry> entries = entriesOf(kind);
    const QString prefix = ns.isEmpty() ? ns : ns + '/';
    QList<Manifest> objects;
    for (auto entry = entries.lowerBound(prefix); entry != entries.end() && entry.key().startsWith(prefix); ++entry) {
        if (!entry->object.isEmpty())
            objects.append(entry->object);
    }
    return objects;
}

Manifest Cache::find(const QString& kind, const QString& ns, const QString& name)
{
    return entriesOf(kind).value(ns + '/' + name).object;
}

void Cache::remember(const Manifest& object)
{
    store(m_connection.pathOf(object.apiVersion() + '/' + object.kind(), {}), object, false);
}

void Cache::invalidate()
{
    const std::scoped_lock lock(m_listing, m_mutex);
    for (Collection& collection : m_collections)
        collection.listed = false;
}

QMap<QString, Cache::Entry> Cache::entriesOf(const QString& kind)
{
    const QString path = m_connection.pathOf(kind, {});
    const std::lock_guard listing(m_listing);
    if (const std::lock_guard lock(m_mutex); m_collections[path].listed)
        return m_collections[path].entries;

    const Manifest list = Api(m_connection, m_who).send("GET", path).orThrow();
    const qint64 version = list.resourceVersion().toLongLong();
    QMap<QString, Entry> entries;
    for (const Manifest& object : itemsOf(list))
        entries.insert(object.ns() + '/' + object.name(), {version, object});

    std::unique_lock lock(m_mutex);
    Collection& collection = m_collections[path];
    for (auto known = collection.entries.cbegin(); known != collection.entries.cend(); ++known) {
        if (known->version > version)
            entries.insert(known.key(), known.value());
        else if (!entries.contains(known.key()))
            entries.insert(known.key(), {version, {}});
    }
    collection.entries = entries;
    collection.listed = true;
    const bool wasWatched = std::exchange(collection.watched, true);
    lock.unlock();
    if (!wasWatched)
        watch(kind, list.resourceVersion());
    return entries;
}

void Cache::watch(const QString& kind, const QString& fromVersion)
{
    const QString path = m_connection.pathOf(kind, {});
    const auto onLine = [this, kind, path](const QByteArray& line) {
        const Manifest event = QJsonDocument::fromJson(line).object();
        if (event.text("type") == "ERROR")
            return;
        store(path, event.map("object"), event.text("type") == "DELETED");
        m_onChange(kind);
    };
    const auto onEnd = [this, kind, path] {
        std::unique_lock lock(m_mutex);
        m_collections[path].listed = false;
        m_collections[path].watched = false;
        lock.unlock();
        m_onChange(kind);
    };
    m_connection.stream(m_who, path + "?watch=true&resourceVersion=" + fromVersion, onLine, onEnd);
}

void Cache::store(const QString& path, const Manifest& object, bool deleted)
{
    const qint64 version = object.resourceVersion().toLongLong();
    const std::lock_guard lock(m_mutex);
    Entry& entry = m_collections[path].entries[object.ns() + '/' + object.name()];
    if (version > entry.version)
        entry = {version, deleted ? Manifest() : object};
}

} // namespace tidewatch::sandbox
