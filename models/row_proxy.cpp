#include "models/row_proxy.h"

#include "models/row_model.h"

#include <algorithm>

namespace tidewatch {

RowProxy::RowProxy(RowModel* source, QObject* parent)
    : QSortFilterProxyModel(parent)
{
    setRecursiveFilteringEnabled(true);
    setSourceModel(source);
}

void RowProxy::setFilterWords(const QString& text)
{
    const QStringList words = text.simplified().split(u' ', Qt::SkipEmptyParts);
    if (words == m_words)
        return;
    m_words = words;
    invalidateRowsFilter();
}

bool RowProxy::lessThan(const QModelIndex& left, const QModelIndex& right) const
{
    const auto compareAt = [&](int column) {
        return compareCells(RowModel::sortCellAt(left.siblingAtColumn(column)),
                            RowModel::sortCellAt(right.siblingAtColumn(column)));
    };
    int order = compareAt(left.column());
    // Ties read the same way whichever way the column is sorted.
    const int tieDirection = sortOrder() == Qt::AscendingOrder ? 1 : -1;
    for (int column = 0; order == 0 && column < sourceModel()->columnCount(); ++column)
        order = tieDirection * compareAt(column);
    return (order != 0 ? order : tieDirection * RowModel::keyAt(left).compare(RowModel::keyAt(right))) < 0;
}

bool RowProxy::filterAcceptsRow(int row, const QModelIndex& parent) const
{
    if (m_words.isEmpty())
        return true;
    if (RowModel::isHeading(sourceModel()->index(row, 0, parent)))
        return false; // it shows when a member does

    QString text;
    const auto add = [&](const Cell& cell) { text += cell.text + u' ' + cell.note + u' '; };
    if (parent.isValid())
        add(RowModel::cellAt(parent));
    for (int column = 0; column < sourceModel()->columnCount(); ++column)
        add(RowModel::cellAt(sourceModel()->index(row, column, parent)));
    return std::ranges::all_of(m_words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

} // namespace tidewatch
