#pragma once

#include "models/clusters/lanes.h"
#include "ui/kit/page_host.h"

#include <QSplitter>

class QButtonGroup;
class QScrollArea;

namespace tidewatch {

class Badge;
class Button;
class Label;
class ObjectTabs;
class Overview;
class TopologyView;

/// One cluster: its sentence and topology, and beside them the details of the cluster or of the selected member.
class ClusterDetail : public QSplitter {
public:
    explicit ClusterDetail(PageHost& host);

    /// The selection and scroll position stay for as long as the cluster is the same.
    void present(const ClusterRow& row);
    /// Empty for the cluster itself.
    void selectMember(const QString& name);
    /// Gives the keyboard to the topology, with the member that is worst off selected.
    void openWorstMember();
    void showLog();

private:
    QWidget* makeTopologyPane();
    QWidget* makeSidePane();
    void showTopology();
    void showSide();
    void widenSide(bool wide);

    PageHost& m_host;
    ClusterRow m_row;
    QString m_member;
    QList<int> m_usualSizes; ///< while the side is widened

    Badge* m_health;
    Label* m_name;
    Label* m_sentence;
    QButtonGroup* m_grouping;
    TopologyView* m_topology;
    QScrollArea* m_scroll = nullptr;
    Label* m_subject;
    Button* m_close;
    Overview* m_overview;
    ObjectTabs* m_tabs;
};

} // namespace tidewatch
