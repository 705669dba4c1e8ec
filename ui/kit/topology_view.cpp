#include "ui/kit/topology_view.h"

#include "ui/kit/topology_painting.h"
#include "ui/widgets/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace tidewatch {

TopologyView::TopologyView(TileSize largest)
    : m_largest(largest)
{
    QSizePolicy policy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setAccessibleName(u"Topology"_s);
}

void TopologyView::setLanes(const QList<Lane>& lanes)
{
    if (lanes == m_lanes)
        return;
    m_lanes = lanes;
    m_layout = layOutTopology(m_lanes, width(), m_largest);
    QStringList summary;
    for (const Lane& lane : lanes)
        summary.append(lane.title + u' ' + lane.count);
    setAccessibleDescription(summary.join(", "));
    updateGeometry();
    update();
}

void TopologyView::setSelected(const QString& member)
{
    if (std::exchange(m_selected, member) != member)
        update();
}

QList<TopologyView::Spot> TopologyView::spots() const
{
    QList<Spot> all;
    for (qsizetype lane = 0; lane < m_lanes.size(); ++lane) {
        for (qsizetype index = 0; index < m_lanes[lane].tiles.size(); ++index)
            all.append({&m_lanes[lane].tiles[index], m_layout.lanes[lane].tiles[index]});
    }
    return all;
}

QRect TopologyView::tileRect(const QString& member) const
{
    for (const Spot& spot : spots()) {
        if (spot.tile->member == member)
            return spot.box;
    }
    return {};
}

const Tile* TopologyView::tileAt(const QPoint& point) const
{
    for (const Spot& spot : spots()) {
        if (spot.box.contains(point))
            return spot.tile;
    }
    return nullptr;
}

QString TopologyView::toolTipAt(const QPoint& point) const
{
    for (qsizetype lane = 0; lane < m_lanes.size(); ++lane) {
        if (m_layout.lanes[lane].heading.contains(point))
            return m_lanes[lane].toolTip;
    }
    const Tile* tile = tileAt(point);
    return tile ? tile->toolTip : QString();
}

int TopologyView::heightForWidth(int width) const
{
    return width == this->width() ? m_layout.height : layOutTopology(m_lanes, width, m_largest).height;
}

bool TopologyView::event(QEvent* event)
{
    // Esc clears the selection before it reaches the window's own shortcut.
    if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape
        && !m_selected.isEmpty()) {
        event->accept();
        return true;
    }
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), plainToolTip(toolTipAt(help->pos())), this);
    return true;
}

void TopologyView::paintEvent(QPaintEvent* event)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (qsizetype index = 0; index < m_lanes.size(); ++index) {
        const Lane& lane = m_lanes.at(index);
        const TopologyLayout::LanePlace& place = m_layout.lanes.at(index);
        if (!place.box.intersects(event->rect()))
            continue;
        if (index > 0)
            painter.fillRect(0, place.box.top(), width(), 1, colors().border);
        paintLaneHeading(painter, place.heading, lane);
        for (qsizetype at = 0; at < lane.tiles.size(); ++at) {
            const Tile& tile = lane.tiles[at];
            const TileEmphasis emphasis = tile.member == m_selected ? TileEmphasis::Selected
                : tile.member == m_hovered                          ? TileEmphasis::Hovered
                                                                    : TileEmphasis::None;
            if (place.tiles[at].adjusted(-4, -4, 4, 4).intersects(event->rect()))
                paintTile(painter, place.tiles[at], tile, place.size, emphasis);
        }
    }
}

void TopologyView::resizeEvent(QResizeEvent*)
{
    m_layout = layOutTopology(m_lanes, width(), m_largest);
}

void TopologyView::mousePressEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton)
        return QWidget::mousePressEvent(event);
    const Tile* tile = tileAt(event->pos());
    const QString member = tile ? tile->member : QString();
    emit picked(member);
    if (!member.isEmpty())
        emit opened(member);
}

void TopologyView::mouseMoveEvent(QMouseEvent* event)
{
    const Tile* tile = tileAt(event->pos());
    hover(tile ? tile->member : QString());
}

void TopologyView::leaveEvent(QEvent*)
{
    hover({});
}

void TopologyView::hover(const QString& member)
{
    if (std::exchange(m_hovered, member) == member)
        return;
    setCursor(member.isEmpty() ? Qt::ArrowCursor : Qt::PointingHandCursor);
    update();
}

QString TopologyView::neighbour(int key) const
{
    QList<Spot> all = spots();
    const auto current = std::ranges::find(all, m_selected, [](const Spot& spot) { return spot.tile->member; });
    if (current == all.end())
        return all.isEmpty() ? QString() : all.first().tile->member;
    if (key == Qt::Key_Left || key == Qt::Key_Right)
        return all.value(current - all.begin() + (key == Qt::Key_Left ? -1 : 1), *current).tile->member;

    const QRect from = current->box;
    all.removeIf([&](const Spot& spot) {
        return key == Qt::Key_Up ? spot.box.top() >= from.top() : spot.box.top() <= from.top();
    });
    const auto nearest = std::ranges::min_element(all, {}, [&](const Spot& spot) {
        return std::pair(std::abs(spot.box.top() - from.top()), std::abs(spot.box.center().x() - from.center().x()));
    });
    return nearest == all.end() ? m_selected : nearest->tile->member;
}

void TopologyView::keyPressEvent(QKeyEvent* event)
{
    if (event->key() >= Qt::Key_Left && event->key() <= Qt::Key_Down)
        emit picked(neighbour(event->key()));
    else if (event->key() == Qt::Key_Escape && !m_selected.isEmpty())
        emit picked({});
    else if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && !m_selected.isEmpty())
        emit opened(QString(m_selected));
    else
        QWidget::keyPressEvent(event);
}

} // namespace tidewatch
