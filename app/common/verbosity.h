#pragma once

#include <QStringList>

namespace tidewatch {

/// Switches the log on if the arguments ask for it, and returns the others. As kubectl's -v does, the flag may carry a
/// level, of which only 0 differs from the rest.
QStringList takingVerbosity(const QStringList& arguments);

} // namespace tidewatch
