#include "ui/widgets/table_view.h"

#include "core/base/text.h"
#include "models/row_model.h"
#include "models/row_proxy.h"
#include "ui/widgets/glyphs.h"

#include <QAccessible>
#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>

#include <algorithm>

namespace tidewatch {
namespace {

constexpr Duration settlingDelay = 20ms;
constexpr int headerHeight = 30;
constexpr int sortMarkSize = 14;

class TableHeader : public QHeaderView {
public:
    TableHeader()
        : QHeaderView(Qt::Horizontal)
    {
        setStretchLastSection(false);
        setSectionsMovable(true);
        setResizeContentsPrecision(40);
    }

protected:
    QSize sectionSizeFromContents(int column) const override
    {
        const QString title = model()->headerData(column, Qt::Horizontal).toString();
        const int width = QFontMetrics(fontOf(TextStyle::Caption)).horizontalAdvance(title) + sortMarkSize;
        return QSize(width, headerHeight).grownBy(CellDelegate::padding(*this, column));
    }

    void paintSection(QPainter* painter, const QRect& rect, int column) const override
    {
        painter->fillRect(rect, colors().surface);
        painter->fillRect(QRect(rect.left(), rect.bottom(), rect.width(), 1), colors().border);

        const bool sorted = column == sortIndicatorSection();
        const int alignment = model()->headerData(column, Qt::Horizontal, Qt::TextAlignmentRole).toInt();
        const QRect box = rect - CellDelegate::padding(*this, column);
        const QString title = model()->headerData(column, Qt::Horizontal).toString();
        QRect drawn;
        painter->setFont(fontOf(TextStyle::Caption));
        painter->setPen(sorted ? colors().text : colors().muted);
        painter->drawText(box, alignment, painter->fontMetrics().elidedText(title, Qt::ElideRight, box.width()),
                          &drawn);
        if (sorted) {
            const int left = alignment & Qt::AlignRight ? drawn.left() - sortMarkSize - 2 : drawn.right() + 3;
            paintIcon(*painter, QRect(left, box.center().y() - sortMarkSize / 2 + 1, sortMarkSize, sortMarkSize),
                      sortIndicatorOrder() == Qt::AscendingOrder ? u"chevron-up"_s : u"chevron-down"_s, colors().muted);
        }
    }
};

} // namespace

TableView::TableView(RowModel* rows)
    : m_rows(rows)
    , m_proxy(new RowProxy(rows, this))
    , m_delegate(new CellDelegate(this))
    , m_contentWidths(rows->columnCount(), 0)
{
    setHeader(new TableHeader);
    setModel(m_proxy);
    setItemDelegate(m_delegate);
    setFrameShape(QFrame::NoFrame);
    setUniformRowHeights(true);
    setIndentation(0);
    setItemsExpandable(false);
    setVerticalScrollMode(ScrollPerPixel);
    setSortingEnabled(true);
    sortByColumn(0, Qt::AscendingOrder);
    viewport()->setAttribute(Qt::WA_Hover);

    m_settling.setSingleShot(true);
    m_settling.callOnTimeout(this, &TableView::settle);
    m_settling.setInterval(settlingDelay);
    connect(m_proxy, &RowProxy::outdated, &m_settling, qOverload<>(&QTimer::start));
    connect(header(), &QHeaderView::sectionResized, this, [this](int column, int, int width) {
        if (!m_adjusting)
            m_draggedWidths.insert(column, width);
    });

    m_ageing.callOnTimeout(this, &TableView::repaintAges);
}

void TableView::repaintAges()
{
    QString ages;
    for (QModelIndex row = indexAt({}); row.isValid() && visualRect(row).top() < height();
         row = row.siblingAtRow(row.row() + 1)) {
        for (int column = 0; column < m_proxy->columnCount(); ++column) {
            if (const QModelIndex cell = row.siblingAtColumn(column); RowModel::cellAt(cell).since)
                ages += cell.data().toString();
        }
    }
    if (std::exchange(m_paintedAges, ages) != ages)
        viewport()->update();
}

void TableView::setFilterText(const QString& text)
{
    if (std::exchange(m_filterText, text) == text)
        return;
    const qsizetype selected = selectionModel()->selectedRows().size();
    m_proxy->setFilterWords(text);
    restoreSelection(0, selected);
    fitColumns();
    scrollTo(currentIndex());
}

QString TableView::describeFiltering() const
{
    const int total = m_rows->totalRows();
    const qsizetype shown = m_filterText.isEmpty() ? total : shownRows().size();
    if (shown == total)
        return {};
    return u"The filter hides %1 of %2"_s.arg(total - shown).arg(counted(total, u"row"_s));
}

void TableView::setColumnPainter(int column, CellPainter painter, std::optional<int> besideText)
{
    m_delegate->setPainter(column, std::move(painter), besideText);
}

bool TableView::selectRow(const QModelIndex& sourceIndex)
{
    settle();
    if (RowModel::isFolded(sourceIndex))
        setUnfolded(sourceIndex.parent(), true);
    const QModelIndex index = m_proxy->mapFromSource(sourceIndex);
    if (!index.isValid())
        return false;
    m_currentKey = RowModel::keyAt(index);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    return true;
}

QModelIndexList TableView::shownRows() const
{
    QModelIndexList shown;
    for (int row = 0; row < m_proxy->rowCount(); ++row) {
        if (const QModelIndex index = m_proxy->index(row, 0); !RowModel::isHeading(index))
            shown.append(index);
    }
    return shown;
}

int TableView::fullHeight() const
{
    const int lines = RowModel::isHeading(m_rows->index(0, 0)) ? m_rows->totalRows() + m_rows->rowCount()
                                                               : std::max(m_rows->rowCount(), m_proxy->rowCount());
    return headerHeight + lines * CellDelegate::rowHeight;
}

QModelIndex TableView::rowNear(int line) const
{
    const QModelIndex index = m_proxy->index(std::clamp(line, 0, std::max(m_proxy->rowCount() - 1, 0)), 0);
    return RowModel::isHeading(index) ? index.siblingAtRow(index.row() + 1) : index;
}

void TableView::settle()
{
    m_settling.stop();
    const int line = currentIndex().row();
    const qsizetype selected = selectionModel()->selectedRows().size();
    const bool wasInSight = isCurrentWithin(viewport()->height());
    const bool changed = m_proxy->arrange();
    restoreSelection(line, selected);
    if (changed)
        fitColumns();
    if (wasInSight)
        bringCurrentIntoSight();
}

bool TableView::isCurrentWithin(int height) const
{
    if (!isVisible() || !currentIndex().isValid())
        return false;
    const int middle = visualRect(currentIndex()).center().y();
    return middle >= 0 && middle < height;
}

// The buttons below a table act on its current row, so only the user may take that out of sight.
void TableView::bringCurrentIntoSight()
{
    if (!currentIndex().isValid() || isCurrentWithin(viewport()->height()))
        return;
    // The heading says whose row it is.
    QModelIndex heading = currentIndex();
    const bool grouped = RowModel::isHeading(m_proxy->index(0, 0));
    while (grouped && !RowModel::isHeading(heading))
        heading = heading.siblingAtRow(heading.row() - 1);
    scrollTo(heading.siblingAtColumn(0));
    scrollTo(currentIndex().siblingAtColumn(0));
}

void TableView::preferTopRow()
{
    if (!m_picked)
        m_currentKey.clear();
}

// A row that leaves the view leaves the selection without a signal. It may only have moved to another group.
void TableView::restoreSelection(int formerLine, qsizetype formerlySelected)
{
    m_selectionMoved |= selectionModel()->selectedRows().size() != formerlySelected;
    QModelIndex wanted = currentIndex();
    if (m_currentKey.isEmpty()) {
        wanted = rowNear(0);
    } else if (RowModel::keyAt(wanted) != m_currentKey) {
        const QModelIndex source = m_rows->indexOfKey(m_currentKey);
        wanted = m_proxy->mapFromSource(source);
        if (!wanted.isValid() && RowModel::isFolded(source))
            wanted = m_proxy->mapFromSource(source.parent());
    }
    if (!wanted.isValid() || RowModel::isHeading(wanted))
        wanted = rowNear(formerLine);

    if (wanted.isValid() && (wanted != currentIndex() || !selectionModel()->hasSelection())) {
        const QScopedValueRollback adjusting(m_adjusting, true);
        selectionModel()->setCurrentIndex(wanted, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    }
    if (isVisible() || !m_currentKey.isEmpty())
        m_currentKey = RowModel::keyAt(wanted);
    if (std::exchange(m_selectionMoved, false))
        emit currentRowChanged();
}

void TableView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    QTreeView::selectionChanged(selected, deselected);
    // Both are empty when rows come or go above the selection.
    if (!selected.isEmpty() || !deselected.isEmpty())
        reportSelection();
}

void TableView::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    setAutoScroll(!m_adjusting);
    QTreeView::currentChanged(current, previous);
    setAutoScroll(true);
    reportSelection();
}

