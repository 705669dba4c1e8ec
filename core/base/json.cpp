#include "core/base/json.h"

#include "core/base/json_repair.h"
#include "core/base/recent.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <simdjson.h>

#include <bit>

namespace tidewatch {

namespace {

constexpr size_t longestShared = 200;

size_t hashOf(std::string_view utf8)
{
    return qHash(QByteArrayView(utf8));
}

/// Only ASCII is remembered, which can be compared with UTF-8 without decoding that.
bool isShareable(const QString& text, std::string_view utf8)
{
    return utf8.size() <= longestShared && size_t(text.size()) == utf8.size();
}

bool isSameAscii(const QString& ascii, std::string_view utf8)
{
    return ascii == QLatin1StringView(utf8.data(), qsizetype(utf8.size()));
}

QString sharedText(std::string_view utf8)
{
    if (utf8.empty())
        return QUtf8StringView(utf8.data(), 0).toString();
    QString& shared = recentSlot<QString, 16384>(hashOf(utf8));
    if (isSameAscii(shared, utf8))
        return shared;
    QString text = QString::fromUtf8(utf8.data(), qsizetype(utf8.size()));
    if (isShareable(text, utf8))
        shared = text;
    return text;
}

StringMap::EntryPtr sharedEntry(std::string_view key, std::string_view value)
{
    auto& shared = recentSlot<StringMap::EntryPtr, 16384>(hashOf(key) * 31 + hashOf(value));
    if (shared && isSameAscii(shared->key, key) && isSameAscii(shared->value, value))
        return shared;
    StringMap::EntryPtr entry(new StringMap::Entry(sharedText(key), sharedText(value)));
    if (isShareable(entry->key, key) && isShareable(entry->value, value))
        shared = entry;
    return entry;
}

} // namespace

struct JsonElement {
    using Element = simdjson::dom::element;

    static JsonView view(Element element)
    {
        JsonView view;
        view.m_element = std::bit_cast<decltype(view.m_element)>(element);
        return view;
    }
    static bool isSet(const JsonView& view) { return view.m_element[0] != nullptr; }
    static Element of(const JsonView& view) { return std::bit_cast<Element>(view.m_element); }

    template <typename T>
    static std::optional<T> as(const JsonView& view)
    {
        T value;
        if (!isSet(view) || of(view).get(value) != simdjson::SUCCESS)
            return std::nullopt;
        return value;
    }
};

JsonView::operator bool() const
{
    return JsonElement::isSet(*this) && !JsonElement::of(*this).is_null();
}

bool JsonView::isObject() const
{
    return JsonElement::isSet(*this) && JsonElement::of(*this).is_object();
}

bool JsonView::isArray() const
{
    return JsonElement::isSet(*this) && JsonElement::of(*this).is_array();
}

bool JsonView::isString() const
{
    return JsonElement::isSet(*this) && JsonElement::of(*this).is_string();
}

bool JsonView::isCutShort() const
{
    return (*this)[cutShortKey].boolean();
}

JsonView JsonView::operator[](std::string_view key) const
{
    simdjson::dom::element child;
    if (!JsonElement::isSet(*this) || JsonElement::of(*this).at_key(key).get(child) != simdjson::SUCCESS)
        return {};
    return JsonElement::view(child);
}

QList<JsonView> JsonView::items() const
{
    QList<JsonView> items;
    if (const auto array = JsonElement::as<simdjson::dom::array>(*this)) {
        items.reserve(qsizetype(array->size()));
        for (const simdjson::dom::element item : *array)
            items.append(JsonElement::view(item));
    }
    return items;
}

QList<JsonView::Member> JsonView::members() const
{
    QList<Member> members;
    if (const auto object = JsonElement::as<simdjson::dom::object>(*this)) {
        members.reserve(qsizetype(object->size()));
        for (const auto member : *object)
            members.append({member.key, JsonElement::view(member.value)});
    }
    return members;
}

qsizetype JsonView::size() const
{
    if (const auto array = JsonElement::as<simdjson::dom::array>(*this))
        return qsizetype(array->size());
    const auto object = JsonElement::as<simdjson::dom::object>(*this);
    return object ? qsizetype(object->size()) : 0;
}

std::string_view JsonView::utf8() const
{
    return JsonElement::as<std::string_view>(*this).value_or(std::string_view());
}

QString JsonView::text() const
{
    return sharedText(utf8());
}

bool JsonView::boolean(bool otherwise) const
{
    return JsonElement::as<bool>(*this).value_or(otherwise);
}

qint64 JsonView::integer(qint64 otherwise) const
{
    return JsonElement::as<int64_t>(*this).value_or(otherwise);
}

int JsonView::count(int otherwise) const
{
    return int(std::clamp<qint64>(integer(otherwise), INT_MIN, INT_MAX));
}

std::optional<Time> JsonView::time() const
{
    return isString() ? parseTime(utf8()) : std::nullopt;
}

std::optional<Quantity> JsonView::quantity() const
{
    if (!*this)
        return std::nullopt;
    return Quantity::parse(isString() ? text() : QString::fromUtf8(toBytes()));
}

QStringList JsonView::texts() const
{
    const QStringList texts = map([](const JsonView& item) { return item.text(); });
    return texts.size() == 1 ? sharedList(texts, qHash(texts.first())) : texts;
}

StringMap JsonView::textMap() const
{
    const auto object = JsonElement::as<simdjson::dom::object>(*this);
    if (!object)
        return {};
    QList<StringMap::EntryPtr> entries;
    entries.reserve(qsizetype(object->size()));
    for (const auto member : *object)
        entries.append(sharedEntry(member.key, JsonElement::view(member.value).utf8()));
    return StringMap(std::move(entries));
}

QByteArray JsonView::toBytes() const
{
    return JsonElement::isSet(*this) ? QByteArray::fromStdString(simdjson::minify(JsonElement::of(*this)))
                                     : QByteArray();
}

QJsonValue JsonView::toValue() const
{
    // QJsonDocument reads only objects and arrays.
    return QJsonDocument::fromJson('[' + toBytes() + ']').array().at(0);
}

struct JsonParser::State {
    simdjson::dom::parser parser;
};

JsonParser::JsonParser()
    : m_state(std::make_unique<State>())
{
    std::ignore = m_state->parser.allocate(0, deepestNesting);
}

JsonParser::~JsonParser() = default;

Result<JsonView> JsonParser::parse(QByteArrayView bytes, qsizetype spareBytes)
{
    if (bytes.isNull())
        return parse("");
    const bool copy = size_t(spareBytes) < simdjson::SIMDJSON_PADDING;
    simdjson::dom::element root;
    simdjson::error_code error = m_state->parser.parse(bytes.data(), size_t(bytes.size()), copy).get(root);
    if (error) {
        const QByteArray repaired = withinParserLimits(bytes, deepestNesting);
        error = m_state->parser.parse(repaired.constData(), size_t(repaired.size())).get(root);
    }
    if (error)
        return Error{Error::Kind::Input, u"reading JSON"_s, QString::fromUtf8(simdjson::error_message(error))};
    return JsonElement::view(root);
}

QByteArray toCompactJson(const QJsonValue& value)
{
    if (value.isObject())
        return QJsonDocument(value.toObject()).toJson(QJsonDocument::Compact);
    // QJsonDocument writes only objects and arrays.
    return QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact).sliced(1).chopped(1);
}

} // namespace tidewatch
