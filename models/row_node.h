#pragma once

#include "models/row_model.h"

namespace tidewatch {

/// A row or heading of a RowModel. Its proxy may keep one that was removed, until it has arranged its rows again.
struct RowNode : std::enable_shared_from_this<RowNode> {
    QString key;
    ObjectRef object;
    QList<Cell> cells;
    std::shared_ptr<const void> row; ///< null for a heading
    QList<Cell> firstCells;          ///< of a heading: for each column, the member's cell that sorts first

    RowNode* parent = nullptr; ///< null once it is removed
    int position = 0;
    std::vector<std::shared_ptr<RowNode>> children;
    QHash<QString, RowNode*> childByKey;

    /// Takes an index of a RowModel or of its proxy.
    static const RowNode* at(const QModelIndex& index) { return static_cast<const RowNode*>(index.internalPointer()); }
};

} // namespace tidewatch
