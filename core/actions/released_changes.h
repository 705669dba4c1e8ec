#pragma once

#include "core/domain/plan.h"

namespace tidewatch {

/// Adds what an operator goes on to do once the plan's targets no longer hold it up. Refuses where that cannot be
/// told, or would destroy a claim that is held.
Result<> addReleasedChanges(Plan& plan, const PlanInput& input);

/// Whether the operator goes on to destroy data.
bool releasesDestruction(const ActionRequest& request, const Snapshot& snapshot);

} // namespace tidewatch
