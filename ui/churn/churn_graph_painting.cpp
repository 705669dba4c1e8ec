#include "core/base/text.h"
#include "ui/churn/churn_graph.h"
#include "ui/widgets/theme.h"

#include <QPainter>

namespace tidewatch {
namespace {

QColor laneColor(int lane)
{
    return colors().series.at(lane % colors().series.size());
}

Duration tickDistance(Duration length, double width)
{
    constexpr double narrowestLabel = 110;
    const Duration least = std::chrono::ceil<Duration>(length * narrowestLabel / std::max(width, narrowestLabel));
    for (const Duration distance :
         std::initializer_list<Duration>{2ms, 5ms, 10ms, 20ms, 50ms, 100ms, 200ms, 500ms, 1s,    2s,
                                         5s,  10s, 15s,  30s,  1min, 2min,  5min,  10min, 30min, 1h}) {
        if (distance >= least)
            return distance;
    }
    return std::chrono::ceil<std::chrono::hours>(least);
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
    painter.setFont(fontOf(TextStyle::Small));
    paintAxis(painter);
    paintFixes(painter);
    painter.setClipRect(plot().adjusted(1, 1, -1, -1));
    paintUnwatched(painter);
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
        painter.setFont(fontOf(TextStyle::Strong));
        painter.setPen(laneColor(lane++));
        painter.drawText(name, Qt::AlignRight | Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(printable(writer.name), Qt::ElideMiddle, int(name.width())));
        if (writer.inferred) {
            painter.setFont(fontOf(TextStyle::Small));
            painter.setPen(colors().muted);
            painter.drawText(name.translated(0, 15), Qt::AlignRight | Qt::AlignVCenter, u"inferred"_s);
        }
    }
}

void ChurnGraph::paintAxis(QPainter& painter) const
{
    const Span shown = span();
    const Duration distance = tickDistance(shown.length(), plot().width());
    for (Time tick((shown.from.time_since_epoch() / distance + 1) * distance); tick < shown.until; tick += distance) {
        const double x = qRound(xOf(tick)) + 0.5;
        painter.setPen(colors().border);
        painter.drawLine(QLineF(x, plot().top(), x, plot().bottom() + space::tight));
        const QString text = clockTime(tick, distance < 1s);
        const double half = painter.fontMetrics().horizontalAdvance(text) / 2.0;
        painter.setPen(colors().muted);
        if (x + half < width())
            painter.drawText(QPointF(x - half, height() - space::tight), text);
    }
}

void ChurnGraph::paintUnwatched(QPainter& painter) const
{
    QList<Coverage::Outage> outages = m_detail->coverage.outages;
    if (m_detail->coverage.watchedSince)
        outages.prepend({span().from, m_detail->coverage.watchedSince});
    for (const Coverage::Outage& outage : std::as_const(outages)) {
        const double left = std::max(plot().left(), xOf(outage.from));
        const double right = std::min(plot().right(), xOf(outage.until.value_or(m_now)));
        if (right <= left)
            continue;
        const QRectF area(left, plot().top(), right - left, plot().height());
        painter.fillRect(area, colors().surface);
        painter.fillRect(area, QBrush(colors().border, Qt::BDiagPattern));
        const QString text = u"not watched"_s;
        painter.setPen(colors().muted);
        if (painter.fontMetrics().horizontalAdvance(text) + space::small < area.width())
            painter.drawText(area, Qt::AlignCenter, text);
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
