#pragma once

#include "app/plugin/command.h"
#include "core/session/session.h"

namespace tidewatch::plugin {

/// `fix -o patch`. The session must be read-only, so that not even a dry run leaves.
Exit printPatch(Session& session, const ActionRequest& request);

} // namespace tidewatch::plugin
