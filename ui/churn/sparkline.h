#pragma once

#include "models/churn/churn_table.h"

class QPainter;
class QRect;

namespace tidewatch {

/// The changes of the last two minutes, as bars over a base line.
void paintSparkline(QPainter& painter, const QRect& box, const ChurnRow& row, Time now);

} // namespace tidewatch
