#pragma once

#include "models/claims/claims_model.h"
#include "ui/kit/fix_options.h"

namespace tidewatch {

/// The choices that lead to a plan, in their order: which claims, what becomes of the data, a snapshot, the risk.
/// `companions` are the safe claims that may join the row's; each gets a box named "choose:<claim>".
QList<FixOption> cleanupOptions(const ClaimRow& row, const Offer& offer, const QList<ClaimRow>& companions,
                                const Snapshot& snapshot);

} // namespace tidewatch
