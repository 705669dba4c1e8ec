#pragma once

#include "app/common/session_flags.h"

namespace tidewatch::plugin {

enum class Exit {
    Ok = 0,
    Findings = 1,
    CouldNotRun = 2,
    Refused = 3,
    Unfinished = 4,
};

enum class Output { Table, Json };

struct Invocation {
    const QCommandLineParser& flags;
    QStringList arguments; ///< after the command's name
    SessionOptions session;
    Output output;
};

struct Command {
    QString name;
    QString syntax; ///< of its arguments; empty if it takes none
    QString summary;
    QString examples;
    QList<QCommandLineOption> options;
    Exit (*run)(const Invocation&);
};

Command scanCommand();
Command fixCommand();
Command auditCommand();
Command recordCommand();
Command journalCommand();

/// Prints the error and its hint.
Exit fail(const Error& error);

} // namespace tidewatch::plugin
