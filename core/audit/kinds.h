#pragma once

#include "core/base/literals.h"

namespace tidewatch::audit {

/// "Service" for "services". A log below level Request names only the resource, which stands in for an unknown kind.
QString kindOfResource(const QString& resource);

} // namespace tidewatch::audit
