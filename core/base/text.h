#pragma once

#include "core/base/literals.h"

#include <QStringList>

namespace tidewatch {

/// "1 claim", "3 claims". Give `plural` where it is not the noun plus s.
QString counted(qint64 count, const QString& noun, const QString& plural = {});
/// "a", "a and b", "a, b and c", or "a, b, c and 4 more" past `most`.
QString listed(const QStringList& items, qsizetype most = 5);
/// The text with its first letter in upper case.
QString capitalized(QString text);
/// Spells out control and direction characters, so that text from a cluster cannot drive a terminal.
QString printable(const QString& text);
/// The same, except that line breaks stay.
QString printableLines(const QString& text);
/// One shell word, quoted only where it has to be.
QString shellQuoted(const QString& word);

} // namespace tidewatch
