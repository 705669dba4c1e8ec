#include "models/clusters/lanes.h"

#include "core/base/text.h"

#include <QSet>

#include <algorithm>

namespace tidewatch {
namespace {

/// While versions differ, they say more than leader counts do.
Tile tileOf(const ClusterRow& row, const MemberSummary& member, bool versionsDiffer = false)
{
    Tile tile{.member = member.name,
              .label = member.name.section(u'-', -1),
              .group = member.group,
              .state = member.state,
              .leads = member.leads};
    const bool serving = member.state == MemberState::Serving;
    if (!serving || (member.role.isEmpty() && member.storeId.isEmpty()))
        tile.status = member.status;
    else
        tile.status = capitalized(member.role);

    const auto found = row.loads.constFind(member.name);
    const MemberLoad* load = found == row.loads.cend() ? nullptr : &*found;
    const std::optional<int> leaderCount = load ? load->leaders : member.leaderCount;
    const QString store = member.storeId.isEmpty() ? QString() : "store " + member.storeId;
    const QString leaders
        = leaderCount && member.up && !versionsDiffer ? counted(*leaderCount, u"leader"_s) : QString();
    tile.work = dotted({serving ? QString() : member.role, store, leaders,
                        leaders.isEmpty() && member.up ? member.version : QString()});
    if (load && load->disk)
        tile.fill = std::clamp(1 - double(load->disk->available) / double(load->disk->capacity), 0.0, 1.0);
    QString disk = member.claims.isEmpty() ? QString() : member.storage().describe();
    const QString restarts = member.restarts > 0 ? counted(member.restarts, u"restart"_s) : QString();
    if (tile.fill)
        disk = u"%1% of %2"_s.arg(qRound(*tile.fill * 100)).arg(disk.isEmpty() ? u"its disk"_s : disk);
    // A tile has no room for both.
    tile.place = dotted({member.node, !serving && member.restarts > 0 ? QString() : disk, restarts});

    QStringList tip{member.reason, dotted({serving ? member.role : QString(), tile.work}),
                    dotted({member.node, disk, restarts})};
    if (load) {
        const Duration age = row.now - load->time;
        tip.append(
            u"%1. Source: %2, %3."_s.arg(counted(load->regions, u"region"_s), load->source,
                                         age < 1min ? u"within the last minute"_s : describeDuration(age) + u" ago"_s));
    }
    for (const Finding& finding : row.findingsOf(member)) {
        tile.worstFinding = tile.worstFinding.value_or(toneOf(finding.severity));
        tip.append(finding.summary);
    }
    tip.removeAll(QString());
    tile.toolTip = tip.join(u'\n');
    return tile;
}

QString readyOf(int ready, int total)
{
    return u"%1 of %2 ready"_s.arg(ready).arg(total);
}

Lane componentLane(const ClusterRow& row, const ComponentSummary& component)
{
    Lane lane{.title = component.title,
              .tone = toneOf(component.health),
              .count = readyOf(component.ready, component.desired),
              .toolTip = (component.reason + u'\n' + component.toleranceText).trimmed()};
    if (component.progress && component.progress->total > 0)
        lane.progress = std::clamp(double(component.progress->done) / component.progress->total, 0.0, 1.0);
    QSet<QString> versions{QString()};
    for (const MemberSummary& member : component.members)
        versions.insert(member.version);
    for (const MemberSummary& member : component.members)
        lane.tiles.append(tileOf(row, member, versions.size() > 2));
    return lane;
}

QString placeOf(const MemberSummary& member, LaneGrouping grouping)
{
    return grouping == LaneGrouping::Node ? member.node : member.zone;
}

Lane placeLane(const ClusterRow& row, const QString& title, const QList<const MemberSummary*>& members)
{
    Lane lane{.title = title, .toolTip = title};
    int ready = 0;
    int total = 0;
    for (const MemberSummary* member : members) {
        Tile tile = tileOf(row, *member);
        tile.label = shortNameOf(*row.cluster, member->name);
        tile.group.clear();
        lane.tiles.append(tile);
        lane.tone = std::min(lane.tone, toneOf(member->state));
        ready += member->up;
        total += member->state != MemberState::Retired;
    }
    if (lane.tone == Tone::Critical && ready > 0)
        lane.tone = Tone::Warning;
    lane.count = total > 0 ? readyOf(ready, total) : u"retired"_s;
    return lane;
}

QList<Lane> placeLanes(const ClusterRow& row, LaneGrouping grouping)
{
    QMap<QString, QList<const MemberSummary*>> places;
    for (const MemberSummary* member : membersOf(*row.cluster))
        places[placeOf(*member, grouping)].append(member);
    const QList<const MemberSummary*> unplaced = places.take({});
    QStringList names = places.keys();
    std::ranges::sort(names,
                      [](const QString& a, const QString& b) { return compareCells({.text = a}, {.text = b}) < 0; });

    QList<Lane> lanes;
    for (const QString& name : std::as_const(names))
        lanes.append(placeLane(row, name, places[name]));
    if (!unplaced.isEmpty())
        lanes.append(placeLane(row, grouping == LaneGrouping::Node ? u"No node"_s : u"No zone"_s, unplaced));
    return lanes;
}

} // namespace

QList<Lane> lanesOf(const ClusterRow& row, LaneGrouping grouping)
{
    if (grouping != LaneGrouping::Component)
        return placeLanes(row, grouping);
    QList<Lane> lanes;
    for (const ComponentSummary& component : row.cluster->components)
        lanes.append(componentLane(row, component));
    return lanes;
}

QString shortNameOf(const ClusterSummary& cluster, const QString& member)
{
    const QString prefix = cluster.object.name + u'-';
    return member.startsWith(prefix) ? member.sliced(prefix.size()) : member;
}

QList<Lane> compactLanesOf(const ClusterRow& row)
{
    QList<Lane> lanes = lanesOf(row, LaneGrouping::Component);
    for (Lane& lane : lanes) {
        for (Tile& tile : lane.tiles)
            tile.label = dotted(
                {shortNameOf(*row.cluster, tile.member), tile.state == MemberState::Serving ? QString() : tile.status});
    }
    return lanes;
}

bool canGroup(const ClusterSummary& cluster, LaneGrouping grouping)
{
    const auto isPlaced = [grouping](const MemberSummary* member) { return !placeOf(*member, grouping).isEmpty(); };
    return grouping == LaneGrouping::Component || std::ranges::any_of(membersOf(cluster), isPlaced);
}

} // namespace tidewatch
