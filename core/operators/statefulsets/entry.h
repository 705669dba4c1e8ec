#pragma once

#include "core/mirror/catalogue.h"

namespace tidewatch::statefulsets {

CatalogueEntry entry();

} // namespace tidewatch::statefulsets
