#pragma once

#include "core/base/literals.h"

#include <QHash>

namespace tidewatch {
class Catalogue;
}

namespace tidewatch::audit {

/// "Service" for "services". A log below level Request names only the resource.
QHash<QString, QString> kindsByResource(const Catalogue& catalogue);

} // namespace tidewatch::audit
