#pragma once

#include <QStyledItemDelegate>

#include <functional>
#include <optional>

class QHeaderView;
class QTreeView;

namespace tidewatch {

/// Draws one cell inside `box`, which leaves out the padding. The row's background is there already.
using CellPainter = std::function<void(QPainter& painter, const QRect& box, const QModelIndex& index)>;

/// Draws the cells of a RowModel.
class CellDelegate : public QStyledItemDelegate {
public:
    static constexpr int rowHeight = 34;
    static constexpr int foldIndent = 18;

    explicit CellDelegate(QTreeView* view);

    /// The same for a column's cells and its title. The outer ones line up with the page's margins.
    static QMargins padding(const QHeaderView& header, int column);
    void setPainter(int column, CellPainter painter, std::optional<int> besideText);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    bool helpEvent(QHelpEvent* event, QAbstractItemView* view, const QStyleOptionViewItem& option,
                   const QModelIndex& index) override;

private:
    const QTreeView* m_view;
    QHash<int, CellPainter> m_painters;
    QHash<int, int> m_besideText;
};

} // namespace tidewatch
