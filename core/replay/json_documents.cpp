#include "core/replay/documents.h"

namespace tidewatch::replay {
namespace {

/// Finds where values end by their brackets and quotes alone, and leaves all other checks to the parser.
class JsonDocuments {
public:
    JsonDocuments(Input& input, DocumentSink& sink)
        : m_input(input)
        , m_sink(sink)
    {
    }

    Result<> readAll()
    {
        while (const std::optional<char> first = m_input.firstAfterSpace()) {
            Result<> read;
            if (*first == '{')
                read = document();
            else if (*first == '[')
                read = bareArray();
            else if (*first == '-' && m_input.line().starts_with("---"))
                m_input.drop(3);
            else
                read = unexpectedText();
            if (!read)
                return read;
        }
        return {};
    }

private:
    enum class Stop { Closed, Items, EndOfInput };
    struct Scan {
        Stop stop;
        size_t length;
    };

    /// Reads on to the bracket that closes the last of `depth` open ones, or to the opening of a list's items.
    Scan scan(int depth, bool stopAtItems)
    {
        bool inString = false;
        bool lastKeyIsItems = false;
        size_t at = 0;
        do {
            for (const std::string_view text = m_input.held(); at < text.size(); ++at) {
                const char byte = text[at];
                if (inString) {
                    at += byte == '\\' ? 1 : 0;
                    inString = byte != '"';
                    if (!inString && depth == 1)
                        lastKeyIsItems = text.substr(0, at).ends_with("\"items");
                } else if (byte == '"') {
                    inString = true;
                } else if (byte == '{' || byte == '[') {
                    if (++depth == 2 && stopAtItems && lastKeyIsItems && byte == '[')
                        return {Stop::Items, at + 1};
                } else if ((byte == '}' || byte == ']') && --depth == 0) {
                    return {Stop::Closed, at + 1};
                }
            }
        } while (m_input.readMore());
        return {Stop::EndOfInput, 0};
    }

    Result<> document()
    {
        const Scan start = scan(0, true);
        if (start.stop != Stop::Items)
            return object(start);

        const qint64 line = m_input.lineNumber();
        const QByteArray head = take(start.length) + ']';
        const Result<JsonView> members = m_parser.parse(QByteArray(head + '}'));
        if (!members)
            return notJson(u"list"_s, line, members.error());
        m_sink.listStarted(*members);
        if (Result<> read = items(); !read)
            return read;

        const Scan rest = scan(1, false);
        if (rest.stop == Stop::EndOfInput)
            return cutOff();
        const Result<JsonView> list = m_parser.parse(QByteArray(head + take(rest.length)));
        if (!list)
            return notJson(u"list"_s, line, list.error());
        const Result<> finished = m_sink.listFinished(*list);
        return finished ? finished : faultInDump(m_input, u"list"_s, line, finished.error().detail);
    }

    Result<> bareArray()
    {
        m_input.drop(1);
        m_sink.listStarted({});
        const Result<> read = items();
        return read ? m_sink.listFinished({}) : read;
    }

    Result<> items()
    {
        for (;;) {
            const std::optional<char> first = m_input.firstAfterSpace();
            if (!first)
                return cutOff();
            if (*first == '{') {
                if (Result<> read = object(scan(0, false)); !read)
                    return read;
                continue;
            }
            if (*first != ',' && *first != ']')
                return unexpectedText();
            m_input.drop(1);
            if (*first == ']')
                return {};
        }
    }

    Result<> object(const Scan& scanned)
    {
        if (scanned.stop == Stop::EndOfInput)
            return cutOff();
        const Result<JsonView> json = m_parser.parse({m_input.held().data(), qsizetype(scanned.length)});
        if (!json)
            return notJson(u"object"_s, m_input.lineNumber(), json.error());
        if (const Result<> taken = m_sink.object(*json); !taken)
            return faultInDump(m_input, u"object"_s, m_input.lineNumber(), taken.error().detail);
        m_input.drop(scanned.length);
        return {};
    }

    QByteArray take(size_t length)
    {
        QByteArray bytes(m_input.held().data(), qsizetype(length));
        m_input.drop(length);
        return bytes;
    }

    Error notJson(const QString& noun, qint64 line, const Error& cause) const
    {
        return faultInDump(m_input, noun, line, u"is not valid JSON (%1)"_s.arg(cause.detail));
    }

    Error unexpectedText() { return faultInDump(m_input, u"text"_s, m_input.lineNumber(), u"is not a JSON object"_s); }

    Error cutOff()
    {
        return faultInDump(m_input, u"JSON"_s, m_input.lineNumber(), u"is never closed, so the file was cut off"_s);
    }

    Input& m_input;
    DocumentSink& m_sink;
    JsonParser m_parser;
};

} // namespace

Result<> readJsonDocuments(Input& input, DocumentSink& sink)
{
    return JsonDocuments(input, sink).readAll();
}

Error faultInDump(const Input& input, const QString& noun, qint64 line, const QString& clause)
{
    return input.problem(u"the %1 at line %2 %3"_s.arg(noun, QString::number(line), clause),
                         u"Give a recording, or the whole output of kubectl get with -o json or -o yaml."_s);
}

} // namespace tidewatch::replay
