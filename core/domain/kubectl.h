#pragma once

#include "core/domain/finding.h"

// The commands of the steps that a person carries out.
namespace tidewatch {

/// `kubectl -n NS WORDS...`, quoted for a shell. Leave `ns` empty for a cluster-scoped object.
QString kubectl(const QString& ns, const QStringList& words);
/// The step's command with the flags that pick the cluster, so that it cannot go to the shell's current context.
QString commandOf(const ManualStep& step, const QStringList& connection);

} // namespace tidewatch
