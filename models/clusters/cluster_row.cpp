#include "models/clusters/cluster_row.h"

#include "core/base/text.h"
#include "core/rules/clusters/membership.h"

#include <algorithm>

namespace tidewatch {
namespace {

Cell healthCell(const ClusterRow& row)
{
    Cell cell = Cell::badge(toneOf(row.cluster->health), capitalized(toString(row.cluster->health)));
    // Among clusters of one health, the one with the worst finding needs its keeper most.
    const int worstFinding = row.findings.isEmpty() ? 0 : int(row.findings.first().severity) + 1;
    cell.rank = int(row.cluster->health) * 10 - worstFinding;
    cell.toolTip = row.cluster->reason;
    return cell;
}

Cell componentsCell(const ClusterRow& row)
{
    QStringList counts;
    QStringList reasons;
    QVariantList drawn{row.cluster->reason};
    for (const ComponentSummary& component : row.cluster->components) {
        counts.append(
            u"%1 %2/%3"_s.arg(component.title, QString::number(component.ready), QString::number(component.desired)));
        reasons.append(counts.last() + ": " + component.reason);
        drawn.append(int(component.health));
    }
    return {.text = counts.join(", "),
            .note = row.cluster->health == Health::Healthy ? QString() : row.cluster->reason,
            .toolTip = (QStringList{asSentence(*row.cluster, row.cluster->reason)} + reasons).join(u'\n'),
            .drawn = drawn,
            .keywords = nodesOf(*row.cluster).join(u' ')};
}

Cell storageCell(const ClusterRow& row)
{
    const Quantity total = row.cluster->storage();
    return Cell::ranked(double(total.bytes()), total == Quantity() ? QString() : total.describe());
}

Cell findingsCell(const ClusterRow& row)
{
    if (row.findings.isEmpty())
        return {.rank = double(Tone::Neutral)};
    return Cell::status(toneOf(row.findings.first().severity), QString::number(row.findings.size()));
}

} // namespace

Tone toneOf(Health health)
{
    switch (health) {
    case Health::Down: return Tone::Critical;
    case Health::Degraded: return Tone::Warning;
    case Health::Unknown: return Tone::Unknown;
    case Health::Changing: return Tone::Busy;
    case Health::Suspended: return Tone::Paused;
    case Health::Healthy: break;
    }
    return Tone::Good;
}

Tone toneOf(MemberState state)
{
    switch (state) {
    case MemberState::Away: return Tone::Critical;
    case MemberState::Unknown: return Tone::Unknown;
    case MemberState::Restarting:
    case MemberState::Joining:
    case MemberState::Leaving: return Tone::Busy;
    case MemberState::Stopped: return Tone::Paused;
    case MemberState::Serving: return Tone::Good;
    case MemberState::Retired: break;
    }
    return Tone::Neutral;
}

QList<Finding> ClusterRow::findingsOf(const MemberSummary& member) const
{
    QList<Finding> own;
    for (const Finding& finding : findings) {
        const auto isSubject = [&](const ObjectRef& object) {
            return object.kind == finding.object.kind && object.name == finding.object.name;
        };
        if ((member.pod && isSubject(*member.pod))
            || std::ranges::any_of(member.claims, isSubject, &MemberClaim::object))
            own.append(finding);
    }
    return own;
}

const MemberSummary* ClusterRow::member(const QString& name) const
{
    for (const ComponentSummary& component : cluster->components) {
        const auto found = std::ranges::find(component.members, name, &MemberSummary::name);
        if (found != component.members.end())
            return &*found;
    }
    return nullptr;
}

ClusterRow ClusterRow::withLoads(const State& state) const
{
    ClusterRow row{cluster, findings, {}, state.now()};
    for (const MemberSummary* member : membersOf(*cluster)) {
        const std::optional<MemberLoad> load
            = member->storeId.isEmpty() ? std::nullopt : memberLoadOf(state.snapshot, cluster->object.ns, member->name);
        if (load)
            row.loads.insert(member->name, *load);
    }
    return row;
}

const MemberSummary* ClusterRow::memberWith(const ObjectRef& object) const
{
    const auto isIt = [&](const MemberClaim& claim) {
        return claim.object.kind == object.kind && claim.object.name == object.name;
    };
    for (const MemberSummary* member : membersOf(*cluster)) {
        if ((object.kind == "Pod"_L1 && object.name == member->name) || std::ranges::any_of(member->claims, isIt))
            return member;
    }
    return nullptr;
}

QList<const MemberSummary*> membersOf(const ClusterSummary& cluster)
{
    QList<const MemberSummary*> members;
    for (const ComponentSummary& component : cluster.components) {
        for (const MemberSummary& member : component.members)
            members.append(&member);
    }
    return members;
}

QStringList nodesOf(const ClusterSummary& cluster)
{
    QStringList nodes;
    for (const MemberSummary* member : membersOf(cluster))
        nodes.append(member->node);
    nodes.removeDuplicates();
    nodes.removeAll(QString());
    return nodes;
}

QList<ClusterRow> clusterRows(const Snapshot& snapshot, const PartReport& report)
{
    QList<ClusterRow> rows;
    for (const std::shared_ptr<const ClusterSummary>& cluster : report.clusters)
        rows.append({cluster});
    if (report.findings.isEmpty())
        return rows;

    const Membership membership(snapshot, report);
    for (const Finding& finding : report.findings) {
        if (const qsizetype index = membership.indexOf(finding.object); index >= 0)
            rows[index].findings.append(finding);
    }
    for (ClusterRow& row : rows)
        std::ranges::sort(row.findings, worseFirst);
    return rows;
}

std::optional<ClusterRow> clusterRowOf(const State& state, const ObjectRef& object)
{
    const std::shared_ptr<const PartReport> report = state.parts.value(object.ns);
    const qsizetype index = report ? Membership(state.snapshot, *report).indexOf(object) : -1;
    return index < 0 ? std::nullopt : std::optional(clusterRows(state.snapshot, *report).at(index));
}

std::optional<ObjectRef> clusterOf(const State& state, const ObjectRef& object)
{
    const std::shared_ptr<const PartReport> report = state.parts.value(object.ns);
    const qsizetype index = report ? Membership(state.snapshot, *report).indexOf(object) : -1;
    return index < 0 ? std::nullopt : std::optional(report->clusters[index]->object);
}

TableSpec<ClusterRow> clusterTable()
{
    using Fit = ColumnLayout::Fit;
    constexpr bool spare = true; // it gives way to the reason
    return {
        .key = [](const ClusterRow& row) { return row.cluster->operatorId() + u'|' + row.cluster->object.path(); },
        .object = [](const ClusterRow& row) { return row.cluster->object; },
        .columns = {
            {u"Health"_s, healthCell},
            {u"Cluster"_s, [](const ClusterRow& row) { return Cell::strong(row.cluster->object.name); }},
            {u"Namespace"_s, [](const ClusterRow& row) { return Cell::muted(row.cluster->object.ns); }},
            {u"Operator"_s, [](const ClusterRow& row) { return Cell::muted(row.cluster->describeOperator()); }, Fit::Contents, 0, spare},
            {u"Version"_s, [](const ClusterRow& row) { return Cell::muted(row.cluster->describeVersion()); }},
            {u"Ready"_s, componentsCell, Fit::Rest, 340},
            {u"Storage"_s, storageCell, Fit::Number, 0, spare},
            {u"Findings"_s, findingsCell, Fit::Number},
            {u"Age"_s, [](const ClusterRow& row) { return Cell::age(row.cluster->created); }, Fit::Number, 0, spare},
        },
    };
}

} // namespace tidewatch
