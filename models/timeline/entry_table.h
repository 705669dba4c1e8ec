#pragma once

#include "core/timeline/entry.h"
#include "models/keyed_model.h"

namespace tidewatch {

Tone toneOf(const timeline::Entry& entry);
/// "Change", "Finding ended"
QString titleOf(const timeline::Entry& entry);
/// The same for as long as the entry is, also while a gap or a count grows.
QString rowKeyOf(const timeline::Entry& entry);

/// The newest first.
TableSpec<timeline::Entry> entryTable();

} // namespace tidewatch
