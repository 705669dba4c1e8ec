#pragma once

#include "ui/window/main_window.h"

namespace tidewatch::testing {

/// The Journal, and a page that has a made-up finding for each Service: for tests of the window's frame that should
/// depend on no rule. A Service's annotation `note` is its finding's summary, evidence and advice.
QList<PageKind> stubPages();

} // namespace tidewatch::testing
