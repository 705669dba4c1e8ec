#pragma once

#include "tests/claims/estates.h"

namespace tidewatch::testing {

/// One change to scaledInEstate(), and what orphaned-claim then says of one claim.
struct ClaimCase {
    const char* title;
    const char* verdict;
    const char* fact; ///< found in the evidence
    EstateEdit edit;
    const char* claim = retiredClaim;
};

QList<ClaimCase> tidbClaimCases();
QList<ClaimCase> kubernetesClaimCases();
QList<ClaimCase> otherOperatorClaimCases();

} // namespace tidewatch::testing
