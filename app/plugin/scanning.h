#pragma once

#include "core/report/report.h"
#include "core/session/session.h"

#include <QCommandLineParser>

namespace tidewatch::plugin {

struct ScanLimits {
    Duration watchFor{};
    std::optional<Duration> firstLists; ///< how long a context may take to deliver them
};

/// Reads each context on a thread of its own. One that cannot be read gives a report with a failure.
Reports scanContexts(const QList<SessionOptions>& contexts, const ScanLimits& limits);

QCommandLineOption failOnFlag();
Result<std::optional<Severity>> failOnFrom(const QCommandLineParser& flags);
bool failsGate(const Report& report, std::optional<Severity> failOn);

/// Also one that is gone, as long as a finding speaks of it.
Result<ObjectRef> resolveNode(const QString& name, const State& state);

} // namespace tidewatch::plugin
