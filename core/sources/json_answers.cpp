#include "core/sources/json_answers.h"

#include "core/base/secrets.h"

namespace tidewatch {
namespace {

bool isNumeral(std::string_view text)
{
    return text.find_first_not_of("0123456789") == std::string_view::npos;
}

QByteArray keptPart(const JsonView& value, const QByteArrayList& names, const Masker& masker)
{
    QByteArrayList parts;
    if (value.isArray()) {
        for (const JsonView& item : value.items())
            parts.append(keptPart(item, names, masker));
        return '[' + parts.join(',') + ']';
    }
    if (value.isObject()) {
        for (const JsonView::Member& member : value.members()) {
            const QByteArray name(member.utf8.data(), qsizetype(member.utf8.size()));
            if (names.contains(name) || isNumeral(member.utf8))
                parts.append('"' + name + "\":" + keptPart(member.value, names, masker));
        }
        return '{' + parts.join(',') + '}';
    }
    if (!value.isString() || isNumeral(value.utf8()))
        return value ? value.toBytes() : "null"_ba;
    return toCompactJson(masker.text(value.text()));
}

} // namespace

Error malformedAnswer()
{
    return {.kind = Error::Kind::Server, .detail = u"its answer is not the JSON that was expected"_s};
}

QByteArray keepingOnly(const QByteArray& body, QByteArrayView names, const Masker& masker)
{
    JsonParser parser;
    const Result<JsonView> json = parser.parse(body);
    return json ? keptPart(*json, names.toByteArray().split(' '), masker) : QByteArray();
}

} // namespace tidewatch
