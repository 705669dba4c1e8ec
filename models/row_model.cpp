#include "models/row_model.h"

#include "core/base/text.h"
#include "models/row_node.h"

#include <algorithm>

namespace tidewatch {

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
    , m_root(std::make_shared<Node>())
{
}

bool RowModel::isHeading(const QModelIndex& index)
{
    return index.isValid() && !Node::at(index)->row;
}

bool RowModel::isFold(const QModelIndex& index)
{
    return index.isValid() && Node::at(index)->row && !Node::at(index)->children.empty();
}

bool RowModel::isFolded(const QModelIndex& index)
{
    return index.isValid() && Node::at(index)->parent && Node::at(index)->parent->row;
}

ObjectRef RowModel::objectAt(const QModelIndex& index)
{
    return index.isValid() ? Node::at(index)->object : ObjectRef();
}

QString RowModel::keyAt(const QModelIndex& index)
{
    return index.isValid() ? Node::at(index)->key : QString();
}

const Cell& RowModel::cellAt(const QModelIndex& index)
{
    return cellOrBlank(Node::at(index)->cells, index.column());
}

const void* RowModel::untypedRowAt(const QModelIndex& index)
{
    return index.isValid() ? Node::at(index)->row.get() : nullptr;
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
    const Node* owner = parent.isValid() ? Node::at(parent) : m_root.get();
    return indexOf(*owner->children[size_t(row)], column);
}

QModelIndex RowModel::parent(const QModelIndex& child) const
{
    return child.isValid() ? indexOf(*Node::at(child)->parent) : QModelIndex();
}

int RowModel::rowCount(const QModelIndex& parent) const
{
    if (parent.column() > 0)
        return 0;
    return int((parent.isValid() ? Node::at(parent) : m_root.get())->children.size());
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
    case Qt::DisplayRole: return cell.since ? shortDuration(m_clock.now() - *cell.since) : printable(cell.text);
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
    return Qt::ItemIsEnabled | Qt::ItemIsSelectable;
}

void RowModel::replaceEntries(const QString& part, std::vector<Entry> entries)
{
    Nodes known = m_parts.take(part);
    merge(*m_root, known, std::move(entries));
    if (!known.isEmpty())
        m_parts.insert(part, known);
}

std::shared_ptr<RowModel::Node> RowModel::makeNode(Node& parent, Entry entry)
{
    auto node = std::make_shared<Node>();
    node->key = entry.key;
    node->object = entry.object;
    node->cells = entry.cells;
    node->row = entry.row;
    node->firstCells = firstCellsOf(entry.members);
    node->parent = &parent;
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
    std::vector<std::shared_ptr<Node>> added;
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
    if (!node.children.empty() || !entry.members.empty())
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
            Node& node = *children[size_t(position)];
            m_totalRows -= (node.row ? 1 : 0) + int(node.children.size());
            node.parent = nullptr;
            for (const auto& member : node.children)
                member->parent = nullptr;
        }
        children.erase(children.begin() + first, children.begin() + last + 1);
        for (auto position = size_t(first); position < children.size(); ++position)
            children[position]->position = int(position);
        endRemoveRows();
    }
}

void RowModel::append(Node& parent, std::vector<std::shared_ptr<Node>> nodes)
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
