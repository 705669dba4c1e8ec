#pragma once

#include "core/report/story.h"

// What the table and the Markdown of a story say in the same words.
namespace tidewatch::report {

struct TextTable {
    QStringList header;
    QList<QStringList> rows;
};

/// One sentence: the first cause, or that nothing was found.
QString verdictOf(const Story& story);
TextTable memberTableOf(const Story& story);
/// The latest events, oldest first.
TextTable eventTableOf(const Story& story);
/// "Log of db-1, container mysql, before its last restart"
QString titleOfLog(const LogOf& log);
/// Enough of a log's end for a person to read.
QStringList endOfLog(const Story::Log& log);

} // namespace tidewatch::report
