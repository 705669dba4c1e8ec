#pragma once

#include "app/plugin/console.h"
#include "core/report/report.h"

namespace tidewatch::plugin {

/// A scan for a person to read: the clusters, each finding with the command that fixes it, and what was not checked.
void printReports(const Reports& reports);
void printOffers(const Console& console, const Finding& finding, const QStringList& connectionFlags);

} // namespace tidewatch::plugin
