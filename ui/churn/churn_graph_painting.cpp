#include "core/base/text.h"
#include "ui/churn/churn_graph.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/time_axis.h"

#include <QPainter>

namespace tidewatch {
namespace {

QColor laneColor(int lane)
{
    return colors().series.at(lane % colors().series.size());
}

} // namespace

void ChurnGraph::paintEvent(QPaintEvent*)
{
    if (!m_detail)
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? colors().accent : colors().border);
    painter.setBrush(colors().sunken);
    painter.drawRoundedRect(plot().adjusted(0.5, 0.5, -0.5, -0.5), cornerRadius, cornerRadius);
    paintLanes(painter);
    paintTimeAxis(painter, plot(), span().from, span().until);
    paintFixes(painter);
    painter.setClipRect(plot().adjusted(1, 1, -1, -1));
    paintOutages(painter);
    paintEarlierRuns(painter);
    paintChanges(painter);
}

void ChurnGraph::paintLanes(QPainter& painter) const
{
    const double height = plot().height() / double(m_detail->writers.size());
    for (int lane = 0; const Writer& writer : m_detail->writers) {
        const double middle = plot().top() + height * (lane + 0.5);
        painter.setPen(colors().outline);
        painter.drawLine(QLineF(plot().left(), qRound(middle) + 0.5, plot().right(), qRound(middle) + 0.5));

        const QRectF name(0, middle - (writer.inferred ? 16 : 9), plot().left() - space::medium, 18);
        paintText(painter, name, printable(writer.name), TextStyle::Strong, laneColor(lane++), Qt::ElideMiddle,
                  Qt::AlignRight);
        if (writer.inferred)
            paintText(painter, name.translated(0, 15), u"inferred"_s, TextStyle::Small, colors().muted, Qt::ElideNone,
                      Qt::AlignRight);
    }
}

void ChurnGraph::paintOutages(QPainter& painter) const
{
    QList<Coverage::Outage> outages = m_detail->coverage.outages;
    if (const std::optional<Time> since = m_detail->coverage.watchedSince)
        outages.prepend({span().from, std::min(*since, m_past.keptSince.value_or(*since))});
    for (const timeline::Entry& entry : m_past.entries) {
        if (entry.type == timeline::Entry::Type::Gap)
            outages.append({entry.start, entry.end});
    }
    for (const Coverage::Outage& outage : std::as_const(outages)) {
        const double left = std::max(plot().left(), xOf(outage.from));
        const double right = std::min(plot().right(), xOf(outage.until.value_or(m_now)));
        paintUnwatched(painter, QRectF(left, plot().top(), right - left, plot().height()));
    }
}

// The timeline keeps a run of changes as one entry, so each is a bar and not a row of dots.
void ChurnGraph::paintEarlierRuns(QPainter& painter) const
{
    const Time first = changes().first().seen;
    for (const timeline::Entry& entry : m_past.entries) {
        if (entry.type != timeline::Entry::Type::Change || entry.withinGap || entry.start >= first - 1s
            || entry.end < span().from)
            continue;
        const double left = std::max(plot().left(), xOf(entry.start));
        const QRectF bar(left - 2, plot().top() + space::small,
                         std::min(plot().right(), xOf(std::min(entry.end, first))) - left + 4,
                         plot().height() - space::large);
        fillRounded(painter, bar, washed(colors().accent, 0.25), 2);
        const QString text = entry.end < first ? counted(entry.count, u"change"_s) : u"the same changes"_s;
        painter.setPen(colors().text);
        if (painter.fontMetrics().horizontalAdvance(text) + space::small < bar.width())
            painter.drawText(bar, Qt::AlignCenter, text);
    }
}

void ChurnGraph::paintFixes(QPainter& painter) const
{
    for (const Time fix : m_fixes) {
        const double x = xOf(fix);
        if (x < plot().left() || x > plot().right())
            continue;
        painter.setPen(QPen(colors().good, 1.5, Qt::DashLine));
        painter.drawLine(QLineF(x, plot().top(), x, plot().bottom()));
        const QString text = u"fix applied"_s;
        const double textWidth = painter.fontMetrics().horizontalAdvance(text);
        painter.drawText(QPointF(std::min(x - textWidth / 2, width() - textWidth), plot().top() - space::tight), text);
    }
}

void ChurnGraph::paintChanges(QPainter& painter) const
{
    constexpr double radius = 4.5;
    const Span shown = span();
    const qsizetype current = currentChange();
    for (qsizetype change = 0; change < changes().size(); ++change) {
        const Time seen = changes().at(change).seen;
        if (seen < shown.from - shown.length() || seen > shown.until + shown.length())
            continue;
        const QPointF centre = positionOf(change);
        // A line joins a change to the answer that follows at once.
        if (change + 1 < changes().size() && changes().at(change + 1).seen - seen < 500ms) {
            painter.setPen(QPen(colors().faint, 1));
            painter.drawLine(centre, positionOf(change + 1));
        }
        const int lane = m_detail->writerOfChange.at(change);
        painter.setPen(QPen(laneColor(lane), 1.5));
        painter.setBrush(m_detail->writers.at(lane).inferred ? colors().surface : laneColor(lane));
        painter.drawEllipse(centre, radius, radius);
        if (change == current || change == m_hovered) {
            painter.setPen(QPen(change == current ? colors().text : colors().faint, 1.5));
            painter.setBrush(Qt::NoBrush);
            painter.drawEllipse(centre, radius * 2, radius * 2);
        }
    }
}

} // namespace tidewatch
