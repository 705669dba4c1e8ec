#include "core/base/json_repair.h"
#include "core/io/splitter.h"
#include "core/io/yaml.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>

namespace tidewatch::io {
namespace {

// More than the JSON parser takes, which makes such an object a gap of its own, and less than yaml-cpp's 500.
constexpr int deepestInDump = 450;

/// An object that is deeper still, without the lines that hold those levels. Nothing if it has none.
std::optional<QByteArray> withoutDeepestLines(const QByteArray& text)
{
    constexpr size_t widestIndent = 400;
    QByteArray kept;
    bool cut = false;
    for (const QByteArray& line : text.split('\n')) {
        const size_t indent = std::string_view(line.constData(), size_t(line.size())).find_first_not_of(" -");
        if (indent != std::string_view::npos && indent > widestIndent)
            cut = true;
        else
            kept += line + '\n';
    }
    return cut ? std::optional(kept) : std::nullopt;
}

QJsonValue markedCutShort(const QJsonValue& piece)
{
    QJsonObject object = (piece.isArray() ? piece[0] : piece).toObject();
    object.insert(QLatin1StringView(cutShortKey.data(), qsizetype(cutShortKey.size())), true);
    return piece.isArray() ? QJsonValue(QJsonArray{object}) : QJsonValue(object);
}

bool startsWithWord(std::string_view line, std::string_view word)
{
    return line.starts_with(word) && line.substr(word.size(), 1).find_first_not_of(" \t\r\n") == std::string_view::npos;
}

bool holdsNoValue(std::string_view text)
{
    const size_t first = text.find_first_not_of(" \t\r\n");
    return first == std::string_view::npos || text[first] == '#';
}

/// Cuts the text into documents, and a list into items, by indentation alone. Each piece is then parsed by itself.
class YamlSplitter {
public:
    YamlSplitter(Input& input, const Layout& layout, const PieceSink& sink)
        : m_input(input)
        , m_layout(layout)
        , m_sink(sink)
    {
    }

    Result<> run()
    {
        for (std::string_view line; m_result && !(line = m_input.line()).empty();) {
            m_line = m_input.lineNumber();
            m_input.drop(line.size());
            takeLines(line);
        }
        if (m_input.failure())
            return *m_input.failure();
        finishDocument();
        return m_result;
    }

private:
    struct Lines {
        QByteArray text;
        qint64 first = 0;
    };
    enum class Place { Members, Items, MembersAfterItems };

    // A lone carriage return ends a line too.
    void takeLines(std::string_view text)
    {
        if (text.find('\r') >= text.find_last_not_of('\n'))
            return take(text);
        const std::string copy(text); // the sink may read on
        for (std::string_view rest = copy; m_result && !rest.empty(); ++m_line) {
            const size_t length = std::min(rest.find('\r'), rest.size() - 1) + 1;
            take(std::string(rest.substr(0, length - 1)) + (rest[length - 1] == '\r' ? '\n' : rest[length - 1]));
            rest.remove_prefix(length);
        }
    }

    void take(std::string_view line)
    {
        if (startsWithWord(line, "---") || startsWithWord(line, "...")) {
            finishDocument();
            return append(m_document, line.substr(3));
        }
        // No YAML that a tool prints starts a line so. `kubectl cluster-info dump` starts a log with it.
        if (startsWithWord(line, "====")) {
            finishDocument();
            m_result = m_result ? m_sink({Piece::Kind::Text, m_line, {}, line}) : m_result;
            return;
        }
        if (m_place == Place::Members && m_document.text.isEmpty() && startsWithWord(line, "-"))
            startItems();
        if (m_place == Place::Items)
            return takeAmongItems(line);
        const auto opensItems = [line](std::string_view key) {
            return line.starts_with(key) && startsWithWord(line.substr(key.size()), ":")
                && holdsNoValue(line.substr(key.size() + 1));
        };
        if (m_place == Place::Members && std::ranges::any_of(m_layout.listKeys, opensItems))
            startItems();
        append(m_document, line);
    }

    void startItems()
    {
        give(Piece::Kind::ListStart, m_document);
        m_place = Place::Items;
        m_itemIndent.reset();
    }

    void takeAmongItems(std::string_view line)
    {
        const size_t indent = line.find_first_not_of(' ');
        if (holdsNoValue(line) || indent > m_itemIndent.value_or(indent))
            return append(m_item, line);
        finishItem();
        if (startsWithWord(line.substr(indent), "-")) {
            m_itemIndent = indent;
            append(m_item, line);
        } else {
            m_place = Place::MembersAfterItems;
            append(m_document, line);
        }
    }

    void append(Lines& lines, std::string_view line)
    {
        if (lines.text.isEmpty() && holdsNoValue(line))
            return;
        if (lines.text.isEmpty())
            lines.first = m_line;
        if (size_t(lines.text.append(QByteArrayView(line)).size()) > Input::largestPiece)
            m_result = m_input.problem(
                u"the object at line %1 is larger than %2 MiB"_s.arg(lines.first).arg(Input::largestPiece >> 20));
    }

    void finishItem()
    {
        if (!m_item.text.isEmpty())
            give(Piece::Kind::Value, m_item);
        m_item = {};
    }

    void finishDocument()
    {
        finishItem();
        give(std::exchange(m_place, Place::Members) == Place::Members ? Piece::Kind::Value : Piece::Kind::ListEnd,
             m_document);
        m_document = {};
    }

    void give(Piece::Kind kind, const Lines& lines)
    {
        if (!m_result)
            return;
        const Result<JsonView> json = lines.text.isEmpty() ? JsonView() : parse(lines.text);
        if (!json)
            m_result = m_sink({Piece::Kind::Damaged, lines.first, {}, {}, json.error().detail});
        else if (*json || kind != Piece::Kind::Value) // an item is parsed as a list of one
            m_result = m_sink({kind, lines.first, &lines == &m_item ? json->items().value(0) : *json});
    }

    Result<JsonView> parse(const QByteArray& text)
    {
        // A closing line keeps the last line break of a block of text.
        Result<YamlNode> node = parseYaml(text + (text.endsWith('\n') ? "..." : ""), deepestInDump);
        const std::optional<QByteArray> shallow = node ? std::nullopt : withoutDeepestLines(text);
        if (shallow)
            node = parseYaml(*shallow, deepestInDump);
        if (!node)
            return Error{
                Error::Kind::Input, {}, u"is not valid YAML (counting from there, %1)"_s.arg(node.error().detail)};
        const QJsonValue json = shallow ? markedCutShort(node->toJson()) : node->toJson();
        const Result<JsonView> wrapped = m_parser.parse(QJsonDocument(QJsonArray{json}).toJson(QJsonDocument::Compact));
        if (!wrapped)
            return Error{Error::Kind::Input, {}, u"cannot be read (%1)"_s.arg(wrapped.error().detail)};
        return wrapped->items().value(0);
    }

    Input& m_input;
    const Layout& m_layout;
    const PieceSink& m_sink;
    Result<> m_result;
    JsonParser m_parser;
    Lines m_document; ///< without its items
    Lines m_item;
    Place m_place = Place::Members;
    std::optional<size_t> m_itemIndent;
    qint64 m_line = 0;
};

} // namespace

Result<> splitYaml(Input& input, const Layout& layout, const PieceSink& sink)
{
    return YamlSplitter(input, layout, sink).run();
}

} // namespace tidewatch::io
