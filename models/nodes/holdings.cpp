#include "models/nodes/node_rows.h"

#include <algorithm>

namespace tidewatch {
namespace {

constexpr qsizetype mostDatabaseLanes = 30;

Tile heldTile(const HeldMember& held)
{
    const MemberSummary& member = *held.member;
    QStringList words{shortNameOf(*held.cluster, member.name)};
    if (member.state != MemberState::Serving)
        words.append(member.status);
    if (held.localDisks != Quantity())
        words.append(held.localDisks.describe() + u" local"_s);
    else if (!member.claims.isEmpty())
        words.append(member.storage().describe());
    QStringList tip{member.reason};
    for (const MemberClaim& claim : member.claims)
        tip.append(u"PVC %1, %2"_s.arg(claim.object.name, claim.size.describe()));
    return {.member = held.cluster->object.ns + u'/' + member.name,
            .label = dotted(words),
            .state = member.state,
            .leads = member.leads,
            .toolTip = tip.join(u'\n')};
}

Tile diskTile(const HeldDisk& disk)
{
    const QString name = disk.claim.path();
    return {.member = disk.volume.name,
            .label = name + u" · "_s + disk.size.describe(),
            .state = MemberState::Retired,
            .toolTip = u"PV %1, claimed as %2"_s.arg(disk.volume.name, name)};
}

Lane databaseLane(const ClusterSummary& cluster, const DatabaseDrain* drain)
{
    const QString title = cluster.object.path();
    if (drain)
        return {title, toneOf(drain->verdict), drainInWords(drain->verdict), {}, drain->reason};
    return {title, toneOf(cluster.health), capitalized(toString(cluster.health)), {}, cluster.reason};
}

} // namespace

Holdings Holdings::of(const QList<NodeRow>& rows, const DrainAnswer* drain)
{
    QHash<const ClusterSummary*, const DatabaseDrain*> drains;
    for (qsizetype index = 0; drain && index < drain->databases.size(); ++index)
        drains.insert(drain->databases[index].cluster.get(), &drain->databases[index]);
    QHash<const ClusterSummary*, QList<const HeldMember*>> members;
    for (const NodeRow& row : rows) {
        for (const HeldMember& held : row.members)
            members[held.cluster.get()].append(&held);
    }
    QList<const ClusterSummary*> clusters = members.keys();
    std::ranges::sort(clusters, {}, [&](const ClusterSummary* cluster) {
        const DatabaseDrain* own = drains.value(cluster);
        return std::tuple(own ? own->verdict : DrainVerdict::Safe, cluster->health, cluster->object.ns,
                          cluster->object.name);
    });

    Holdings holdings{.leftOut = std::max<qsizetype>(0, clusters.size() - mostDatabaseLanes)};
    for (const ClusterSummary* cluster : clusters.mid(0, mostDatabaseLanes)) {
        Lane& lane = holdings.lanes.emplace_back(databaseLane(*cluster, drains.value(cluster)));
        QList<const HeldMember*>& own = members[cluster];
        std::ranges::sort(own, {}, [](const HeldMember* held) { return held->member->name; });
        for (const HeldMember* held : std::as_const(own)) {
            lane.tiles.append(heldTile(*held));
            holdings.objects.insert(lane.tiles.last().member, held->member->pod.value_or(cluster->object));
        }
    }
    Lane disks{.title = u"Other disks"_s, .toolTip = u"Local volumes that belong to no member of a database"_s};
    for (const NodeRow& row : rows) {
        for (const HeldDisk& disk : row.otherDisks) {
            disks.tiles.append(diskTile(disk));
            holdings.objects.insert(disk.volume.name, disk.claim);
        }
    }
    disks.count = counted(disks.tiles.size(), u"disk"_s);
    if (!disks.tiles.isEmpty())
        holdings.lanes.append(disks);
    return holdings;
}

Tone toneOf(DrainVerdict verdict)
{
    switch (verdict) {
    case DrainVerdict::Outage: return Tone::Critical;
    case DrainVerdict::Unknown: return Tone::Unknown;
    case DrainVerdict::Risky: return Tone::Warning;
    case DrainVerdict::Safe: break;
    }
    return Tone::Good;
}

QString drainInWords(DrainVerdict verdict)
{
    switch (verdict) {
    case DrainVerdict::Outage: return u"Outage if drained"_s;
    case DrainVerdict::Unknown: return u"Cannot tell"_s;
    case DrainVerdict::Risky: return u"Risky to drain"_s;
    case DrainVerdict::Safe: break;
    }
    return u"Safe to drain"_s;
}

QString describeDrain(const QStringList& nodes, const DrainAnswer& answer)
{
    const QString what = listed(nodes, 3) + (nodes.size() > 1 ? u" together"_s : QString());
    QStringList databases;
    for (const DatabaseDrain& drain : answer.databases) {
        if (drain.verdict == answer.verdict)
            databases.append(drain.cluster->object.path());
    }
    const QString whom = listed(databases, 3);
    switch (answer.verdict) {
    case DrainVerdict::Outage: return u"Draining %1 would leave %2 out of service."_s.arg(what, whom);
    case DrainVerdict::Unknown:
        return u"Whether %1 can be drained is not known%2."_s.arg(
            what, databases.isEmpty() ? QString() : u", because of "_s + whom);
    case DrainVerdict::Risky: return u"Draining %1 is risky for %2."_s.arg(what, whom);
    case DrainVerdict::Safe: break;
    }
    return databases.isEmpty() ? u"No member of a database that Tidewatch knows runs on %1."_s.arg(listed(nodes, 3))
                               : u"Every database keeps serving if you drain %1."_s.arg(what);
}

} // namespace tidewatch
