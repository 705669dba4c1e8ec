#pragma once

#include "core/mirror/catalogue.h"

namespace tidewatch::cloudnative_pg {

CatalogueEntry entry();

} // namespace tidewatch::cloudnative_pg
