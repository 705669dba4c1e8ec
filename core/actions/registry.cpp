#include "core/actions/plan.h"

namespace tidewatch {

// Each planner is defined in the file of its action's name.

// Services

// Expansion
Result<Plan> planMountOnce(const PlanInput& input);
Result<Plan> planRemoveHelper(const PlanInput& input);
Result<Plan> planRestartPod(const PlanInput& input);
Result<Plan> planRollingRestart(const PlanInput& input);
Result<Plan> planSetSize(const PlanInput& input);

// Claims

const RegisteredAction* findAction(Action action)
{
    static const QList<RegisteredAction> actions{
        // Services

        // Expansion
        {Action::MountOnce, planMountOnce, true}, {Action::RemoveHelper, planRemoveHelper},
        {Action::RestartPod, planRestartPod},     {Action::RollingRestart, planRollingRestart},
        {Action::SetSize, planSetSize, true},

        // Claims
    };
    const auto found = std::ranges::find(actions, action, &RegisteredAction::action);
    return found == actions.end() ? nullptr : &*found;
}

} // namespace tidewatch
