#include "core/io/splitter.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace tidewatch::io {
namespace {

bool isBlank(int byte)
{
    return byte == ' ' || byte == '\t';
}

bool isLineEnd(int byte)
{
    return byte == '\n' || byte == '\r';
}

/// Of the text within a string, up to a byte that may end it or escape another.
size_t plainLength(std::string_view text)
{
    const auto matters = [](char byte) { return byte == '"' || byte == '\\' || isLineEnd(byte); };
    return size_t(std::ranges::find_if(text, matters) - text.begin());
}

/// Finds where values end by their brackets and quotes alone, and leaves all other checks to the parser.
class JsonSplitter {
public:
    JsonSplitter(Input& input, const Layout& layout, const PieceSink& sink)
        : m_input(input)
        , m_layout(layout)
        , m_sink(sink)
    {
    }

    Result<> run()
    {
        for (int first = 0; m_result && (first = skipSpace()) != endOfInput;) {
            m_line = m_input.lineNumber();
            // "[pod/name] "
            const bool isTag = first == '[' && QChar::isLetterOrNumber(char32_t(std::max(at(1), 0)));
            if (first == '[' && !isTag && mayOpenList() && (m_lists.empty() || m_lists.back().head.isEmpty()))
                openList(1, {});
            else if (first == ']' && !m_lists.empty())
                closeList();
            else if (isTag || (first != '{' && first != '"' && first != '['))
                text();
            else if (!wholeLine())
                value();
        }
        if (m_result && !m_lists.empty())
            skipBroken(0);
        return m_input.failure() ? *m_input.failure() : m_result;
    }

private:
    enum class Stop { Closed, List, Broken, Oversized };
    struct Scan {
        Stop stop;
        size_t length;
    };
    struct OpenList {
        QByteArray head; ///< up to its items, and empty for a bare list
        qint64 line;
    };
    static constexpr int endOfInput = -1;
    /// Longer lines are scanned byte by byte, as they may be lists of any size.
    static constexpr size_t longestQuickLine = size_t(1) << 20;
    static constexpr size_t deepestIndent = 256;
    static constexpr size_t mostOpenLists = 8;

    bool isLog() const { return !m_layout.logEntryStart.empty(); }
    bool mayOpenList() const { return m_lists.size() < (isLog() ? mostOpenLists : 1); }
    std::string_view ahead(size_t length) const { return m_input.held().substr(0, length); }

    void give(Piece::Kind kind, JsonView json = {})
    {
        m_lastValueEnd = json.isObject() ? m_input.lineNumber() : 0;
        m_result = m_sink({kind, m_line, json});
    }

    int at(size_t offset)
    {
        while (offset >= m_input.held().size()) {
            if (!m_input.readMore())
                return endOfInput;
        }
        return static_cast<unsigned char>(m_input.held()[offset]);
    }

    int skipSpace()
    {
        for (bool leading = false;; m_input.drop(1)) {
            const int byte = at(0);
            if (isLineEnd(byte)) {
                leading = true;
                m_indent = 0;
            } else if (isBlank(byte)) {
                m_indent = std::min(m_indent + (leading ? 1 : 0), deepestIndent);
            } else if (byte != ',') {
                return byte;
            }
        }
    }

    // Most logs hold one entry a line, and finding a line's end is many times as fast as counting braces.
    bool wholeLine()
    {
        if (m_input.offset() < m_scanUntil)
            return false;
        size_t length = 0;
        while (length < longestQuickLine && at(length) != endOfInput && at(length) != '\n')
            length = std::min(ahead(longestQuickLine).find('\n', length), ahead(longestQuickLine).size());
        const std::string_view line = ahead(ahead(length).find_last_not_of(", \t\r") + 1);
        if (length < longestQuickLine && line.ends_with('}')) {
            if (const Result<JsonView> json = m_parser.parse(line)) {
                m_input.dropWithinLine(line.size());
                give(Piece::Kind::Value, *json);
                return true;
            }
        }
        m_scanUntil = m_input.offset() + length;
        return false;
    }

    void value()
    {
        const Scan scanned = scan(0);
        if (scanned.stop == Stop::List)
            return openList(scanned.length, QByteArrayView(ahead(scanned.length)).toByteArray() + ']');
        finish(scanned, Piece::Kind::Value, ahead(scanned.length));
    }

    void openList(size_t length, const QByteArray& head)
    {
        m_input.drop(length);
        m_lists.push_back({head, m_line});
        if (head.isEmpty())
            give(Piece::Kind::ListStart);
        else
            parse(Piece::Kind::ListStart, QByteArray(head + '}'));
    }

    void closeList()
    {
        const OpenList list = m_lists.back();
        m_lists.pop_back();
        m_input.drop(1);
        m_line = list.line;
        if (list.head.isEmpty())
            return give(Piece::Kind::ListEnd);
        m_indent = 0;
        const Scan rest = scan(1);
        finish(rest, Piece::Kind::ListEnd, QByteArray(list.head).append(QByteArrayView(ahead(rest.length))));
    }

