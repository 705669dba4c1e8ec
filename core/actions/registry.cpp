#include "core/domain/operator.h"
#include "core/domain/plan.h"

namespace tidewatch {

// Each planner is defined in the file of its action's name.

namespace services {
Result<Plan> planRestoreFields(const PlanInput& input);
}

Result<Plan> planMountOnce(const PlanInput& input);
Result<Plan> planRemoveHelper(const PlanInput& input);
Result<Plan> planRestartPod(const PlanInput& input);
Result<Plan> planRollingRestart(const PlanInput& input);
Result<Plan> planSetSize(const PlanInput& input);
Result<Plan> planWithdrawRestart(const PlanInput& input);

Result<Plan> planDeleteClaim(const PlanInput& input);
Result<Plan> planRestoreClaim(const PlanInput& input);
Result<Plan> planReleaseVolume(const PlanInput& input);

Result<Plan> planRestoreReplicas(const PlanInput& input);

std::optional<RegisteredAction> findAction(const Snapshot& snapshot, Action action)
{
    using enum RegisteredAction::Trait;
    QList<RegisteredAction> actions{
        {Action::RestoreFields, services::planRestoreFields, Harmless},

        {Action::MountOnce, planMountOnce, Harmless},
        {Action::RemoveHelper, planRemoveHelper},
        {Action::RestartPod, planRestartPod, AsksDatabase},
        {Action::RollingRestart, planRollingRestart, AsksDatabase},
        {Action::SetSize, planSetSize, Harmless | NeedsOwner},
        {Action::WithdrawRestart, planWithdrawRestart, Harmless},

        {Action::DeleteClaim, planDeleteClaim, AsksDatabase | EndsClaims | NeedsOwner},
        {Action::RestoreClaim, planRestoreClaim, Harmless},
        {Action::ReleaseVolume, planReleaseVolume, AsksDatabase | NeedsOwner},

        {Action::RestoreReplicas, planRestoreReplicas, Harmless | OfDatabase | AsksDatabase},
    };
    for (const Operator* candidate : snapshot.catalogue().operators())
        actions += candidate->actions();
    const auto found = std::ranges::find(actions, action, &RegisteredAction::action);
    return found == actions.end() ? std::nullopt : std::optional(*found);
}

bool hasTrait(const Snapshot& snapshot, Action action, RegisteredAction::Trait trait)
{
    const std::optional<RegisteredAction> registered = findAction(snapshot, action);
    return registered && (registered->traits & trait) != 0;
}

} // namespace tidewatch
