#pragma once

#include "core/mirror/history.h"

class QBoxLayout;

namespace tidewatch {

/// Adds a line for each field: its path, and its value before and after.
void addFieldChanges(QBoxLayout* lines, const QList<FieldChange>& fields);

} // namespace tidewatch
