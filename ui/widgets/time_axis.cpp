#include "ui/widgets/time_axis.h"

#include "ui/widgets/theme.h"

#include <QDateTime>
#include <QPainter>

namespace tidewatch {
namespace {

QDateTime onClockFace(Time time)
{
    return QDateTime::fromMSecsSinceEpoch(time.time_since_epoch().count());
}

Duration tickDistance(Duration length, double width)
{
    constexpr double narrowestLabel = 90;
    const Duration least = std::chrono::ceil<Duration>(length * narrowestLabel / std::max(width, narrowestLabel));
    for (const Duration distance :
         std::initializer_list<Duration>{2ms, 5ms, 10ms, 20ms, 50ms, 100ms, 200ms, 500ms, 1s, 2s, 5s, 10s,
                                         15s, 30s, 1min, 2min, 5min, 10min, 30min, 1h,    3h, 6h, 12h}) {
        if (distance >= least)
            return distance;
    }
    return std::chrono::ceil<std::chrono::days>(least);
}

} // namespace

QString clockTime(Time time, bool withMilliseconds)
{
    return onClockFace(time).toString(withMilliseconds ? u"HH:mm:ss.zzz" : u"HH:mm:ss");
}

void paintTimeAxis(QPainter& painter, const QRectF& plot, Time from, Time until)
{
    const Duration distance = tickDistance(until - from, plot.width());
    const Duration zone = std::chrono::seconds(onClockFace(until).offsetFromUtc());
    painter.setFont(fontOf(TextStyle::Small));
    for (Time tick(((from + zone).time_since_epoch() / distance + 1) * distance - zone); tick < until;
         tick += distance) {
        const double x
            = qRound(plot.left() + plot.width() * double((tick - from).count()) / double((until - from).count())) + 0.5;
        painter.setPen(colors().border);
        painter.drawLine(QLineF(x, plot.top(), x, plot.bottom() + space::tight));
        const bool startsDay = (tick + zone).time_since_epoch() % 24h == 0ms;
        const QString text = distance < 1min ? clockTime(tick, distance < 1s)
                                             : onClockFace(tick).toString(startsDay ? u"d MMM" : u"HH:mm");
        const double half = painter.fontMetrics().horizontalAdvance(text) / 2.0;
        painter.setPen(colors().muted);
        if (x + half < plot.right() && x > half)
            painter.drawText(QPointF(x - half, plot.bottom() + 18), text);
    }
    painter.setPen(colors().muted);
}

void paintUnwatched(QPainter& painter, const QRectF& area)
{
    if (area.width() <= 0)
        return;
    painter.fillRect(area, colors().surface);
    painter.fillRect(area, QBrush(colors().border, Qt::BDiagPattern));
    const QString text = u"not watched"_s;
    painter.setFont(fontOf(TextStyle::Small));
    painter.setPen(colors().muted);
    if (painter.fontMetrics().horizontalAdvance(text) + space::page < area.width())
        painter.drawText(area, Qt::AlignCenter, text);
}

} // namespace tidewatch
