#include "ui/widgets/context_color.h"

#include "models/row_model.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/label.h"
#include "ui/widgets/table_view.h"

#include <QApplication>
#include <QPainter>

namespace tidewatch {

QColor colorOf(ContextColor color)
{
    switch (color) {
    case ContextColor::Red: return 0xd03434;
    case ContextColor::Orange: return 0xf08c1a;
    case ContextColor::Green: return 0x1f8643;
    case ContextColor::Teal: return 0x0b8091;
    case ContextColor::Blue: return 0x2b6fdb;
    case ContextColor::Purple: return 0x8a4fd6;
    case ContextColor::None: break;
    }
    return Qt::transparent;
}

void paintSwatch(QPainter& painter, const QRectF& box, ContextColor color)
{
    const int side = color == ContextColor::None ? glyphSize : glyphSize - 2;
    QRectF square(0, 0, side, side);
    square.moveCenter(box.center());
    if (color == ContextColor::None)
        return paintIcon(painter, square, u"server"_s, colors().muted);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    fillRounded(painter, square, colorOf(color), 3);
    painter.restore();
}

QIcon swatchIcon(ContextColor color)
{
    const QSize size(16, 16);
    QPixmap picture(size * qApp->devicePixelRatio());
    picture.setDevicePixelRatio(qApp->devicePixelRatio());
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paintSwatch(painter, QRectF({}, size), color);
    painter.end();
    QIcon icon(picture);
    icon.addPixmap(picture, QIcon::Selected);
    return icon;
}

void paintContextsIn(TableView& table, int column)
{
    constexpr int swatchRoom = glyphSize + space::small;
    const auto paint = [](QPainter& painter, const QRect& box, const QModelIndex& index) {
        const auto color = ContextColor(RowModel::cellAt(index).drawn.toInt());
        paintSwatch(painter, QRect(box.left(), box.top(), glyphSize, box.height()), color);
        paintText(painter, box.adjusted(swatchRoom, 0, 0, 0), index.data().toString(), TextStyle::Strong, colors().text,
                  Qt::ElideMiddle);
    };
    table.setColumnPainter(column, paint, swatchRoom);
}

QWidget* contextChip(const QString& context)
{
    Label* chip = (new Label(context, TextStyle::Strong, Ink::Accent))->oneLine();
    chip->setObjectName("contextChip");
    const Result<ContextMarks> marks = loadContextMarks();
    if (const ContextColor color = marks ? marks->value(context).color : ContextColor::None;
        color != ContextColor::None) {
        chip->setFixedHeight(badgeHeight);
        chip->setStyleSheet(u"#contextChip { background: %1; color: %2; border-radius: 4px; padding: 0 4px; }"_s.arg(
            colorOf(color).name(), color == ContextColor::Orange ? u"black"_s : u"white"_s));
    }
    return chip;
}

} // namespace tidewatch
