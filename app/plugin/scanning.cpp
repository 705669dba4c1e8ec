#include "app/plugin/scanning.h"

#include "app/common/session_flags.h"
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

QStringList flagsToRead(const FileOptions& files, Time moment)
{
    QStringList flags;
    for (const QString& path : files.paths)
        flags << u"--from"_s << path;
    if (files.wholeDump)
        flags << u"--whole-dump"_s;
    if (!std::holds_alternative<std::monostate>(files.at))
        flags << u"--at"_s << formatTime(moment);
    return flags;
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
        waitFor(session, limits.watchFor, [](const State&) { return false; });
    waitForAnswers(session);
    if (!options.connection.besideOthers)
        keepUntilExit(session.state());
    Report report = reportOf(session.state());
    report.readFlags = options.readsFiles() ? flagsToRead(options.from, report.time) : report.connectionFlags;
    return report;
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

QCommandLineOption failOnFlag()
{
    return {"fail-on",
            "Exit with 1 on a finding of this severity or worse (info, warning or critical), or an incomplete scan.",
            "SEVERITY"};
}

Result<std::optional<Severity>> failOnFrom(const QCommandLineParser& flags)
{
    const std::optional<Severity> failOn = parseSeverity(flags.value("fail-on"));
    if (flags.isSet("fail-on") && !failOn)
        return usageError(u"--fail-on takes info, warning or critical, not \"%1\"."_s.arg(flags.value("fail-on")));
    return failOn;
}

bool failsGate(const Report& report, std::optional<Severity> failOn)
{
    return failOn
        && (!report.isComplete() || (!report.findings.isEmpty() && report.findings.first().severity >= *failOn));
}

Result<ObjectRef> resolveNode(const QString& name, const State& state)
{
    const ObjectRef named{.kind = u"Node"_s, .name = name};
    if (const ObjectPtr node = state.snapshot.find(named))
        return node->ref();
    if (const QList<Gap> gaps = state.snapshot.gaps({Kind::Node}, {}); !gaps.isEmpty())
        return Error{Error::Kind::Forbidden, "looking for Node " + name, gaps.first().describe()};
    if (const auto part = state.parts.value({});
        part && std::ranges::count(part->findings, named, &Finding::object) > 0)
        return named;
    return Error{.kind = Error::Kind::NotFound, .detail = u"There is no Node %1."_s.arg(name)};
}

} // namespace tidewatch::plugin