// Qt would work out the place of every changed row, in sight or not.
void TableView::dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& roles)
{
    if (QAccessible::isActive())
        QTreeView::dataChanged(first, last, roles);
    else
        viewport()->update();
}

void TableView::reportSelection()
{
    if (m_adjusting) {
        m_selectionMoved = true;
        return;
    }
    m_picked |= currentIndex().isValid();
    m_currentKey = RowModel::keyAt(currentIndex());
    emit currentRowChanged();
}

void TableView::resizeEvent(QResizeEvent* event)
{
    const bool wasInSight = isCurrentWithin(event->oldSize().height());
    QTreeView::resizeEvent(event);
    fitColumns();
    if (!wasInSight)
        return;
    // A table is first shown too low for the first row and its heading together.
    if (currentIndex().row() <= 1)
        scrollToTop();
    bringCurrentIntoSight();
}

void TableView::showEvent(QShowEvent* event)
{
    QTreeView::showEvent(event);
    m_ageing.start(1s);
    settle();
    fitColumns();
    bringCurrentIntoSight();
}

void TableView::hideEvent(QHideEvent* event)
{
    QTreeView::hideEvent(event);
    m_ageing.stop();
}

void TableView::drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const QRect row(0, option.rect.top(), viewport()->width(), option.rect.height());
    QStyleOptionViewItem cell = option;
    cell.rect = row;
    if (RowModel::isHeading(index)) {
        painter->fillRect(row, colors().sunken);
        m_delegate->paint(painter, cell, index.siblingAtColumn(0));
    } else {
        if (selectionModel()->isSelected(index)) {
            painter->fillRect(row, colors().selection);
            painter->fillRect(QRect(0, row.top(), 3, row.height()), hasFocus() ? colors().accent : colors().faint);
        } else if (viewport()->underMouse() && row.contains(viewport()->mapFromGlobal(QCursor::pos()))) {
            painter->fillRect(row, colors().hover);
        }
        drawFoldMark(*painter, row, index);
        for (int column = 0; column < header()->count(); ++column) {
            cell.rect = QRect(columnViewportPosition(column), row.top(), columnWidth(column), row.height());
            if (!isColumnHidden(column))
                m_delegate->paint(painter, cell, index.siblingAtColumn(column));
        }
    }
    painter->fillRect(QRect(0, row.bottom(), row.width(), 1), washed(colors().border, 0.7));
}

} // namespace tidewatch
