#include "app/plugin/scanning.h"

#include "app/plugin/waiting.h"

#include <QtConcurrentRun>

namespace tidewatch::plugin {
namespace {

// Freeing a large estate would take a tenth of the scan's CPU time, just before the program ends.
void keepUntilExit(const State& state)
{
    static auto* const kept = new State;
    *kept = state;
}

Report scanContext(SessionOptions options, const ScanLimits& limits)
{
    options.watch = limits.watchFor > 0s;
    const Session session(options);
    if (const Result<> loaded = waitUntilLoaded(session, limits.firstLists); !loaded) {
        Report unread = reportOf(session.state());
        unread.failure = loaded.error();
        return unread;
    }
    if (options.watch && !options.readsFiles())
        waitFor(
            session, [](const State&) { return false; }, limits.watchFor);
    waitForAnswers(session);
    if (!options.connection.besideOthers)
        keepUntilExit(session.state());
    return reportOf(session.state());
}

bool terminalMayHelp(const Report& report, const SessionOptions& options)
{
    if (!report.failure
        || (report.failure->kind != Error::Kind::Credentials && report.failure->kind != Error::Kind::Config))
        return false;
    const Result<kube::Endpoint> endpoint = kube::resolveEndpoint(options.connection);
    return endpoint && endpoint->loginTakesTerminal;
}

// Most login plugins would take the terminal and never use it. Were they all to queue for it, one that waits for a
// person would hold up the rest, so each first runs without.
Report scanBesideOthers(SessionOptions options, const ScanLimits& limits)
{
    options.connection.besideOthers = true;
    SessionOptions unattended = options;
    unattended.connection.interactive = false;
    Report report = scanContext(unattended, limits);
    if (terminalMayHelp(report, options))
        report = scanContext(options, {.watchFor = limits.watchFor});
    return report;
}

} // namespace

Reports scanContexts(const QList<SessionOptions>& contexts, const ScanLimits& limits)
{
    if (contexts.size() == 1)
        return {scanContext(contexts.first(), limits)};

    // They mostly wait, so none queues behind another.
    QThreadPool threads;
    threads.setMaxThreadCount(int(contexts.size()));
    const auto scan = [&limits](const SessionOptions& options) { return scanBesideOthers(options, limits); };
    QList<QFuture<Report>> scans;
    for (const SessionOptions& options : contexts)
        scans.append(QtConcurrent::run(&threads, scan, options));
    Reports reports;
    for (const QFuture<Report>& running : std::as_const(scans))
        reports.append(running.result());
    return reports;
}

} // namespace tidewatch::plugin
