#pragma once

#include "core/mirror/history.h"

namespace tidewatch {

/// Compares two versions of one object. It keeps a few dozen fields at most, and shortens long values.
Change describeChange(const Object& before, const Object& after, Time seen);

} // namespace tidewatch
