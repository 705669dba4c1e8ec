#include "app/plugin/command.h"
#include "app/plugin/console.h"
#include "core/actions/journal_commands.h"
#include "core/base/text.h"
#include "core/report/report.h"

#include <QHash>
#include <QJsonArray>

namespace tidewatch::plugin {
namespace {

QJsonObject runJson(const JournalRun& run)
{
    QJsonArray steps;
    for (const JournalStep& step : run.steps) {
        steps.append(QJsonObject{{"title", step.title},
                                 {"state", toString(step.state)},
                                 {"time", step.time ? QJsonValue(formatTime(*step.time)) : QJsonValue()},
                                 {"request", step.request},
                                 {"body", step.body},
                                 {"note", step.note}});
    }
    return {{"id", run.id},
            {"time", formatTime(run.started)},
            {"context", run.context},
            {"server", run.server},
            {"action", toString(run.request.action)},
            {"object", toJson(run.request.target)},
            {"title", run.title},
            {"status", run.status()},
            {"message", run.outcome.value_or(Outcome()).message},
            {"steps", steps},
            {"memo", run.memo},
            {"finish", run.isUnfinished() ? boundCommand(run, run.request) : QString()},
            {"undo", run.undo && mayHaveWritten(run) ? boundCommand(run, *run.undo) : QString()}};
}

void printRuns(const QList<JournalRun>& runs)
{
    if (runs.isEmpty()) {
        out().print({"The journal holds no fix yet."});
        return;
    }
    QList<Line> rows;
    for (const JournalRun& run : runs) {
        const Style style = run.outcome && run.outcome->succeeded() ? Style::Green
            : run.running                                           ? Style::Blue
                                                                    : Style::Yellow;
        rows.append({formatTime(run.started),
                     run.context,
                     toString(run.request.action),
                     run.request.target.describe(),
                     {run.status(), style}});
    }
    out().table({"TIME", "CONTEXT", "ACTION", "OBJECT", "STATUS"}, rows);

    QHash<QString, const JournalRun*> latest;
    for (const JournalRun& run : runs) {
        if (takesOver(run))
            latest[requestKey(run, run.request)] = &run;
    }
    for (const JournalRun& run : runs) {
        if (!run.isUnfinished() || latest.value(requestKey(run, run.request)) != &run)
            continue;
        out().print();
        out().paragraph({"Unfinished: ", Style::Yellow}, run.title);
        for (const JournalStep& step : run.steps)
            out().paragraph("    - ", step.title + ": " + toString(step.state));
        out().print({"  To check again and finish it:"});
        out().print({"    ", {boundCommand(run, run.request), Style::Green}});
    }
}

Exit journal(const Invocation& invocation)
{
    Result<JournalContents> contents = readJournal();
    if (!contents)
        return fail(contents.error());
    if (const QString context = invocation.session.connection.context; !context.isEmpty())
        contents->runs.removeIf([&](const JournalRun& run) { return run.context != context; });

    if (invocation.output == Output::Json) {
        QJsonArray runs;
        for (const JournalRun& run : std::as_const(contents->runs))
            runs.append(runJson(run));
        out().json({{"schema", reportSchema}, {"runs", runs}, {"damagedLines", contents->damagedLines}});
        return Exit::Ok;
    }
    printRuns(contents->runs);
    if (contents->damagedLines > 0)
        warn(u"Skipped %1 in %2."_s.arg(counted(contents->damagedLines, u"damaged line"_s), journalPath()));
    return Exit::Ok;
}

} // namespace

Command journalCommand()
{
    return {.name = "journal",
            .summary = "Show the fixes made from this account, and how to finish any that was interrupted.",
            .examples = "  # See what was written, and whether it worked\n"
                        "  kubectl tidewatch journal\n"
                        "  # With every request, for one context\n"
                        "  kubectl tidewatch journal --context prod -o json",
            .run = journal};
}

} // namespace tidewatch::plugin
