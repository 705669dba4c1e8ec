#include "models/nodes/node_rows.h"

#include "core/mirror/records/reach.h"

namespace tidewatch {
namespace {

class NodeCensus {
public:
    NodeCensus(const State& state, QString only)
        : m_state(state)
        , m_only(std::move(only))
    {
    }

    QList<NodeRow> take()
    {
        addNodes();
        findDisks();
        for (const std::shared_ptr<const PartReport>& report : m_state.parts) {
            for (const std::shared_ptr<const ClusterSummary>& cluster : report->clusters)
                addMembers(cluster);
        }
        for (const auto& [node, volume] : std::as_const(m_unassigned))
            m_rows[node].otherDisks.append({volume->ref(), *volume->claim, volume->capacity});
        const std::shared_ptr<const PartReport> report = m_state.parts.value({});
        for (const Finding& finding : report ? report->findings : QList<Finding>()) {
            if (finding.rule == Rule::NodeTrouble && wants(finding.object.name))
                rowOf(finding.object.name).finding = finding;
        }
        return m_rows.values();
    }

private:
    bool wants(const QString& node) const { return !node.isEmpty() && (m_only.isEmpty() || node == m_only); }

    NodeRow& rowOf(const QString& name)
    {
        NodeRow& row = m_rows[name];
        if (row.node.name.isEmpty()) {
            row.node = {.kind = u"Node"_s, .name = name};
            row.state = m_state.snapshot.isKnown(Kind::Node, {}) ? Cell::badge(Tone::Critical, u"Gone"_s)
                                                                 : Cell::badge(Tone::Unknown, u"Unknown"_s);
        }
        return row;
    }

    static Cell stateOf(const Node& node)
    {
        if (!node.ready)
            return Cell::badge(Tone::Critical, u"Not ready"_s);
        if (!node.pressures.isEmpty())
            return Cell::badge(Tone::Warning, node.pressures.first().type);
        return node.cordoned ? Cell::badge(Tone::Paused, u"Cordoned"_s) : Cell::status(Tone::Good, u"Ready"_s);
    }

    void addNodes()
    {
        for (const Node* node : m_state.snapshot.all<Node>()) {
            m_nameByHost.insert(node->labels.value(u"kubernetes.io/hostname"_s), node->name);
            if (wants(node->name))
                m_rows.insert(node->name, {.node = node->ref(), .zone = node->zone(), .state = stateOf(*node)});
        }
    }

    void findDisks()
    {
        for (const Volume* volume : m_state.snapshot.all<Volume>()) {
            const QString host = hostOf(*volume);
            const QString node = m_nameByHost.value(host, host);
            if (host.isEmpty() || !wants(node) || !volume->claim)
                continue;
            NodeRow& row = rowOf(node);
            ++row.localDisks;
            row.localSize += volume->capacity;
            m_unassigned.insert(volume->claim->uid + volume->claim->path(), {node, volume});
        }
    }

    void addMembers(const std::shared_ptr<const ClusterSummary>& cluster)
    {
        for (const MemberSummary* member : membersOf(*cluster)) {
            QMap<QString, Quantity> places;
            if (wants(member->node))
                places.insert(member->node, {});
            for (const MemberClaim& claim : m_unassigned.isEmpty() ? QList<MemberClaim>() : member->claims) {
                if (const auto [node, volume] = m_unassigned.take(claim.object.uid + claim.object.path()); volume)
                    places[node] += volume->capacity;
            }
            for (const auto& [node, size] : places.asKeyValueRange())
                rowOf(node).members.append({cluster, member, size});
        }
    }

    const State& m_state;
    QString m_only;
    QMap<QString, NodeRow> m_rows;
    QHash<QString, QString> m_nameByHost;
    QMap<QString, std::pair<QString, const Volume*>> m_unassigned; ///< local disks, by their claim
};

Cell databasesCell(const NodeRow& row)
{
    QStringList databases;
    QStringList members;
    for (const HeldMember& held : row.members) {
        databases.append(held.cluster->object.name);
        members.append(held.cluster->object.ns + u'/' + held.member->name);
    }
    databases.removeDuplicates();
    databases.sort();
    return {.text = listed(databases, 12), .keywords = members.join(u' ')};
}

Cell drainCell(const NodeRow& row)
{
    Cell cell = Cell::status(toneOf(row.drain.verdict), drainInWords(row.drain.verdict));
    cell.rank = int(row.drain.verdict);
    cell.toolTip = describeDrain({row.node.name}, row.drain);
    return cell;
}

Cell localDisksCell(const NodeRow& row)
{
    return Cell::ranked(double(row.localSize.bytes()),
                        row.localDisks > 0 ? u"%1 (%2)"_s.arg(row.localDisks).arg(row.localSize.describe())
                                           : QString());
}

Cell zoneHeading(const QList<NodeRow>& rows)
{
    qsizetype members = 0;
    for (const NodeRow& row : rows)
        members += row.members.size();
    const QString zone = rows.first().zone;
    return Cell::strong(zone.isEmpty() ? u"Zone not known"_s : zone,
                        counted(rows.size(), u"node"_s) + u" · "_s + counted(members, u"member"_s));
}

} // namespace

QList<NodeRow> nodeRows(const State& state, const QString& only)
{
    return NodeCensus(state, only).take();
}

NodeSurvey NodeSurvey::of(const State& state, const QStringList& together)
{
    const DrainCheck check(state.snapshot, state.parts);
    NodeSurvey survey{nodeRows(state), together, check.of(together)};
    for (NodeRow& row : survey.rows) {
        row.drain = check.of({row.node.name});
        row.databases = databasesCell(row);
    }
    return survey;
}

TableSpec<NodeRow> nodeTable()
{
    using Fit = ColumnLayout::Fit;
    return {
        .key = [](const NodeRow& row) { return row.node.name; },
        .object = &NodeRow::node,
        .columns = {
            {u"State"_s, &NodeRow::state, Fit::Contents, 130},
            {u"Node"_s, [](const NodeRow& row) { return Cell::strong(row.node.name); }},
            {u"Drain check"_s, drainCell},
            {u"Members"_s, [](const NodeRow& row) { return Cell::ranked(double(row.members.size()), QString::number(row.members.size())); }, Fit::Number},
            {u"Local disks"_s, localDisksCell, Fit::Number},
            {u"Databases"_s, &NodeRow::databases, Fit::Rest},
        },
        .groupKey = &NodeRow::zone,
        .heading = zoneHeading,
    };
}

} // namespace tidewatch
