#pragma once

#include "core/audit/audit.h"
#include "models/keyed_model.h"

namespace tidewatch {

struct WasteRow {
    int rank = 0; ///< from 1, in the report's order
    Finding finding;
    UserWrites user;
};

/// Wasted writes by object, under a heading for each user.
TableSpec<WasteRow> wasteTable();
/// The first `most` findings.
QList<WasteRow> wasteRows(const AuditReport& report, qsizetype most);

} // namespace tidewatch
