#pragma once

#include "core/base/time.h"

#include <QRectF>

class QPainter;

namespace tidewatch {

/// "14:03:07.250", on this machine's clock face.
QString clockTime(Time time, bool withMilliseconds);

/// Grid lines through `plot`, and their times in the 22 pixels below it. It leaves the pen and font of small notes.
void paintTimeAxis(QPainter& painter, const QRectF& plot, Time from, Time until);
/// Hatches a time of which nothing is known.
void paintUnwatched(QPainter& painter, const QRectF& area);

} // namespace tidewatch
