#pragma once

#include "models/nodes/node_rows.h"
#include "ui/kit/page_host.h"

#include <QWidget>

namespace tidewatch {

class Label;
class TopologyView;

/// The members and disks that some nodes hold, by database. A tile leads to its member or claim.
class NodePicture : public QWidget {
public:
    explicit NodePicture(PageHost& host);

    void present(const Holdings& holdings);

private:
    Holdings m_holdings;
    TopologyView* m_topology;
    Label* m_remark;
};

} // namespace tidewatch
