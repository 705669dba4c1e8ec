#pragma once

#include "ui/widgets/cell_delegate.h"

#include <QTimer>
#include <QTreeView>

namespace tidewatch {

class RowModel;
class RowProxy;

/// An entry in the menu of a row.
struct RowAction {
    QString title;
    std::function<void()> run;
    bool enabled = true;
};

/// A sortable, filterable view of a RowModel, flat or grouped. While it has rows, one is current: at first the top
/// one, and then the same one through every update, which keeps it in sight if it was. Pass currentIndex() to the
/// model's rowAt().
class TableView : public QTreeView {
    Q_OBJECT
public:
    /// What the user can change about the columns, by their titles. An empty one is the table as it starts.
    struct Arrangement {
        QStringList order;
        QMap<QString, int> widths; ///< of those that were dragged
        QString sortedBy;
        bool descending = false;
    };

    explicit TableView(RowModel* rows);

    RowModel* rows() const { return m_rows; }
    void setFilterText(const QString& text);
    /// "The filter hides 3 of 12 rows", or nothing if it hides none.
    QString describeFiltering() const;
    /// For a column of sparklines or bars: give it a minimum width. If the painter draws the cell's text too, the
    /// column fits that and `besideText` more.
    void setColumnPainter(int column, CellPainter painter, std::optional<int> besideText = {});

    void setColumnShown(int column, bool shown);
    /// What can be done with the current row. Enter and a double click take the first that is enabled.
    void setRowActions(std::function<QList<RowAction>()> actions) { m_rowActions = std::move(actions); }
    /// Those, and copying. Empty without a current row.
    QList<RowAction> rowActions();

    Arrangement arrangement() const;
    /// Titles that the table lacks are passed over.
    void arrange(const Arrangement& arrangement);
    void sortByNextColumn();
    void reverseOrder();

    /// Takes an index of the RowModel. False if it is invalid or filtered out.
    bool selectRow(const QModelIndex& sourceIndex);
    /// The rows that pass the filter, in the order shown, without headings.
    QModelIndexList shownRows() const;
    /// The height that shows every row, filtered or not, but for those that are folded away.
    int fullHeight() const;
    /// Shows the changes of the rows, and puts the selection right. It happens by itself a moment later.
    void settle();
    /// Lets the next settle() select the top row again, unless the user has picked one.
    void preferTopRow();

signals:
    /// The current row or the selection is another one. It never comes in the middle of a change to the model.
    void currentRowChanged();
    /// fullHeight() is another, though the rows are the same.
    void foldChanged();

protected:
    void drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

    void dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& roles) override;

    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyboardSearch(const QString& search) override;

private:
    QStringList titles() const;
    QModelIndex rowNear(int line) const;
    void restoreSelection(int formerLine, qsizetype formerlySelected);
    bool isCurrentWithin(int height) const;
    void bringCurrentIntoSight();
    void repaintAges();
    void reportSelection();
    void fitColumns();
    void drawFoldMark(QPainter& painter, const QRect& row, const QModelIndex& index) const;
    bool isOnFoldMark(const QPoint& position) const;
    void setUnfolded(const QModelIndex& index, bool unfolded);
    void openCurrent();
    void showRowMenu(const QPoint& globalPosition);
    QPoint belowCurrent() const;

    RowModel* m_rows;
    RowProxy* m_proxy;
    CellDelegate* m_delegate;
    std::function<QList<RowAction>()> m_rowActions;
    QTimer m_settling;
    QTimer m_ageing;      ///< runs while the table is in sight
    QString m_currentKey; ///< empty until the user has seen or picked a row
    QString m_filterText;
    QString m_paintedAges;
    QList<int> m_contentWidths;
    QHash<int, int> m_draggedWidths;
    bool m_adjusting = false; ///< a change of selection or width is not the user's
    bool m_selectionMoved = false;
    bool m_picked = false;
};

} // namespace tidewatch
