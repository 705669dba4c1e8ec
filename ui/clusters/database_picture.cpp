#include "ui/clusters/database_picture.h"

#include "ui/kit/topology_view.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"

namespace tidewatch {

DatabasePicture::DatabasePicture(Open open)
    : m_open(std::move(open))
    , m_title(sectionHeading({}))
    , m_log(new Button("openLog", {}, Button::Role::Link))
    , m_topology(new TopologyView(TileSize::Chip))
{
    m_topology->setObjectName("smallTopology");
    auto* heading = hbox({{m_title, 1}, m_log});
    vbox({heading, m_topology}, 0, this);

    connect(m_log, &Button::clicked, this, [this] { this->open(m_topology->selected(), true); });
    connect(m_topology, &TopologyView::opened, this, [this](const QString& member) { this->open(member, false); });
    connect(m_topology, &TopologyView::picked, m_topology, &TopologyView::setSelected);
}

bool DatabasePicture::present(const State& state, const Finding& finding)
{
    QList<ObjectRef> named{finding.object};
    if (finding.cause)
        named.append(finding.cause->object);
    named += finding.related.mid(0, 8);
    std::optional<ClusterRow> row;
    for (const ObjectRef& object : std::as_const(named))
        row = row ? row : clusterRowOf(state, object);
    if (!row)
        return false;

    m_row = *row;
    const ClusterSummary& cluster = *m_row.cluster;
    const MemberSummary* marked = nullptr;
    for (const ObjectRef& object : std::as_const(named))
        marked = marked || object.ns != cluster.object.ns ? marked : m_row.memberWith(object);
    m_title->setText(u"Database %1 · %2"_s.arg(cluster.object.name, toString(cluster.health)));
    m_topology->setLanes(compactLanesOf(m_row));
    // The keyboard may have moved the mark since.
    const QString mark = marked ? marked->name : QString();
    if (const QString subject = finding.id() + mark; std::exchange(m_subject, subject) != subject)
        m_topology->setSelected(mark);
    const MemberSummary* selected = m_row.member(m_topology->selected());
    m_log->setVisible(selected && selected->pod);
    m_log->setText(u"Log and events of "_s + shortNameOf(cluster, m_topology->selected()));
    return true;
}

void DatabasePicture::open(const QString& member, bool withLog) const
{
    if (const MemberSummary* found = m_row.member(member))
        m_open(ObjectRef(found->pod.value_or(m_row.cluster->object)), withLog);
}

} // namespace tidewatch
