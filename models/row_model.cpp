#include "models/row_model.h"

#include "core/base/text.h"

#include <QAbstractProxyModel>
#include <QSet>

#include <algorithm>

namespace tidewatch {

struct RowModel::Node {
    QString key;
    ObjectRef object;
    QList<Cell> cells;
    std::shared_ptr<const void> row; ///< null for a heading
    QList<Cell> firstCells;          ///< of a heading: for each column, the member's cell that sorts first

    Node* parent = nullptr;
    int position = 0;
    std::vector<std::unique_ptr<Node>> children;
    Nodes childByKey;
};

namespace {

QList<Cell> firstCellsOf(const std::vector<RowModel::Entry>& members)
{
    QList<Cell> first = members.empty() ? QList<Cell>() : members.front().cells;
    for (const RowModel::Entry& member : members) {
        for (qsizetype column = 0; column < first.size(); ++column) {
            if (compareCells(member.cells[column], first[column]) < 0)
                first[column] = member.cells[column];
        }
    }
    return first;
}

const Cell& cellOrBlank(const QList<Cell>& cells, int column)
{
    static const Cell blank;
    return column < cells.size() ? cells[column] : blank;
}

QVariant alignmentOf(const ColumnLayout& column)
{
    return int(Qt::AlignVCenter | (column.fit == ColumnLayout::Fit::Number ? Qt::AlignRight : Qt::AlignLeft));
}

} // namespace

RowModel::RowModel(QList<ColumnLayout> columns, QObject* parent)
    : QAbstractItemModel(parent)
    , m_columns(std::move(columns))
    , m_root(std::make_unique<Node>())
{
}

RowModel::~RowModel() = default;

const RowModel::Node* RowModel::nodeAt(const QModelIndex& index)
{
    if (const auto* proxy = qobject_cast<const QAbstractProxyModel*>(index.model()))
        return nodeAt(proxy->mapToSource(index));
    return static_cast<const Node*>(index.internalPointer());
}

bool RowModel::isHeading(const QModelIndex& index)
{
    return index.isValid() && !nodeAt(index)->row;
}

QString RowModel::keyAt(const QModelIndex& index)
{
    return index.isValid() ? nodeAt(index)->key : QString();
}

const Cell& RowModel::cellAt(const QModelIndex& index)
{
    return cellOrBlank(nodeAt(index)->cells, index.column());
}

const Cell& RowModel::sortCellAt(const QModelIndex& index)
{
    const Node* node = nodeAt(index);
    return cellOrBlank(node->row ? node->cells : node->firstCells, index.column());
}

const void* RowModel::untypedRowAt(const QModelIndex& index)
{
    return index.isValid() ? nodeAt(index)->row.get() : nullptr;
}

QModelIndex RowModel::indexOf(const Node& node, int column) const
{
    return node.parent ? createIndex(node.position, column, &node) : QModelIndex();
}

QModelIndex RowModel::findRow(const std::function<bool(const Node&)>& matches) const
{
    for (const auto& node : m_root->children) {
        if (node->row && matches(*node))
            return indexOf(*node);
        for (const auto& member : node->children) {
            if (matches(*member))
                return indexOf(*member);
        }
    }
    return {};
}

QModelIndex RowModel::indexOfKey(const QString& key) const
{
    return findRow([&](const Node& node) { return node.key == key; });
}

QModelIndex RowModel::indexOfObject(const ObjectRef& object) const
{
    return findRow([&](const Node& node) {
        return node.object.name == object.name && node.object.ns == object.ns && node.object.kind == object.kind;
    });
}

QModelIndex RowModel::index(int row, int column, const QModelIndex& parent) const
{
    if (!hasIndex(row, column, parent))
        return {};
    const Node* owner = parent.isValid() ? nodeAt(parent) : m_root.get();
    return indexOf(*owner->children[size_t(row)], column);
}

QModelIndex RowModel::parent(const QModelIndex& child) const
{
    return child.isValid() ? indexOf(*nodeAt(child)->parent) : QModelIndex();
}

int RowModel::rowCount(const QModelIndex& parent) const
{
    if (parent.column() > 0)
        return 0;
    return int((parent.isValid() ? nodeAt(parent) : m_root.get())->children.size());
}

int RowModel::columnCount(const QModelIndex&) const
{
    return int(m_columns.size());
}

QVariant RowModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Cell& cell = cellAt(index);
    switch (role) {
    case Qt::DisplayRole:
        return cell.since ? shortDuration(localNow() + m_clockOffset - *cell.since) : printable(cell.text);
    case Qt::ToolTipRole: return plainToolTip(cell.toolTip);
    case Qt::TextAlignmentRole: return alignmentOf(m_columns[index.column()]);
    default: return {};
    }
}

