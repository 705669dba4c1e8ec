#pragma once

#include "core/session.h"

#include <QCommandLineParser>

namespace tidewatch {

/// The flags that both programs take: which cluster, which namespaces, and how the rules are set.
void addSessionFlags(QCommandLineParser& parser);
Result<SessionOptions> sessionOptionsFrom(const QCommandLineParser& parser);

Error usageError(const QString& detail);
/// `otherwise` if the flag was not given.
Result<Duration> durationFlag(const QCommandLineParser& parser, const QString& name, Duration otherwise);

} // namespace tidewatch
