#pragma once

#include "tests/sandbox/backends/backends.h"

// What each backend makes of the objects on the server. Failures throw.
namespace tidewatch::sandbox {

HttpAnswer answerAsKubelet(Backends& backends, const Manifest& node, const QUrl& url);
HttpAnswer answerAsPrometheus(Backends& backends, const Manifest& server, const QUrl& url);
/// What the PD in that pod knows, going by the status that its operator has written.
PdState stateOfPd(Backends& backends, const Manifest& pod);

/// Bound, and on a volume whose use a kubelet can tell.
bool hasFileSystem(const Manifest& claim);

} // namespace tidewatch::sandbox
