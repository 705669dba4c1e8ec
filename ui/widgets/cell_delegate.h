#pragma once

#include <QStyledItemDelegate>

#include <functional>

namespace tidewatch {

/// Draws one cell inside `box`, which leaves out the padding. The row's background is there already.
using CellPainter = std::function<void(QPainter& painter, const QRect& box, const QModelIndex& index)>;

/// Draws the cells of a RowModel.
class CellDelegate : public QStyledItemDelegate {
public:
    static constexpr int rowHeight = 34;

    using QStyledItemDelegate::QStyledItemDelegate;

    /// The same for a column's cells and its title. The outer ones line up with the page's margins.
    static QMargins padding(int column, int columnCount);
    void setPainter(int column, CellPainter painter) { m_painters[column] = std::move(painter); }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    bool helpEvent(QHelpEvent* event, QAbstractItemView* view, const QStyleOptionViewItem& option,
                   const QModelIndex& index) override;

private:
    QHash<int, CellPainter> m_painters;
};

} // namespace tidewatch
