#pragma once

#include "tests/sandbox/backends/pd_state.h"

// Blocking calls to a server in the private network, from any thread. They throw if nothing comes back.
namespace tidewatch::sandbox {

HttpAnswer sendToLoopback(const QByteArray& verb, const QString& url, const QByteArray& body = {});
/// Sends the messages as one gRPC call, and returns the first message of its answer. Empty if it has none.
QByteArray callGrpc(const QString& url, const QList<QByteArray>& messages);

} // namespace tidewatch::sandbox
