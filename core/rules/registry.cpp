#include "core/domain/rule.h"

namespace tidewatch {

// Each rule is defined in the file of its name, and they run in this order.

// Clusters
void summarizeClusters(const RuleInput& input, PartReport& report);
void findMembersDown(const RuleInput& input, PartReport& report);

// Services
void checkServices(const RuleInput& input, PartReport& report);

// Churn
void findWriteChurn(const RuleInput& input, PartReport& report);

// Expansion
void findStuckExpansions(const RuleInput& input, PartReport& report);
void findLeftoverHelpers(const RuleInput& input, PartReport& report);
void findLeftoverRequests(const RuleInput& input, PartReport& report);

// Claims
void findOrphanedClaims(const RuleInput& input, PartReport& report);
void findReleasedVolumes(const RuleInput& input, PartReport& report);
void findEndangeredVolumes(const RuleInput& input, PartReport& report);
void findStarvedClaims(const RuleInput& input, PartReport& report);

// Health, which names the findings above as its causes
void findUnhealthyClusters(const RuleInput& input, PartReport& report);

const QList<RegisteredRule>& registeredRules()
{
    static const QList<RegisteredRule> rules{
        // Clusters
        {summarizeClusters},
        {findMembersDown},

        // Services
        {checkServices},

        // Churn
        {findWriteChurn, RegisteredRule::Reach::AnyPart},

        // Expansion
        {findStuckExpansions},
        {findLeftoverHelpers},
        {findLeftoverRequests},

        // Claims
        {findOrphanedClaims},
        {findReleasedVolumes},
        {findEndangeredVolumes},
        {findStarvedClaims, RegisteredRule::Reach::Estate},

        // Health
        {findUnhealthyClusters},
    };
    return rules;
}

} // namespace tidewatch
