#pragma once

#include "models/fleet/fleet_tables.h"

namespace tidewatch {

/// What stands between an empty table and "nothing is wrong", a sentence for each context. Empty if nothing does.
QStringList describeBlindSpots(const QList<ContextRow>& contexts);
/// What was looked at in these states, and what could not be though the scan is complete.
QString describeChecked(const QList<State>& states);

} // namespace tidewatch
