#include "core/base/json_repair.h"
#include "core/io/yaml.h"
#include "core/replay/documents.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace tidewatch::replay {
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
class YamlDocuments {
public:
    YamlDocuments(Input& input, DocumentSink& sink)
        : m_input(input)
        , m_sink(sink)
    {
    }

    Result<> readAll()
    {
        for (std::string_view line; !(line = m_input.line()).empty(); m_input.drop(line.size())) {
            if (Result<> taken = take(line); !taken)
                return taken;
            for (const Piece* piece : {&m_document, &m_item}) {
                if (size_t(piece->text.size()) > Input::largestPiece)
                    return fault(*piece, u"is larger than %1 MiB"_s.arg(Input::largestPiece >> 20));
            }
        }
        return finishDocument();
    }

private:
    struct Piece {
        QByteArray text;
        qint64 line = 0;
    };
    enum class Place { Members, Items, MembersAfterItems };

    Result<> take(std::string_view line)
    {
        if (line.starts_with("\xEF\xBB\xBF"))
            line.remove_prefix(3);
        if (startsWithWord(line, "---") || startsWithWord(line, "...")) {
            Result<> finished = finishDocument();
            append(m_document, line.substr(3));
            return finished;
        }
        if (m_place == Place::Items)
            return takeAmongItems(line);
        constexpr std::string_view itemsKey = "items:";
        if (m_place == Place::Members && startsWithWord(line, itemsKey) && holdsNoValue(line.substr(itemsKey.size()))) {
            const Result<JsonView> head = parse(m_document);
            if (!head)
                return head.error();
            m_sink.listStarted(*head);
            m_place = Place::Items;
            m_itemIndent.reset();
        }
        append(m_document, line);
        return {};
    }

    Result<> takeAmongItems(std::string_view line)
    {
        const size_t indent = line.find_first_not_of(' ');
        if (holdsNoValue(line) || indent > m_itemIndent.value_or(indent)) {
            append(m_item, line);
            return {};
        }
        Result<> finished = finishItem();
        if (startsWithWord(line.substr(indent), "-")) {
            m_itemIndent = indent;
            append(m_item, line);
        } else {
            m_place = Place::MembersAfterItems;
            append(m_document, line);
        }
        return finished;
    }

    void append(Piece& piece, std::string_view line)
    {
        if (piece.text.isEmpty() && holdsNoValue(line))
            return;
        if (piece.text.isEmpty())
            piece.line = m_input.lineNumber();
        piece.text.append(line.data(), qsizetype(line.size()));
    }

    Result<> finishItem()
    {
        const Piece item = std::exchange(m_item, {});
        const Result<JsonView> listOfOne = parse(item);
        return listOfOne ? handOver(item, listOfOne->items()) : listOfOne.error();
    }

    Result<> finishDocument()
    {
        if (Result<> finished = finishItem(); !finished)
            return finished;
        const Piece document = std::exchange(m_document, {});
        const bool listStarted = std::exchange(m_place, Place::Members) != Place::Members;
        const Result<JsonView> json = parse(document);
        if (!json)
            return json.error();
        if (!*json)
            return {};
        if (!listStarted && !(*json)["items"].isArray())
            return handOver(document, {*json});

        // Items in brackets were not cut out.
        if (!listStarted)
            m_sink.listStarted(*json);
        if (Result<> taken = handOver(document, (*json)["items"].items()); !taken)
            return taken;
        const Result<> finished = m_sink.listFinished(*json);
        return finished ? finished : faultInDump(m_input, u"list"_s, document.line, finished.error().detail);
    }

    Result<> handOver(const Piece& piece, const QList<JsonView>& objects)
    {
        for (const JsonView& object : objects) {
            if (const Result<> taken = m_sink.object(object); !taken)
                return fault(piece, taken.error().detail);
        }
        return {};
    }

    Result<JsonView> parse(const Piece& piece)
    {
        if (piece.text.isEmpty())
            return JsonView();
        // A closing line keeps the last line break of a block of text.
        Result<kube::YamlNode> node
            = kube::parseYaml(piece.text + (piece.text.endsWith('\n') ? "..." : ""), deepestInDump);
        const std::optional<QByteArray> shallow = node ? std::nullopt : withoutDeepestLines(piece.text);
        if (shallow)
            node = kube::parseYaml(*shallow, deepestInDump);
        if (!node)
            return fault(piece, u"is not valid YAML (counting from there, %1)"_s.arg(node.error().detail));
        const QJsonValue json = shallow ? markedCutShort(node->toJson()) : node->toJson();
        const Result<JsonView> wrapped = m_parser.parse(QJsonDocument(QJsonArray{json}).toJson(QJsonDocument::Compact));
        if (!wrapped)
            return fault(piece, u"cannot be read (%1)"_s.arg(wrapped.error().detail));
        return wrapped->items().value(0);
    }

    Error fault(const Piece& piece, const QString& clause) const
    {
        return faultInDump(m_input, u"object"_s, piece.line, clause);
    }

    Input& m_input;
    DocumentSink& m_sink;
    JsonParser m_parser;
    Piece m_document; ///< without its items
    Piece m_item;
    Place m_place = Place::Members;
    std::optional<size_t> m_itemIndent;
};

} // namespace

Result<> readYamlDocuments(Input& input, DocumentSink& sink)
{
    return YamlDocuments(input, sink).readAll();
}

} // namespace tidewatch::replay
