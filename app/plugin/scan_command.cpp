#include "app/plugin/command.h"
#include "app/plugin/report_text.h"
#include "app/plugin/scanning.h"

namespace tidewatch::plugin {
namespace {

// One context alone has only the limits of its requests, since nobody else is waiting for it.
constexpr Duration defaultLimitAmongSeveral = 30s;

Result<ScanLimits> scanLimitsFrom(const Invocation& invocation)
{
    const Result<Duration> watchFor = durationFlag(invocation.flags, u"watch-for"_s, 0s);
    if (!watchFor)
        return watchFor.error();
    const Result<Duration> timeout
        = durationFlag(invocation.flags, u"timeout"_s, invocation.contexts.size() > 1 ? defaultLimitAmongSeveral : 0s);
    if (!timeout)
        return timeout.error();
    return ScanLimits{*watchFor, *timeout > 0s ? std::optional(*timeout) : std::nullopt};
}

void printIn(Output output, const Reports& reports)
{
    switch (output) {
    case Output::Json: return out().json(toJson(reports));
    case Output::Markdown: return out().document(toMarkdown(reports));
    case Output::Html: return out().document(toHtml(reports));
    default: return printReports(reports);
    }
}

Exit failAll(const Reports& reports)
{
    for (const Report& report : reports) {
        if (std::optional<Error> error = report.failure) {
            if (reports.size() > 1)
                error = Error{error->kind, report.context, error->message(), error->hint};
            fail(*error);
        }
    }
    return Exit::CouldNotRun;
}

Exit scan(const Invocation& invocation)
{
    const Result<ScanLimits> limits = scanLimitsFrom(invocation);
    if (!limits)
        return fail(limits.error());
    const Result<std::optional<Severity>> failOn = failOnFrom(invocation.flags);
    if (!failOn)
        return fail(failOn.error());

    QList<SessionOptions> contexts = invocation.contexts;
    for (SessionOptions& options : contexts)
        options.depth = invocation.flags.isSet("deep") || options.prometheus ? Depth::Everything : Depth::Plain;
    const Reports reports = scanContexts(contexts, *limits);
    if (std::ranges::all_of(reports, [](const Report& report) { return report.failure.has_value(); }))
        return failAll(reports);
    printIn(invocation.output, reports);

    const auto fails = [&failOn](const Report& report) { return failsGate(report, *failOn); };
    return std::ranges::any_of(reports, fails) ? Exit::Findings : Exit::Ok;
}

} // namespace

Command scanCommand()
{
    return {.name = "scan",
            .summary = "List the databases and their health, and say what is wrong and how to fix it.",
            .examples = "  # Look at every namespace\n"
                        "  kubectl tidewatch scan -A\n"
                        "  # Watch long enough to catch a Service that is rewritten every 30 seconds\n"
                        "  kubectl tidewatch scan -n shop --watch-for 90s\n"
                        "  # Write one page about two clusters\n"
                        "  kubectl tidewatch scan -A --context prod-eu --context prod-us -o html > report.html\n"
                        "  # For cron: send no write, and exit with 1 on a warning or worse\n"
                        "  kubectl tidewatch scan -A --read-only --fail-on warning -o json",
            .options
            = {{"watch-for", "Watch for this long before reporting. Churn shows only while watching.", "DURATION"},
               {"deep", "Also ask the kubelets, the databases themselves and Prometheus. --prometheus implies it."},
               failOnFlag(),
               {"timeout",
                "Give up on a context that has not been read by then; 0 for no limit. The default is 30s with several "
                "contexts, else 0.",
                "DURATION"}},
            .run = scan,
            .choices = {{"fail-on", {"info", "warning", "critical"}}},
            .outputs = {Output::Table, Output::Json, Output::Markdown, Output::Html},
            .takesSeveralContexts = true};
}

} // namespace tidewatch::plugin
