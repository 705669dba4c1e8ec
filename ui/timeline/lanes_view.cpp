#include "ui/timeline/lanes_view.h"

#include "models/clusters/cluster_row.h"
#include "models/timeline/entry_table.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/time_axis.h"

#include <QApplication>
#include <QHelpEvent>
#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

namespace tidewatch {
namespace {

using timeline::Entry;

constexpr int timelineLaneHeight = 30;
constexpr int timelineNamesWidth = 200;
constexpr int timelineAxisHeight = 22;
constexpr qsizetype lanesInSight = 6;

bool hasMark(const Entry& entry)
{
    return entry.type != Entry::Type::Health;
}

} // namespace

LanesView::LanesView()
{
    setObjectName("lanes");
    setAccessibleName(u"Health and changes of each database over time"_s);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
}

void LanesView::present(const timeline::Excerpt& excerpt, const QList<std::shared_ptr<const ClusterSummary>>& databases,
                        Period shown)
{
    m_excerpt = excerpt;
    m_shown = shown;
    m_gaps.clear();
    QMap<QString, Lane> lanes;
    for (const auto& database : databases)
        lanes.insert(database->object.path(), {database->object, database->health, {}, database->needsAttention()});
    for (qsizetype index = 0; index < excerpt.entries.size(); ++index) {
        const Entry& entry = excerpt.entries[index];
        if (entry.type == Entry::Type::Gap)
            m_gaps.append(index);
        if (entry.database.name.isEmpty())
            continue;
        Lane& lane = lanes[entry.database.path()];
        lane.database = entry.database;
        lane.entries.append(index);
        lane.isEventful |= hasMark(entry) || entry.formerly;
    }
    m_lanes = lanes.values();
    std::ranges::stable_sort(m_lanes, std::greater(), &Lane::isEventful);
    setFixedHeight(int(std::min(lanesInSight, m_lanes.size())) * timelineLaneHeight + timelineAxisHeight);
    setVisible(!m_lanes.isEmpty());
    scrollTo(m_firstLane);
}

void LanesView::markCurrent(const QString& rowKey)
{
    m_current = rowKey;
    update();
}

void LanesView::select(const std::optional<Period>& period, const QString& database)
{
    m_period = period;
    m_database = database;
    for (qsizetype lane = 0; lane < m_lanes.size(); ++lane) {
        if (m_lanes[lane].database.path() == database)
            scrollTo(std::clamp(m_firstLane, lane - lanesInSight + 1, lane));
    }
    update();
    emit selectionChanged();
}

void LanesView::scrollTo(qsizetype lane)
{
    m_firstLane = std::clamp<qsizetype>(lane, 0, std::max<qsizetype>(0, m_lanes.size() - lanesInSight));
    update();
}

QRectF LanesView::plot() const
{
    return QRectF(rect()).adjusted(timelineNamesWidth, 0, -space::medium, -timelineAxisHeight);
}

QRectF LanesView::boxOf(qsizetype lane) const
{
    return {plot().left(), double(lane - m_firstLane) * timelineLaneHeight, plot().width(), timelineLaneHeight};
}

qsizetype LanesView::laneAt(const QPointF& position) const
{
    const qsizetype lane = m_firstLane + int(position.y()) / timelineLaneHeight;
    return position.y() >= 0 && position.y() < plot().bottom() && lane < m_lanes.size() ? lane : -1;
}

double LanesView::xOf(Time time) const
{
    const double share = double((time - m_shown.from).count()) / double((m_shown.until - m_shown.from).count());
    return plot().left() + plot().width() * std::clamp(share, 0.0, 1.0);
}

Time LanesView::timeAt(double x) const
{
    const double share = std::clamp((x - plot().left()) / plot().width(), 0.0, 1.0);
    return m_shown.from + std::chrono::round<Duration>((m_shown.until - m_shown.from) * share);
}

QPoint LanesView::positionOf(const QString& database, Time time) const
{
    const auto lane = std::ranges::find(m_lanes, database, [](const Lane& each) { return each.database.path(); });
    return QPointF(xOf(time), boxOf(lane - m_lanes.begin()).center().y()).toPoint();
}

const Entry* LanesView::markAt(const QPointF& position) const
{
    const Entry* nearest = nullptr;
    double shortest = glyphSize;
    for (const qsizetype index : m_lanes.value(laneAt(position)).entries) {
        const Entry& entry = m_excerpt.entries[index];
        // A finding or a warning often follows its change at once, and the change is what explains it.
        const double distance
            = std::abs(xOf(entry.time()) - position.x()) + (entry.type == Entry::Type::Change ? 0 : 2);
        if (hasMark(entry) && distance <= shortest) {
            shortest = distance;
            nearest = &entry;
        }
    }
    return nearest;
}

bool LanesView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const Entry* entry = markAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       entry ? plainToolTip(entry->object.name + u'\n' + entry->describe()) : QString(), this);
    return true;
}

