#pragma once

#include "core/audit/audit.h"
#include "core/audit/ledger.h"

namespace tidewatch::audit {

/// Judges every write of a settled ledger. Fills in all of the report but what only the reader knows.
AuditReport tally(const Ledger& ledger);

} // namespace tidewatch::audit
