#pragma once

#include "core/rules/expansion/expansion.h"

namespace tidewatch::expansion {

/// All that can be told without looking at the other claims of its owner.
Diagnosis diagnoseAlone(const Snapshot& snapshot, const Claim& claim);

} // namespace tidewatch::expansion
