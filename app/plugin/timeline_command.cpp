#include "app/common/interrupts.h"
#include "app/plugin/command.h"
#include "app/plugin/console.h"
#include "app/plugin/fix_target.h"
#include "app/plugin/waiting.h"
#include "core/preferences/timeline_limits.h"
#include "core/report/timeline_report.h"
#include "core/session/timeline_keeper.h"

namespace tidewatch::plugin {
namespace {

Style styleOfEntry(const timeline::Entry& entry)
{
    using Type = timeline::Entry::Type;
    if (entry.severity == Severity::Critical || entry.health == Health::Down)
        return Style::Red;
    if (entry.severity == Severity::Warning || entry.type == Type::Event
        || (entry.health && *entry.health <= Health::Unknown))
        return Style::Yellow;
    return entry.type == Type::Gap ? Style::Dim : entry.type == Type::Change ? Style::Blue : Style::Green;
}

void printExcerpt(const timeline::Excerpt& excerpt, Duration since)
{
    QList<Line> rows;
    for (const timeline::Entry& entry : excerpt.entries) {
        rows.append({formatTime(entry.time()),
                     {toString(entry.type), styleOfEntry(entry)},
                     entry.object.name.isEmpty() ? QString() : entry.object.describe(),
                     entry.describe() + (entry.writer.isEmpty() ? QString() : u" (by %1)"_s.arg(entry.writer))});
    }
    if (rows.isEmpty())
        out().print({u"Nothing is known of the last %1."_s.arg(describeDuration(since))});
    else
        out().table({"TIME", "TYPE", "OBJECT", "WHAT HAPPENED"}, rows);
}

void follow(Session& session, Duration length)
{
    const Result<TimelineLimits> limits = loadTimelineLimits();
    if (limits && !limits->enabled)
        warn(u"%1 switches the timeline off, so nothing is stored."_s.arg(timelineLimitsPath()));
    TimelineKeeper keeper(session);
    bool interrupted = false;
    onInterrupt(&keeper, [&] { interrupted = true; });
    waitFor(session, length, [&](const State&) { return interrupted; });
    if (const std::optional<Error>& problem = keeper.problem())
        warn(u"Nothing was stored: %1."_s.arg(problem->message()));
}

Exit clearAll()
{
    if (const Result<> cleared = timeline::clearTimeline(); !cleared)
        return fail(cleared.error());
    err().print({"The timeline of every cluster is cleared."});
    return Exit::Ok;
}

Exit showTimeline(const Invocation& invocation)
{
    const Result<Duration> since = durationFlag(invocation.flags, u"since"_s, 24h);
    const Result<Duration> followFor = durationFlag(invocation.flags, u"follow-for"_s, 0s);
    if (!since || !followFor)
        return fail(since ? followFor.error() : since.error());
    if (invocation.arguments.size() > (invocation.flags.isSet("clear") ? 0 : 1))
        return fail(usageError(u"timeline takes one object at most, and none with --clear."_s));
    if (invocation.flags.isSet("clear"))
        return clearAll();
    timeline::Query query;
    if (!invocation.arguments.isEmpty()) {
        const Result<ObjectRef> subject = parseTarget(invocation.arguments.first());
        if (!subject)
            return fail(subject.error());
        query.subject = *subject;
        query.isDatabase = isDatabase(*subject);
    }

    SessionOptions options = invocation.session;
    options.watch = *followFor > 0s;
    options.probes = options.watch;
    Session session(options);
    const Result<> loaded = waitUntilLoaded(session);
    if (loaded && options.watch && !options.readsFiles())
        follow(session, *followFor);
    const State& state = session.state();
    query.namespaces = loaded ? state.snapshot.scope() : options.namespaces;
    query.now = state.now();
    query.since = query.now - *since;
    // What was watched a moment ago is no gap.
    query.watchedUntilNow = loaded && options.watch;
    timeline::Excerpt excerpt = timeline::excerptOf(state, query);
    // A post-mortem must not need the cluster to be back.
    if (!loaded && !excerpt.keptSince)
        return fail(loaded.error());
    if (!loaded)
        excerpt.notes.prepend(
            u"This is only what was stored, as the cluster cannot be read: %1."_s.arg(loaded.error().message()));

    if (invocation.output == Output::Markdown) {
        out().document(toMarkdown(excerpt,
                                  u"Timeline of "_s + (query.subject ? query.subject->name + " in " : QString())
                                      + state.connection.context));
        return Exit::Ok;
    }
    if (invocation.output == Output::Json)
        out().json(toJson(excerpt));
    else
        printExcerpt(excerpt, *since);
    for (const QString& note : std::as_const(excerpt.notes))
        err().paragraph({"note: ", Style::Dim}, note);
    return Exit::Ok;
}

} // namespace

Command timelineCommand()
{
    return {.name = "timeline",
            .syntax = "[KIND/NAME]",
            .summary = "Show what changed and when: specs, health, findings, warning events and fixes.",
            .examples = "  # What happened to one database in the last two hours\n"
                        "  kubectl tidewatch timeline cluster/orders -n shop --since 2h\n"
                        "  # Watch during a maintenance, and keep what happens\n"
                        "  kubectl tidewatch timeline -n shop --follow-for 30m",
            .options
            = {{"since", "How far back to look. The default is 24h.", "DURATION"},
               {"follow-for", "First watch for this long, or until Ctrl+C, and store what happens.", "DURATION"},
               {"clear", "Delete the stored timeline of every cluster."}},
            .run = showTimeline,
            .outputs = {Output::Table, Output::Json, Output::Markdown}};
}

} // namespace tidewatch::plugin
