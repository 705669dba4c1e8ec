#pragma once

#include "ui/kit/topology_layout.h"

class QPainter;

namespace tidewatch {

enum class TileEmphasis { None, Hovered, Selected };

void paintTile(QPainter& painter, const QRect& box, const Tile& tile, TileSize size, TileEmphasis emphasis);
void paintLaneHeading(QPainter& painter, const QRect& box, const Lane& lane);
/// "proxy 3/3  store 2/3" for a table cell. Where there is no room for all, those that are not healthy are kept. Where
/// there is room to spare, the cluster's reason follows.
void paintReadiness(QPainter& painter, const QRect& box, const ClusterSummary& cluster);

} // namespace tidewatch
