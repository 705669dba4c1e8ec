#include "core/timeline/entry.h"

#include "core/base/names.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tidewatch::timeline {
namespace {

constexpr Named<Entry::Type> entryTypeNames[]
    = {{Entry::Type::Event, "event"},     {Entry::Type::Change, "change"}, {Entry::Type::Health, "health"},
       {Entry::Type::Finding, "finding"}, {Entry::Type::Fix, "fix"},       {Entry::Type::Gap, "gap"}};

QJsonArray packed(const ObjectRef& object)
{
    return {object.kind, object.ns, object.name, object.uid, object.group};
}

ObjectRef unpacked(const QJsonValue& parts)
{
    return {parts[0].toString(), parts[1].toString(), parts[2].toString(), parts[3].toString(), parts[4].toString()};
}

std::optional<Health> healthNamed(const QJsonValue& name)
{
    for (int health = 0; health <= int(Health::Healthy); ++health) {
        if (name == tidewatch::toString(Health(health)))
            return Health(health);
    }
    return std::nullopt;
}

} // namespace

QString toString(Entry::Type type)
{
    return nameIn(entryTypeNames, type);
}

QString Entry::describe() const
{
    const QString repeats = count < 2 ? QString()
        : end - start < 1s            ? u" (%1 times)"_s.arg(count)
                                      : u" (%1 times in %2)"_s.arg(count).arg(describeDuration(end - start));
    return (withinGap ? u"While nothing was watching: "_s : QString()) + summary + repeats;
}

QJsonObject detailOf(const Entry& entry)
{
    QJsonObject detail{{"type", toString(entry.type)},
                       {"database", packed(entry.database)},
                       {"object", packed(entry.object)},
                       {"summary", entry.summary}};
    const auto add = [&](const char* key, bool present, const QJsonValue& value) {
        if (present)
            detail[QLatin1StringView(key)] = value;
    };
    QJsonArray fields;
    for (const FieldChange& field : entry.fields)
        fields.append(QJsonArray{field.path, field.before, field.after});
    add("fields", !fields.isEmpty(), fields);
    add("writer", !entry.writer.isEmpty(), entry.writer);
    add("count", entry.count != 1, entry.count);
    add("withinGap", entry.withinGap, true);
    add("health", entry.health.has_value(), tidewatch::toString(entry.health.value_or(Health())));
    add("formerly", entry.formerly.has_value(), tidewatch::toString(entry.formerly.value_or(Health())));
    add("severity", entry.severity.has_value(), tidewatch::toString(entry.severity.value_or(Severity())));
    return detail;
}

Entry entryOfDetail(const QByteArray& json)
{
    const QJsonObject detail = QJsonDocument::fromJson(json).object();
    Entry entry;
    entry.type = valueIn(entryTypeNames, detail[u"type"].toString()).value_or(Entry::Type::Event);
    entry.database = unpacked(detail[u"database"]);
    entry.object = unpacked(detail[u"object"]);
    entry.summary = detail[u"summary"].toString();
    entry.writer = detail[u"writer"].toString();
    entry.count = detail[u"count"].toInt(1);
    entry.withinGap = detail[u"withinGap"].toBool();
    const QJsonArray fields = detail[u"fields"].toArray();
    for (const auto& field : fields)
        entry.fields.append({field[0].toString(), field[1].toString(), field[2].toString()});
    if (entry.type == Entry::Type::Health) {
        entry.health = healthNamed(detail[u"health"]);
        entry.formerly = healthNamed(detail[u"formerly"]);
    }
    entry.severity = parseSeverity(detail[u"severity"].toString());
    return entry;
}

QList<Entry> shortlyBefore(const QList<Entry>& entries, const Finding& finding, const ObjectRef& database)
{
    constexpr qsizetype most = 5;
    // A database's health has entries of its own.
    const bool ofHealth = finding.rule == Rule::ClusterHealth;
    const QString key = keyOf(finding);
    std::optional<Time> began;
    for (const Entry& entry : entries) {
        if (entry.object.path() == finding.object.path() && (ofHealth ? entry.health.has_value() : entry.key == key))
            began = (ofHealth ? entry.health <= Health::Unknown : entry.severity.has_value())
                ? std::optional(began.value_or(entry.time()))
                : std::nullopt;
    }
    QList<Entry> before;
    for (const Entry& entry : entries) {
        if (began && (entry.type == Entry::Type::Change || entry.type == Entry::Type::Fix)
            && entry.database.path() == database.path() && entry.time() <= *began && entry.end >= *began - 1h)
            before.append(entry);
    }
    return before.mid(std::max<qsizetype>(0, before.size() - most));
}

QString keyOf(const Finding& finding)
{
    return u"finding/%1/%2"_s.arg(tidewatch::toString(finding.rule), kindAndName(finding.object));
}

QString kindAndName(const ObjectRef& object)
{
    return object.kind + u'/' + object.name;
}

} // namespace tidewatch::timeline
