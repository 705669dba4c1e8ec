#include "core/domain/plan.h"

namespace tidewatch {

// Each planner is defined in the file of its action's name.

// Services
namespace services {
Result<Plan> planDeclareInCluster(const PlanInput& input);
Result<Plan> planUnmanageService(const PlanInput& input);
Result<Plan> planRestoreFields(const PlanInput& input);
Result<Plan> planManageService(const PlanInput& input);
} // namespace services

// Expansion
Result<Plan> planMountOnce(const PlanInput& input);
Result<Plan> planRemoveHelper(const PlanInput& input);
Result<Plan> planRestartPod(const PlanInput& input);
Result<Plan> planRollingRestart(const PlanInput& input);
Result<Plan> planSetSize(const PlanInput& input);
Result<Plan> planWithdrawRestart(const PlanInput& input);

// Claims
Result<Plan> planDeleteClaim(const PlanInput& input);
Result<Plan> planRestoreClaim(const PlanInput& input);
Result<Plan> planReleaseVolume(const PlanInput& input);
Result<Plan> planEnableReclaim(const PlanInput& input);

const RegisteredAction* findAction(Action action)
{
    static const QList<RegisteredAction> actions{
        // Services
        {Action::DeclareInCluster, services::planDeclareInCluster, true},
        {Action::UnmanageService, services::planUnmanageService, true},
        {Action::RestoreFields, services::planRestoreFields, true},
        {Action::ManageService, services::planManageService},

        // Expansion
        {Action::MountOnce, planMountOnce, true},
        {Action::RemoveHelper, planRemoveHelper},
        {Action::RestartPod, planRestartPod},
        {Action::RollingRestart, planRollingRestart},
        {Action::SetSize, planSetSize, true},
        {Action::WithdrawRestart, planWithdrawRestart, true},

        // Claims
        {Action::DeleteClaim, planDeleteClaim},
        {Action::RestoreClaim, planRestoreClaim, true},
        {Action::ReleaseVolume, planReleaseVolume},
        {Action::EnableReclaim, planEnableReclaim},
    };
    const auto found = std::ranges::find(actions, action, &RegisteredAction::action);
    return found == actions.end() ? nullptr : &*found;
}

} // namespace tidewatch
