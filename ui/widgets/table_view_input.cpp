#include "ui/widgets/table_view.h"

#include "core/base/text.h"
#include "models/row_model.h"
#include "models/row_proxy.h"
#include "ui/widgets/glyphs.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>

namespace tidewatch {
namespace {

RowAction copyAction(const QString& title, const QString& text)
{
    return {title, [text] { QGuiApplication::clipboard()->setText(text); }};
}

} // namespace

QList<RowAction> TableView::rowActions()
{
    const QModelIndex row = currentIndex();
    if (!row.isValid())
        return {};
    QList<RowAction> actions = m_rowActions ? m_rowActions() : QList<RowAction>();
    if (const QString name = RowModel::objectAt(row).name; !name.isEmpty())
        actions.append(copyAction(u"Copy the name"_s, printable(name)));
    QStringList cells;
    for (int column = 0; column < m_proxy->columnCount(); ++column) {
        const QModelIndex cell = row.siblingAtColumn(column);
        cells.append((cell.data().toString() + u' ' + printable(RowModel::cellAt(cell).note)).trimmed());
    }
    actions.append(copyAction(u"Copy the row"_s, dotted(cells)));
    return actions;
}

void TableView::openCurrent()
{
    for (const RowAction& action : m_rowActions&& currentIndex().isValid() ? m_rowActions() : QList<RowAction>()) {
        if (action.enabled)
            return action.run();
    }
    showRowMenu(belowCurrent());
}

QPoint TableView::belowCurrent() const
{
    return viewport()->mapToGlobal(QPoint(space::page, visualRect(currentIndex()).bottom()));
}

void TableView::showRowMenu(const QPoint& globalPosition)
{
    const QList<RowAction> actions = rowActions();
    if (actions.isEmpty())
        return;
    auto* menu = new QMenu(this);
    menu->setObjectName("rowMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const RowAction& action : actions)
        menu->addAction(printable(action.title).replace(u'&', u"&&"_s), this, action.run)->setEnabled(action.enabled);
    connect(this, &TableView::currentRowChanged, menu, &QMenu::close);
    menu->popup(globalPosition);
}

void TableView::contextMenuEvent(QContextMenuEvent* event)
{
    if (event->reason() != QContextMenuEvent::Mouse)
        return showRowMenu(belowCurrent());
    const QModelIndex row = indexAt(event->pos());
    if (!row.isValid() || RowModel::isHeading(row))
        return;
    if (row.row() != currentIndex().row())
        setCurrentIndex(row);
    showRowMenu(event->globalPos());
}

void TableView::keyPressEvent(QKeyEvent* event)
{
    const QModelIndex row = currentIndex();
    const bool sideways = event->key() == Qt::Key_Left || event->key() == Qt::Key_Right;
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        openCurrent();
    else if (sideways && RowModel::isFold(row))
        setUnfolded(row, event->key() == Qt::Key_Right);
    else if (event->key() == Qt::Key_Left && RowModel::isFolded(row))
        setUnfolded(m_proxy->mapToSource(row.siblingAtColumn(0)).parent(), false);
    else
        QTreeView::keyPressEvent(event);
}

void TableView::keyboardSearch(const QString&)
{
    // Typing belongs to the window's shortcuts and its filter.
}

bool TableView::isOnFoldMark(const QPoint& position) const
{
    return position.x() < space::page + space::tight && RowModel::isFold(indexAt(position));
}

void TableView::mousePressEvent(QMouseEvent* event)
{
    QTreeView::mousePressEvent(event);
    if (event->button() == Qt::LeftButton && isOnFoldMark(event->pos())) {
        const QModelIndex row = indexAt(event->pos());
        setUnfolded(row, !m_proxy->isUnfolded(RowModel::keyAt(row)));
    }
}

void TableView::mouseDoubleClickEvent(QMouseEvent* event)
{
    const bool onCurrent = currentIndex().isValid() && indexAt(event->pos()).row() == currentIndex().row();
    if (event->button() == Qt::LeftButton && onCurrent && !isOnFoldMark(event->pos()))
        openCurrent();
    else
        mousePressEvent(event);
}

void TableView::setUnfolded(const QModelIndex& index, bool unfolded)
{
    const int line = currentIndex().row();
    const qsizetype selected = selectionModel()->selectedRows().size();
    m_proxy->setUnfolded(RowModel::keyAt(index), unfolded);
    restoreSelection(line, selected);
    fitColumns();
    emit foldChanged();
}

void TableView::drawFoldMark(QPainter& painter, const QRect& row, const QModelIndex& index) const
{
    const int left = columnViewportPosition(0);
    const int middle = row.center().y() + 1;
    if (RowModel::isFold(index)) {
        const bool open = m_proxy->isUnfolded(RowModel::keyAt(index));
        paintIcon(painter, QRect(left + 4, middle - 8, 16, 16), open ? u"chevron-down"_s : u"chevron-right"_s,
                  colors().muted);
    } else if (RowModel::isFolded(index)) {
        const int stem = left + space::page + space::tight;
        const bool isLast = !RowModel::isFolded(index.siblingAtRow(index.row() + 1));
        painter.fillRect(stem, row.top(), 1, isLast ? middle - row.top() : row.height(), colors().outline);
        painter.fillRect(stem, middle, CellDelegate::foldIndent - space::small, 1, colors().outline);
    }
}

} // namespace tidewatch
