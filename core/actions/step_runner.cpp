#include "core/actions/step_runner.h"

#include "core/actions/write_gate.h"
#include "core/domain/object_edit.h"
#include "core/mirror/history.h"

#include <QJsonDocument>

#include <algorithm>

namespace tidewatch {
namespace {

constexpr Duration mirrorPollPeriod = 100ms;
constexpr Duration freshReadPeriod = 1s;
// A relist can carry the mirror past the version that we wrote without ever showing it.
constexpr Duration longestCatchUp = 10s;
constexpr int mostWritesPerStep = 5;
// What a write needs between its last guard and the wire, the journal included.
constexpr Duration timeToLeave = 300ms;

QString stepsSentence(const QString& lead, const QStringList& titles)
{
    constexpr qsizetype mostNamed = 6;
    const QString more = titles.size() > mostNamed ? u"; and %1 more"_s.arg(titles.size() - mostNamed) : QString();
    return u"%1: %2%3."_s.arg(lead, titles.mid(0, mostNamed).join(u"; "), more);
}

bool isUndoneAlready(const Plan& plan, const kube::Write& write, const Snapshot& mirror)
{
    const std::optional<ObjectEdit> edit = ObjectEdit::keptIn(plan.memo);
    const ObjectPtr object = edit && edit->object == write.target ? mirror.find(write.target) : nullptr;
    const QJsonObject live = object ? QJsonDocument::fromJson(object->json.unpacked()).object() : QJsonObject();
    return edit && !live.isEmpty()
        && std::ranges::all_of(edit->fields, [&](const FieldEdit& field) { return field.hasGoneBackIn(live); });
}

} // namespace

StepRunner::StepRunner(Means means, const Plan& plan, PlanInput checked)
    : m_with(std::move(means))
    , m_plan(plan)
    , m_unusedRead(std::move(checked))
    , m_earlierRuns(m_unusedRead->journal)
{
}

Outcome StepRunner::run()
{
    for (m_index = 0; m_index < m_plan.steps.size(); ++m_index) {
        m_status = {};
        m_sent.reset();
        const Result<> ran = runStep();
        const std::optional<Result<TakenBack>> cleaned = cleanUp(bool(ran));
        if (ran && m_sent)
            m_done.append(step().title);
        if (ran && (!cleaned || *cleaned))
            continue;

        const Outcome outcome = ending(ran, cleaned);
        report(StepStatus::State::Failed, outcome.message);
        return outcome;
    }
    return {m_done.isEmpty() ? Outcome::Kind::AlreadyDone : Outcome::Kind::Done, m_plan.result};
}

Outcome StepRunner::ending(const Result<>& ran, const std::optional<Result<TakenBack>>& cleaned) const
{
    if (!ran && !m_sent && m_done.isEmpty())
        return endedBeforeSteps(ran.error());

    const bool isLast = m_index == m_plan.steps.size() - 1;
    const bool onlyUnobserved = m_sent && isLast && ran.failedWith(Error::Kind::Expired);
    QStringList sentences;
    if (!onlyUnobserved)
        sentences << u"Stopped at step %1 of %2."_s.arg(number() + 1).arg(number() - m_index + m_plan.steps.size());
    if (!ran)
        sentences << explain(ran.error());
    if (!m_done.isEmpty())
        sentences << stepsSentence(u"Done"_s, m_done);

    const QString cleanup = step().cleanup.value_or(Step::Cleanup()).title;
    const bool tookBack = cleaned && *cleaned && **cleaned == TakenBack::Yes;
    if (!ran && m_sent) {
        const bool accepted = m_sent->doubt.isEmpty();
        sentences << stepsSentence(!accepted      ? u"Sent, and may have been applied"_s
                                       : tookBack ? u"Sent"_s
                                                  : u"Accepted by the server, and not taken back"_s,
                                   {step().title});
        if (isLast && accepted && !cleaned && !m_plan.irreversible.isEmpty())
            sentences << u"It is too late to prevent this: "_s + m_plan.irreversible.join(u' ');
    }
    if (tookBack)
        sentences << stepsSentence(u"Cleaned up"_s, {cleanup});
    else if (cleaned && !*cleaned)
        sentences << stepsSentence(u"This is left for you to do"_s, {cleanup}) << explain(cleaned->error());

    QStringList unsent;
    for (const Step& later : m_plan.steps.sliced(m_sent || ran ? m_index + 1 : m_index))
        unsent.append(later.title);
    if (!unsent.isEmpty())
        sentences << stepsSentence(u"Not carried out"_s, unsent);
    return {onlyUnobserved ? Outcome::Kind::Unverified : Outcome::Kind::Stopped, sentences.join(u' ')};
}

Result<> StepRunner::runStep()
{
    m_deadline.setRemainingTime(m_with.source.request().timeout);
    for (int writes = 0; writes < mostWritesPerStep;) {
        const Result<Readiness> readiness = awaitReadiness();
        if (!readiness)
            return readiness.error();
        if (readiness->state == Readiness::State::Go) {
            Result<> sent = send();
            // A throttled write was not applied, and its guards are asked again before the next try.
            if (++writes < mostWritesPerStep && sent.failedWith(Error::Kind::Throttled)) {
                m_with.control.sleep(writes * freshReadPeriod);
                continue;
            }
            if (!sent)
                return sent;
        }
        m_with.source.stopReading();
        if (!m_sent) {
            m_with.journal.record(number(), JournalStep::State::Skipped, readiness->note);
            report(StepStatus::State::Skipped, readiness->note);
            return {};
        }

        const Result<Progress> progress = observe(*m_sent);
        if (!progress)
            return progress.error();
        if (progress->state == Progress::State::Done) {
            m_with.journal.record(number(), JournalStep::State::Observed, progress->note);
            report(StepStatus::State::Done, progress->note);
            return {};
        }
        if (const auto error = interruption(progress->note))
            return *error;
        m_with.control.sleep(freshReadPeriod);
    }
    return refusal(u"Something undid this write %1 times."_s.arg(mostWritesPerStep));
}

bool StepRunner::waitOutPause()
{
    if (!m_with.control.isPaused() || m_with.control.isCancelled())
        return false;
    report(StepStatus::State::Paused);
    while (m_with.control.isPaused() && !m_with.control.isCancelled())
        m_with.control.sleep(mirrorPollPeriod);
    m_unusedRead.reset();
    m_deadline.setRemainingTime(m_with.source.request().timeout);
    return true;
}

Result<Readiness> StepRunner::askFresh()
{
    if (const std::optional<PlanInput> checked = std::exchange(m_unusedRead, std::nullopt))
        return judge(*checked, true);
    const Result<PlanInput> fresh = m_with.source.readForWrite();
    return fresh ? judge(*fresh, false) : fresh.error();
}

Result<Readiness> StepRunner::judge(const PlanInput& facts, bool planWasChecked) const
{
    if (const Result<> known = requireNoGaps(m_plan, facts.snapshot); !known)
        return known.error();
    // The whole plan guards the first step, until the step's own guard has waited for the cluster to change.
    if (m_index == 0 && !planWasChecked && (!step().ready || (!m_hasWaited && !m_sent))) {
        if (const Result<Plan> same = planAgain(m_plan, facts); !same)
            return refusal(u"The cluster changed after the plan was shown: "_s + explain(same.error()));
    }
    const Readiness readiness = step().ready ? step().ready(facts) : Readiness();
    if (readiness.state == Readiness::State::Stop)
        return refusal(readiness.note);
    return readiness;
}

// Judging takes time, and so does asking about the Lease. What has happened meanwhile counts too.
Result<Readiness> StepRunner::takeLastLook()
{
    if (const Result<> held = m_with.lease ? m_with.lease->verify() : Result<>(); !held)
        return held.error();
    for (int looks = 0; looks < mostWritesPerStep; ++looks) {
        const Result<std::optional<PlanInput>> caughtUp = m_with.source.catchUp();
        if (!caughtUp)
            return caughtUp.error();
        const std::optional<PlanInput>& changed = *caughtUp;
        Result<Readiness> readiness = changed ? judge(*changed, false) : Readiness();
        if (!readiness || readiness->state != Readiness::State::Go
            || m_with.source.factsExpiry().remainingTimeAsDuration() > timeToLeave)
            return readiness;
    }
    return refusal(u"The cluster changes faster than this computer can check it."_s, u"Try again."_s);
}

Result<Readiness> StepRunner::awaitReadiness()
{
    report(StepStatus::State::Checking, u"Reading everything again"_s);
    const auto isGo = [](const Result<Readiness>& asked) { return asked && asked->state == Readiness::State::Go; };
    bool needsDryRun = step().dependsOnEarlierSteps;
    while (true) {
        waitOutPause();
        Result<Readiness> readiness = askFresh();
        if (isGo(readiness) && std::exchange(needsDryRun, false)) {
            if (const Result<QString> passed = m_with.source.dryRun(step()); !passed)
                return passed.error();
            continue; // the re-read comes last
        }
        if (isGo(readiness))
            readiness = takeLastLook();
        if (waitOutPause())
            continue;
        if (!readiness || readiness->state != Readiness::State::Wait)
            return readiness;

        // Waiting on the mirror spares the server a full read every second.
        m_with.source.stopReading();
        m_hasWaited = true;
        Readiness waiting = *readiness;
        while (waiting.state == Readiness::State::Wait) {
            report(StepStatus::State::Checking, waiting.note);
            m_with.control.sleep(freshReadPeriod);
            waitOutPause();
            if (const auto error = interruption(waiting.note))
                return *error;
            waiting = step().ready(m_with.source.readMirror(m_earlierRuns));
        }
    }
}

Result<> StepRunner::send()
{
    const ClusterLink::View view = m_with.link.view();
    const kube::Write write = stampedWrite(step(), view.now);
    const Result<kube::Request> request = requestFor(write, view.mirror, kube::RunMode::Real);
    if (!request)
        return request.error();
    if (m_with.control.isCancelled())
        return cancellation();
    if (const std::optional<Error> lost = m_with.lease ? m_with.lease->loss() : std::nullopt)
        return *lost;
    if (Result<> recorded = m_with.journal.intend(number(), *request); !recorded)
        return recorded;

    const Result<kube::Response> response = m_with.link.write(write, m_with.source.factsExpiry());
    if (response.failedWith(Error::Kind::OutcomeUnknown)) {
        m_sent = Sent{.doubt = u"The answer was lost or settles nothing, and the write is not sent again: %1. "_s.arg(
                          response.error().detail)};
        m_with.journal.record(number(), JournalStep::State::Intended, response.error().detail);
        return {};
    }
    if (!response) {
        m_with.journal.record(number(), JournalStep::State::Rejected, response.error().detail);
        return response.error();
    }
    JsonParser parser;
    const Result<JsonView> returned = parser.parse(response->body);
    const JsonView metadata = returned ? (*returned)["metadata"] : JsonView();
    m_sent = Sent{.uid = write.target.uid.isEmpty() ? metadata["uid"].text() : write.target.uid,
                  .resourceVersion = metadata["resourceVersion"].text()};
    m_with.journal.record(number(), JournalStep::State::Written, response->warnings.join(u' '));
    return {};
}

bool StepRunner::mirrorShowsWrite(const Snapshot& mirror, const Sent& sent) const
{
    using enum kube::Write::Verb;
    const kube::Write& write = step().write;
    if (write.verb == Delete || write.verb == Evict)
        return true;
    const ObjectPtr object = mirror.find(write.target);
    if (write.verb == Create)
        return object && (sent.uid.isEmpty() || object->uid == sent.uid);
    if (!object || object->resourceVersion == sent.resourceVersion)
        return true;
    const auto history = mirror.history(write.target);
    return history && std::ranges::count(history->changes, sent.resourceVersion, &Change::resourceVersion) > 0;
}

Result<Progress> StepRunner::observe(const Sent& sent)
{
    const QDeadlineTimer catchUp(longestCatchUp);
    QString awaited = u"Waiting for the change to show"_s;
    while (true) {
        const ClusterLink::View view = m_with.link.view();
        const QList<Gap> gaps = view.mirror.gaps(m_plan.reads, m_with.source.homeNamespace());
        if (view.trouble || !gaps.isEmpty()) {
            awaited = u"Waiting for the connection: "_s
                + (view.trouble ? view.trouble->message() : gaps.first().describe());
        } else if (!mirrorShowsWrite(view.mirror, sent) && !catchUp.hasExpired()) {
            // A mirror from before the write settles nothing, but the step can tell what it waits for.
            if (const Progress early = step().done(view.mirror, view.now); early.state == Progress::State::Waiting)
                awaited = early.note;
        } else {
            const Progress progress = step().done(view.mirror, view.now);
            if (progress.state == Progress::State::Failed)
                return refusal(progress.note);
            // A write whose answer was lost may still land, so it is awaited and never sent again.
            if (progress.state == Progress::State::Done
                || (progress.state == Progress::State::Repeat && sent.doubt.isEmpty()))
                return progress;
            if (progress.state == Progress::State::Waiting)
                awaited = progress.note;
            // A deployer can be quicker than a look at the mirror, and there is then nothing to wait for.
            if (sent.doubt.isEmpty() && mirrorShowsWrite(view.mirror, sent)
                && isUndoneAlready(m_plan, step().write, view.mirror))
                return refusal(u"The change was undone at once. %1"_s.arg(m_plan.certainRevert).trimmed());
        }
        report(StepStatus::State::Waiting, sent.doubt + awaited);
        if (const auto error = interruption(sent.doubt + awaited))
            return *error;
        m_with.control.sleep(mirrorPollPeriod);
    }
}

std::optional<Result<TakenBack>> StepRunner::cleanUp(bool finished)
{
    std::optional<Step::Cleanup> cleanup = step().cleanup;
    if (!m_sent || !cleanup || (finished && cleanup->when == Step::Cleanup::When::IfUnfinished))
        return std::nullopt;
    if (ObjectRef& target = cleanup->write.target; target.uid.isEmpty()) {
        const ObjectPtr created = m_with.link.view().mirror.find(target);
        target.uid = m_sent->uid.isEmpty() && created ? created->uid : m_sent->uid;
    }
    return takeBack(m_with.link, m_with.journal, *cleanup);
}

void StepRunner::report(StepStatus::State state, const QString& note)
{
    const StepStatus status{state, note};
    if (std::exchange(m_status, status) != status)
        m_with.report(number(), status);
}

std::optional<Error> StepRunner::interruption(const QString& awaited) const
{
    // What has been sent is not cancelled by no longer watching it.
    if (m_with.control.isCancelled())
        return m_sent ? Error{Error::Kind::Cancelled, u"the wait was broken off"_s, awaited} : cancellation();
    if (m_deadline.hasExpired())
        return Error{Error::Kind::Expired, "no result within " + describeDuration(m_with.source.request().timeout),
                     awaited};
    return std::nullopt;
}

} // namespace tidewatch
