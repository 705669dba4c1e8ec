#include "ui/fleet/fleet_page.h"

#include "core/base/text.h"
#include "ui/kit/fleet.h"
#include "ui/widgets/button.h"
#include "ui/widgets/context_color.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QPainter>

namespace tidewatch {
namespace {

constexpr int swatchRoom = glyphSize + space::small;

void paintContextCell(QPainter& painter, const QRect& box, const QModelIndex& index)
{
    const auto color = ContextColor(RowModel::cellAt(index).drawn.toInt());
    paintSwatch(painter, QRect(box.left(), box.top(), glyphSize, box.height()), color);
    const QRect text = box.adjusted(swatchRoom, 0, 0, 0);
    painter.setFont(fontOf(TextStyle::Strong));
    painter.setPen(colors().text);
    painter.drawText(text, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(index.data().toString(), Qt::ElideMiddle, text.width()));
}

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
    auto* choose = new Button(u"Choose contexts…"_s);
    choose->setObjectName("chooseContexts");
    addTool(choose);
    auto* card = new Card;
    card->body()->setContentsMargins(1, space::tight, 1, space::tight);
    card->body()->addWidget(m_contextTable);
    addAboveTable(card);
    m_contextTable->setObjectName("contextTable");
    m_contextTable->setAccessibleName(u"Open contexts"_s);
    table()->setAccessibleName(u"Clusters and findings of all contexts"_s); // window.json knows it by this name
    for (TableView* each : {m_contextTable, table()})
        each->setColumnPainter(contextColumn, paintContextCell, swatchRoom);

    connect(choose, &Button::clicked, this, [&host] { host.pickContexts(); });
    connect(&m_fleet, &Fleet::updated, this,
            [this](const SessionLink* link, const QStringList& parts) { follow(*link, parts); });
    connect(&m_fleet, &Fleet::closing, this, [this](const SessionLink* link) { forget(*link); });
    connect(&m_fleet, &Fleet::changed, this, [this] {
        for (const SessionLink* link : m_fleet.links())
            follow(*link, {});
    });
    connect(table(), &TableView::rowOpened, this, &FleetPage::openCurrent);
    connect(m_contextTable, &TableView::rowOpened, this, [this] {
        if (const ContextRow* row = m_contexts->rowAt(m_contextTable->currentIndex()))
            this->host().showContext(QString(row->name));
    });
}

bool FleetPage::isOffered() const
{
    return m_fleet.hasSeveral();
}

PageCount FleetPage::count() const
{
    PageCount total;
    for (const Shown& shown : m_shown) {
        total.add(shown.troubles.worst, shown.troubles.count);
        if (const Tone tone = shown.row.state().tone; tone <= Tone::Warning)
            total.add(tone);
    }
    return total;
}

void FleetPage::follow(const SessionLink& link, QStringList changedParts)
{
    if (!m_fleet.hasSeveral())
        return forget(link);

    const State& state = link.state();
    Shown& shown = m_shown[&link];
    const auto isLive = [](const Connection& connection) { return connection.phase == Connection::Phase::Live; };
    // Each row carries these.
    if (shown.row.name != link.name() || shown.row.mark.color != m_fleet.markOf(link).color
        || isLive(shown.row.connection) != isLive(state.connection)) {
        changedParts += state.parts.keys();
        changedParts.removeDuplicates();
    }
    shown.row.name = link.name();
    shown.row.mark = m_fleet.markOf(link);
    shown.row.connection = state.connection;
    shown.row.scope = link.scope();
    shown.row.waitsForLogin = !link.loginOutput().isEmpty();
    shown.row.waited = link.age();
    shown.row.gaps = state.snapshot.gaps();
    if (!changedParts.isEmpty())
        replaceParts(link, shown, changedParts);
    m_contexts->replacePart(modelPartOf(link), {shown.row});
    showTotals();
    emit changed();
}

void FleetPage::replaceParts(const SessionLink& link, Shown& shown, const QStringList& parts)
{
    ContextRow& context = shown.row;
    const bool live = context.connection.phase == Connection::Phase::Live;
    for (const QString& part : parts) {
        const std::shared_ptr<const PartReport> report = link.state().parts.value(part);
        const QList<FleetRow> rows
            = report ? fleetRows(context.name, context.mark.color, live, *report) : QList<FleetRow>();
        m_rows->replacePart(modelPartOf(link, part), rows);
        shown.parts.remove(part);
        for (const FleetRow& row : rows) {
            PartTally& tally = shown.parts[part];
            if (row.finding)
                tally.findings.add(toneOf(row.finding->severity));
            if (row.isCluster)
                ++tally.clusters;
            if (row.state.tone <= Tone::Unknown)
                tally.troubles.add(row.state.tone);
        }
    }

    PartTally total;
    for (const PartTally& tally : std::as_const(shown.parts)) {
        total.clusters += tally.clusters;
        total.findings.add(tally.findings.worst, tally.findings.count);
        total.troubles.add(tally.troubles.worst, tally.troubles.count);
    }
    context.clusters = total.clusters;
    context.findings = total.findings.count;
    context.worstFinding = total.findings.worst;
    shown.troubles = total.troubles;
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
    const auto incomplete = std::ranges::count_if(m_shown, [](const Shown& shown) { return !shown.row.isComplete(); });
    const QString contexts = counted(m_shown.size(), u"context"_s);
    if (incomplete > 0) {
        setSummary(u"%1 of %2 not fully read"_s.arg(incomplete).arg(contexts), Ink::Warning);
        setEmptyState(u"Nothing found in what could be read"_s,
                      u"The table above says which contexts have not answered in full."_s, Tone::Warning);
    } else {
        setSummary(contexts + u", all live"_s);
        setEmptyState(u"No clusters and no findings"_s, u"Those of every open context show here."_s, Tone::Neutral);
    }
    m_contextTable->settle();
    if (!m_contextTable->hasFocus())
        m_contextTable->selectRow(m_contexts->indexOfKey(m_fleet.focused().name()));
    // Half a row shows that there are more.
    m_contextTable->setFixedHeight(std::min(m_contextTable->fullHeight(), 32 + CellDelegate::rowHeight * 11 / 2));
    rowsChanged();
}

void FleetPage::openCurrent()
{
    const FleetRow* current = m_rows->rowAt(table()->currentIndex());
    if (!current)
        return;
    const FleetRow row = *current;
    host().showContext(row.context);
    if (row.finding)
        host().reveal(*row.finding);
    else
        host().reveal(row.object);
}

} // namespace tidewatch
