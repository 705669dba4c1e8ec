#include "ui/fleet/fleet_page.h"

#include "core/domain/cluster_summary.h"
#include "ui/kit/fleet.h"
#include "ui/widgets/button.h"
#include "ui/widgets/context_color.h"
#include "ui/widgets/layout.h"

#include <algorithm>

namespace tidewatch {
namespace {

QString modelPartOf(const SessionLink& link, const QString& part = {})
{
    return QString::number(quintptr(&link)) + u'/' + part;
}

} // namespace

FleetPage::FleetPage(PageHost& host)
    : TablePage(view, host)
    , m_fleet(host.fleet())
    , m_contexts(new KeyedModel(contextTable(), this))
    , m_rows(new KeyedModel(fleetTable(), this))
    , m_contextTable(new TableView(m_contexts))
{
    setUp({m_rows});
    auto* choose = new Button("chooseContexts", u"Choose contexts…"_s);
    addTool(choose);
    auto* card = new Card;
    card->body()->setContentsMargins(1, space::tight, 1, space::tight);
    card->body()->addWidget(m_contextTable);
    addAboveTable(card);
    auto* heading = new Label(u"Databases"_s, TextStyle::Lead);
    heading->setContentsMargins(0, space::medium, 0, 0);
    addAboveTable(heading);
    m_contextTable->setObjectName("contextTable");
    m_contextTable->setAccessibleName(u"Open contexts"_s);
    table()->setAccessibleName(u"Clusters and findings of all contexts"_s); // window.json knows it by this name
    for (TableView* each : {m_contextTable, table()})
        paintContextsIn(*each, contextColumn);

    connect(choose, &Button::clicked, this, [&host] { host.pickContexts(); });
    connect(&m_fleet, &Fleet::updated, this,
            [this](const SessionLink* link, const QStringList& parts) { follow(*link, parts); });
    connect(&m_fleet, &Fleet::closing, this, [this](const SessionLink* link) { forget(*link); });
    connect(&m_fleet, &Fleet::changed, this, [this] {
        for (const SessionLink* link : m_fleet.links())
            follow(*link, {});
    });
    m_contextTable->setRowActions([this] {
        const ContextRow* row = m_contexts->rowAt(m_contextTable->currentIndex());
        const QString name = row ? row->name : QString();
        return QList<RowAction>{{u"Go to "_s + name, [this, name] { this->host().showContext(name); }, row != nullptr}};
    });
}

QList<RowAction> FleetPage::rowActions()
{
    const FleetRow* row = m_rows->rowAt(table()->currentIndex());
    if (!row)
        return {};
    const auto show = [this, context = row->context, database = row->cluster->object] {
        host().showContext(context);
        host().reveal(database);
    };
    return {{u"Show in "_s + row->context, show}};
}

bool FleetPage::isOffered() const
{
    return m_fleet.hasSeveral();
}

PageCount FleetPage::count() const
{
    PageCount total;
    for (const Shown& shown : m_shown) {
        if (const Tone tone = shown.row.state().tone; tone <= Tone::Warning)
            total.add(tone);
    }
    return total;
}

void FleetPage::follow(const SessionLink& link, QStringList changedParts)
{
    if (!m_fleet.hasSeveral())
        return forget(link);

    Shown& shown = m_shown[&link];
    const ContextRow before = std::exchange(shown.row, m_fleet.rowOf(link));
    ContextRow& context = shown.row;
    shown.parts = link.state().parts;
    if (!context.looksLike(before))
        changedParts += shown.parts.keys();
    for (const QString& part : std::as_const(changedParts)) {
        QList<FleetRow> rows;
        if (const std::shared_ptr<const PartReport> report = shown.parts.value(part)) {
            for (const std::shared_ptr<const ClusterSummary>& cluster : report->clusters)
                rows.append({context.name, context.mark.color, context.isLive(), cluster});
        }
        m_rows->replacePart(modelPartOf(link, part), rows);
    }
    for (const std::shared_ptr<const PartReport>& report : std::as_const(shown.parts)) {
        context.clusters += int(report->clusters.size());
        context.findings += int(report->findings.size());
        for (const Finding& finding : report->findings)
            context.worstFinding = std::min(context.worstFinding, toneOf(finding.severity));
    }
    m_contexts->replacePart(modelPartOf(link), {context});
    showTotals();
    emit changed();
}

void FleetPage::forget(const SessionLink& link)
{
    if (!m_shown.contains(&link))
        return;
    for (const QString& part : m_shown.take(&link).parts.keys())
        m_rows->replacePart(modelPartOf(link, part), {});
    m_contexts->replacePart(modelPartOf(link), {});
    showTotals();
}

void FleetPage::showTotals()
{
    QList<ContextRow> contexts;
    for (const Shown& shown : std::as_const(m_shown))
        contexts.append(shown.row);
    const bool complete = std::ranges::all_of(contexts, &ContextRow::isComplete);
    setSummary(describeContexts(contexts), complete ? Ink::Muted : Ink::Warning);
    if (complete)
        setEmptyState(u"No databases"_s, u"Those of every open context show here."_s, Tone::Neutral);
    else
        setEmptyState(u"No databases in what could be read"_s,
                      u"The table above says which contexts have not answered in full."_s, Tone::Warning);
    m_contextTable->settle();
    if (!m_contextTable->hasFocus())
        m_contextTable->selectRow(m_contexts->indexOfKey(m_fleet.focused().name()));
    // Half a row shows that there are more.
    m_contextTable->setFixedHeight(std::min(m_contextTable->fullHeight(), 32 + CellDelegate::rowHeight * 11 / 2));
    rowsChanged();
}

} // namespace tidewatch
