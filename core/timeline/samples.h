#pragma once

#include "core/domain/state.h"

namespace tidewatch {
class Store;
}

namespace tidewatch::timeline {

class Database;

/// Keeps the use of each disk in the report, every ten minutes.
void sampleDisks(Database& database, qint64 part, const PartReport& report);
/// Puts the last week's samples into the store, for the disks of these parts that no other source has a past of.
/// Returns whether it put any. A timeline that cannot be read has none.
bool recallPastUse(Store& store, const Connection& connection, const PartReports& reports, const QStringList& parts);

} // namespace tidewatch::timeline
