#pragma once

#include "core/base/json.h"

namespace tidewatch {

class Masker;

Error malformedAnswer();

/// Gives `decode` the parsed body, if that is a JSON object with the member `expected`.
template <typename T, typename Decode>
Result<T> decodeAnswer(const QByteArray& body, std::string_view expected, Decode decode)
{
    JsonParser parser;
    const Result<JsonView> json = parser.parse(body);
    if (!json || !(*json)[expected])
        return malformedAnswer();
    return decode(*json);
}

/// For a redactor: the document with only the members of these names, which stand between spaces, and those named by a
/// number. Its text is masked. Empty if it is no JSON.
QByteArray keepingOnly(const QByteArray& body, QByteArrayView names, const Masker& masker);

} // namespace tidewatch
