#pragma once

#include "core/session/session.h"

namespace tidewatch::plugin {

/// Where the user has named no namespace, asks the server which ones the object concerns, so that only those are read.
/// A node or a volume is not bound to the context's namespace.
Result<SessionOptions> narrowedTo(const ObjectRef& named, SessionOptions options);

} // namespace tidewatch::plugin
