#pragma once

#include "core/domain/plan.h"
#include "core/rules/expansion/expansion.h"

namespace tidewatch::expansion {

/// The claim that an action was asked for. Its pointers live as long as the input.
struct Target {
    Family family;
    Diagnosis diagnosis;
    QList<Kind> reads; ///< what says who owns the claim and who uses it

    const Claim& claim() const { return *diagnosis.claim; }
};
/// Refuses unless it is a bound claim, and all of `reads` is known.
Result<Target> findTarget(const PlanInput& input);

/// The refusal of an action that is only for `needed`, with what does apply instead.
Error wrongVerdict(const PlanInput& input, const Target& target, Verdict needed);
/// Refuses if one of the kinds cannot be read.
Result<> requireKnown(const Snapshot& snapshot, const QList<Kind>& kinds, const QString& ns);
/// The plan for a claim that has all the capacity that anyone asks for.
Plan alreadyGrown(const Target& target);

/// Done when the claim, still the same one, has this capacity.
Progress capacityReached(const Snapshot& mirror, const ObjectRef& claim, Quantity size);

} // namespace tidewatch::expansion
