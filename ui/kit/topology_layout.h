#pragma once

#include "models/clusters/lanes.h"

#include <QRect>

namespace tidewatch {

/// The more members a lane has, the less each tile says, so that the whole cluster stays in sight.
enum class TileSize {
    Card,
    Chip, ///< state and label
    Dot,  ///< state alone
};

struct TopologyLayout {
    struct LanePlace {
        QRect box;
        QRect heading;
        TileSize size = TileSize::Card;
        QList<QRect> tiles;
    };

    QList<LanePlace> lanes;
    int height = 0;
};
TopologyLayout layOutTopology(const QList<Lane>& lanes, int width, TileSize largest = TileSize::Card);

} // namespace tidewatch
