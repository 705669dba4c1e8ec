#include "core/base/text.h"
#include "core/report/html_style.h"
#include "core/report/markup.h"
#include "core/report/timeline_report.h"

namespace tidewatch::report {
namespace {

QString htmlEscaped(const QString& text)
{
    return printable(text).toHtmlEscaped();
}

QString element(const QString& tag, const QString& content, const QString& classes = {})
{
    return u'<' + tag + (classes.isEmpty() ? QString() : " class=\"" + classes + u'"') + u'>' + content + "</" + tag
        + u'>';
}

QString toneClass(Look look)
{
    static const QMap<Look, QString> names{
        {Look::Good, "good"}, {Look::Info, "info"}, {Look::Warning, "warning"}, {Look::Critical, "critical"}};
    return names.value(look);
}

QString asHtml(const Text& text)
{
    QString content = htmlEscaped(text.content);
    if (text.card > 0)
        content = u"<a href=\"#finding-%1\">%2</a>"_s.arg(QString::number(text.card), content);
    switch (text.look) {
    case Look::Plain: return content;
    case Look::Strong: return element("strong", content);
    case Look::Muted: return element("span", content, "muted");
    case Look::Code: return element("code", content);
    default: return element("span", content, "badge " + toneClass(text.look));
    }
}

QString asHtml(const Phrase& phrase)
{
    QStringList parts;
    for (const Text& text : phrase)
        parts.append(asHtml(text));
    return parts.join(u' ');
}

/// `left` and `width` are shares of the picture's width, so that it fits any page.
QString svgBox(const char* classes, double left, double width, double top, double height)
{
    return QString::asprintf(R"(<rect class="%s" x="%.2f%%" width="%.2f%%" y="%.1f" height="%.1f" rx="1"/>)", classes,
                             left * 100, width * 100, top, height);
}

QString pictureCell(const QString& tone, int height, const QString& label, const QString& boxes)
{
    return element("td",
                   uR"(<svg class="%1" height="%2" role="img" aria-label="%3">%4</svg>)"_s.arg(
                       tone, QString::number(height), label, boxes),
                   "picture");
}

QString htmlCell(const Text& text)
{
    // Short cells stay on one line, and only long ones may be broken within a word.
    constexpr qsizetype longestWord = 22;
    return element("td", asHtml(text), text.content.size() > longestWord ? "long" : "word");
}

QString htmlCell(const SizeBar& bar)
{
    constexpr int height = 12;
    // A shortfall stays visible, however small it is beside the whole.
    const double share = std::clamp(bar.share, 0.005, bar.fallsShort ? 0.98 : 1.0);
    return pictureCell(toneClass(bar.fallsShort ? Look::Warning : Look::Info), height,
                       u"%1 percent of the largest size"_s.arg(int(bar.share * 100)),
                       svgBox("track", 0, 1, 0, height) + svgBox("mark", 0, share, 0, height));
}

QString htmlCell(const Timeline& timeline)
{
    constexpr int height = 32;
    constexpr int seriesCount = 4;
    const double step = 1.0 / double(timeline.counts.size());
    QString boxes = svgBox("axis", 0, 1, height - 1, 1);
    for (int span = 0; span < timeline.counts.size(); ++span) {
        if (timeline.unwatched[span])
            boxes += svgBox("unwatched", span * step, step, 0, height);
        if (const int count = timeline.counts[span]; count > 0) {
            const double bar = std::max(3.0, double(height) * count / timeline.tallest);
            boxes += svgBox("mark", (span + 0.15) * step, 0.7 * step, height - bar, bar);
        }
    }
    return pictureCell(u"series%1"_s.arg(timeline.series % seriesCount), height, u"Changes over time"_s, boxes);
}

class HtmlMarkup : public Markup {
public:
    QString document(const QString& title) const
    {
        return uR"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<title>%1</title>
<style>%2</style>
</head>
<body>
<main>
%3
</main>
</body>
</html>
)"_s.arg(htmlEscaped(title), QLatin1StringView(htmlStyle), m_lines.join(u'\n'));
    }

    void heading(int level, const Phrase& phrase) override
    {
        m_lines.append(element(u"h%1"_s.arg(level), asHtml(phrase)));
    }

    void paragraph(const Phrase& phrase) override { m_lines.append(element("p", asHtml(phrase))); }

    void bullets(const QStringList& items) override
    {
        m_lines.append(u"<ul>"_s);
        for (const QString& item : items)
            m_lines.append(element("li", htmlEscaped(item)));
        m_lines.append(u"</ul>"_s);
    }

    void table(const QStringList& header, const QList<TableRow>& rows) override
    {
        QString titles;
        for (const QString& title : header)
            titles += element("th", htmlEscaped(title));
        m_lines.append(R"(<div class="table"><table>)" + element("thead", element("tr", titles)) + "<tbody>");
        for (const TableRow& row : rows) {
            QString cells;
            for (const TableCell& cell : row)
                cells += std::visit([](const auto& content) { return htmlCell(content); }, cell);
            m_lines.append(element("tr", cells));
        }
        m_lines.append(u"</tbody></table></div>"_s);
    }

    void code(const QStringList& lines) override
    {
        QStringList shown = lines;
        std::ranges::transform(shown, shown.begin(), htmlEscaped);
        m_lines.append(element("pre", shown.join(u'\n')));
    }

    void beginCard(int number, Look look) override
    {
        m_lines.append(uR"(<section id="finding-%1" class="%2">)"_s.arg(QString::number(number), toneClass(look)));
    }

    void endCard() override { m_lines.append(u"</section>"_s); }

private:
    QStringList m_lines;
};

} // namespace
} // namespace tidewatch::report

namespace tidewatch {

QString toHtml(const Story& story, const timeline::Excerpt& past)
{
    report::HtmlMarkup markup;
    report::writeStory(markup, story, past);
    return markup.document(story.subject.describe());
}

QString toHtml(const Reports& reports)
{
    report::HtmlMarkup markup;
    report::writeReports(markup, reports);
    return markup.document(report::titleOfReports(reports));
}

} // namespace tidewatch
