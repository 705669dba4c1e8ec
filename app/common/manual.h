#pragma once

#include <QCommandLineOption>
#include <QMap>

namespace tidewatch {

/// How a program, or one of its commands, is called.
struct Usage {
    QString name;
    QString syntax; ///< of its arguments; empty if it takes none
    QString summary;
    QString examples;
    QList<QCommandLineOption> options;
    QMap<QString, QStringList> choices; ///< the values that an option takes, by its long name
};

/// The one description of a program. Its parser, help, man page and completions all come from it.
struct Manual {
    QString title; ///< a few words for the man page's first line
    Usage program; ///< with the options that every command takes
    QList<Usage> commands;
    QMap<int, QString> exitCodes;
};

/// What may stand for the last of `words`, in the form that kubectl asks of a plugin: "candidate<tab>description"
/// lines, then ":0" if file names may too, else ":4".
QString completionsOf(const Manual& manual, QStringList words);

/// Prints the man page for `PROGRAM __man-page`, or the completions for `PROGRAM __complete WORD...`.
/// False if the command line is neither.
bool printedFromManual(const Manual& manual, const QStringList& commandLine);

} // namespace tidewatch
