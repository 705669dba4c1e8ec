#include "core/actions/step_runner.h"

#include "core/actions/write_gate.h"
#include "core/mirror/history.h"

#include <thread>

namespace tidewatch {
namespace {

constexpr Duration mirrorPollPeriod = 100ms;
constexpr Duration freshReadPeriod = 1s;
// A relist can carry the mirror past the version that we wrote without ever showing it.
constexpr Duration longestCatchUp = 10s;
constexpr int mostWritesPerStep = 5;

} // namespace

StepRunner::StepRunner(ClusterLink& link, FixControl& control, PlanSource& source, JournalWriter& journal,
                       const Plan& plan, PlanInput checked, Report report)
    : m_link(link)
    , m_control(control)
    , m_source(source)
    , m_journal(journal)
    , m_plan(plan)
    , m_unusedRead(std::move(checked))
    , m_earlierRuns(m_unusedRead->journal)
    , m_report(std::move(report))
{
}

Outcome StepRunner::run()
{
    for (m_index = 0; m_index < m_plan.steps.size(); ++m_index) {
        m_status = {};
        m_sent.reset();
        const Result<> ran = runStep();
        const Result<> cleaned = cleanUp(bool(ran));
        if (ran && cleaned)
            continue;

        Outcome outcome = ran ? Outcome{Outcome::Kind::Stopped, u"The step worked."_s} : outcomeOf(ran.error());
        if (!cleaned)
            outcome.message
                += u" This is left for you to do: %1. %2"_s.arg(step().cleanup->title, explain(cleaned.error()));
        report(StepStatus::State::Failed, outcome.message);
        return outcome;
    }
    return {m_wroteAnything ? Outcome::Kind::Done : Outcome::Kind::AlreadyDone, m_plan.result};
}

Outcome StepRunner::outcomeOf(const Error& error) const
{
    if (!m_wroteAnything)
        return {outcomeWithoutWrite(error).kind, explain(error) + " Nothing was written."};
    const bool onlyUnobserved = m_sent && error.kind == Error::Kind::Expired && m_index == m_plan.steps.size() - 1;
    if (onlyUnobserved)
        return {Outcome::Kind::Unverified, explain(error)};
    return {Outcome::Kind::Stopped,
            u"Stopped at step %1 of %2. %3"_s.arg(m_index + 1).arg(m_plan.steps.size()).arg(explain(error))};
}

Result<> StepRunner::runStep()
{
    m_deadline.setRemainingTime(m_source.request().timeout);
    for (int writes = 0; writes < mostWritesPerStep;) {
        const Result<Readiness> readiness = awaitReadiness();
        if (!readiness)
            return readiness.error();
        if (readiness->state == Readiness::State::Go) {
            Result<> sent = send();
            // A throttled write was not applied, and its guards are asked again before the next try.
            if (++writes < mostWritesPerStep && sent.failedWith(Error::Kind::Throttled)) {
                m_control.sleep(writes * freshReadPeriod);
                continue;
            }
            if (!sent)
                return sent;
        } else if (!m_sent) {
            m_journal.record(m_index, JournalStep::State::Skipped, readiness->note);
            report(StepStatus::State::Skipped, readiness->note);
            return {};
        }

        const Result<Progress> progress = observe();
        if (!progress)
            return progress.error();
        if (progress->state == Progress::State::Done) {
            m_journal.record(m_index, JournalStep::State::Observed, progress->note);
            report(StepStatus::State::Done, progress->note);
            return {};
        }
        if (const auto error = interruption(progress->note))
            return *error;
        m_control.sleep(freshReadPeriod);
    }
    return refusal(u"Something undid this write %1 times."_s.arg(mostWritesPerStep));
}

bool StepRunner::waitOutPause()
{
    if (!m_control.isPaused() || m_control.isCancelled())
        return false;
    report(StepStatus::State::Paused);
    while (m_control.isPaused() && !m_control.isCancelled())
        m_control.sleep(mirrorPollPeriod);
    m_unusedRead.reset();
    m_deadline.setRemainingTime(m_source.request().timeout);
    return true;
}

Result<Readiness> StepRunner::askFresh()
{
    const bool planWasChecked = m_unusedRead.has_value();
    const Result<PlanInput> fresh = m_unusedRead ? *std::exchange(m_unusedRead, std::nullopt) : m_source.readFresh();
    if (!fresh)
        return fresh.error();
    if (const Result<> known = requireNoGaps(m_plan, fresh->snapshot); !known)
        return known.error();
    // After a pause or a throttled write, the plan itself is the guard of a first step that has no other.
    if (m_index == 0 && !step().ready && !planWasChecked) {
        if (const Result<Plan> same = planAgain(m_plan, *fresh); !same)
            return refusal(u"The cluster changed after the plan was shown: "_s + explain(same.error()));
    }
    const Readiness readiness = step().ready ? step().ready(*fresh) : Readiness();
    if (readiness.state == Readiness::State::Stop)
        return refusal(readiness.note);
    return readiness;
}

Result<Readiness> StepRunner::awaitReadiness()
{
    report(StepStatus::State::Checking, u"Reading everything again"_s);
    bool needsDryRun = step().dependsOnEarlierSteps;
    while (true) {
        waitOutPause();
        Result<Readiness> readiness = askFresh();
        if (waitOutPause())
            continue;
        if (!readiness || readiness->state == Readiness::State::Skip)
            return readiness;
        if (readiness->state == Readiness::State::Go) {
            if (!std::exchange(needsDryRun, false))
                return readiness;
            if (const auto passed = m_source.dryRun(step()); !passed)
                return passed.error();
            continue; // the re-read comes last
        }

        // Waiting on the mirror spares the server a full read every second.
        Readiness waiting = *readiness;
        while (waiting.state == Readiness::State::Wait) {
            report(StepStatus::State::Checking, waiting.note);
            m_control.sleep(freshReadPeriod);
            waitOutPause();
            if (const auto error = interruption(waiting.note))
                return *error;
            waiting = step().ready(m_source.readMirror(m_earlierRuns));
        }
    }
}

Result<> StepRunner::send()
{
    const ClusterLink::View view = m_link.view();
    const kube::Write write = stampedWrite(step(), view.now);
    const Result<kube::Request> request = requestFor(write, view.mirror, kube::RunMode::Real);
    if (!request)
        return request.error();
    if (m_control.isCancelled())
        return Error{.kind = Error::Kind::Cancelled, .detail = u"Cancelled."_s};
    if (Result<> recorded = m_journal.intend(m_index, *request); !recorded)
        return recorded;

    const Result<kube::Response> response = m_link.write(write);
    if (!response && response.error().kind != Error::Kind::OutcomeUnknown) {
        m_journal.record(m_index, JournalStep::State::Rejected, response.error().detail);
        return response.error();
    }
    m_wroteAnything = true;
    m_sent = Sent();
    if (response) {
        JsonParser parser;
        const Result<JsonView> returned = parser.parse(response->body);
        const JsonView metadata = returned ? (*returned)["metadata"] : JsonView();
        m_sent = Sent{write.target.uid.isEmpty() ? metadata["uid"].text() : write.target.uid,
                      metadata["resourceVersion"].text()};
        m_journal.record(m_index, JournalStep::State::Written, response->warnings.join(u' '));
    }
    return {};
}

bool StepRunner::mirrorShowsWrite(const Snapshot& mirror) const
{
    using enum kube::Write::Verb;
    const kube::Write& write = step().write;
    if (write.verb == Delete || write.verb == Evict)
        return true;
    const ObjectPtr object = mirror.find(write.target);
    if (write.verb == Create)
        return object && (m_sent->uid.isEmpty() || object->uid == m_sent->uid);
    if (!object || object->resourceVersion == m_sent->resourceVersion)
        return true;
    const auto history = mirror.history(write.target);
    return history && std::ranges::count(history->changes, m_sent->resourceVersion, &Change::resourceVersion) > 0;
}

Result<Progress> StepRunner::observe()
{
    const QDeadlineTimer catchUp(longestCatchUp);
    const QString doubt
        = m_sent->uid.isEmpty() ? u"The answer was lost, and the write is not sent again. "_s : QString();
    QString awaited = u"Waiting for the change to show"_s;
    while (true) {
        const ClusterLink::View view = m_link.view();
        const QList<Gap> gaps = view.mirror.gaps(m_plan.reads, m_source.homeNamespace());
        if (view.trouble || !gaps.isEmpty()) {
            awaited = u"Waiting for the connection: "_s
                + (view.trouble ? view.trouble->message() : gaps.first().describe());
        } else if (mirrorShowsWrite(view.mirror) || catchUp.hasExpired()) {
            const Progress progress = step().done(view.mirror, view.now);
            if (progress.state == Progress::State::Failed)
                return refusal(progress.note);
            // A write whose answer was lost may still land, so it is awaited and never sent again.
            if (progress.state == Progress::State::Done
                || (progress.state == Progress::State::Repeat && doubt.isEmpty()))
                return progress;
            if (progress.state == Progress::State::Waiting)
                awaited = progress.note;
        }
        report(StepStatus::State::Waiting, doubt + awaited);
        if (const auto error = interruption(doubt + awaited))
            return *error;
        m_control.sleep(mirrorPollPeriod);
    }
}

Result<> StepRunner::cleanUp(bool finished)
{
    const std::optional<Step::Cleanup>& cleanup = step().cleanup;
    if (!m_sent || !cleanup || (finished && cleanup->when == Step::Cleanup::When::IfUnfinished))
        return {};

    const Snapshot mirror = m_link.view().mirror;
    kube::Write write = cleanup->write;
    if (write.target.uid.isEmpty()) {
        const ObjectPtr created = mirror.find(write.target);
        write.target.uid = m_sent->uid.isEmpty() && created ? created->uid : m_sent->uid;
    }
    const Result<kube::Request> request = requestFor(write, mirror, kube::RunMode::Real);
    if (!request)
        return request.error();
    const Result<int> entry = m_journal.intendCleanup(cleanup->title, *request);
    if (!entry)
        return entry.error();

    Result<kube::Response> response = m_link.write(write);
    for (int tries = 1; tries < mostWritesPerStep && response.failedWith(Error::Kind::Throttled); ++tries) {
        std::this_thread::sleep_for(tries * freshReadPeriod); // even after Cancel
        response = m_link.write(write);
    }
    if (response) {
        m_journal.record(*entry, JournalStep::State::Written);
        return {};
    }
    // The object is gone, was replaced, or no longer holds what the patch would take back.
    const bool moot = response.failedWith(Error::Kind::NotFound) || response.failedWith(Error::Kind::Conflict)
        || (response.failedWith(Error::Kind::Invalid)
            && hasLostAnnotation(*request, write.target, cleanup->annotation));
    if (!response.failedWith(Error::Kind::OutcomeUnknown))
        m_journal.record(*entry, moot ? JournalStep::State::Skipped : JournalStep::State::Rejected,
                         response.error().detail);
    return moot ? Result<>() : response.error();
}

// A patch that no longer fits gets a 422, but so does one that an admission policy denies.
bool StepRunner::hasLostAnnotation(const kube::Request& patch, const ObjectRef& object, const QString& key) const
{
    if (key.isEmpty())
        return false;
    const Result<kube::Response> current = m_link.get({.path = patch.path, .doing = "reading " + object.path()}, {});
    if (!current)
        return current.failedWith(Error::Kind::NotFound);
    JsonParser parser;
    const Result<JsonView> json = parser.parse(current->body);
    const JsonView metadata = json ? (*json)["metadata"] : JsonView();
    return metadata["uid"]
        && (metadata["uid"].text() != object.uid || !metadata["annotations"].textMap().contains(key));
}

void StepRunner::report(StepStatus::State state, const QString& note)
{
    const StepStatus status{state, note};
    if (std::exchange(m_status, status) != status)
        m_report(m_index, status);
}

std::optional<Error> StepRunner::interruption(const QString& awaited) const
{
    if (m_control.isCancelled())
        return Error{.kind = Error::Kind::Cancelled, .detail = u"Cancelled."_s};
    if (m_deadline.hasExpired())
        return Error{Error::Kind::Expired, "no result within " + describeDuration(m_source.request().timeout), awaited};
    return std::nullopt;
}

} // namespace tidewatch
