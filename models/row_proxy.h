#pragma once

#include <QSortFilterProxyModel>

namespace tidewatch {

class RowModel;

/// Sorts a RowModel by its cells, and keeps the rows that hold every word of a filter.
class RowProxy : public QSortFilterProxyModel {
public:
    explicit RowProxy(RowModel* source, QObject* parent = nullptr);

    /// A word may be in any cell of the row, or in its group's heading. Case does not matter.
    void setFilterWords(const QString& text);

protected:
    bool lessThan(const QModelIndex& left, const QModelIndex& right) const override;
    bool filterAcceptsRow(int row, const QModelIndex& parent) const override;

private:
    QStringList m_words;
};

} // namespace tidewatch