void LanesView::mousePressEvent(QMouseEvent* event)
{
    m_pressed = event->position();
}

void LanesView::mouseMoveEvent(QMouseEvent* event)
{
    const double x = event->position().x();
    m_dragging |= m_pressed && std::abs(x - m_pressed->x()) >= QApplication::startDragDistance();
    setCursor(!m_dragging && (x < plot().left() || markAt(event->position())) ? Qt::PointingHandCursor
                                                                              : Qt::IBeamCursor);
    if (m_dragging) {
        m_period = Period{timeAt(std::min(x, m_pressed->x())), timeAt(std::max(x, m_pressed->x()))};
        update();
    }
}

void LanesView::mouseReleaseEvent(QMouseEvent* event)
{
    m_pressed.reset();
    const QString database = m_lanes.value(laneAt(event->position())).database.path();
    const Entry* entry = markAt(event->position());
    if (std::exchange(m_dragging, false)) {
        select(m_period, m_database);
    } else if (event->position().x() < plot().left() - space::small) {
        select(m_period, database == m_database ? QString() : database);
    } else if (entry) {
        const QString key = rowKeyOf(*entry);
        select(m_period && m_period->touches(*entry) ? m_period : std::nullopt, database);
        emit entryPicked(key);
    } else {
        select(std::nullopt, m_database);
    }
}

void LanesView::wheelEvent(QWheelEvent* event)
{
    if (const int steps = event->angleDelta().y(); steps != 0)
        scrollTo(m_firstLane + (steps > 0 ? -1 : 1));
}

void LanesView::keyPressEvent(QKeyEvent* event)
{
    const auto selected = std::ranges::find(m_lanes, m_database, [](const Lane& lane) { return lane.database.path(); });
    const qsizetype lane = selected == m_lanes.end() ? -1 : selected - m_lanes.begin();
    switch (event->key()) {
    case Qt::Key_Up: return select(m_period, m_lanes.value(lane - 1).database.path());
    case Qt::Key_Down: return select(m_period, m_lanes.value(std::min(lane + 1, m_lanes.size() - 1)).database.path());
    case Qt::Key_Escape: return select(std::nullopt, {});
    default: QWidget::keyPressEvent(event);
    }
}

void LanesView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    paintAxis(painter);
    for (qsizetype index = m_firstLane; index < std::min(m_lanes.size(), m_firstLane + lanesInSight); ++index) {
        const Lane& lane = m_lanes[index];
        const QRectF box = boxOf(index);
        const QRectF name(0, box.top(), box.left() - space::small, box.height());
        if (lane.database.path() == m_database) {
            painter.setPen(hasFocus() ? QPen(colors().accent) : QPen(Qt::NoPen));
            painter.setBrush(colors().selection);
            painter.drawRoundedRect(name.adjusted(0.5, 2.5, -0.5, -2.5), cornerRadius, cornerRadius);
        }
        paintText(painter, name.adjusted(space::small, 0, -space::small, 0), printable(lane.database.path()),
                  TextStyle::Strong, lane.health ? colors().text : colors().muted, Qt::ElideMiddle);
        paintBand(painter, lane, box.adjusted(0, 4, 0, -4));
        paintMarks(painter, lane, box);
    }
    if (m_period) {
        QColor wash = colors().accent;
        wash.setAlphaF(0.15F);
        painter.setPen(colors().accent);
        painter.setBrush(wash);
        painter.drawRect(QRectF(QPointF(xOf(m_period->from), 0.5), QPointF(xOf(m_period->until), plot().bottom())));
    }
}

