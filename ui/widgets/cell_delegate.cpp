#include "ui/widgets/cell_delegate.h"

#include "core/base/text.h"
#include "models/row_model.h"
#include "ui/widgets/glyphs.h"

#include <QHeaderView>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <QTreeView>

namespace tidewatch {
namespace {

QFont fontOfCell(const QModelIndex& index)
{
    const Cell::Look look = RowModel::cellAt(index).look;
    if (look == Cell::Look::Strong || RowModel::isHeading(index))
        return fontOf(TextStyle::Strong);
    return fontOf(look == Cell::Look::Code ? TextStyle::Code : TextStyle::Body);
}

int mainWidth(const QModelIndex& index)
{
    const Cell& cell = RowModel::cellAt(index);
    const QString text = index.data().toString();
    if (cell.look == Cell::Look::Badge)
        return badgeWidth(cell.tone, text);
    const int glyph = cell.look == Cell::Look::Status ? glyphSize + space::small : 0;
    return glyph + QFontMetrics(fontOfCell(index)).horizontalAdvance(text) + 1;
}

int contentWidth(const QModelIndex& index)
{
    const QString note = printable(RowModel::cellAt(index).note);
    const int noteWidth = QFontMetrics(fontOf(TextStyle::Body)).horizontalAdvance(note) + 1;
    return mainWidth(index) + (note.isEmpty() ? 0 : space::small + noteWidth);
}

void drawElided(QPainter& painter, const QRect& box, const QString& text, Qt::TextElideMode mode)
{
    painter.drawText(box, Qt::AlignVCenter, painter.fontMetrics().elidedText(text, mode, box.width()));
}

void drawMain(QPainter& painter, QRect box, const QModelIndex& index)
{
    const Cell& cell = RowModel::cellAt(index);
    const QString text = index.data().toString();
    if (cell.look == Cell::Look::Badge)
        return paintBadge(painter, box, cell.tone, text);
    if (cell.look == Cell::Look::Status) {
        paintGlyph(painter, QRect(box.left(), box.top(), glyphSize, box.height()), cell.tone);
        box.setLeft(box.left() + glyphSize + space::small);
    }
    painter.setFont(fontOfCell(index));
    painter.setPen(cell.look == Cell::Look::Muted ? colors().muted : colors().text);
    // Names differ at their end.
    drawElided(painter, box, text, cell.look == Cell::Look::Strong ? Qt::ElideMiddle : Qt::ElideRight);
}

} // namespace

CellDelegate::CellDelegate(QTreeView* view)
    : QStyledItemDelegate(view)
    , m_view(view)
{
}

QMargins CellDelegate::padding(const QHeaderView& header, int column)
{
    constexpr int between = 10;
    const int place = header.visualIndex(column);
    return {place == 0 ? space::page : between, 0, place == header.count() - 1 ? space::page : between, 0};
}

void CellDelegate::setPainter(int column, CellPainter painter, std::optional<int> besideText)
{
    m_painters[column] = std::move(painter);
    if (besideText)
        m_besideText[column] = *besideText;
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    QRect box = option.rect - padding(*m_view->header(), index.column());
    painter->save();
    painter->setClipRect(option.rect, Qt::IntersectClip);
    if (m_painters.contains(index.column()) && !RowModel::isHeading(index)) {
        m_painters[index.column()](*painter, box, index);
    } else {
        if (index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight)
            box.setLeft(std::max(box.left(), box.right() + 1 - contentWidth(index)));
        drawMain(*painter, box, index);
        box.setLeft(box.left() + mainWidth(index) + space::small);
        painter->setFont(fontOf(TextStyle::Body));
        painter->setPen(colors().muted);
        if (box.width() > 0)
            drawElided(*painter, box, printable(RowModel::cellAt(index).note), Qt::ElideRight);
    }
    painter->restore();
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const
{
    if (RowModel::isHeading(index) || (m_painters.contains(index.column()) && !m_besideText.contains(index.column())))
        return {0, rowHeight};
    return QSize(contentWidth(index) + m_besideText.value(index.column()), rowHeight)
        .grownBy(padding(*m_view->header(), index.column()));
}

bool CellDelegate::helpEvent(QHelpEvent* event, QAbstractItemView* view, const QStyleOptionViewItem& option,
                             const QModelIndex& index)
{
    if (!index.isValid() || event->type() != QEvent::ToolTip)
        return false;
    const Cell& cell = RowModel::cellAt(index);
    QString tip = index.data(Qt::ToolTipRole).toString();
    if (tip.isEmpty() && sizeHint(option, index).width() > option.rect.width())
        tip = plainToolTip((cell.text + u' ' + cell.note).trimmed());
    QToolTip::showText(event->globalPos(), tip, view->viewport(), option.rect);
    return true;
}

} // namespace tidewatch