QVariant RowModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= m_columns.size())
        return {};
    switch (role) {
    case Qt::DisplayRole: return m_columns[section].title;
    case Qt::TextAlignmentRole: return alignmentOf(m_columns[section]);
    default: return {};
    }
}

Qt::ItemFlags RowModel::flags(const QModelIndex& index) const
{
    if (!index.isValid() || isHeading(index))
        return Qt::NoItemFlags;
    return Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemNeverHasChildren;
}

void RowModel::replaceEntries(const QString& part, std::vector<Entry> entries)
{
    Nodes known = m_parts.take(part);
    merge(*m_root, known, std::move(entries));
    if (!known.isEmpty())
        m_parts.insert(part, known);
}

std::unique_ptr<RowModel::Node> RowModel::makeNode(Node& parent, Entry entry)
{
    auto node = std::make_unique<Node>(
        Node{entry.key, entry.object, entry.cells, entry.row, firstCellsOf(entry.members), &parent});
    m_totalRows += node->row ? 1 : 0;
    for (Entry& member : entry.members) {
        if (node->childByKey.contains(member.key))
            continue;
        auto child = makeNode(*node, std::move(member));
        child->position = int(node->children.size());
        node->childByKey.insert(child->key, child.get());
        node->children.push_back(std::move(child));
    }
    return node;
}

void RowModel::merge(Node& parent, Nodes& known, std::vector<Entry> entries)
{
    Nodes kept;
    std::vector<std::unique_ptr<Node>> added;
    for (Entry& entry : entries) {
        if (kept.contains(entry.key))
            continue;
        Node* node = known.take(entry.key);
        if (node)
            update(*node, std::move(entry));
        else
            node = added.emplace_back(makeNode(parent, std::move(entry))).get();
        kept.insert(node->key, node);
    }

    QList<int> gone;
    for (const Node* node : std::as_const(known))
        gone.append(node->position);
    known = kept;
    remove(parent, gone);
    append(parent, std::move(added));
}

void RowModel::update(Node& node, Entry entry)
{
    const QList<Cell> firstCells = firstCellsOf(entry.members);
    if (!node.row)
        merge(node, node.childByKey, std::move(entry.members));

    const bool changed = node.cells != entry.cells || node.firstCells != firstCells;
    node.object = entry.object;
    node.cells = entry.cells;
    node.row = entry.row;
    node.firstCells = firstCells;
    if (changed)
        emit dataChanged(indexOf(node), indexOf(node, columnCount() - 1));
}

void RowModel::remove(Node& parent, QList<int> positions)
{
    std::ranges::sort(positions);
    auto& children = parent.children;
    while (!positions.isEmpty()) {
        const int last = positions.takeLast();
        int first = last;
        while (!positions.isEmpty() && positions.last() == first - 1)
            first = positions.takeLast();

        beginRemoveRows(indexOf(parent), first, last);
        for (int position = first; position <= last; ++position) {
            const Node& node = *children[size_t(position)];
            m_totalRows -= node.row ? 1 : int(node.children.size());
        }
        children.erase(children.begin() + first, children.begin() + last + 1);
        for (auto position = size_t(first); position < children.size(); ++position)
            children[position]->position = int(position);
        endRemoveRows();
    }
}

void RowModel::append(Node& parent, std::vector<std::unique_ptr<Node>> nodes)
{
    if (nodes.empty())
        return;
    const int first = int(parent.children.size());
    beginInsertRows(indexOf(parent), first, first + int(nodes.size()) - 1);
    for (auto& node : nodes) {
        node->position = int(parent.children.size());
        parent.children.push_back(std::move(node));
    }
    endInsertRows();
}

} // namespace tidewatch
