#include "ui/clusters/clusters_page.h"

#include "core/domain/operator.h"
#include "core/operators/catalogue.h"
#include "models/problems/problem_words.h"
#include "ui/clusters/cluster_detail.h"
#include "ui/clusters/database_picture.h"
#include "ui/kit/finding_view.h"
#include "ui/kit/session_link.h"
#include "ui/kit/topology_painting.h"

namespace tidewatch {
namespace {

QList<ObjectRef> clustersOfPart(const PartReport& report)
{
    QList<ObjectRef> objects;
    for (const std::shared_ptr<const ClusterSummary>& cluster : report.clusters)
        objects.append(cluster->object);
    return objects;
}

} // namespace

ClustersPage::ClustersPage(PageHost& host)
    : TablePage(view, host, {Rule::ClusterHealth, Rule::MemberDown})
    , m_model(new KeyedModel<ClusterRow>(clusterTable(), this))
    , m_detail(new ClusterDetail(host))
{
    setUp(
        {.model = m_model,
         .detail = m_detail,
         .emptyTitle = u"No database clusters here"_s,
         .emptyText
         = u"Clusters of %1 show here as soon as they exist. The other pages check Services, churn and volumes without them."_s
               .arg(listed(operatorProducts(standardCatalogue()))),
         .objectsIn = clustersOfPart,
         .asksAboutAllInSight = true});
    table()->setColumnPainter(componentsColumn, [this](QPainter& painter, const QRect& box, const QModelIndex& index) {
        if (const ClusterRow* row = m_model->rowAt(index))
            paintReadiness(painter, box, *row->cluster);
    });
}

Picture ClustersPage::makePicture(PageHost& host)
{
    const auto openMember = [this, &host](const ObjectRef& object, bool withLog) {
        host.revealOn(this, object);
        if (withLog)
            m_detail->showLog();
    };
    auto* picture = new DatabasePicture(openMember);
    const auto draw
        = [&host, picture](const Finding& finding, Explanation&) { return picture->present(host.state(), finding); };
    return {picture, FindingView::Placement::Left, draw};
}

QList<RowAction> ClustersPage::rowActions()
{
    const ClusterRow* row = m_model->rowAt(table()->currentIndex());
    if (!row)
        return {};
    QList<RowAction> actions{{u"Open its members"_s, [this] { m_detail->openWorstMember(); }}};
    for (const Finding& finding : row->findings.mid(0, 5)) {
        if (finding.rule != Rule::ClusterHealth)
            actions.append(
                {problemInWords(finding) + u": "_s + finding.object.name, [this, finding] { host().reveal(finding); }});
    }
    return actions;
}

bool ClustersPage::isReady() const
{
    return Page::isReady() || host().link().hasOutline();
}

QMap<Health, int> ClustersPage::healthCounts() const
{
    QMap<Health, int> counts;
    for (const QList<Health>& part : m_healths) {
        for (const Health health : part)
            ++counts[health];
    }
    return counts;
}

PageCount ClustersPage::count() const
{
    const QMap<Health, int> counts = healthCounts();
    PageCount troubled;
    PageCount all;
    for (auto entry = counts.begin(); entry != counts.end(); ++entry) {
        all.add(Tone::Neutral, entry.value());
        if (entry.key() <= Health::Unknown)
            troubled.add(toneOf(entry.key()), entry.value());
    }
    return troubled.count > 0 ? troubled : all;
}

std::optional<ObjectRef> ClustersPage::rowOf(const ObjectRef& object) const
{
    if (object.kind == "Pod"_L1)
        return clusterOf(host().state(), object);
    return TablePage::shows(object) ? std::optional(object) : std::nullopt;
}

bool ClustersPage::shows(const ObjectRef& object) const
{
    return rowOf(object).has_value();
}

void ClustersPage::reveal(const ObjectRef& object)
{
    const std::optional<ObjectRef> cluster = rowOf(object);
    if (!cluster)
        return;
    TablePage::reveal(*cluster);
    showCurrent();
    m_detail->selectMember(object.kind == "Pod"_L1 ? object.name : QString());
}

void ClustersPage::updatePart(const QString& part, const PartReport& report)
{
    m_model->replacePart(part, clusterRows(host().state().snapshot, report));
    m_healths.remove(part);
    for (const std::shared_ptr<const ClusterSummary>& cluster : report.clusters)
        m_healths[part].append(cluster->health);
}

void ClustersPage::partsUpdated()
{
    const QMap<Health, int> counts = healthCounts();
    QStringList words;
    for (auto entry = counts.begin(); entry != counts.end(); ++entry)
        words.append(u"%1 %2"_s.arg(entry.value()).arg(toString(entry.key())));
    setSummary(words.join(", "));
}

void ClustersPage::showCurrent()
{
    if (const ClusterRow* row = m_model->rowAt(table()->currentIndex()))
        m_detail->present(*row);
}

} // namespace tidewatch
