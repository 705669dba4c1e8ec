#include "ui/widgets/cell_delegate.h"

#include "core/base/text.h"
#include "models/row_model.h"
#include "ui/widgets/glyphs.h"

#include <QCache>
#include <QHeaderView>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <QTreeView>

namespace tidewatch {
namespace {

TextStyle styleOfCell(const QModelIndex& index)
{
    const Cell::Look look = RowModel::cellAt(index).look;
    if (look == Cell::Look::Strong || RowModel::isHeading(index))
        return TextStyle::Strong;
    return look == Cell::Look::Code ? TextStyle::Code : TextStyle::Body;
}

/// Shaping text is most of what a table costs to fit and to paint.
int widthOfText(TextStyle style, const QString& text)
{
    static QCache<std::pair<int, QString>, int> known(4000);
    const std::pair key(int(style), text);
    if (const int* width = known.object(key))
        return *width;
    const int width = QFontMetrics(fontOf(style)).horizontalAdvance(text) + 1;
    known.insert(key, new int(width));
    return width;
}

int mainWidth(const QModelIndex& index)
{
    const Cell& cell = RowModel::cellAt(index);
    const QString text = index.data().toString();
    if (cell.look == Cell::Look::Badge)
        return badgeWidth(cell.tone, text);
    const int glyph = cell.look == Cell::Look::Status ? glyphSize + space::small : 0;
    return glyph + widthOfText(styleOfCell(index), text);
}

int contentWidth(const QModelIndex& index)
{
    const QString note = printable(RowModel::cellAt(index).note);
    return mainWidth(index) + (note.isEmpty() ? 0 : space::small + widthOfText(TextStyle::Body, note));
}

int indentOf(const QModelIndex& index)
{
    return index.column() == 0 && RowModel::isFolded(index) ? CellDelegate::foldIndent : 0;
}

void drawElided(QPainter& painter, const QRect& box, TextStyle style, const QString& text, Qt::TextElideMode mode)
{
    if (text.isEmpty() || box.width() <= 0)
        return;
    painter.setFont(fontOf(style));
    const bool fits = widthOfText(style, text) <= box.width();
    painter.drawText(box, Qt::AlignVCenter, fits ? text : painter.fontMetrics().elidedText(text, mode, box.width()));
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
    painter.setPen(cell.look == Cell::Look::Muted ? colors().muted : colors().text);
    // Names differ at their end.
    drawElided(painter, box, styleOfCell(index), text,
               cell.look == Cell::Look::Strong ? Qt::ElideMiddle : Qt::ElideRight);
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
    box.setLeft(box.left() + indentOf(index));
    painter->save();
    painter->setClipRect(option.rect, Qt::IntersectClip);
    if (m_painters.contains(index.column()) && !RowModel::isHeading(index)) {
        m_painters[index.column()](*painter, box, index);
    } else {
        if (index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight)
            box.setLeft(std::max(box.left(), box.right() + 1 - contentWidth(index)));
        drawMain(*painter, box, index);
        box.setLeft(box.left() + mainWidth(index) + space::small);
        painter->setPen(colors().muted);
        drawElided(*painter, box, TextStyle::Body, printable(RowModel::cellAt(index).note), Qt::ElideRight);
    }
    painter->restore();
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const
{
    if (RowModel::isHeading(index))
        return {0, rowHeight};
    const bool isPicture = m_painters.contains(index.column()) && !m_besideText.contains(index.column());
    const int width = isPicture ? widthOfText(TextStyle::Body, printable(RowModel::cellAt(index).note))
                                : indentOf(index) + contentWidth(index) + m_besideText.value(index.column());
    return QSize(width, rowHeight).grownBy(padding(*m_view->header(), index.column()));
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