    void finish(const Scan& scanned, Piece::Kind kind, QByteArrayView bytes)
    {
        if (scanned.stop == Stop::Broken)
            return skipBroken(scanned.length);
        m_input.drop(scanned.length);
        if (scanned.stop == Stop::Oversized)
            give(Piece::Kind::Oversized);
        else
            parse(kind, bytes);
    }

    void parse(Piece::Kind kind, QByteArrayView bytes)
    {
        const Result<JsonView> json = m_parser.parse(bytes);
        if (json)
            return give(kind, *json);
        m_result = m_sink({Piece::Kind::Damaged, m_line, {}, {}, u"is not valid JSON (%1)"_s.arg(json.error().detail)});
    }

    // In a log, text around an entry is dropped: exports and container runtimes put times and names there.
    void text()
    {
        size_t length = 1;
        const auto atEntry = [&] { return isLog() && at(length) == '{' && at(length + 1) == '"'; };
        while (length < longestQuickLine && at(length) != endOfInput && !isLineEnd(at(length)) && !atEntry())
            ++length;
        const size_t nextLine = length + (at(length) == '\r' ? 2 : 1);
        const bool besideEntry = atEntry()
            || (isLog() && (m_line == m_lastValueEnd || (at(nextLine) == '{' && isLineEnd(at(nextLine + 1)))));
        const std::string_view bytes = ahead(length);
        m_input.drop(length);
        if (!besideEntry || bytes.find('\0') != std::string_view::npos)
            m_result = m_sink({Piece::Kind::Text, m_line, {}, bytes});
    }

    /// Reads on to the end of a value in which `depth` braces are open, or to the opening of its items.
    Scan scan(qint64 depth)
    {
        bool seeksList = depth == 0 && at(0) == '{' && mayOpenList();
        Stop closed = Stop::Closed;
        bool inString = false;
        size_t stringStart = 0;
        size_t stringEnd = 0;
        for (size_t length = 0;;) {
            if (length >= Layout::largestLogEntry && isLog()) {
                m_input.drop(std::exchange(length, 0));
                closed = Stop::Oversized;
                seeksList = false;
            }
            const int byte = at(length);
            if (byte == endOfInput || (isLineEnd(byte) && (inString || (isLog() && startsEntry(length + 1)))))
                return {Stop::Broken, length};
            ++length;
            if (byte == '"') {
                inString = !inString;
                (inString ? stringStart : stringEnd) = inString ? length : length - 1;
                if (!inString && depth == 0)
                    return {closed, length};
            } else if (inString) {
                if (byte == '\\' && (at(length) == '"' || at(length) == '\\'))
                    ++length;
                length += plainLength(m_input.held().substr(length));
            } else if (byte == '{' || byte == '[') {
                if (++depth == 2 && byte == '[' && seeksList
                    && std::ranges::count(m_layout.listKeys, ahead(stringEnd).substr(stringStart)) > 0)
                    return {Stop::List, length};
            } else if ((byte == '}' || byte == ']') && --depth == 0) {
                return {closed, length};
            }
        }
    }

    // Inside an entry, a line that opens an object is indented further than the entry, and none starts with a time.
    bool startsEntry(size_t lineStart)
    {
        size_t indent = 0;
        while (indent < m_indent && isBlank(at(lineStart + indent)))
            ++indent;
        return at(lineStart + indent) == '{' || (at(lineStart) >= '0' && at(lineStart) <= '9');
    }

    void skipBroken(size_t length)
    {
        const QString fault
            = at(length) == endOfInput ? u"is never closed, so the file was cut off"_s : u"is not valid JSON"_s;
        m_result = m_sink({Piece::Kind::Damaged, m_line, {}, {}, fault});
        if (!m_result)
            return;
        // `cat` joins a cut-off last line to the first line of the next file.
        if (const size_t joined = ahead(length).rfind(m_layout.logEntryStart);
            joined != std::string::npos && joined > 0)
            return m_input.drop(joined);
        m_input.drop(length);
        while (at(0) != endOfInput && !(isLineEnd(at(0)) && startsEntry(1)))
            m_input.drop(1);
        if (at(0) == endOfInput)
            m_lists.clear(); // one cut counts once
    }

    Input& m_input;
    const Layout& m_layout;
    const PieceSink& m_sink;
    Result<> m_result;
    JsonParser m_parser;
    std::vector<OpenList> m_lists;
    size_t m_scanUntil = 0; ///< up to this offset the input is known not to hold one entry a line
    size_t m_indent = 0;
    qint64 m_line = 0;
    qint64 m_lastValueEnd = 0; ///< the line
};

} // namespace

Result<> splitJson(Input& input, const Layout& layout, const PieceSink& sink)
{
    return JsonSplitter(input, layout, sink).run();
}

} // namespace tidewatch::io
