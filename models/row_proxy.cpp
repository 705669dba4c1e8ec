#include "models/row_proxy.h"

#include "models/row_node.h"

#include <QVarLengthArray>

#include <algorithm>

namespace tidewatch {
namespace {

/// A group sorts as the first of its members does.
const QList<Cell>& sortCellsOf(const RowNode& node)
{
    return node.row ? node.cells : node.firstCells;
}

/// Ties read the same way whichever column is sorted, and whichever way.
bool winsTie(const std::shared_ptr<const RowNode>& a, const std::shared_ptr<const RowNode>& b)
{
    const QList<Cell>& left = sortCellsOf(*a);
    const QList<Cell>& right = sortCellsOf(*b);
    for (qsizetype column = 0; column < left.size(); ++column) {
        if (const int order = compareCells(left[column], right[column]); order != 0)
            return order < 0;
    }
    return a->key < b->key;
}

bool holdsWord(const RowNode& node, const QString& word)
{
    const auto holds = [&word](const QString& text) {
        return text.size() >= word.size() && text.contains(word, Qt::CaseInsensitive);
    };
    return std::ranges::any_of(
        node.cells, [&](const Cell& cell) { return holds(cell.text) || holds(cell.note) || holds(cell.keywords); });
}

} // namespace

RowProxy::RowProxy(RowModel* source, QObject* parent)
    : QAbstractProxyModel(parent)
    , m_rows(source)
{
    QAbstractProxyModel::setSourceModel(source);
    connect(source, &RowModel::rowsInserted, this, &RowProxy::noteChanged);
    connect(source, &RowModel::rowsAboutToBeRemoved, this, &RowProxy::noteChanged);
    connect(source, &RowModel::dataChanged, this, [this](const QModelIndex& first, const QModelIndex& last) {
        noteChanged(first.parent(), first.row(), last.row());
    });
    noteChanged({}, 0, source->rowCount() - 1);
}

void RowProxy::noteChanged(const QModelIndex& parent, int first, int last)
{
    const bool wasArranged = m_changed.isEmpty();
    for (int row = first; row <= last; ++row) {
        const RowNode* top = RowNode::at(parent.isValid() ? parent : m_rows->index(row, 0));
        m_changed.insert(top, top->shared_from_this());
    }
    if (wasArranged)
        emit outdated();
}

void RowProxy::setFilterWords(const QString& text)
{
    const QStringList words = text.simplified().split(u' ', Qt::SkipEmptyParts);
    if (std::exchange(m_words, words) == words)
        return;
    takeInChanges();
    for (Block& block : m_blocks)
        fill(block);
    show();
}

void RowProxy::setUnfolded(const QString& key, bool unfolded)
{
    if (unfolded)
        m_unfolded.insert(key);
    else
        m_unfolded.remove(key);
    takeInChanges();
    show();
}

void RowProxy::sort(int column, Qt::SortOrder order)
{
    column = std::clamp(column, 0, columnCount() - 1);
    // A view asks twice.
    if (column == m_column && order == m_order && m_changed.isEmpty())
        return;
    m_column = column;
    m_order = order;
    takeInChanges();
    show();
}

bool RowProxy::arrange()
{
    if (m_changed.isEmpty())
        return false;
    takeInChanges();
    show();
    return true;
}

// The unchanged blocks are still in order, so the changed ones only have to be merged in.
void RowProxy::takeInChanges()
{
    if (m_changed.isEmpty())
        return;
    std::erase_if(m_blocks, [this](const Block& block) { return m_changed.contains(block.top.get()); });
    const auto unchanged = std::ssize(m_blocks);
    for (const NodePtr& node : std::exchange(m_changed, {})) {
        if (node->parent)
            fill(m_blocks.emplace_back(Block{node}));
    }
    std::ranges::stable_sort(m_blocks.begin() + unchanged, m_blocks.end(), winsTie, &Block::top);
    std::ranges::inplace_merge(m_blocks, m_blocks.begin() + unchanged, winsTie, &Block::top);
}

void RowProxy::fill(Block& block) const
{
    QVarLengthArray<QString, 4> missing;
    std::ranges::copy_if(m_words, std::back_inserter(missing),
                         [&](const QString& word) { return !holdsWord(*block.top, word); });
    block.members.clear();
    for (const auto& member : block.top->children) {
        if (std::ranges::all_of(missing, [&](const QString& word) { return holdsWord(*member, word); }))
            block.members.push_back(member);
    }
    std::ranges::sort(block.members, winsTie);
    block.shown = (block.top->row && missing.isEmpty()) || !block.members.empty();
}

// Only the chosen column is compared here: the rows are in the order of their ties already.
std::vector<RowProxy::NodePtr> RowProxy::sortedLines() const
{
    const auto before = [this](const Cell* a, const Cell* b) {
        return (m_order == Qt::AscendingOrder ? compareCells(*a, *b) : compareCells(*b, *a)) < 0;
    };
    const auto sortCell = [this](const NodePtr& node) { return &sortCellsOf(*node)[m_column]; };
    using Keyed = std::pair<const Cell*, const Block*>;
    std::vector<Keyed> shown;
    for (const Block& block : m_blocks) {
        if (block.shown)
            shown.emplace_back(sortCell(block.top), &block);
    }
    const bool inTieOrder = m_column == 0 && m_order == Qt::AscendingOrder;
    if (!inTieOrder)
        std::ranges::stable_sort(shown, before, &Keyed::first);

    std::vector<NodePtr> lines;
    for (const auto& [cell, block] : shown) {
        lines.push_back(block->top);
        if (block->members.empty() || (block->top->row && !isUnfolded(block->top->key)))
            continue;
        const auto members = lines.insert(lines.end(), block->members.begin(), block->members.end());
        if (!inTieOrder)
            std::ranges::stable_sort(members, lines.end(), before, sortCell);
    }
    return lines;
}

void RowProxy::show()
{
    std::vector<NodePtr> lines = sortedLines();
    if (lines == m_lines) {
        if (!lines.empty())
            emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
        return;
    }

    // Without the hint, a header forgets its widths when the first row goes.
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    m_lines.swap(lines);
    const QModelIndexList held = persistentIndexList();
    QModelIndexList moved;
    for (const QModelIndex& index : held)
        moved.append(mapFromSource(index));
    changePersistentIndexList(held, moved);
    emit layoutChanged({}, VerticalSortHint);
}

QModelIndex RowProxy::mapToSource(const QModelIndex& index) const
{
    return index.isValid() ? m_rows->indexOf(*RowNode::at(index), index.column()) : QModelIndex();
}

QModelIndex RowProxy::mapFromSource(const QModelIndex& index) const
{
    const auto line = std::ranges::find(m_lines, RowNode::at(index), &NodePtr::get);
    return this->index(int(line - m_lines.begin()), index.column());
}

QModelIndex RowProxy::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent) ? createIndex(row, column, m_lines[size_t(row)].get()) : QModelIndex();
}

QModelIndex RowProxy::sibling(int row, int column, const QModelIndex&) const
{
    return index(row, column);
}

QModelIndex RowProxy::parent(const QModelIndex&) const
{
    return {};
}

int RowProxy::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : int(m_lines.size());
}

int RowProxy::columnCount(const QModelIndex&) const
{
    return m_rows->columnCount();
}

bool RowProxy::hasChildren(const QModelIndex& parent) const
{
    return rowCount(parent) > 0;
}

// The source reads only the node and the column, so it can answer for a removed row too.
QVariant RowProxy::data(const QModelIndex& index, int role) const
{
    return m_rows->data(index, role);
}

QVariant RowProxy::headerData(int section, Qt::Orientation orientation, int role) const
{
    return m_rows->headerData(section, orientation, role);
}

Qt::ItemFlags RowProxy::flags(const QModelIndex& index) const
{
    return m_rows->flags(index);
}

} // namespace tidewatch
