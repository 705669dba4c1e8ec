#include "app/plugin/command.h"
#include "app/plugin/report_text.h"
#include "app/plugin/waiting.h"

namespace tidewatch::plugin {
namespace {

// A probe only backs a finding, so a slow webhook may not hold the report up for long.
constexpr Duration longestProbeWait = 15s;

Exit scan(const Invocation& invocation)
{
    const Result<Duration> watchFor = durationFlag(invocation.flags, u"watch-for"_s, 0s);
    if (!watchFor)
        return fail(watchFor.error());
    const std::optional<Severity> failOn = parseSeverity(invocation.flags.value("fail-on"));
    if (invocation.flags.isSet("fail-on") && !failOn)
        return fail(usageError(
            u"--fail-on takes info, warning or critical, not \"%1\"."_s.arg(invocation.flags.value("fail-on"))));

    SessionOptions options = invocation.session;
    options.watch = *watchFor > 0s;
    const Session session(options);
    if (const Result<> loaded = waitUntilLoaded(session); !loaded)
        return fail(loaded.error());
    if (options.watch && !options.readsFiles())
        waitFor(
            session, [](const State&) { return false; }, *watchFor);
    waitFor(
        session, [](const State& state) { return state.unansweredProbes == 0; }, longestProbeWait);

    const Report report = reportOf(session.state());
    if (invocation.output == Output::Json)
        out().json(toJson(report));
    else
        printReport(report, session);

    const bool tooSevere = failOn && !report.findings.isEmpty() && report.findings.first().severity >= *failOn;
    return tooSevere || (failOn && !report.gaps.isEmpty()) ? Exit::Findings : Exit::Ok;
}

} // namespace

Command scanCommand()
{
    return {
        .name = "scan",
        .summary = "List the databases and their health, and say what is wrong and how to fix it.",
        .examples = "  # Look at every namespace\n"
                    "  kubectl tidewatch scan -A\n"
                    "  # Watch long enough to catch a Service that is rewritten every 30 seconds\n"
                    "  kubectl tidewatch scan -n shop --watch-for 90s\n"
                    "  # For cron: send no write, and exit with 1 on a warning or worse\n"
                    "  kubectl tidewatch scan -A --read-only --fail-on warning -o json",
        .options
        = {{"watch-for", "Watch for this long before reporting. Churn shows only while watching.", "DURATION"},
           {"fail-on",
            "Exit with 1 on a finding of this severity or worse (info, warning or critical), or an incomplete scan.",
            "SEVERITY"}},
        .run = scan};
}

} // namespace tidewatch::plugin
