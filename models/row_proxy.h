#pragma once

#include <QAbstractProxyModel>
#include <QHash>
#include <QSet>

#include <memory>
#include <vector>

namespace tidewatch {

class RowModel;
struct RowNode;

/// The rows of a RowModel that hold every word of a filter, sorted by their cells, as one flat list with the headings
/// in line. It collects the source's changes and shows them all in one step: QSortFilterProxyModel lays the whole view
/// out again for each row that moves.
class RowProxy : public QAbstractProxyModel {
    Q_OBJECT
public:
    explicit RowProxy(RowModel* source, QObject* parent = nullptr);

    /// A word may be in any cell of the row, or in its group's heading. Case does not matter.
    void setFilterWords(const QString& text);
    /// By the row's key. A filter shows the folded rows that it finds in any case.
    void setUnfolded(const QString& key, bool unfolded);
    bool isUnfolded(const QString& key) const { return !m_words.isEmpty() || m_unfolded.contains(key); }
    void sort(int column, Qt::SortOrder order = Qt::AscendingOrder) override;
    /// Shows what has changed in the source, and returns whether anything had.
    bool arrange();

    QModelIndex mapToSource(const QModelIndex& index) const override;
    QModelIndex mapFromSource(const QModelIndex& index) const override;
    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex sibling(int row, int column, const QModelIndex& index) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    bool hasChildren(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    /// arrange() has something to do.
    void outdated();

private:
    using NodePtr = std::shared_ptr<const RowNode>;
    /// A row, or a heading with the members that pass the filter.
    struct Block {
        NodePtr top;
        std::vector<NodePtr> members;
        bool shown = false;
    };

    void noteChanged(const QModelIndex& parent, int first, int last);
    void takeInChanges();
    void fill(Block& block) const;
    std::vector<NodePtr> sortedLines() const;
    void show();

    RowModel* m_rows;
    QStringList m_words;
    QSet<QString> m_unfolded;
    int m_column = 0;
    Qt::SortOrder m_order = Qt::AscendingOrder;
    std::vector<Block> m_blocks; ///< by their cells, from the first column on
    std::vector<NodePtr> m_lines;
    QHash<const RowNode*, NodePtr> m_changed; ///< top-level nodes
};

} // namespace tidewatch
