#include "core/io/splitter.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

#include <csv.h>

#include <algorithm>
#include <utility>

namespace tidewatch::io {
namespace {

class CsvSplitter {
public:
    CsvSplitter(Input& input, char delimiter, const PieceSink& sink)
        : m_input(input)
        , m_sink(sink)
    {
        csv_init(&m_csv, CSV_STRICT_FINI);
        csv_set_delim(&m_csv, static_cast<unsigned char>(delimiter));
        csv_set_blk_size(&m_csv, blockSize);
    }
    ~CsvSplitter() { csv_free(&m_csv); }
    Q_DISABLE_COPY_MOVE(CsvSplitter)

    Result<> run()
    {
        do {
            const std::string_view block = m_input.held();
            m_sinceRow += block.size();
            if (csv_parse(&m_csv, block.data(), block.size(), takeCell, takeRow, this) != block.size()
                || m_sinceRow > Layout::largestLogEntry)
                return m_input.problem(
                    u"a row is larger than the limit of %1 MiB"_s.arg(Layout::largestLogEntry >> 20));
            m_input.drop(block.size());
        } while (m_result && m_input.readMore());
        if (m_input.failure())
            return *m_input.failure();
        if (m_result && csv_fini(&m_csv, takeCell, takeRow, this) != 0)
            return m_sink({.kind = Piece::Kind::Damaged, .fault = u"is cut off"_s});
        return m_result;
    }

private:
    static constexpr qsizetype mostColumns = 1000;

    static void takeCell(void* text, size_t length, void* context)
    {
        if (QStringList& cells = static_cast<CsvSplitter*>(context)->m_cells; cells.size() < mostColumns)
            cells.append(QString::fromUtf8(static_cast<const char*>(text), qsizetype(length)));
    }
    static void takeRow(int, void* context) { static_cast<CsvSplitter*>(context)->finishRow(); }

    // The header is the widest row above the first that holds JSON. People put titles and notes there too.
    void finishRow()
    {
        const QStringList cells = std::exchange(m_cells, {});
        m_sinceRow = 0;
        const auto filled = [](const QStringList& row) { return row.size() - row.count(QString()); };
        if (filled(cells) == 0 || cells == m_header)
            return;
        if (!m_started && std::ranges::none_of(cells, [](const QString& cell) { return cell.contains(u'{'); })) {
            m_header = filled(cells) > filled(m_header) ? cells : m_header;
            return;
        }
        if (!std::exchange(m_started, true)) {
            QJsonArray columns;
            for (const QString& name : std::as_const(m_header))
                columns.append(QJsonObject{{"name", name}});
            give(Piece::Kind::ListStart, QJsonDocument(QJsonObject{{"columns", columns}}));
        }
        give(Piece::Kind::Value, QJsonDocument(QJsonArray::fromStringList(cells)));
    }

    void give(Piece::Kind kind, const QJsonDocument& document)
    {
        const Result<JsonView> json = m_parser.parse(document.toJson(QJsonDocument::Compact));
        if (m_result)
            m_result = json ? m_sink({.kind = kind, .json = *json}) : m_sink({Piece::Kind::Damaged});
    }

    Input& m_input;
    const PieceSink& m_sink;
    Result<> m_result;
    csv_parser m_csv{};
    JsonParser m_parser;
    QStringList m_header;
    QStringList m_cells;
    size_t m_sinceRow = 0;
    bool m_started = false;
};

} // namespace

std::optional<char> csvDelimiterIn(std::string_view head)
{
    // No JSON has a brace between a quote and a doubled quote.
    static const QRegularExpression cell(uR"re((^|[,;\t])"\{\s*""\w)re"_s, QRegularExpression::MultilineOption);
    static const QRegularExpression afterCell(uR"re(\}"([;\t]))re"_s);
    const QString text = QString::fromLatin1(QByteArrayView(head));
    const QRegularExpressionMatch found = cell.match(text);
    if (!found.hasMatch())
        return std::nullopt;
    return QString(found.captured(1) + afterCell.match(text).captured(1) + u',').at(0).toLatin1();
}

Result<> splitCsv(Input& input, char delimiter, const PieceSink& sink)
{
    return CsvSplitter(input, delimiter, sink).run();
}

} // namespace tidewatch::io
