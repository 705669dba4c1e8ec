#pragma once

#include "core/base/json.h"

#include <functional>
#include <string>

namespace tidewatch::audit {

/// The keys under which the webhook backend and the cloud exports list their entries.
inline constexpr std::string_view envelopeKeys[] = {"items", "events", "logEvents", "results", "entries", "records"};

struct Piece {
    enum class Kind { Json, Text, Damaged, Oversized, End };
    Kind kind;
    JsonView json;
    std::string_view text;
};

/// Cuts a stream into entries, holding one at a time: lines, pretty-printed objects, or the members of an array
/// or an envelope of any length. After a damaged entry it finds the start of the next.
class Splitter {
public:
    /// The API server takes requests of up to 3 MiB, and an event holds a request and its response.
    static constexpr size_t largestEntry = size_t(16) << 20;

    /// `source` gives the next block, and an empty one at the end.
    explicit Splitter(std::function<QByteArrayView()> source);

    /// Valid until the next call.
    Piece next();

private:
    enum class Stop { Closed, Envelope, Broken };
    struct Scan {
        Stop stop;
        size_t length;
        bool oversized;
    };
    static constexpr int endOfInput = -1;

    int at(size_t offset);
    bool fillTo(size_t offset);
    std::string_view peek(size_t length) const;
    void skipSpace();

    std::optional<Piece> wholeLine();
    std::optional<Piece> value(int openBraces);
    std::optional<Piece> closeArray();
    std::optional<Piece> text();
    Scan scan(int openBraces);
    bool startsEntry(size_t lineStart);
    void skipBroken(size_t length);

    std::function<QByteArrayView()> m_source;
    JsonParser m_parser;
    std::string m_buffer;
    size_t m_position = 0;
    size_t m_scanUntil = 0; ///< up to here the buffer is known not to hold one entry a line
    bool m_ended = false;
    size_t m_indent = 0;
    qint64 m_openArrays = 0;
    qint64 m_envelopeArray = 0; ///< which of the open arrays belongs to an envelope, or zero
};

} // namespace tidewatch::audit
