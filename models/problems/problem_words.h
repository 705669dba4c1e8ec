#pragma once

#include "core/domain/finding.h"

namespace tidewatch {

/// The verdict, in words that need no page around them: "Upgrade stalled", "Service blocked".
QString problemInWords(const Finding& finding);

} // namespace tidewatch
