#pragma once

#include "core/session/session.h"

#include <variant>

namespace tidewatch::plugin {

/// Completes a request that names no action, or whose target is a database and so stands for one of its objects.
/// Where there is not exactly one fix that it can mean, it prints the choices and gives the command's outcome.
std::variant<ActionRequest, Outcome> chooseFix(ActionRequest request, std::optional<Action> action,
                                               const Session& session);

} // namespace tidewatch::plugin
