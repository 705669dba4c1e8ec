#pragma once

#include "core/base/quantity.h"
#include "core/base/result.h"
#include "core/base/string_map.h"
#include "core/base/time.h"

#include <QJsonValue>
#include <QMap>
#include <QStringList>

#include <array>
#include <memory>
#include <string_view>

namespace tidewatch {

/// A place in a parsed document, valid until its parser parses again. As in the Kubernetes API, a value that is
/// absent, null or of another type reads as zero, so paths can be chained without checks.
class JsonView {
public:
    struct Member;

    JsonView() = default;

    /// Present and not null.
    explicit operator bool() const;
    bool isObject() const;
    bool isArray() const;
    bool isString() const;
    /// Whether something in this object was nested too deeply, and reads as null.
    bool isCutShort() const;

    JsonView operator[](std::string_view key) const;
    QList<JsonView> items() const;
    QList<Member> members() const;
    /// The number of items or members.
    qsizetype size() const;

    std::string_view utf8() const;
    QString text() const;
    bool boolean(bool otherwise = false) const;
    qint64 integer(qint64 otherwise = 0) const;
    /// For replicas, ports and other 32-bit fields.
    int count(int otherwise = 0) const;
    std::optional<Time> time() const;
    /// From a string or a number.
    std::optional<Quantity> quantity() const;
    QStringList texts() const;
    StringMap textMap() const;

    /// Each item through `decode`.
    template <typename Decode>
    auto map(Decode decode) const
    {
        QList<decltype(decode(*this))> decoded;
        decoded.reserve(isArray() ? size() : 0);
        for (const JsonView& item : items())
            decoded.append(decode(item));
        return decoded;
    }

    QByteArray toBytes() const;
    /// A copy that outlives the parser. Slow: for small values only.
    QJsonValue toValue() const;

private:
    friend struct JsonElement;
    // Holds a simdjson element, whose header is too costly to include everywhere.
    std::array<void*, 2> m_element{};
};

struct JsonView::Member {
    std::string_view utf8;
    JsonView value;
    QString key() const { return QString::fromUtf8(utf8.data(), qsizetype(utf8.size())); }
};

/// Reuses its memory from one document to the next. One per thread.
class JsonParser {
public:
    static constexpr int deepestNesting = 256;

    JsonParser();
    ~JsonParser();
    /// One odd value never costs the document: a number of any size is read, and what lies too deep is cut off.
    /// With enough readable memory after its end, a large document need not be copied first.
    Result<JsonView> parse(QByteArrayView bytes, qsizetype spareBytes = 0);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// A value of any type, on one line.
QByteArray toCompactJson(const QJsonValue& value);

} // namespace tidewatch
