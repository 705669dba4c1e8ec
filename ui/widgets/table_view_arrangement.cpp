#include "ui/widgets/table_view.h"

#include "models/row_model.h"

#include <QHeaderView>

#include <algorithm>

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
        if (arrangement.widths.contains(order[place]))
            m_draggedWidths[column] = std::clamp(arrangement.widths[order[place]], narrowest, widest);
    }
    const int sorted = int(all.indexOf(arrangement.sortedBy));
    sortByColumn(std::max(sorted, 0), sorted >= 0 && arrangement.descending ? Qt::DescendingOrder : Qt::AscendingOrder);
    fitColumns();
}

void TableView::sortByNextColumn()
{
    const int place = header()->visualIndex(header()->sortIndicatorSection());
    sortByColumn(header()->logicalIndex((place + 1) % header()->count()), Qt::AscendingOrder);
}

void TableView::reverseOrder()
{
    sortByColumn(header()->sortIndicatorSection(),
                 header()->sortIndicatorOrder() == Qt::AscendingOrder ? Qt::DescendingOrder : Qt::AscendingOrder);
}

} // namespace tidewatch
