#pragma once

#include <QStringList>

namespace tidewatch {

/// Whether this command line of TiDB Operator v1 switches the feature `VolumeReplacing` on.
bool enablesVolumeReplacing(const QStringList& arguments);

} // namespace tidewatch
