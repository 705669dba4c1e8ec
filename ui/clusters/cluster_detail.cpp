#include "ui/clusters/cluster_detail.h"

#include "core/base/text.h"
#include "core/rules/clusters/member_detail.h"
#include "ui/clusters/log_view.h"
#include "ui/clusters/object_tabs.h"
#include "ui/clusters/overview.h"
#include "ui/kit/topology_view.h"
#include "ui/widgets/button.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QButtonGroup>
#include <QScrollArea>
#include <QScrollBar>

namespace tidewatch {
namespace {

/// A retired member has only its claim, and a v2 member without a pod its instance.
ObjectRef objectOfMember(const MemberSummary& member)
{
    return member.pod.value_or(member.instance.value_or(member.claims.value(0).object));
}

LogOf firstLogOf(const Snapshot& snapshot, const ClusterRow& row, const MemberSummary* member)
{
    if (!member || !member->pod)
        return {};
    for (const Finding& finding : row.findingsOf(*member)) {
        if (const auto* quoted = finding.detailAs<MemberLog>())
            return quoted->log;
    }
    return likelyLogOf(snapshot, *member->pod);
}

} // namespace

ClusterDetail::ClusterDetail(PageHost& host)
    : m_host(host)
    , m_health(new Badge)
    , m_name((new Label({}, TextStyle::Body, Ink::Muted))->oneLine())
    , m_sentence(new Label({}, TextStyle::Lead))
    , m_grouping(new QButtonGroup(this))
    , m_topology(new TopologyView)
    , m_subject((new Label({}, TextStyle::Lead))->oneLine())
    , m_close(Button::withIcon(u"close"_s, u"Back to the cluster"_s))
    , m_overview(new Overview(host))
    , m_tabs(new ObjectTabs(host, m_overview))
{
    setHandleWidth(1);
    setChildrenCollapsible(false);
    addWidget(makeTopologyPane());
    addWidget(makeSidePane());
    setStretchFactor(0, 1);
    setSizes({700, 320});

    connect(m_topology, &TopologyView::picked, this, &ClusterDetail::selectMember);
    connect(m_tabs, &ObjectTabs::wantsWidth, this, &ClusterDetail::widenSide);
    connect(m_close, &Button::clicked, this, [this] { selectMember({}); });
    connect(m_grouping, &QButtonGroup::idClicked, this, &ClusterDetail::showTopology);
}

QWidget* ClusterDetail::makeTopologyPane()
{
    m_sentence->setObjectName("sentence");
    m_topology->setObjectName("topology");
    auto* subject = hbox(2);
    subject->addWidget(m_health);
    subject->addSpacing(space::small);
    subject->addWidget(m_name, 1);
    const std::pair<LaneGrouping, QString> choices[]
        = {{LaneGrouping::Component, u"component"_s}, {LaneGrouping::Node, u"node"_s}, {LaneGrouping::Zone, u"zone"_s}};
    for (const auto& [grouping, name] : choices) {
        auto* choice = new Button("by-" + name, "By " + name, Button::Role::Quiet);
        choice->setCheckable(true);
        choice->setChecked(grouping == LaneGrouping::Component);
        m_grouping->addButton(choice, int(grouping));
        subject->addWidget(choice);
    }
    auto* heading = vbox({subject, m_sentence}, space::tight);
    heading->setContentsMargins(space::page, 10, space::large, space::tight);

    auto* lanes = vbox({m_topology, BoxItem::filler()}, 0);
    lanes->setContentsMargins(space::page, 0, space::large - 2, 0);
    m_scroll = scrolling(asWidget(lanes));
    m_scroll->setObjectName("topology-scroll");
    m_scroll->setFocusPolicy(Qt::NoFocus);

    return asWidget(vbox({heading, {m_scroll, 1}}, 0));
}

QWidget* ClusterDetail::makeSidePane()
{
    m_subject->setObjectName("subject");
    m_close->setObjectName("close-member");
    auto* title = hbox();
    title->setContentsMargins(space::large, 10, space::small, 0);
    title->addStrut(m_close->sizeHint().height());
    title->addWidget(m_subject, 1);
    title->addWidget(m_close);

    QWidget* pane = asWidget(vbox({title, {m_tabs, 1}}, 0));
    pane->setMinimumWidth(260);
    return pane;
}

void ClusterDetail::present(const ClusterRow& row)
{
    const ClusterSummary& cluster = *row.cluster;
    if (!m_row.cluster || m_row.cluster->object != cluster.object) {
        m_member.clear();
        m_scroll->verticalScrollBar()->setValue(0);
    }
    m_row = row.withLoads(m_host.state());
    if (!row.member(m_member))
        m_member.clear();

    m_health->set(toneOf(cluster.health), capitalized(toString(cluster.health)));
    m_name->setText(cluster.object.describe());
    m_sentence->setText(asSentence(cluster, cluster.reason));
    showTopology();
    showSide();
}

void ClusterDetail::selectMember(const QString& name)
{
    m_member = name;
    showSide();
    if (const QRect tile = m_topology->tileRect(name); !tile.isNull()) {
        const QPoint centre = m_topology->mapTo(m_scroll->widget(), tile.center());
        m_scroll->ensureVisible(centre.x(), centre.y(), 0, tile.height() / 2 + space::small);
    }
}

void ClusterDetail::openWorstMember()
{
    const QList<const MemberSummary*> members = membersOf(*m_row.cluster);
    selectMember(members.isEmpty() ? QString() : std::ranges::min(members, {}, &MemberSummary::state)->name);
    m_topology->setFocus();
}

void ClusterDetail::showLog()
{
    m_tabs->showLog();
}

void ClusterDetail::showTopology()
{
    for (const LaneGrouping grouping : {LaneGrouping::Node, LaneGrouping::Zone}) {
        QAbstractButton* choice = m_grouping->button(int(grouping));
        choice->setEnabled(canGroup(*m_row.cluster, grouping));
        choice->setToolTip(
            choice->isEnabled()
                ? QString()
                : plainToolTip(u"This is not known of any member. Zones need the right to list nodes."_s));
        if (choice->isChecked() && !choice->isEnabled())
            m_grouping->button(int(LaneGrouping::Component))->setChecked(true);
    }
    m_topology->setLanes(lanesOf(m_row, LaneGrouping(m_grouping->checkedId())));
}

void ClusterDetail::widenSide(bool wide)
{
    if (wide && m_usualSizes.isEmpty()) {
        m_usualSizes = sizes();
        const int side = std::max(m_usualSizes.last(), width() * 11 / 20);
        setSizes({width() - side, side});
    } else if (!wide && !m_usualSizes.isEmpty()) {
        setSizes(std::exchange(m_usualSizes, {}));
    }
}

void ClusterDetail::showSide()
{
    const MemberSummary* member = m_row.member(m_member);
    m_topology->setSelected(m_member);
    m_close->setVisible(member != nullptr);
    m_tabs->setLog(firstLogOf(m_host.state().snapshot, m_row, member));
    m_subject->setText(member ? member->name : m_row.cluster->object.name);
    if (member) {
        m_overview->showMember(m_row, *member);
        m_tabs->setObject(objectOfMember(*member), member->reason);
    } else {
        m_overview->showCluster(m_row);
        m_tabs->setObject(m_row.cluster->object, m_row.cluster->reason);
    }
}

} // namespace tidewatch
