#pragma once

#include "models/clusters/cluster_row.h"

namespace tidewatch {

enum class LaneGrouping { Component, Node, Zone };

/// What a topology says of one member.
struct Tile {
    QString member;
    QString label; ///< what tells it from the others of its lane: "12", or among other components "proxy-12"
    QString group;
    MemberState state = MemberState::Unknown;
    bool leads = false;
    QString status;             ///< "Down", "Leader"; empty where the store says more
    QString work;               ///< "store 104 · 412 leaders"
    QString place;              ///< "node-2 · 100Gi · 3 restarts"
    std::optional<double> fill; ///< the share of its disk that is in use
    std::optional<Tone> worstFinding;
    QString toolTip;

    friend bool operator==(const Tile&, const Tile&) = default;
};

struct Lane {
    QString title;
    Tone tone = Tone::Neutral;
    QString count; ///< "2 of 3 ready"
    std::optional<double> progress;
    QString toolTip;
    QList<Tile> tiles;

    friend bool operator==(const Lane&, const Lane&) = default;
};

QList<Lane> lanesOf(const ClusterRow& row, LaneGrouping grouping);
/// For small tiles: each label names its component too, and the state of a member that does not serve.
QList<Lane> compactLanesOf(const ClusterRow& row);
/// The member's name without its cluster's.
QString shortNameOf(const ClusterSummary& cluster, const QString& member);
/// False if no member's node or zone is known.
bool canGroup(const ClusterSummary& cluster, LaneGrouping grouping);

} // namespace tidewatch
