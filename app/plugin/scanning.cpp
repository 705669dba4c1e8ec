#include "app/plugin/scanning.h"

#include "app/plugin/waiting.h"

#include <QThread>

namespace tidewatch::plugin {
namespace {

// A probe only backs a finding, so a slow webhook may not hold the report up for long.
constexpr Duration longestProbeWait = 15s;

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
        Report unread = reportOf(session);
        unread.failure = loaded.error();
        return unread;
    }
    if (options.watch && !options.readsFiles())
        waitFor(
            session, [](const State&) { return false; }, limits.watchFor);
    waitFor(
        session, [](const State& state) { return state.unansweredProbes == 0; }, longestProbeWait);
    if (!options.connection.besideOthers)
        keepUntilExit(session.state());
    return reportOf(session);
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

    Reports reports(contexts.size());
    std::vector<std::unique_ptr<QThread>> threads;
    for (qsizetype index = 0; index < contexts.size(); ++index) {
        threads.emplace_back(QThread::create([&limits, options = contexts[index], report = &reports[index]] {
            *report = scanBesideOthers(options, limits);
        }));
        threads.back()->start();
    }
    for (const auto& thread : threads)
        thread->wait();
    return reports;
}

} // namespace tidewatch::plugin
