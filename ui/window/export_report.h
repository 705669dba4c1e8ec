#pragma once

#include "core/base/result.h"

#include <functional>

class QWidget;

namespace tidewatch {

class Fleet;

/// Asks for a file, and saves there what the open contexts show now. The name's ending picks HTML, Markdown or JSON,
/// or else the chosen type does.
void exportReport(const Fleet& fleet, QWidget* parent, const std::function<void(const Error&)>& failed);

} // namespace tidewatch
