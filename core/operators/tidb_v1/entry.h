#pragma once

#include "core/mirror/catalogue.h"

namespace tidewatch::tidb_v1 {

CatalogueEntry entry();

} // namespace tidewatch::tidb_v1
