#include "app/common/interrupts.h"
#include "app/plugin/command.h"
#include "app/plugin/console.h"
#include "app/plugin/waiting.h"
#include "core/base/text.h"
#include "core/report/report.h"
#include "core/session/recorder.h"

#include <QFileInfo>

#include <cstdlib>

namespace tidewatch::plugin {
namespace {

void announceRecording(const Recorder& recorder, const std::optional<Duration>& length)
{
    const State& state = recorder.session().state();
    err().paragraph(
        "",
        u"Recording %1 to %2%3. Ctrl+C ends it."_s.arg(state.connection.context, recorder.path(),
                                                       length ? u" for "_s + describeDuration(*length) : QString()));
    for (const Gap& gap : state.snapshot.gaps())
        warn(gap.describe() + u", so the recording has that gap too."_s);
}

void printSaved(const Recorder& recorder, Duration length, Output output)
{
    const qint64 bytes = QFileInfo(recorder.path()).size();
    if (output == Output::Json)
        return out().json({{"schema", reportSchema},
                           {"file", recorder.path()},
                           {"bytes", bytes},
                           {"seconds", double(length.count()) / 1000},
                           {"changes", recorder.changes()}});
    out().paragraph("",
                    u"Saved %1 and %2 in %3 KiB. To read it:"_s.arg(describeDuration(length),
                                                                    counted(recorder.changes(), u"change"_s),
                                                                    QString::number((bytes + 1023) / 1024)));
    out().print({"  kubectl tidewatch scan --from " + shellQuoted(recorder.path())});
}

Exit record(const Invocation& invocation)
{
    const Result<Duration> duration = durationFlag(invocation.flags, u"for"_s, 0s);
    if (!duration)
        return fail(duration.error());
    const QString path = invocation.arguments.first();
    if (invocation.arguments.size() > 1 || path.isEmpty() || path == u"-")
        return fail(usageError(u"record takes the name of one file to write."_s));
    if (invocation.session.rules.helmBaselines)
        warn("--helm is ignored: a recording holds nothing from a Secret.");

    const Result<std::unique_ptr<Recorder>> started = Recorder::start(path, invocation.session);
    if (!started)
        return fail(started.error());
    Recorder& recorder = **started;
    bool interrupted = false;
    onInterrupt(&recorder, [&] {
        interrupted = true;
        // A login or a silent server could keep the first lists waiting for long.
        if (!recorder.hasBegun())
            std::exit(int(fail(recorder.finish().error())));
    });
    if (const Result<> loaded = waitUntilLoaded(recorder.session()); !loaded)
        return fail(loaded.error());

    const auto length = invocation.flags.isSet("for") ? std::optional(*duration) : std::nullopt;
    announceRecording(recorder, length);
    waitFor(recorder.session(), length, [&](const State&) { return interrupted || recorder.failure(); });
    // Findings quote the server's answers to dry runs.
    waitFor(recorder.session(), 15s, [&](const State& state) { return interrupted || state.unanswered == 0; });

    const Duration recorded = recorder.length();
    if (const Result<> finished = recorder.finish(); !finished)
        return fail(finished.error());
    printSaved(recorder, recorded, invocation.output);
    return Exit::Ok;
}

} // namespace

Command recordCommand()
{
    return {.name = "record",
            .syntax = "FILE",
            .summary = "Save what the cluster holds, and the changes that follow, to read later with --from.",
            .examples = "  # Record five minutes of one namespace\n"
                        "  kubectl tidewatch record incident.tidewatch -n shop --for 5m\n"
                        "  # Read it, with no cluster\n"
                        "  kubectl tidewatch scan --from incident.tidewatch",
            .options = {{"for", "Stop after this long. Without it, Ctrl+C stops.", "DURATION"}},
            .run = record};
}

} // namespace tidewatch::plugin
