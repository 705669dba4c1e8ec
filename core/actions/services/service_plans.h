#pragma once

#include "core/domain/plan.h"
#include "core/rules/services/verdicts.h"

namespace tidewatch::services {

/// The request's Service. Refuses any other kind of object, and one that is gone or going.
Result<Inspection> inspectTarget(const PlanInput& input);

/// For fields that are about to get their declared values.
void warnOfLostBalancer(Plan& plan, const FieldDiffs& rows);

} // namespace tidewatch::services
