#include "core/mirror/change.h"

#include "core/base/secrets.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

namespace tidewatch {
namespace {

constexpr qsizetype mostFieldsPerChange = 40;
constexpr qsizetype longestChangedValue = 240;

QString maskedJson(const QString& path, const JsonView& value)
{
    const QJsonValue plain = value.toValue();
    const QJsonValue shown = maskedAt(path, plain);
    return QString::fromUtf8(shown == plain ? value.toBytes() : toCompactJson(shown));
}

QString shortenedJson(const QString& path, const JsonView& value)
{
    const QString text = value ? maskedJson(path, value) : QString();
    if (text.size() <= longestChangedValue)
        return text;
    // The hash keeps two long values with the same beginning apart.
    return text.first(longestChangedValue) + u"… #%1"_s.arg(quint32(qHash(text, 0)), 8, 16, QChar(u'0'));
}

QString memberPath(const QString& parent, const QString& key)
{
    static const QRegularExpression identifier(uR"(\A[A-Za-z_][A-Za-z0-9_]*\z)"_s);
    const bool inMap
        = parent.endsWith("labels"_L1) || parent.endsWith("annotations"_L1) || parent == "spec.selector"_L1;
    if (inMap || !identifier.match(key).hasMatch())
        return parent + u'[' + key + u']';
    return parent.isEmpty() ? key : parent + u'.' + key;
}

/// The items of a list of objects by what identifies them, so that one insertion is not a change to all that follow.
QMap<QString, JsonView> itemsByKey(const JsonView& list)
{
    QMap<QString, JsonView> items;
    for (const JsonView& item : list.items()) {
        QString key = item["type"] && item["status"] ? item["type"].text() : item["name"].text();
        if (item["port"])
            key = QString::number(item["port"].integer()) + u'/' + item["protocol"].text();
        items.insert(key.isEmpty() || items.contains(key) ? QString::number(items.size()) : key, item);
    }
    return items;
}

bool isRecordKeeping(const QString& path, const JsonView& before, const JsonView& after)
{
    if (path == "metadata.generation"_L1 || path.endsWith(".observedGeneration"_L1))
        return true;
    return (!before || before.time()) && after.time();
}

bool mayDiffer(const QString& parent, std::string_view key, const JsonView& before, const JsonView& after)
{
    if (parent == "metadata"_L1 && (key == "resourceVersion" || key == "managedFields"))
        return false;
    // A watch's events have these, and the items of a list do not.
    if (parent.isEmpty() && (key == "kind" || key == "apiVersion"))
        return false;
    // It always does, and writing it out would cost most of the comparison.
    return (parent.isEmpty() && key == "metadata") || before.toBytes() != after.toBytes();
}

class ObjectComparison {
public:
    ObjectComparison(const JsonView& before, const JsonView& after) { compare({}, before, after); }

    QList<FieldChange> fields;
    /// The keys down to the first field that was given a value, as far as a list.
    std::vector<std::string_view> writtenKeys;

private:
    void compare(const QString& path, const JsonView& before, const JsonView& after)
    {
        if (fields.size() >= mostFieldsPerChange)
            return;
        const auto holdsObjects = [](const JsonView& list) { return list.items().value(0).isObject(); };
        if ((before.isObject() || !before) && (after.isObject() || !after) && before.size() + after.size() > 0)
            compareMembers(path, before, after);
        else if ((holdsObjects(before) || !before) && (holdsObjects(after) || !after))
            compareItems(path, before, after);
        else
            addField(path, before, after);
    }

    void compareMembers(const QString& path, const JsonView& before, const JsonView& after)
    {
        const QScopedValueRollback entry(m_entry, after ? after : before);
        for (const JsonView::Member& member : after.members()) {
            if (!mayDiffer(path, member.utf8, before[member.utf8], member.value))
                continue;
            if (m_listDepth == 0)
                m_keys.push_back(member.utf8);
            compare(memberPath(path, member.key()), before[member.utf8], member.value);
            if (m_listDepth == 0)
                m_keys.pop_back();
        }
        for (const JsonView::Member& member : before.members()) {
            if (!after[member.utf8] && after[member.utf8].toBytes().isEmpty()
                && mayDiffer(path, member.utf8, member.value, {}))
                compare(memberPath(path, member.key()), member.value, {});
        }
    }

    void compareItems(const QString& path, const JsonView& before, const JsonView& after)
    {
        const QMap<QString, JsonView> old = itemsByKey(before);
        QMap<QString, JsonView> all = old;
        const QMap<QString, JsonView> current = itemsByKey(after);
        all.insert(current);
        ++m_listDepth;
        for (const QString& key : all.keys()) {
            if (old.value(key).toBytes() != current.value(key).toBytes())
                compare(path + u'[' + key + u']', old.value(key), current.value(key));
        }
        --m_listDepth;
    }

    void addField(const QString& path, const JsonView& before, const JsonView& after)
    {
        // An entry that is known by its place in a list has its name beside its value, and not in its path.
        QString place = path;
        for (const JsonView::Member& member : m_entry.members()) {
            if (path.endsWith(".value"_L1) && namesSiblingValue(member.key()))
                place = u'[' + member.value.text() + u']';
        }
        fields.append(
            {path, shortenedJson(place, before), shortenedJson(place, after), isRecordKeeping(path, before, after)});
        if (after && writtenKeys.empty() && path != "metadata.generation"_L1)
            writtenKeys = m_keys;
    }

    std::vector<std::string_view> m_keys;
    JsonView m_entry; ///< the object whose members are being compared
    int m_listDepth = 0;
};

} // namespace

Change describeChange(const Object& before, const Object& after, Time seen)
{
    Change change{.seen = seen, .resourceVersion = after.resourceVersion, .remade = before.uid != after.uid};
    static thread_local JsonParser oldParser;
    static thread_local JsonParser newParser;
    const Result<JsonView> oldJson = oldParser.parse(before.json.unpacked());
    const Result<JsonView> newJson = newParser.parse(after.json.unpacked());
    if (!oldJson || !newJson)
        return change;

    const ObjectComparison comparison(*oldJson, *newJson);
    change.compared = true;
    change.fields = comparison.fields;
    if (change.remade) {
        change.fields.removeIf([](const FieldChange& field) { return !field.path.startsWith("spec."_L1); });
        change.writer = findFieldOwner(*newJson, {"spec"}).value_or(FieldOwner()).manager;
        return change;
    }
    // Giving a field a value makes the writer its owner. Removing one leaves no trace.
    if (!comparison.writtenKeys.empty())
        change.writer = findFieldOwner(*newJson, comparison.writtenKeys).value_or(FieldOwner()).manager;
    return change;
}

} // namespace tidewatch
