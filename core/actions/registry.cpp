#include "core/domain/operator.h"
#include "core/domain/plan.h"

namespace tidewatch {

// Each planner is defined in the file of its action's name.

// Services
namespace services {
Result<Plan> planRestoreFields(const PlanInput& input);
}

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

// Clusters
Result<Plan> planRestoreReplicas(const PlanInput& input);

std::optional<RegisteredAction> findAction(const Snapshot& snapshot, Action action)
{
    QList<RegisteredAction> actions{
        // Services
        {Action::RestoreFields, services::planRestoreFields, true},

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

        // Clusters
        {Action::RestoreReplicas, planRestoreReplicas, true},
    };
    for (const Operator* candidate : snapshot.catalogue().operators())
        actions += candidate->actions();
    const auto found = std::ranges::find(actions, action, &RegisteredAction::action);
    return found == actions.end() ? std::nullopt : std::optional(*found);
}

} // namespace tidewatch
