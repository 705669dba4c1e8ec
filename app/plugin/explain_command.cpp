#include "app/plugin/command.h"
#include "app/plugin/fix_target.h"
#include "app/plugin/report_text.h"
#include "app/plugin/scanning.h"
#include "app/plugin/waiting.h"
#include "core/report/story.h"
#include "core/report/timeline_report.h"

#include <algorithm>

namespace tidewatch::plugin {
namespace {

struct Explained {
    Story story;
    State state;
};

Result<Explained> askForStory(const ObjectRef& named, SessionOptions options)
{
    options.watch = false;
    Session session(options);
    if (const Result<> loaded = waitUntilLoaded(session); !loaded)
        return loaded.error();
    const Result<ObjectRef> subject = named.kind == "Node"_L1 ? resolveNode(named.name, session.state())
                                                              : resolveTarget(named, session.state(), {});
    if (!subject)
        return subject.error();

    QObject viewer;
    session.lookAt(&viewer, {*subject});
    // An answer can give a finding that calls for another log.
    for (int round = 0; round < 2; ++round) {
        session.ask(&viewer, storyOf(session.state(), *subject).questions());
        waitForAnswers(session);
    }
    return Explained{storyOf(session.state(), *subject), session.state()};
}

Result<Explained> readStory(const ObjectRef& named, const SessionOptions& given)
{
    const Result<SessionOptions> narrowed = narrowedTo(named, given);
    if (!narrowed)
        return narrowed.error();
    Result<Explained> explained = askForStory(named, *narrowed);
    // What holds the disk that a claim waits for may be in any namespace.
    if (explained && narrowed->namespaces != given.namespaces
        && std::ranges::count(explained->story.report.findings, Rule::StarvedClaim, &Finding::rule) > 0)
        return askForStory(named, given);
    return explained;
}

Exit explain(const Invocation& invocation)
{
    if (invocation.arguments.size() > 1)
        return fail(usageError(u"explain takes one object."_s));
    const Result<ObjectRef> named = parseTarget(invocation.arguments.first());
    if (!named)
        return fail(named.error());
    const Result<std::optional<Severity>> failOn = failOnFrom(invocation.flags);
    if (!failOn)
        return fail(failOn.error());
    const Result<Explained> explained = readStory(*named, invocation.session);
    if (!explained)
        return fail(explained.error());

    const auto& [story, state] = *explained;
    if (invocation.output == Output::Json) {
        out().json(toJson(story));
    } else if (invocation.output == Output::Markdown) {
        const timeline::Query lastDay = timeline::lastDayOf(story.subject, isDatabase(story.subject), state.now());
        out().document(toMarkdown(story, timeline::excerptOf(state, lastDay)));
    } else {
        printStory(story);
    }
    return failsGate(story.report, *failOn) ? Exit::Findings : Exit::Ok;
}

} // namespace

Command explainCommand()
{
    return {.name = "explain",
            .syntax = "tc|cluster|pod|node|pvc|pv|svc/NAME",
            .summary = "Say what is wrong with one object and why, with its events and the end of its log.",
            .examples = "  # Why is this database down?\n"
                        "  kubectl tidewatch explain tc/db -n shop\n"
                        "  # What did a lost node take with it?\n"
                        "  kubectl tidewatch explain node/worker-7\n"
                        "  # For a ticket\n"
                        "  kubectl tidewatch explain pod/db-0 -n shop -o markdown",
            .options = {failOnFlag()},
            .run = explain,
            .choices = {{"fail-on", {"info", "warning", "critical"}}},
            .outputs = {Output::Table, Output::Json, Output::Markdown}};
}

} // namespace tidewatch::plugin