void LanesView::paintAxis(QPainter& painter) const
{
    paintTimeAxis(painter, plot(), m_shown.from, m_shown.until);
    if (m_lanes.size() > lanesInSight) {
        painter.drawText(QPointF(space::small, height() - space::tight),
                         u"%1 to %2 of %3; scroll for more"_s.arg(m_firstLane + 1)
                             .arg(m_firstLane + lanesInSight)
                             .arg(m_lanes.size()));
    }
}

void LanesView::paintBand(QPainter& painter, const Lane& lane, const QRectF& box) const
{
    const auto between = [&](Time from, Time until) {
        return QRectF(QPointF(xOf(from), box.top()), QPointF(xOf(until), box.bottom()));
    };
    // From the present backwards: each entry says what the health was before it.
    Time until = m_shown.until;
    std::optional<Health> health = lane.health;
    const auto fillBackTo = [&](Time from) {
        if (health)
            painter.fillRect(between(from, until),
                             washed(fillOf(toneOf(*health)), *health == Health::Healthy ? 0.22 : 0.45));
        until = from;
    };
    for (auto index = lane.entries.crbegin(); index != lane.entries.crend(); ++index) {
        if (const Entry& entry = m_excerpt.entries[*index]; entry.type == Entry::Type::Health) {
            health = entry.health;
            fillBackTo(entry.time());
            health = entry.formerly;
        }
    }
    fillBackTo(m_shown.from);

    paintUnwatched(painter, between(m_shown.from, m_excerpt.keptSince.value_or(m_shown.until)));
    for (const qsizetype index : m_gaps) {
        if (const Entry& gap = m_excerpt.entries[index]; gap.namespaces.contains(lane.database.ns))
            paintUnwatched(painter, between(gap.start, gap.end));
    }
}

void LanesView::paintMarks(QPainter& painter, const Lane& lane, const QRectF& box) const
{
    constexpr double radius = 5;
    // Changes and fixes last, so that nothing covers them.
    for (const bool written : {false, true}) {
        for (const qsizetype index : lane.entries) {
            const Entry& entry = m_excerpt.entries[index];
            if (!hasMark(entry) || written != (entry.type == Entry::Type::Change || entry.type == Entry::Type::Fix))
                continue;
            const QPointF centre(xOf(entry.time()), box.center().y());
            const QColor color = entry.type == Entry::Type::Change ? colors().accent : fillOf(toneOf(entry));
            painter.setPen(QPen(color, 2, entry.withinGap ? Qt::DotLine : Qt::SolidLine));
            painter.drawLine(QLineF(xOf(entry.start), centre.y(), xOf(entry.end), centre.y()));
            painter.setPen(QPen(colors().surface, 1.5));
            painter.setBrush(color);
            if (entry.type == Entry::Type::Change)
                painter.drawEllipse(centre, radius, radius);
            else if (entry.type == Entry::Type::Fix)
                paintGlyph(painter, QRectF(centre.x() - 8, centre.y() - 8, 16, 16), Tone::Good);
            else
                painter.fillRect(QRectF(centre.x() - 1, centre.y() - 8, 2, 16), color);
            if (rowKeyOf(entry) == m_current) {
                painter.setPen(QPen(colors().text, 1.5));
                painter.setBrush(Qt::NoBrush);
                painter.drawEllipse(centre, radius * 2, radius * 2);
            }
        }
    }
}

} // namespace tidewatch
