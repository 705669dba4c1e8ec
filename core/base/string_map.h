#pragma once

#include <QExplicitlySharedDataPointer>
#include <QJsonValue>
#include <QStringList>

#include <functional>

namespace tidewatch {

/// Labels, annotations or a selector, sorted by key. Most of an estate's labels are the same few, so maps can share
/// single entries, and one then costs a pointer.
class StringMap {
public:
    struct Entry : QSharedData {
        Entry(QString key, QString value)
            : key(std::move(key))
            , value(std::move(value))
        {
        }
        QString key;
        QString value;
    };
    using EntryPtr = QExplicitlySharedDataPointer<const Entry>;

    StringMap() = default;
    StringMap(std::initializer_list<std::pair<QString, QString>> entries);
    /// Of entries with one key, the last counts.
    explicit StringMap(QList<EntryPtr> entries);

    bool isEmpty() const { return m_entries.isEmpty(); }
    qsizetype size() const { return m_entries.size(); }
    bool contains(const QString& key) const { return find(key) != nullptr; }
    /// Whether it has the same key with the same value.
    bool contains(const Entry& entry) const;
    QString value(const QString& key, const QString& otherwise = {}) const;
    QStringList keys() const;
    QStringList values() const;
    QList<EntryPtr>::const_iterator begin() const { return m_entries.begin(); }
    QList<EntryPtr>::const_iterator end() const { return m_entries.end(); }

    void insert(const QString& key, const QString& value);
    void insert(const StringMap& other);
    void remove(const QString& key);
    void removeIf(const std::function<bool(const Entry&)>& unwanted);

    friend bool operator==(const StringMap& a, const StringMap& b);

private:
    qsizetype placeOf(const QString& key) const;
    const Entry* find(const QString& key) const;
    void put(const EntryPtr& entry);

    QList<EntryPtr> m_entries;
};

QJsonObject toJsonObject(const StringMap& map);
/// The members that are strings.
StringMap toStringMap(const QJsonValue& object);

} // namespace tidewatch
