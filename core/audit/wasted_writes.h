#pragma once

#include "core/audit/ledger.h"
#include "core/domain/finding.h"

namespace tidewatch::audit {

/// One user's writes on one object that achieved nothing, each list in the order of time.
struct Waste {
    std::vector<const Entry*> empty, unchanged, rejected;
};

/// The rule `wasted-writes`. Where several verdicts reach their threshold, the most frequent names the finding,
/// and all add to its count.
std::optional<Finding> findWastedWrites(const Ledger& ledger, const Waste& waste, qint64 writesOfUser);

} // namespace tidewatch::audit
