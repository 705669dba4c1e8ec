#include "ui/kit/table_page.h"

#include "core/base/text.h"
#include "core/session/session.h"
#include "models/fleet/fleet_tables.h"
#include "ui/kit/finding_view.h"
#include "ui/kit/row_actions.h"
#include "ui/widgets/empty_state.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"

#include <QScrollBar>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

namespace tidewatch {
namespace {

/// Between two helpings the window draws and takes input, and a page out of sight leaves more room.
constexpr qsizetype partsAtATime = 4;
constexpr Duration pauseOutOfSight = 15ms;

} // namespace

TablePage::TablePage(const char* view, PageHost& host, const QList<Rule>& rules)
    : Page(view, host, rules)
    , m_titleLine(hbox(space::medium))
    , m_summary((new Label({}, TextStyle::Body, Ink::Muted))->oneLine())
    , m_filtered((new Label({}, TextStyle::Strong, Ink::Accent))->oneLine())
    , m_tabBar(new QTabBar)
    , m_tabs(new QStackedWidget)
    , m_aboveTable(vbox())
    , m_gaps(new Notice)
    , m_content(new QStackedWidget)
    , m_empty(new EmptyState)
    , m_splitter(new QSplitter(Qt::Vertical))
{
    m_pacer.setSingleShot(true);
    m_pacer.callOnTimeout(this, [this] {
        takeInParts(partsAtATime);
        emit changed();
    });
    m_gaps->setObjectName("gaps");
    m_empty->setObjectName("empty");
    m_summary->setContentsMargins(0, 2, 0, 0); // onto the title's baseline
    m_summary->setFixedHeight(m_summary->height() + 2);
    m_titleLine->setContentsMargins(space::page, space::small, space::page, space::tight);
    m_titleLine->addStrut(34);
    m_titleLine->addWidget((new Label(capitalized(objectName()), TextStyle::Title))->oneLine());
    m_titleLine->addWidget(m_tabBar);
    m_titleLine->addWidget(m_summary, 1);
    m_titleLine->addWidget(m_filtered);
    m_tabBar->setAccessibleName(u"Tabs"_s);
    m_tabBar->hide();
    m_tabBar->setFont(fontOf(TextStyle::Strong));
    connect(m_tabBar, &QTabBar::currentChanged, m_tabs, &QStackedWidget::setCurrentIndex);

    m_aboveTable->setContentsMargins(space::page, 0, space::page, space::tight);
    m_aboveTable->addWidget(m_gaps);
    m_splitter->setHandleWidth(7);
    m_splitter->setChildrenCollapsible(false);
    connect(m_splitter, &QSplitter::splitterMoved, this, [this] { m_splitByUser = true; });
    m_content->addWidget(m_empty);
    m_content->addWidget(m_splitter);

    m_tabs->addWidget(asWidget(vbox({m_aboveTable, {m_content, 1}}, 0)));

    vbox({m_titleLine, {m_tabs, 1}}, 0, this);
}

void TablePage::setUp(const Parts& parts)
{
    m_parts = parts;
    m_table = new TableView(parts.model);
    m_table->setObjectName("table");
    m_table->setAccessibleName(capitalized(objectName()));
    m_splitter->addWidget(m_table);
    if (parts.detail)
        m_splitter->addWidget(parts.detail);
    m_splitter->setStretchFactor(1, 1);
    setFocusProxy(m_table);
    setSummary(parts.purpose);
    showEmptyState();
    connect(m_table, &TableView::currentRowChanged, this, &TablePage::showCurrent);
    connect(m_table, &TableView::currentRowChanged, this, &TablePage::lookAtRows);
    connect(m_table, &TableView::foldChanged, this, &TablePage::fitTable);
    m_scrolled.setSingleShot(true);
    m_scrolled.callOnTimeout(this, &TablePage::lookAtRows);
    connect(m_table->verticalScrollBar(), &QScrollBar::valueChanged, this, [this] { m_scrolled.start(300ms); });
    m_table->setRowActions([this] { return rowActions(); });
}

QList<RowAction> TablePage::rowActions()
{
    const auto* detail = qobject_cast<FindingView*>(m_parts.detail);
    QList<RowAction> actions = detail ? detail->fixActions() : QList<RowAction>();
    const ObjectRef object = RowModel::objectAt(m_table->currentIndex());
    for (Page* page : host().pages()) {
        if (page != this && !object.name.isEmpty() && page->shows(object))
            actions.append(showOnPageAction(host(), page, object));
    }
    return actions + showDatabaseAction(host(), object);
}

void TablePage::refresh(const QStringList& changedParts)
{
    m_parts.model->setClock(host().state().connection.clock());
    for (const QString& part : changedParts)
        countFindings(part);
    m_waiting += changedParts;
    // Not for a moment may a table hold the rows of two sessions.
    if (!m_session || m_session != host().session())
        dropRows();
    m_session = host().session();
    m_waiting.removeDuplicates();
    proceed();
}

const PartReport& TablePage::reportOf(const QString& part) const
{
    static const PartReport gone;
    const std::shared_ptr<const PartReport> found = host().state().parts.value(part);
    return found ? *found : gone;
}

void TablePage::countFindings(const QString& part)
{
    m_counts.remove(part);
    for (const Finding& finding : reportOf(part).findings) {
        if (rules().contains(finding.rule))
            m_counts[part].add(toneOf(finding.severity));
    }
}

void TablePage::dropRows()
{
    for (const QString& part : std::exchange(m_filled, {}))
        updatePart(part, {});
    m_batch.clear();
    m_waiting = host().state().parts.keys();
    m_filledOnce = false;
    m_looking.reset();
    partsUpdated();
    rowsChanged();
}

void TablePage::proceed()
{
    if (rests())
        return;
    if (m_batch.isEmpty())
        m_batch = std::exchange(m_waiting, {});
    if (m_batch.size() <= partsAtATime)
        takeInParts(m_batch.size());
    else if (!m_pacer.isActive())
        paceParts();
}

void TablePage::paceParts()
{
    if (m_batch.isEmpty() || rests())
        m_pacer.stop();
    else
        m_pacer.start(isVisible() ? 0ms : pauseOutOfSight);
}

void TablePage::takeInParts(qsizetype most)
{
    for (; most > 0 && !m_batch.isEmpty(); --most) {
        const QString part = m_batch.takeFirst();
        m_filled.insert(part);
        updatePart(part, reportOf(part));
    }
    // The worst row may be among the last to arrive.
    if (!m_filledOnce)
        m_table->preferTopRow();
    if (m_batch.isEmpty()) {
        m_filledOnce |= host().state().connection.phase >= Connection::Phase::Live;
        partsUpdated();
        showGaps();
        rowsChanged();
        m_batch = std::exchange(m_waiting, {});
    } else if (m_content->currentWidget() == m_empty) {
        rowsChanged();
    }
    paceParts();
}

void TablePage::rowsChanged()
{
    {
        const QSignalBlocker once(m_table);
        m_table->settle();
    }
    showEmptyState();
    fitTable();
    if (isVisible())
        showCurrent();
    lookAtRows();
}

void TablePage::lookAtRows()
{
    QList<ObjectRef> objects{RowModel::objectAt(m_table->currentIndex())};
    QModelIndex row = m_parts.asksAboutAllInSight && isVisible() ? m_table->indexAt({}) : QModelIndex();
    for (; row.isValid() && m_table->visualRect(row).top() < m_table->viewport()->height();
         row = m_table->indexBelow(row))
        objects.append(RowModel::objectAt(row));
    objects.removeAll(ObjectRef());
    if (!isVisible() || spansContexts())
        objects.clear();
    if (std::exchange(m_lookedAt, objects) == objects && m_looking)
        return;
    // The same viewer, so that what is still in sight is not asked anew.
    if (!m_looking)
        m_looking = std::make_unique<QObject>();
    if (Session* session = host().session(); session && isVisible())
        session->lookAt(m_looking.get(), objects);
}

void TablePage::setFilter(const QString& text)
{
    m_filter = text.trimmed();
    if (!isVisible())
        return;
    m_table->setFilterText(m_filter);
    showEmptyState();
    fitTable();
}

PageCount TablePage::count() const
{
    PageCount total;
    for (const PageCount& part : m_counts)
        total.add(part.worst, part.count);
    return total;
}

bool TablePage::shows(const ObjectRef& object) const
{
    if (!m_parts.objectsIn)
        return m_parts.model->indexOfObject(object).isValid();
    // A volume's findings are with its claim's, and its changes among the cluster-scoped kinds.
    const ObjectPtr record = host().state().snapshot.find(object);
    QList<ObjectRef> objects = m_parts.objectsIn(reportOf(object.ns));
    if (record && record->homeNamespace() != object.ns)
        objects += m_parts.objectsIn(reportOf(record->homeNamespace()));
    return std::ranges::any_of(objects, [&](const ObjectRef& shown) {
        return shown.name == object.name && shown.ns == object.ns && shown.kind == object.kind;
    });
}

void TablePage::reveal(const ObjectRef& object)
{
    while (!m_batch.isEmpty() || !m_waiting.isEmpty())
        takeInParts(m_batch.size());
    showTab(nullptr);
    m_table->setFilterText(m_filter);
    m_table->selectRow(m_parts.model->indexOfObject(object));
}

void TablePage::setSummary(const QString& text, Ink ink)
{
    m_summary->setText(text);
    m_summary->setInk(ink);
}

void TablePage::setEmptyState(const QString& title, const QString& text, Tone tone)
{
    m_parts.emptyTitle = title;
    m_parts.emptyText = text;
    m_emptyTone = tone;
}

void TablePage::showCurrentEachSecond()
{
    auto* clock = new QTimer(this);
    clock->callOnTimeout(this, [this] {
        if (m_table->isVisible()) {
            showCurrent();
            m_table->viewport()->update();
        }
    });
    clock->start(1s);
}

void TablePage::addTool(QWidget* tool)
{
    m_titleLine->addWidget(tool);
}

void TablePage::addAboveTable(QWidget* widget)
{
    m_aboveTable->addWidget(widget);
}

void TablePage::addTab(const QString& tableTitle, const QString& title, QWidget* widget)
{
    if (m_tabBar->count() == 0)
        m_tabBar->addTab(tableTitle);
    m_tabs->addWidget(widget);
    m_tabBar->addTab(title);
    m_tabBar->show();
}

void TablePage::showTab(QWidget* widget)
{
    m_tabBar->setCurrentIndex(widget ? m_tabs->indexOf(widget) : 0);
}

void TablePage::showEvent(QShowEvent* event)
{
    Page::showEvent(event);
    m_table->setFilterText(m_filter);
    proceed();
    if (!m_batch.isEmpty())
        rowsChanged();
}

void TablePage::hideEvent(QHideEvent* event)
{
    Page::hideEvent(event);
    m_looking.reset();
}

void TablePage::resizeEvent(QResizeEvent* event)
{
    Page::resizeEvent(event);
    fitTable();
}

void TablePage::showGaps()
{
    const State& state = host().state();
    QList<Gap> gaps = state.snapshot.gaps();
    const QList<Kind> reads = gaps.isEmpty() ? QList<Kind>() : kindsReadBy(state.snapshot.catalogue(), rules());
    gaps.removeIf([&](const Gap& gap) { return !reads.contains(gap.resource->kind); });
    m_hasGaps = !gaps.isEmpty();
    // The window says so itself when the connection is lost, or not made yet.
    if (state.connection.phase != Connection::Phase::Live)
        gaps.removeIf([](const Gap& gap) { return gap.state != Coverage::State::Forbidden; });
    m_gaps->set(Tone::Warning, {}, describeGaps(gaps));
    m_gaps->setToolTip(plainToolTip(describeGaps(gaps, 40)));
}

void TablePage::showEmptyState()
{
    m_filtered->setText(m_table->describeFiltering());
    if (m_table->model()->rowCount() > 0)
        return m_content->setCurrentWidget(m_splitter);

    if (m_parts.model->totalRows() > 0) {
        m_empty->setFilteredOut(m_filter, m_parts.model->totalRows());
    } else if (!m_batch.isEmpty() || !m_waiting.isEmpty()) {
        m_empty->set(objectName(), u"One moment"_s, {}, Tone::Busy);
    } else if (m_hasGaps) {
        m_empty->set(objectName(), u"Nothing found in what could be read"_s,
                     u"Some lists could not be read, so there may be more than this page can show."_s, Tone::Warning);
    } else {
        m_empty->set(m_emptyTone == Tone::Good ? u"check"_s : objectName(), m_parts.emptyTitle, m_parts.emptyText,
                     m_emptyTone);
    }
    m_content->setCurrentWidget(m_empty);
}

// A short table leaves the room to the detail.
void TablePage::fitTable()
{
    if (m_splitByUser || !isVisible())
        return;
    const int total = m_content->height();
    const int height = std::min(m_table->fullHeight(), total * 2 / 5);
    m_splitter->setSizes({height, total - height - m_splitter->handleWidth()});
}

} // namespace tidewatch
