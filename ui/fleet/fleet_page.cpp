#include "ui/fleet/fleet_page.h"

#include "core/base/text.h"
#include "ui/kit/fleet.h"
#include "ui/widgets/button.h"
#include "ui/widgets/context_color.h"
#include "ui/widgets/empty_state.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/table_view.h"

#include <QPainter>
#include <QStackedWidget>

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
    : Page(view, host)
    , m_fleet(host.fleet())
    , m_contexts(new KeyedModel(contextTable(), this))
    , m_rows(new KeyedModel(fleetTable(), this))
    , m_summary((new Label({}, TextStyle::Body, Ink::Muted))->oneLine())
    , m_filtered((new Label({}, TextStyle::Strong, Ink::Accent))->oneLine())
    , m_contextTable(new TableView(m_contexts))
    , m_table(new TableView(m_rows))
    , m_content(new QStackedWidget)
    , m_empty(new EmptyState)
    , m_sentence(new Label)
    , m_open(new Button({}, Button::Role::Primary))
{
    layOut();
    connect(&m_fleet, &Fleet::updated, this,
            [this](const SessionLink* link, const QStringList& parts) { follow(*link, parts); });
    connect(&m_fleet, &Fleet::closing, this, [this](const SessionLink* link) { forget(*link); });
    connect(&m_fleet, &Fleet::changed, this, [this] {
        for (const SessionLink* link : m_fleet.links())
            follow(*link, {});
    });
    connect(m_table, &TableView::currentRowChanged, this, &FleetPage::showCurrent);
    connect(m_table, &TableView::rowOpened, this, &FleetPage::openCurrent);
    connect(m_open, &Button::clicked, this, &FleetPage::openCurrent);
    connect(m_contextTable, &TableView::rowOpened, this, [this] {
        if (const ContextRow* row = m_contexts->rowAt(m_contextTable->currentIndex()))
            this->host().showContext(QString(row->name));
    });
}

void FleetPage::layOut()
{
    auto* choose = new Button(u"Choose contexts…"_s);
    choose->setObjectName("chooseContexts");
    connect(choose, &Button::clicked, this, [this] { host().pickContexts(); });
    auto* title = hbox(space::medium);
    title->setContentsMargins(space::page, space::small, space::page, space::tight);
    title->addStrut(34);
    title->addWidget((new Label(u"Fleet"_s, TextStyle::Title))->oneLine());
    title->addWidget(m_summary, 1);
    title->addWidget(choose);

    m_contextTable->setObjectName("contextTable");
    m_contextTable->setAccessibleName(u"Open contexts"_s);
    m_table->setObjectName("table");
    m_table->setAccessibleName(u"Clusters and findings of all contexts"_s);
    for (TableView* table : {m_contextTable, m_table})
        table->setColumnPainter(contextColumn, paintContextCell, swatchRoom);
    setFocusProxy(m_table);

    auto* filled = new QWidget;
    auto* filledLines = vbox(0, filled);
    filledLines->addWidget(m_table, 1);
    filledLines->addWidget(makeFooter());
    m_content->addWidget(m_empty);
    m_content->addWidget(filled);

    auto* heading = hbox();
    heading->setContentsMargins(space::page, space::page, space::page, space::tight);
    heading->addWidget((new Label(u"Clusters and findings"_s, TextStyle::Lead))->oneLine(), 1);
    heading->addWidget(m_filtered);
    auto* lines = vbox(0, this);
    lines->addLayout(title);
    lines->addWidget(m_contextTable);
    lines->addLayout(heading);
    lines->addWidget(m_content, 1);
}

QWidget* FleetPage::makeFooter()
{
    m_open->setObjectName("openRow");
    m_open->setMaximumWidth(320);
    QFrame* footer = footerStrip();
    auto* line = static_cast<QBoxLayout*>(footer->layout());
    line->setSpacing(space::page);
    line->addWidget(m_sentence, 1);
    line->addWidget(m_open);
    return footer;
}

bool FleetPage::isOffered() const
{
    return m_fleet.hasSeveral();
}

void FleetPage::setFilter(const QString& text)
{
    m_filter = text.trimmed();
    m_table->setFilterText(text);
    showTotals();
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
    m_table->settle();
    m_contextTable->settle();
    const auto incomplete = std::ranges::count_if(m_shown, [](const Shown& shown) { return !shown.row.isComplete(); });
    const QString contexts = counted(m_shown.size(), u"context"_s);
    m_summary->setText(incomplete == 0 ? contexts + u", all live"_s
                                       : u"%1 of %2 not fully read"_s.arg(incomplete).arg(contexts));
    m_summary->setInk(incomplete == 0 ? Ink::Muted : Ink::Warning);
    m_filtered->setText(m_table->describeFiltering());
    if (!m_contextTable->hasFocus())
        m_contextTable->selectRow(m_contexts->indexOfKey(m_fleet.focused().name()));
    // Half a row shows that there are more.
    m_contextTable->setFixedHeight(std::min(m_contextTable->fullHeight(), 32 + CellDelegate::rowHeight * 11 / 2));

    if (m_rows->totalRows() > 0) {
        m_empty->setFilteredOut(m_filter, m_rows->totalRows());
    } else if (incomplete > 0) {
        m_empty->set(u"fleet"_s, u"Nothing found in what could be read"_s,
                     u"The table above says which contexts have not answered in full."_s, Tone::Warning);
    } else {
        m_empty->set(u"fleet"_s, u"No clusters and no findings"_s, u"Those of every open context show here."_s);
    }
    m_content->setCurrentIndex(m_table->model()->rowCount() > 0 ? 1 : 0);
    showCurrent();
}

void FleetPage::showCurrent()
{
    if (const FleetRow* row = m_rows->rowAt(m_table->currentIndex())) {
        m_sentence->setText(row->sentence);
        m_open->setText(u"Show in "_s + row->context);
    }
}

void FleetPage::openCurrent()
{
    const FleetRow* current = m_rows->rowAt(m_table->currentIndex());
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
