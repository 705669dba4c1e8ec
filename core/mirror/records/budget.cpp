#include "core/mirror/records/budget.h"

#include "core/mirror/records/placement.h"

namespace tidewatch {

bool DisruptionBudget::covers(const Object& pod) const
{
    return selector && meetsAll(*selector, pod.labels);
}

KindInfo DisruptionBudget::describe()
{
    // The server takes from its status at each eviction and the controller gives back, which is no fight.
    return {.recorded = u"spec.selector spec.unhealthyPodEvictionPolicy"_s, .hasHistory = false};
}

std::shared_ptr<Object> DisruptionBudget::decode(const JsonView& json)
{
    const JsonView status = json["status"];
    auto budget = std::make_shared<DisruptionBudget>();
    if (const JsonView selector = json["spec"]["selector"])
        budget->selector = decodeSelector(selector);
    budget->allowed = status["disruptionsAllowed"].count();
    budget->isMet = status["currentHealthy"].count() >= status["desiredHealthy"].count();
    budget->freesUnready = json["spec"]["unhealthyPodEvictionPolicy"].utf8() == "AlwaysAllow";
    return budget;
}

} // namespace tidewatch
