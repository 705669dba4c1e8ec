#pragma once

#include "core/mirror/catalogue.h"

namespace tidewatch::tidb_v2 {

CatalogueEntry entry();

} // namespace tidewatch::tidb_v2
