#include "ui/nodes/node_picture.h"

#include "ui/kit/topology_view.h"
#include "ui/widgets/layout.h"

namespace tidewatch {

NodePicture::NodePicture(PageHost& host)
    : m_topology(new TopologyView(TileSize::Chip))
    , m_remark(new Label({}, TextStyle::Body, Ink::Muted))
{
    m_topology->setObjectName("holdings");
    vbox({sectionHeading(u"Members and disks"_s), m_topology, m_remark}, 0, this);
    connect(m_topology, &TopologyView::picked, m_topology, &TopologyView::setSelected);
    connect(m_topology, &TopologyView::opened, this,
            [this, &host](const QString& tile) { host.reveal(m_holdings.objects.value(tile)); });
}

void NodePicture::present(const Holdings& holdings)
{
    m_holdings = holdings;
    m_topology->setLanes(holdings.lanes);
    m_remark->setText(holdings.lanes.isEmpty() ? u"None."_s
                                               : u"and "_s + counted(holdings.leftOut, u"more database"_s));
    m_remark->setVisible(holdings.lanes.isEmpty() || holdings.leftOut > 0);
}

} // namespace tidewatch
