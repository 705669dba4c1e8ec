#pragma once

#include "models/row_model.h"

namespace tidewatch {

template <typename Row>
struct TableColumn {
    QString title;
    std::function<Cell(const Row&)> cell;
    ColumnLayout::Fit fit = ColumnLayout::Fit::Contents;
    int minimumWidth = 0;
    bool spare = false;
};

/// All that a table says of its rows. It starts sorted by its first column, and ties go to the next.
template <typename Row>
struct TableSpec {
    /// Unique in the table, and the same for as long as the row means the same thing.
    std::function<QString(const Row&)> key;
    /// Optional. What a link must name to lead to this row.
    std::function<ObjectRef(const Row&)> object;
    QList<TableColumn<Row>> columns;
    /// Optional. Rows of one part with the same group key go under one heading.
    std::function<QString(const Row&)> groupKey;
    /// With `groupKey`: the heading's text, note and, if it is a Status, glyph.
    std::function<Cell(const QList<Row>& members)> heading;
    /// Optional, and not with `groupKey`. The rows that show under this one once it is unfolded.
    std::function<QList<Row>(const Row&)> folded;
};

/// What links can lead to among these rows.
template <typename Row>
QList<ObjectRef> objectsOf(const TableSpec<Row>& spec, const QList<Row>& rows)
{
    QList<ObjectRef> objects;
    for (const Row& row : rows)
        objects.append(spec.object(row));
    return objects;
}

/// A table of `Row` values, fed one part (a namespace) at a time.
template <typename Row>
class KeyedModel : public RowModel {
public:
    explicit KeyedModel(TableSpec<Row> spec, QObject* parent = nullptr)
        : RowModel(layoutOf(spec), parent)
        , m_spec(std::move(spec))
    {
    }

    /// Signals only what differs from the part's former rows. No rows removes the part.
    void replacePart(const QString& part, const QList<Row>& rows)
    {
        replaceEntries(part, m_spec.groupKey ? groupsOf(rows) : entriesOf(rows));
    }

    /// Takes an index of this model or of a view of it. Null for a heading or an invalid index; otherwise good until
    /// the next replacePart().
    const Row* rowAt(const QModelIndex& index) const { return static_cast<const Row*>(untypedRowAt(index)); }

private:
    static QList<ColumnLayout> layoutOf(const TableSpec<Row>& spec)
    {
        QList<ColumnLayout> layout;
        for (const TableColumn<Row>& column : spec.columns)
            layout.append({column.title, column.fit, column.minimumWidth, column.spare});
        return layout;
    }

    std::vector<Entry> entriesOf(const QList<Row>& rows) const
    {
        std::vector<Entry> entries;
        entries.reserve(size_t(rows.size()));
        for (const Row& row : rows) {
            Entry& entry = entries.emplace_back();
            entry.key = m_spec.key(row);
            entry.object = m_spec.object ? m_spec.object(row) : ObjectRef();
            entry.row = std::make_shared<Row>(row);
            entry.cells.reserve(m_spec.columns.size());
            for (const TableColumn<Row>& column : m_spec.columns)
                entry.cells.append(column.cell(row));
            if (m_spec.folded)
                entry.members = entriesOf(m_spec.folded(row));
        }
        return entries;
    }

    std::vector<Entry> groupsOf(const QList<Row>& rows) const
    {
        QMap<QString, QList<Row>> groups;
        for (const Row& row : rows)
            groups[m_spec.groupKey(row)].append(row);
        std::vector<Entry> entries;
        for (auto group = groups.cbegin(); group != groups.cend(); ++group)
            entries.push_back({.key = group.key(), .cells = {m_spec.heading(*group)}, .members = entriesOf(*group)});
        return entries;
    }

    TableSpec<Row> m_spec;
};

} // namespace tidewatch
