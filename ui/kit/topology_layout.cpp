#include "ui/kit/topology_layout.h"

#include "ui/widgets/glyphs.h"

#include <QFontMetrics>

namespace tidewatch {
namespace {

constexpr int cardHeight = 64;
constexpr int narrowestCard = 176;
constexpr int widestCard = 240;
constexpr int chipHeight = 28;
constexpr int dotSize = 20;
constexpr int headingHeight = 46;

TileSize tileSizeOf(const Lane& lane, qsizetype laneCount, qsizetype members, int room)
{
    const bool singleColumn = room < 2 * narrowestCard + space::small;
    const qsizetype mostCards = singleColumn ? 1 : members > 60 ? 5 : 12;
    constexpr qsizetype mostChips = 60;
    constexpr qsizetype mostLanesOfCards = 10;
    if (lane.tiles.size() > mostChips)
        return TileSize::Dot;
    return lane.tiles.size() > mostCards || laneCount > mostLanesOfCards ? TileSize::Chip : TileSize::Card;
}

int headingWidth(const QList<Lane>& lanes, int width)
{
    const QFontMetrics metrics(fontOf(TextStyle::Strong));
    int widest = 96;
    for (const Lane& lane : lanes)
        widest = std::max({widest, metrics.horizontalAdvance(lane.title) + 1,
                           QFontMetrics(fontOf(TextStyle::Small)).horizontalAdvance(lane.count) + 1});
    return std::min(glyphSize + space::small + widest, width / 3);
}

int chipWidth(const Tile& tile, int room)
{
    const int words = QFontMetrics(fontOf(TextStyle::Small)).horizontalAdvance(tile.label) + 1;
    return std::min({words + glyphSize + 3 * space::small, widestCard, room});
}

/// Cards share the width evenly, and so line up from lane to lane.
QSize tileExtent(const Lane& lane, TileSize size, int room)
{
    if (size == TileSize::Dot)
        return {dotSize, dotSize};
    if (size == TileSize::Card) {
        const int columns = std::max(1, (room + space::small) / (narrowestCard + space::small));
        return {std::min(widestCard, (room + space::small) / columns - space::small), cardHeight};
    }
    int widest = 0;
    for (const Tile& tile : lane.tiles) {
        if (tile.state == MemberState::Serving)
            widest = std::max(widest, chipWidth(tile, room));
    }
    return {widest, chipHeight};
}

qsizetype groupLength(const Lane& lane, qsizetype first)
{
    qsizetype end = first;
    while (end < lane.tiles.size() && lane.tiles[end].group == lane.tiles[first].group)
        ++end;
    return end - first;
}

/// In rows. A shard or group stays on one row where it fits.
QList<QRect> flowTiles(const Lane& lane, TileSize size, const QRect& room)
{
    const QSize extent = tileExtent(lane, size, room.width());
    const int gap = size == TileSize::Card ? space::small : space::tight;
    const int step = extent.width() + gap;
    QList<QRect> tiles;
    QPoint next = room.topLeft();
    for (qsizetype index = 0; index < lane.tiles.size(); ++index) {
        const bool startsGroup = index > 0 && lane.tiles[index].group != lane.tiles[index - 1].group;
        if (startsGroup)
            next.rx() += size == TileSize::Card ? room.width() : space::small;
        // The chip of a member in trouble may have more to say.
        const int width
            = std::max(extent.width(), size == TileSize::Chip ? chipWidth(lane.tiles[index], room.width()) : 0);
        const qsizetype needed = (startsGroup ? groupLength(lane, index) - 1 : 0) * step + width;
        if (index > 0 && next.x() + needed > room.right() + 1)
            next = {room.left(), next.y() + extent.height() + gap};
        tiles.append({next, QSize(width, extent.height())});
        next.rx() += width + gap;
    }
    return tiles;
}

} // namespace

TopologyLayout layOutTopology(const QList<Lane>& lanes, int width, TileSize largest)
{
    constexpr int padding = 10;
    const int heading = headingWidth(lanes, width);
    const int left = heading + space::medium;
    // Two pixels are left for the outline of a selected tile.
    const int room = std::max(dotSize, width - left - 2);
    qsizetype members = 0;
    for (const Lane& lane : lanes)
        members += lane.tiles.size();
    TopologyLayout layout;
    for (const Lane& lane : lanes) {
        const int top = layout.height + padding;
        TopologyLayout::LanePlace place{.heading = {0, top, heading, headingHeight},
                                        .size = std::max(largest, tileSizeOf(lane, lanes.size(), members, room))};
        place.tiles = flowTiles(lane, place.size, {left, top, room, 1});
        const int headingBottom = top + (lane.progress ? headingHeight : headingHeight - padding);
        const int bottom
            = place.tiles.isEmpty() ? headingBottom : std::max(headingBottom, place.tiles.last().bottom() + 1);
        place.box = {0, layout.height, width, bottom + padding - layout.height};
        layout.height = bottom + padding;
        layout.lanes.append(place);
    }
    return layout;
}

} // namespace tidewatch
