#pragma once

#include "core/domain/gate.h"

namespace tidewatch::health {

/// For a store that PD is to empty. `scaleIn.began` is when it was asked to.
Gate drainGate(const Underway& scaleIn, const MemberSummary& store);

} // namespace tidewatch::health
