#pragma once

#include "core/base/server_clock.h"
#include "models/cell.h"

#include <QAbstractItemModel>

#include <functional>
#include <vector>

namespace tidewatch {

struct ColumnLayout {
    enum class Fit {
        Contents,
        Number, ///< to its contents, aligned right
        Rest,   ///< takes the width that the others leave
    };

    QString title;
    Fit fit = Fit::Contents;
    int minimumWidth = 0;
    bool spare = false; ///< hidden, from the left, while the column that takes the rest lacks room for its contents
};

struct RowNode;

/// The part of KeyedModel that needs no row type: a list of rows, or of groups of rows, that changes by exact
/// insertions, removals and updates, and is never reset. A change costs what its own part holds.
class RowModel : public QAbstractItemModel {
    Q_OBJECT
public:
    /// A row, or a group's heading.
    struct Entry {
        QString key;
        ObjectRef object;
        QList<Cell> cells; ///< a heading has one
        std::shared_ptr<const void> row;
        std::vector<Entry> members;
    };

    const QList<ColumnLayout>& columns() const { return m_columns; }
    /// The server's clock minus ours, for ages.
    void setClock(const ServerClock& clock) { m_clock = clock; }
    /// Without headings.
    int totalRows() const { return m_totalRows; }

    // These take an index of this model or of a proxy of it.
    static bool isHeading(const QModelIndex& index);
    /// A row that has others folded under it, and one of those.
    static bool isFold(const QModelIndex& index);
    static bool isFolded(const QModelIndex& index);
    static ObjectRef objectAt(const QModelIndex& index);
    static QString keyAt(const QModelIndex& index);
    static const Cell& cellAt(const QModelIndex& index);

    /// Invalid for one that was removed.
    QModelIndex indexOf(const RowNode& node, int column = 0) const;
    QModelIndex indexOfKey(const QString& key) const;
    /// By kind, namespace and name.
    QModelIndex indexOfObject(const ObjectRef& object) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

protected:
    RowModel(QList<ColumnLayout> columns, QObject* parent);

    /// Of entries with one key, the first counts.
    void replaceEntries(const QString& part, std::vector<Entry> entries);
    static const void* untypedRowAt(const QModelIndex& index);

private:
    using Node = RowNode;
    using Nodes = QHash<QString, Node*>;

    QModelIndex findRow(const std::function<bool(const Node&)>& matches) const;
    std::shared_ptr<Node> makeNode(Node& parent, Entry entry);
    void merge(Node& parent, Nodes& known, std::vector<Entry> entries);
    void update(Node& node, Entry entry);
    void remove(Node& parent, QList<int> positions);
    void append(Node& parent, std::vector<std::shared_ptr<Node>> nodes);

    QList<ColumnLayout> m_columns;
    std::shared_ptr<Node> m_root;
    QHash<QString, Nodes> m_parts;
    ServerClock m_clock;
    int m_totalRows = 0;
};

} // namespace tidewatch
