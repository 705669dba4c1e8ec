#pragma once

#include "core/domain/state.h"

#include <functional>

class QWidget;

namespace tidewatch {

class Fleet;
using ExportFailed = std::function<void(const Error&)>;

/// Asks for a file, and saves there what the open contexts show now. The name's ending picks HTML, Markdown or JSON,
/// or else the chosen type does.
void exportReport(const Fleet& fleet, QWidget* parent, const ExportFailed& failed);
/// The same for one database, with its last day from the timeline: a hand-over or a post-mortem.
void exportDatabase(const State& state, const ObjectRef& database, QWidget* parent, const ExportFailed& failed);

} // namespace tidewatch
