#pragma once

#include "core/mirror/catalogue.h"

namespace tidewatch::kubeblocks {

CatalogueEntry entry();

} // namespace tidewatch::kubeblocks
