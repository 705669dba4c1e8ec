#pragma once

#include "core/session/session.h"

#include <QCommandLineParser>

namespace tidewatch {

/// The flags that both programs take: which cluster, which namespaces, and how the rules are set.
QList<QCommandLineOption> sessionFlags();
Result<SessionOptions> sessionOptionsFrom(const QCommandLineParser& parser);
/// Each different --context, in order. With several, it refuses the flags that are about one server or identity.
Result<QStringList> contextsFrom(const QCommandLineParser& parser);

/// Switches the log on if the arguments ask for it, and returns the others. As kubectl's -v does, the flag may carry a
/// level, of which only 0 differs from the rest.
QStringList takingVerbosity(const QStringList& arguments);

Error usageError(const QString& detail);
/// `otherwise` if the flag was not given.
Result<Duration> durationFlag(const QCommandLineParser& parser, const QString& name, Duration otherwise);

} // namespace tidewatch
