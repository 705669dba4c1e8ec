#pragma once

#include "core/mirror/catalogue.h"

namespace tidewatch {

/// Every operator that Tidewatch knows.
const Catalogue& standardCatalogue();

} // namespace tidewatch
