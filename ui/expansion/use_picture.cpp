#include "ui/expansion/use_picture.h"

#include "ui/widgets/glyphs.h"
#include "ui/widgets/time_axis.h"

#include <QPainter>

namespace tidewatch {
namespace {

constexpr int useCaptionHeight = 24;
constexpr int useGraphHeight = 130;

QColor colorOfUse(const disks::Outlook& outlook)
{
    const std::optional<Verdict> verdict = outlook.verdict();
    return !verdict ? colors().accent : fillOf(verdict == Verdict::Full ? Tone::Critical : Tone::Warning);
}

} // namespace

void paintUseBar(QPainter& painter, const QRectF& track, const disks::OutlookPtr& outlook, Quantity capacity,
                 Quantity goal)
{
    constexpr double radius = 3;
    const QRectF whole = track.adjusted(0.5, 0.5, -0.5, -0.5);
    QRectF held = whole;
    if (goal > capacity)
        held.setWidth(whole.width() * double(capacity.bytes()) / double(goal.bytes()));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(colors().accent, 1, Qt::DashLine));
    if (goal > capacity)
        painter.drawRoundedRect(whole, radius, radius);
    painter.setPen(colors().outline);
    painter.setBrush(outlook ? colors().sunken : colors().surface);
    painter.drawRoundedRect(held, radius, radius);
    if (!outlook)
        return;
    held.setWidth(std::max(2.0, held.width() * outlook->share()));
    fillRounded(painter, held, colorOfUse(*outlook), radius);
}

UsePicture::UsePicture()
{
    setObjectName("use");
    setAccessibleName(u"Use over time"_s);
}

void UsePicture::present(const disks::OutlookPtr& outlook, Time now)
{
    m_outlook = outlook;
    m_caption = outlook ? u"%1 used"_s.arg(outlook->describeUse()) : u"Its use is unknown"_s;
    if (outlook && outlook->trend)
        m_caption += u", growing %1 a day"_s.arg(disks::describeBytes(outlook->trend->bytesPerDay));
    m_source = outlook ? u"from "_s + outlook->describeSource(now) : u"no source has reported it"_s;
    const bool hasPast = outlook && outlook->history && outlook->use.time - outlook->history->samples.first().time > 1h;
    setFixedHeight(useCaptionHeight + (hasPast ? useGraphHeight : outlook ? space::medium : 0));
    setAccessibleDescription(m_caption + ", " + m_source);
    update();
}

void UsePicture::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const QRect line(0, 0, width(), useCaptionHeight - space::tight);
    paintText(painter, line, m_caption, TextStyle::Strong, m_outlook ? colors().text : colors().muted);
    const int room = width() - painter.fontMetrics().horizontalAdvance(m_caption) - space::medium;
    painter.setFont(fontOf(TextStyle::Small));
    painter.setPen(colors().muted);
    painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight,
                     painter.fontMetrics().elidedText(m_source, Qt::ElideRight, room));
    if (height() >= useGraphHeight)
        paintHistory(painter);
    else if (m_outlook)
        paintUseBar(painter, QRectF(0, useCaptionHeight, width(), space::medium), m_outlook, {}, {});
}

void UsePicture::paintHistory(QPainter& painter) const
{
    const DiskUse& use = m_outlook->use;
    const QList<DiskHistory::Sample> samples
        = m_outlook->history->samples + QList<DiskHistory::Sample>{{use.time, use.capacity, use.available}};
    const Time from = samples.first().time;
    const Duration ahead = m_outlook->fullAt ? std::min<Duration>(*m_outlook->fullAt - use.time, 7 * 24h) : 0ms;
    const Time until = use.time + ahead + (use.time + ahead - from) / 20;
    const auto most = double(std::ranges::max(samples, {}, &DiskHistory::Sample::capacity).capacity);
    const QRectF plot = QRectF(rect()).adjusted(0, useCaptionHeight + space::large, -1, -22);
    const auto pointOf = [&](Time time, double bytes) {
        return QPointF(plot.left() + plot.width() * double((time - from).count()) / double((until - from).count()),
                       plot.bottom() - plot.height() * bytes / most);
    };
    paintTimeAxis(painter, plot, from, until);

    QPolygonF capacity;
    QPolygonF taken;
    for (const DiskHistory::Sample& sample : samples) {
        capacity << pointOf(sample.time, double(sample.capacity));
        taken << pointOf(sample.time, double(sample.capacity - sample.available));
    }
    capacity << pointOf(until, double(use.capacity));
    painter.drawText(QRectF(0, capacity.last().y() - space::large, plot.right(), space::large),
                     Qt::AlignRight | Qt::AlignVCenter, u"capacity "_s + disks::describeBytes(double(use.capacity)));
    painter.setPen(QPen(colors().muted, 1));
    painter.drawPolyline(capacity);

    const QColor color = colorOfUse(*m_outlook);
    QColor wash = color;
    wash.setAlphaF(0.2F);
    painter.setPen(Qt::NoPen);
    painter.setBrush(wash);
    painter.drawPolygon(QPolygonF(taken) << pointOf(use.time, 0) << pointOf(from, 0));
    painter.setPen(QPen(color, 1.5));
    painter.drawPolyline(taken);
    if (m_outlook->trend) {
        const double days = double(ahead.count()) / double(Duration(24h).count());
        painter.setPen(QPen(color, 1.5, Qt::DashLine));
        painter.drawLine(
            taken.last(),
            pointOf(use.time + ahead, double(use.capacity - use.available) + days * m_outlook->trend->bytesPerDay));
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawEllipse(taken.last(), 3.5, 3.5);
}

} // namespace tidewatch
