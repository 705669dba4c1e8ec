#pragma once

#include "core/domain/runbook.h"

namespace tidewatch {

/// One line of a log, in text or in JSON.
struct LogLine {
    enum class Level { Routine, None, Error, Fatal };

    Level level = Level::None;
    QString text; ///< without a stack trace, and for JSON without its syntax
    QString gist; ///< nor with its time, level and place in the code, so that it is the same at each crash
};

/// What the end of a log says of why its program ended, or does not start.
struct LastWords {
    std::optional<LogLine> fatal; ///< else its last error, else its last line
    std::optional<KnownMessage> known;
    std::optional<LogLine> knownIn; ///< the line with the known message, if that is another
};
/// Messages that mean the same from any program are known too.
LastWords lastWordsIn(const QStringList& lines, const QList<KnownMessage>& messages);

/// In quotes, with its secrets masked, on one line and cut to about `longest` characters.
QString quotation(const QString& text, qsizetype longest = 500);

} // namespace tidewatch
