#pragma once

#include "core/kube/reflector.h"

namespace tidewatch::kube {

/// Reads one consistent list into `sink`, with listStarted() and listItem(), and starts over if a page expires. `done`
/// gets the list's version, and may destroy the call.
[[nodiscard]] CallPtr listInPages(Client& client, Request list, CollectionSink& sink,
                                  std::function<void(const Result<QString>&)> done);

bool isNamedObject(const JsonView& object);

} // namespace tidewatch::kube
