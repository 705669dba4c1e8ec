#pragma once

#include "tests/bench/server.h"

// Each prints its rows of the table, and is defined in the file of its name.
namespace tidewatch::bench {

void measureScan(const Server& server);
void measureWindow(const Server& server);
void measureBusyWindow(const Server& server);
void measureOneChange(const Server& server);
void measureShapes(const Server& server);
void measureOneDatabase(const Server& server);
void measureLinks(const Server& server);
void measureTimeline(const Server& server);
void measureFiles(const Server& server);
void measureAudit(const Server& server);

/// Throws unless a `scan -o json` of so many clusters names them all healthy, and exactly their leftovers safe.
void checkReport(const QString& reportFile, int clusters);

} // namespace tidewatch::bench
