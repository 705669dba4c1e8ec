#include "core/base/string_map.h"

#include <QJsonObject>

#include <algorithm>

namespace tidewatch {
namespace {

const QString& keyOf(const StringMap::EntryPtr& entry)
{
    return entry->key;
}

} // namespace

StringMap::StringMap(std::initializer_list<std::pair<QString, QString>> entries)
{
    m_entries.reserve(qsizetype(entries.size()));
    for (const auto& [key, value] : entries)
        insert(key, value);
}

StringMap::StringMap(QList<EntryPtr> entries)
    : m_entries(std::move(entries))
{
    // The API server writes keys in order, and each once.
    if (std::ranges::adjacent_find(*this, std::greater_equal(), keyOf) == end())
        return;
    std::ranges::stable_sort(m_entries, {}, keyOf);
    for (const EntryPtr& entry : std::exchange(m_entries, {}))
        put(entry);
}

qsizetype StringMap::placeOf(const QString& key) const
{
    return std::ranges::lower_bound(*this, key, {}, keyOf) - begin();
}

const StringMap::Entry* StringMap::find(const QString& key) const
{
    const qsizetype place = placeOf(key);
    return place < size() && m_entries[place]->key == key ? m_entries[place].data() : nullptr;
}

bool StringMap::contains(const Entry& entry) const
{
    const Entry* own = find(entry.key);
    return own && own->value == entry.value;
}

QString StringMap::value(const QString& key, const QString& otherwise) const
{
    const Entry* entry = find(key);
    return entry ? entry->value : otherwise;
}

QStringList StringMap::keys() const
{
    QStringList keys;
    for (const EntryPtr& entry : *this)
        keys.append(entry->key);
    return keys;
}

QStringList StringMap::values() const
{
    QStringList values;
    for (const EntryPtr& entry : *this)
        values.append(entry->value);
    return values;
}

void StringMap::put(const EntryPtr& entry)
{
    const qsizetype place = placeOf(entry->key);
    if (place < size() && m_entries.at(place)->key == entry->key)
        m_entries[place] = entry;
    else
        m_entries.insert(place, entry);
}

void StringMap::insert(const QString& key, const QString& value)
{
    put(EntryPtr(new Entry(key, value)));
}

void StringMap::insert(const StringMap& other)
{
    for (const EntryPtr& entry : StringMap(other))
        put(entry);
}

void StringMap::remove(const QString& key)
{
    if (contains(key))
        m_entries.removeAt(placeOf(key));
}

void StringMap::removeIf(const std::function<bool(const Entry&)>& unwanted)
{
    m_entries.removeIf([&](const EntryPtr& entry) { return unwanted(*entry); });
}

bool operator==(const StringMap& a, const StringMap& b)
{
    return std::ranges::equal(a, b, [](const StringMap::EntryPtr& left, const StringMap::EntryPtr& right) {
        return left == right || (left->key == right->key && left->value == right->value);
    });
}

QJsonObject toJsonObject(const StringMap& map)
{
    QJsonObject object;
    for (const StringMap::EntryPtr& entry : map)
        object.insert(entry->key, entry->value);
    return object;
}

StringMap toStringMap(const QJsonValue& object)
{
    StringMap map;
    const QJsonObject members = object.toObject();
    for (auto member = members.begin(); member != members.end(); ++member) {
        if (member.value().isString())
            map.insert(member.key(), member.value().toString());
    }
    return map;
}

} // namespace tidewatch
