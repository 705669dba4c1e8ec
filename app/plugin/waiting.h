#pragma once

#include "core/session/session.h"

namespace tidewatch::plugin {

/// Runs the event loop until the session's state satisfies `reached`, or for at most `limit`.
void waitFor(const Session& session, std::optional<Duration> limit, const std::function<bool(const State&)>& reached);
/// Waits until each question has had an answer or a failure. Answers only add to a result, so it gives up after a
/// while.
void waitForAnswers(const Session& session);
/// Waits for the first lists, for at most `limit`, passing on what a login plugin prints.
Result<> waitUntilLoaded(const Session& session, std::optional<Duration> limit = {});

} // namespace tidewatch::plugin
