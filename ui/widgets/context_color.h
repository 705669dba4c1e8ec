#pragma once

#include "core/preferences/context_marks.h"

#include <QIcon>
#include <QWidget>

namespace tidewatch {

class TableView;

/// Transparent for None. The same in both themes.
QColor colorOf(ContextColor color);
/// A rounded square, as wide as a glyph, in the middle of `box`. For None it is the icon of a server.
void paintSwatch(QPainter& painter, const QRectF& box, ContextColor color);
QIcon swatchIcon(ContextColor color);
/// For a column of contextCell().
void paintContextsIn(TableView& table, int column);

/// The context's name, on the colour that the user gave it.
QWidget* contextChip(const QString& context);

} // namespace tidewatch
