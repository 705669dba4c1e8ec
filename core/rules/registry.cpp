#include "core/rules/rule.h"

namespace tidewatch {

// Each rule is defined in the file of its name, and they run in this order.

// Clusters
void summarizeClusters(const RuleInput& input, PartReport& report);

// Services

// Expansion
void findStuckExpansions(const RuleInput& input, PartReport& report);
void findLeftoverHelpers(const RuleInput& input, PartReport& report);

// Claims

const QList<RegisteredRule>& registeredRules()
{
    static const QList<RegisteredRule> rules{
        // Clusters
        {summarizeClusters},

        // Services

        // Expansion
        {findStuckExpansions},
        {findLeftoverHelpers},

        // Claims
    };
    return rules;
}

} // namespace tidewatch
