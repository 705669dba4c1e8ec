#pragma once

#include "app/common/session_flags.h"

#include <QMap>

namespace tidewatch::plugin {

enum class Exit {
    Ok = 0,
    Findings = 1,
    CouldNotRun = 2,
    Refused = 3,
    Unfinished = 4,
};

enum class Output { Table, Json, Markdown, Html, Csv, Patch };

struct Invocation {
    const QCommandLineParser& flags;
    QStringList arguments; ///< after the command's name
    SessionOptions session;
    Output output;
    QList<SessionOptions> contexts; ///< `session`, once for each context
};

struct Command {
    QString name;
    QString syntax; ///< of its arguments; empty if it takes none
    QString summary;
    QString examples;
    QList<QCommandLineOption> options;
    Exit (*run)(const Invocation&);
    QMap<QString, QStringList> choices; ///< to complete the values of its options with
    QList<Output> outputs{Output::Table, Output::Json};
    bool takesSeveralContexts = false;
};

Command scanCommand();
Command explainCommand();
Command drainCheckCommand();
Command storageCommand();
Command timelineCommand();
Command fixCommand();
Command auditCommand();
Command recordCommand();
Command journalCommand();

/// Prints the error and its hint.
Exit fail(const Error& error);

} // namespace tidewatch::plugin
