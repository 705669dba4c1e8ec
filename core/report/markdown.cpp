#include "core/base/text.h"
#include "core/report/markup.h"
#include "core/report/storage.h"
#include "core/report/timeline_report.h"

#include <QRegularExpression>

namespace tidewatch::report {
namespace {

/// The shortest run of backticks, of at least `least`, that the text does not hold.
QString fenceFor(const QString& text, qsizetype least)
{
    QString fence(least, u'`');
    while (text.contains(fence))
        fence += u'`';
    return fence;
}

// Renderers stop counting backticks somewhere, and a longer run would leave the text unfenced.
QString fenceable(const QString& text)
{
    constexpr qsizetype longestRun = 16;
    const bool tooLong = text.contains(QString(longestRun, u'`'));
    return tooLong ? printable(text).replace(u'`', u"\\u0060"_s) : printable(text);
}

QString codeSpan(const QString& text)
{
    const QString content = fenceable(text);
    const QString fence = fenceFor(content, 1);
    const bool needsPadding = content.contains(u'`') || content.startsWith(u' ');
    return needsPadding ? fence + u' ' + content + u' ' + fence : fence + content + fence;
}

// Backslashes do not stop a tracker from making links, mentions, issue numbers, emoji or formulas of a word.
// Code spans do, so every word that is more than letters and numbers goes into one.
QString inertWord(const QString& word)
{
    static const QRegularExpression ordinary(
        uR"re(\A[("]*+(?!www\.)[\p{L}\p{N}](?:[\p{L}\p{N}%',/-]|(?<=\d)[.:](?=\d))*+[)".,;:?]*+\z)re"_s,
        QRegularExpression::CaseInsensitiveOption);
    if (ordinary.match(word).hasMatch())
        return word;
    const bool endsClause = word.size() > 1 && u".,;:"_s.contains(word.back());
    return endsClause ? codeSpan(word.chopped(1)) + word.back() : codeSpan(word);
}

QString inertProse(const QString& text)
{
    QStringList words = printable(text).split(u' ', Qt::SkipEmptyParts);
    std::ranges::transform(words, words.begin(), inertWord);
    static const QRegularExpression listMarker(uR"(\A(\d+)([.)])(?= |\z))"_s);
    return words.join(u' ').replace(listMarker, uR"(\1\\2)"_s);
}

QString asMarkdown(const Text& text)
{
    if (text.look == Look::Code ? text.content.isEmpty() : printable(text.content).trimmed().isEmpty())
        return {};
    switch (text.look) {
    case Look::Code: return codeSpan(text.content);
    case Look::Strong:
    case Look::Warning:
    case Look::Critical: return "**" + inertProse(text.content) + "**";
    default: return inertProse(text.content);
    }
}

QString asMarkdown(const SizeBar& bar)
{
    constexpr int width = 20;
    // A shortfall stays visible, however small it is beside the whole.
    const int filled = std::clamp(qRound(bar.share * width), 1, bar.fallsShort ? width - 1 : width);
    return codeSpan(QString(filled, u'█') + QString(width - filled, u'░'));
}

QString asMarkdown(const Timeline& timeline)
{
    const QString heights = u"▁▂▃▄▅▆▇█"_s;
    QString drawn;
    for (qsizetype span = 0; span < timeline.counts.size(); ++span) {
        if (const int count = timeline.counts[span]; count > 0)
            drawn += heights[(count * heights.size() - 1) / timeline.tallest];
        else
            drawn += timeline.unwatched[span] ? u'░' : u'·';
    }
    return codeSpan(drawn);
}

QString asMarkdown(const Phrase& phrase)
{
    QStringList parts;
    for (const Text& text : phrase)
        parts.append(asMarkdown(text));
    parts.removeAll(QString());
    return parts.join(u' ');
}

class MarkdownMarkup : public Markup {
public:
    QString document() const { return m_blocks.join("\n\n") + u'\n'; }

    void heading(int level, const Phrase& phrase) override
    {
        m_blocks.append(QString(level, u'#') + u' ' + asMarkdown(phrase));
    }

    void paragraph(const Phrase& phrase) override { m_blocks.append(asMarkdown(phrase)); }

    void bullets(const QStringList& items) override
    {
        QStringList lines;
        for (const QString& item : items)
            lines.append("- " + inertProse(item));
        m_blocks.append(lines.join(u'\n'));
    }

    void table(const QStringList& header, const QList<TableRow>& rows) override
    {
        TableRow titles;
        for (const QString& title : header)
            titles.append(Text{title});
        QStringList lines{rowOf(titles), u'|' + u"---|"_s.repeated(header.size())};
        for (const TableRow& row : rows)
            lines.append(rowOf(row));
        m_blocks.append(lines.join(u'\n'));
    }

    void code(const QStringList& lines) override
    {
        QStringList shown = lines;
        std::ranges::transform(shown, shown.begin(), fenceable);
        const QString content = shown.join(u'\n');
        const QString fence = fenceFor(content, 3);
        m_blocks.append(fence + u'\n' + content + u'\n' + fence);
    }

private:
    static QString rowOf(const TableRow& row)
    {
        QString line = u"|"_s;
        for (const TableCell& cell : row) {
            QString text = std::visit([](const auto& content) { return asMarkdown(content); }, cell);
            // Renderers disagree on whether a pipe after two backslashes ends the cell.
            line += u' ' + text.replace(uR"(\|)"_s, u"\\\\u007c"_s).replace(u'|', uR"(\|)"_s) + " |";
        }
        return line;
    }

    QStringList m_blocks;
};

} // namespace
} // namespace tidewatch::report

namespace tidewatch {

QString toMarkdown(const Reports& reports)
{
    report::MarkdownMarkup markup;
    report::writeReports(markup, reports);
    return markup.document();
}

QString toMarkdown(const Story& story, const timeline::Excerpt& past)
{
    report::MarkdownMarkup markup;
    report::writeStory(markup, story, past);
    return markup.document();
}

QString toMarkdown(const timeline::Excerpt& excerpt, const QString& title)
{
    report::MarkdownMarkup markup;
    report::writeExcerpt(markup, excerpt, 1, title);
    return markup.document();
}

QString toMarkdown(const QList<QStringList>& volumesInWords, const QStringList& remarks)
{
    QList<report::TableRow> rows;
    for (const QStringList& words : volumesInWords.mid(1)) {
        report::TableRow& row = rows.emplace_back();
        for (const QString& word : words)
            row.append(report::Text{word});
    }
    report::MarkdownMarkup markup;
    markup.heading(1, {{u"Storage"_s}});
    markup.table(volumesInWords.first(), rows);
    markup.bullets(remarks);
    return markup.document();
}

QString toMarkdown(const Report& report, const Finding& finding)
{
    report::MarkdownMarkup markup;
    report::writeFinding(markup, report, finding);
    return markup.document();
}

} // namespace tidewatch
