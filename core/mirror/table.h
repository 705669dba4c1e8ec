#pragma once

#include "core/mirror/object.h"

#include <algorithm>

namespace tidewatch::snapshot_storage {

// Sorts by name first, so that a kind's objects come out in order and one can be found without its resource.
struct TableKey {
    QString name;
    QString ns;
    quintptr resource = 0;

    friend bool operator<(const TableKey& a, const TableKey& b)
    {
        const int byName = a.name.compare(b.name);
        return byName != 0 ? byName < 0 : std::tie(a.ns, a.resource) < std::tie(b.ns, b.resource);
    }
};

/// One kind in one part. A change copies the shard that it touches, so the kinds of which a part can hold the whole
/// estate's have many.
class Table {
public:
    using Objects = QMap<TableKey, ObjectPtr>;
    using Entries = QMap<IndexKey, QList<const Object*>>;
    struct Shard {
        Objects objects;
        Entries index;
    };

    const QList<Shard>& shards() const { return m_shards; }
    const Shard& shardOf(const QString& text) const
    {
        static const Shard empty;
        return m_shards.isEmpty() ? empty : m_shards[placeOf(text)];
    }

    void put(const TableKey& key, const ObjectPtr& object)
    {
        if (m_shards.isEmpty())
            m_shards.resize(object->resource->kind->isNumerous ? 128 : 1);
        if (const ObjectPtr replaced = std::exchange(ownShardOf(key.name).objects[key], object))
            removeFromIndex(*replaced);
        for (const IndexKey& indexKey : object->indexKeys()) {
            QList<const Object*>& entry = ownShardOf(indexKey.second).index[indexKey];
            if (!entry.contains(object.get()))
                entry.insert(std::ranges::upper_bound(entry, object->name, {}, &Object::name), object.get());
        }
    }

    void remove(const TableKey& key)
    {
        if (shardOf(key.name).objects.contains(key))
            removeFromIndex(*ownShardOf(key.name).objects.take(key));
    }

    bool isEmpty() const
    {
        return std::ranges::all_of(m_shards, [](const Shard& shard) { return shard.objects.isEmpty(); });
    }

private:
    qsizetype placeOf(const QString& text) const
    {
        return m_shards.size() == 1 ? 0 : qsizetype(qHash(text) % size_t(m_shards.size()));
    }
    Shard& ownShardOf(const QString& text) { return m_shards[placeOf(text)]; }

    void removeFromIndex(const Object& object)
    {
        for (const IndexKey& key : object.indexKeys()) {
            Entries& index = ownShardOf(key.second).index;
            QList<const Object*>& entry = index[key];
            entry.removeOne(&object);
            if (entry.isEmpty())
                index.remove(key);
        }
    }

    QList<Shard> m_shards;
};

} // namespace tidewatch::snapshot_storage
