#include "core/actions/plan.h"

namespace tidewatch {

// Each planner is defined in the file of its action's name.

// Services

// Expansion

// Claims

const RegisteredAction* findAction(Action action)
{
    static const QList<RegisteredAction> actions{
        // Services

        // Expansion

        // Claims
    };
    const auto found = std::ranges::find(actions, action, &RegisteredAction::action);
    return found == actions.end() ? nullptr : &*found;
}

} // namespace tidewatch
