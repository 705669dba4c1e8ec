#include "ui/widgets/table_view.h"

#include "models/row_model.h"

#include <QHeaderView>
#include <QScopedValueRollback>

#include <algorithm>
#include <numeric>

namespace tidewatch {

QStringList TableView::titles() const
{
    QStringList titles;
    for (const ColumnLayout& column : m_rows->columns())
        titles.append(column.title);
    return titles;
}

TableView::Arrangement TableView::arrangement() const
{
    const QStringList all = titles();
    Arrangement arrangement{.sortedBy = all.value(header()->sortIndicatorSection()),
                            .descending = header()->sortIndicatorOrder() == Qt::DescendingOrder};
    for (int place = 0; place < all.size(); ++place)
        arrangement.order.append(all[header()->logicalIndex(place)]);
    for (const auto& [column, width] : m_draggedWidths.asKeyValueRange())
        arrangement.widths[all[column]] = width;
    return arrangement;
}

void TableView::arrange(const Arrangement& arrangement)
{
    constexpr int narrowest = 40;
    constexpr int widest = 2000;
    const QStringList all = titles();
    // The first column stays first, as it does under the mouse.
    QStringList order = all.mid(0, 1) + arrangement.order + all;
    order.removeDuplicates();
    order.removeIf([&](const QString& title) { return !all.contains(title); });
    m_draggedWidths.clear();
    for (int place = 0; place < order.size(); ++place) {
        const int column = int(all.indexOf(order[place]));
        header()->moveSection(header()->visualIndex(column), place);
        // A file may hold a width of zero, or the narrowest, for a column that was only hidden.
        if (arrangement.widths.value(order[place]) > narrowest)
            m_draggedWidths[column] = std::min(arrangement.widths[order[place]], widest);
    }
    const int sorted = int(all.indexOf(arrangement.sortedBy));
    sortByColumn(std::max(sorted, 0), sorted >= 0 && arrangement.descending ? Qt::DescendingOrder : Qt::AscendingOrder);
    fitColumns();
}

// Columns only ever grow with their contents, so that a table does not shiver as its rows change.
void TableView::fitColumns()
{
    constexpr int widestFitted = 380;
    constexpr int narrowestRest = 160;
    constexpr int narrowestShrunk = 110;
    if (!isVisible())
        return;
    const QList<ColumnLayout>& columns = m_rows->columns();
    const bool hasSpares = std::ranges::any_of(columns, &ColumnLayout::spare);
    QList<int> widths;
    int rest = int(columns.size()) - 1;
    for (int column = 0; column < columns.size(); ++column) {
        const bool takesRest = columns[column].fit == ColumnLayout::Fit::Rest;
        const int contents = takesRest ? std::max(narrowestRest, hasSpares ? sizeHintForColumn(column) : 0)
                                       : std::min(sizeHintForColumn(column), widestFitted);
        m_contentWidths[column] = std::max(
            {m_contentWidths[column], contents, header()->sectionSizeHint(column), columns[column].minimumWidth});
        const bool leftOut = isColumnHidden(column) && !columns[column].spare;
        widths.append(leftOut ? 0 : m_draggedWidths.value(column, m_contentWidths[column]));
        rest = takesRest ? column : rest;
    }

    int room = viewport()->width() - std::accumulate(widths.cbegin(), widths.cend(), 0);
    const QScopedValueRollback adjusting(m_adjusting, true);
    for (int column = 0; column < columns.size(); ++column) {
        if (!columns[column].spare)
            continue;
        setColumnHidden(column, room < 0 && !m_draggedWidths.contains(column));
        if (isColumnHidden(column))
            room += std::exchange(widths[column], 0);
    }
    for (; room < 0 && m_draggedWidths.isEmpty() && std::ranges::max(widths) > narrowestShrunk; ++room)
        --*std::ranges::max_element(widths);
    widths[rest] += std::max(room, 0);
    for (int column = 0; column < widths.size(); ++column) {
        if (!isColumnHidden(column))
            setColumnWidth(column, widths[column]);
    }
}

void TableView::setColumnShown(int column, bool shown)
{
    if (isColumnHidden(column) != shown)
        return;
    {
        // Qt reports it as a change of width, which would count as the user's.
        const QScopedValueRollback adjusting(m_adjusting, true);
        setColumnHidden(column, !shown);
    }
    fitColumns();
}

void TableView::sortByNextColumn()
{
    int column = header()->sortIndicatorSection();
    do
        column = header()->logicalIndex((header()->visualIndex(column) + 1) % header()->count());
    while (isColumnHidden(column));
    sortByColumn(column, Qt::AscendingOrder);
}

void TableView::reverseOrder()
{
    sortByColumn(header()->sortIndicatorSection(),
                 header()->sortIndicatorOrder() == Qt::AscendingOrder ? Qt::DescendingOrder : Qt::AscendingOrder);
}

} // namespace tidewatch
