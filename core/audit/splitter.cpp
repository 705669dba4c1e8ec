#include "core/audit/splitter.h"

#include <algorithm>
#include <utility>

namespace tidewatch::audit {
namespace {

/// Longer lines are scanned byte by byte, as they may be envelopes of any size.
constexpr size_t longestQuickLine = size_t(1) << 20;
constexpr size_t deepestIndent = 256;

bool isDigit(int byte)
{
    return byte >= '0' && byte <= '9';
}

bool isBlank(int byte)
{
    return byte == ' ' || byte == '\t';
}

bool isLineEnd(int byte)
{
    return byte == '\n' || byte == '\r';
}

bool isEnvelopeKey(std::string_view key)
{
    return std::ranges::find(envelopeKeys, key) != std::end(envelopeKeys);
}

} // namespace

Splitter::Splitter(std::function<QByteArrayView()> source)
    : m_source(std::move(source))
{
}

inline int Splitter::at(size_t offset)
{
    if (m_position + offset >= m_buffer.size() && !fillTo(offset))
        return endOfInput;
    return static_cast<unsigned char>(m_buffer[m_position + offset]);
}

bool Splitter::fillTo(size_t offset)
{
    while (!m_ended && m_position + offset >= m_buffer.size()) {
        const QByteArrayView block = m_source();
        m_ended = block.isEmpty();
        m_buffer.erase(0, m_position);
        m_scanUntil -= std::min(m_scanUntil, m_position);
        m_position = 0;
        m_buffer.append(block.begin(), block.end());
    }
    return m_position + offset < m_buffer.size();
}

std::string_view Splitter::peek(size_t length) const
{
    return std::string_view(m_buffer).substr(m_position, length);
}

void Splitter::skipSpace()
{
    for (bool leading = false;; ++m_position) {
        const int byte = at(0);
        if (isLineEnd(byte)) {
            leading = true;
            m_indent = 0;
        } else if (isBlank(byte)) {
            m_indent = std::min(m_indent + (leading ? 1 : 0), deepestIndent);
        } else if (byte == 0xEF && at(1) == 0xBB && at(2) == 0xBF) {
            m_position += 2; // joined files have a byte order mark in the middle
        } else if (byte != ',') {
            return;
        }
    }
}

Piece Splitter::next()
{
    for (;;) {
        skipSpace();
        std::optional<Piece> piece;
        const int first = at(0);
        if (first == endOfInput)
            return {std::exchange(m_openArrays, 0) > 0 ? Piece::Kind::Damaged : Piece::Kind::End};
        if (first == '{' || first == '"') {
            piece = wholeLine();
            if (!piece)
                piece = value(0);
        } else if (first == '[' && !QChar::isLetterOrNumber(char32_t(std::max(at(1), 0)))) { // not "[pod/name] "
            ++m_openArrays;
            ++m_position;
        } else {
            piece = first == ']' ? closeArray() : text();
        }
        if (piece)
            return *piece;
    }
}

// Most logs hold one entry a line, and finding a line's end is many times as fast as counting braces.
std::optional<Piece> Splitter::wholeLine()
{
    if (m_position < m_scanUntil)
        return std::nullopt;
    size_t length = 0;
    while (length < longestQuickLine && at(length) != endOfInput && at(length) != '\n') {
        const std::string_view known = peek(longestQuickLine);
        length = std::min(known.find('\n', length), known.size());
    }
    const std::string_view line = peek(length).substr(0, peek(length).find_last_not_of(", \t\r") + 1);
    if (length < longestQuickLine && line.ends_with('}')) {
        if (const auto json = m_parser.parse({line.data(), qsizetype(line.size())})) {
            m_position += line.size();
            return Piece{Piece::Kind::Json, *json};
        }
    }
    m_scanUntil = m_position + length;
    return std::nullopt;
}

// With an open brace, this reads the rest of an envelope, which is no entry.
std::optional<Piece> Splitter::value(int openBraces)
{
    const Scan scanned = scan(openBraces);
    if (scanned.stop == Stop::Broken) {
        skipBroken(scanned.length);
        return Piece{Piece::Kind::Damaged};
    }
    const std::string_view bytes = peek(scanned.length);
    m_position += scanned.length;
    if (scanned.stop == Stop::Envelope)
        m_envelopeArray = ++m_openArrays;
    if (scanned.stop == Stop::Envelope || openBraces > 0)
        return std::nullopt;
    if (scanned.oversized)
        return Piece{Piece::Kind::Oversized};
    const auto json = m_parser.parse({bytes.data(), qsizetype(bytes.size())});
    return json ? Piece{Piece::Kind::Json, *json} : Piece{Piece::Kind::Damaged};
}

std::optional<Piece> Splitter::closeArray()
{
    ++m_position;
    if (m_openArrays == 0 || m_openArrays-- != m_envelopeArray)
        return std::nullopt;
    m_envelopeArray = 0;
    m_indent = 0;
    return value(1);
}

// Text before an entry is dropped: exports and container runtimes put a timestamp there.
std::optional<Piece> Splitter::text()
{
    size_t length = 1;
    const auto atEntry = [&] { return at(length) == '{' && at(length + 1) == '"'; };
    while (length < longestQuickLine && at(length) != endOfInput && !isLineEnd(at(length)) && !atEntry())
        ++length;
    const bool isPrefix = atEntry();
    const std::string_view bytes = peek(length);
    m_position += length;
    if (isPrefix && bytes.find('\0') == std::string_view::npos)
        return std::nullopt;
    return Piece{Piece::Kind::Text, {}, bytes};
}

Splitter::Scan Splitter::scan(int openBraces)
{
    qint64 depth = openBraces;
    bool oversized = false;
    bool inString = false;
    size_t stringStart = 0;
    size_t stringEnd = 0;
    for (size_t length = 0;;) {
        if (length >= largestEntry) {
            m_position += std::exchange(length, 0);
            stringStart = stringEnd = 0;
            oversized = true;
        }
        const int byte = at(length);
        if (byte == endOfInput || (isLineEnd(byte) && (inString || startsEntry(length + 1))))
            return {Stop::Broken, length, oversized};
        ++length;
        if (byte == '"') {
            inString = !inString;
            (inString ? stringStart : stringEnd) = inString ? length : length - 1;
            if (!inString && depth == 0)
                return {Stop::Closed, length, oversized};
        } else if (inString) {
            if (byte == '\\' && (at(length) == '"' || at(length) == '\\'))
                ++length;
        } else if (byte == '{' || byte == '[') {
            if (byte == '[' && depth == 1 && m_envelopeArray == 0 && isEnvelopeKey(peek(stringEnd).substr(stringStart)))
                return {Stop::Envelope, length, oversized};
            ++depth;
        } else if ((byte == '}' || byte == ']') && --depth == 0) {
            return {Stop::Closed, length, oversized};
        }
    }
}

// Inside an entry, a line that opens an object is indented further than the entry, and none starts with a timestamp.
bool Splitter::startsEntry(size_t lineStart)
{
    size_t indent = 0;
    while (indent < m_indent && isBlank(at(lineStart + indent)))
        ++indent;
    return at(lineStart + indent) == '{' || isDigit(at(lineStart));
}

void Splitter::skipBroken(size_t length)
{
    // `cat` joins a cut-off last line to the first line of the next file.
    const size_t joined = peek(length).rfind(R"({"kind":"Event","apiVersion":"audit.k8s.io/)");
    if (joined != std::string_view::npos && joined > 0) {
        m_position += joined;
        return;
    }
    m_position += length;
    while (at(0) != endOfInput && !(isLineEnd(at(0)) && startsEntry(1)))
        ++m_position;
    if (at(0) == endOfInput)
        m_openArrays = 0; // one cut counts once
}

} // namespace tidewatch::audit
