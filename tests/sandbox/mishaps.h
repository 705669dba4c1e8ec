#pragma once

#include "tests/fixtures/mishaps.h"
#include "tests/sandbox/sandbox.h"

// Bad things that a scene or a test can make happen. Failures throw.
namespace tidewatch::sandbox {

/// Puts the pod's first container in a crash loop, with its event and its last log. Deleting the pod ends it.
void crashContainer(Sandbox& sandbox, const QString& ns, const QString& pod, const fixtures::Crash& crash = {},
                    const QByteArray& lastLog = {});
/// Silences the node's kubelet, and marks the node and its pods as the node controller does. It evicts nothing.
void loseNode(Sandbox& sandbox, const QString& name);

} // namespace tidewatch::sandbox
