#include "core/actions/executor.h"

#include "core/actions/step_runner.h"
#include "core/actions/write_gate.h"
#include "core/base/names.h"

#include <QDeadlineTimer>
#include <QJsonDocument>

namespace tidewatch {
namespace {

QString cleanupLine(const Step::Cleanup& cleanup, const Snapshot& snapshot)
{
    kube::Write write = cleanup.write;
    if (write.target.uid.isEmpty())
        write.target.uid = u"not yet known"_s;
    const Result<kube::Request> request = requestFor(write, snapshot, kube::RunMode::Real);
    const QString when = cleanup.when == Step::Cleanup::When::Always ? u"Afterwards, whatever happens"_s
                                                                     : u"If it is cancelled or times out"_s;
    return u"%1: %2 (%3)"_s.arg(when, cleanup.title, request ? request->line() : request.error().detail);
}

} // namespace

QString toString(StepPreview::DryRun dryRun)
{
    using enum StepPreview::DryRun;
    static constexpr Named<StepPreview::DryRun> names[]
        = {{Passed, "passed"}, {Failed, "failed"}, {Deferred, "deferred"}, {NotSent, "not-sent"}};
    return nameIn(names, dryRun);
}

Executor::Executor(ClusterLink& link, const ActionRequest& request, const QString& journalPath)
    : m_link(link)
    , m_journalPath(journalPath)
    , m_source(link, m_control, request, journalPath)
{
}

Outcome Executor::run()
{
    const Outcome outcome = planAndExecute();
    m_source.stopReading(); // this object may outlive the session
    emit finished(outcome);
    return outcome;
}

Outcome Executor::planAndExecute()
{
    while (!m_link.view().loaded && !m_control.isCancelled())
        m_control.sleep(50ms);
    const Result<PlanInput> input = m_source.readForPreview();
    if (!input)
        return outcomeWithoutWrite(input.error());
    const std::variant<Preview, Outcome> proposal = propose(*input);
    if (const auto* outcome = std::get_if<Outcome>(&proposal))
        return *outcome;

    const auto& shown = std::get<Preview>(proposal);
    const std::optional<QString> typed = m_control.awaitConfirmation();
    if (!typed)
        return {Outcome::Kind::Refused, u"Not confirmed. Nothing was written."_s};
    if (typed->isEmpty() || *typed != shown.plan.confirmation)
        return {Outcome::Kind::Refused,
                u"Not confirmed: that is not \"%1\". Nothing was written."_s.arg(shown.plan.confirmation)};
    return execute(shown);
}

std::variant<Preview, Outcome> Executor::propose(const PlanInput& input)
{
    Result<Plan> plan = draftPlan(input, &m_source);
    if (!plan)
        return outcomeWithoutWrite(plan.error());
    if (plan->steps.isEmpty()) {
        const Outcome outcome = plan->underWay ? follow(*plan) : Outcome{Outcome::Kind::AlreadyDone, plan->result};
        return outcome.succeeded() ? closeEarlierRuns(input, outcome) : outcome;
    }

    if (plan->lease && isLeaseDenied(*plan, input.snapshot)) {
        m_lease.reset();
        m_source.doWithoutLease();
        dropLease(*plan);
    }
    Result<Preview> shown = preview(*plan, input);
    if (!shown)
        return outcomeWithoutWrite(shown.error());
    std::optional<Error> obstacle = dryRunSteps(*shown);
    if (const Result<> consented = requireConsents(*plan, input.request); !consented && !obstacle) {
        obstacle = consented.error();
        shown->lacking = plan->lackingIn(input.request);
    }
    if (obstacle)
        shown->obstacle = explain(*obstacle);
    m_control.expectConfirmation();
    emit planned(*shown);
    if (obstacle)
        return outcomeWithoutWrite(*obstacle);
    return *shown;
}

bool Executor::isLeaseDenied(const Plan& plan, const Snapshot& snapshot)
{
    const Plan::Lease lease = plan.lease.value_or(Plan::Lease());
    DatabaseLease& own = m_lease.emplace(m_link, m_control, lease);
    if (m_source.requireRights(DatabaseLease::rightsFor(lease)).failedWith(Error::Kind::Forbidden))
        return true;
    // No dry run is sent for a plan that another right is missing for.
    const Result<> allowed = m_source.requireRights(rightsFor(plan, snapshot));
    m_leaseDryRun = allowed ? own.dryRun() : allowed.error();
    // A database that spans Kubernetes clusters can be at home in a namespace that this one lacks.
    return allowed
        && (m_leaseDryRun.failedWith(Error::Kind::Forbidden) || m_leaseDryRun.failedWith(Error::Kind::NotFound));
}

Outcome Executor::follow(const Plan& plan)
{
    const QDeadlineTimer deadline(m_source.request().timeout);
    QString awaited;
    while (true) {
        const ClusterLink::View view = m_link.view();
        const bool live = !view.trouble && view.mirror.gaps(plan.reads, m_source.homeNamespace()).isEmpty();
        const Progress progress = live ? plan.underWay(view.mirror) : Progress{.note = u"Waiting for the connection"_s};
        if (progress.state == Progress::State::Done)
            return {Outcome::Kind::AlreadyDone, progress.note + u'.'};
        if (progress.state != Progress::State::Waiting)
            return outcomeWithoutWrite(refusal(progress.note));
        if (std::exchange(awaited, progress.note) != progress.note)
            emit following(awaited);
        if (deadline.hasExpired() || m_control.isCancelled())
            return {Outcome::Kind::Unverified, plan.result};
        m_control.sleep(100ms);
    }
}

// A run that was cut off after its last write has nothing left to finish, and should stop saying so.
Outcome Executor::closeEarlierRuns(const PlanInput& input, const Outcome& outcome)
{
    const auto asked = [](const ActionRequest& request) {
        return std::tie(request.action, request.target, request.others, request.releaseVolume);
    };
    for (const JournalRun& run : input.journal) {
        if (run.isUnfinished() && asked(run.request) == asked(input.request))
            JournalWriter(
                m_journalPath, [&] { return input.now; }, run.id)
                .end(outcome);
    }
    return outcome;
}

Result<Preview> Executor::preview(const Plan& plan, const PlanInput& input)
{
    const ClusterLink::View view = m_link.view();
    Preview preview{.context = view.context,
                    .server = view.cluster.server,
                    .request = input.request,
                    .plan = plan,
                    .command = fixCommand(input.request, view.commandFlags),
                    .undoCommand = plan.undo ? fixCommand(*plan.undo, view.commandFlags) : QString()};
    for (const Step& step : m_lease ? QList{m_lease->step()} + plan.steps : plan.steps) {
        const Result<kube::Request> request
            = requestFor(stampedWrite(step, input.now), input.snapshot, kube::RunMode::Real);
        if (!request)
            return request.error();
        preview.steps.append({.title = step.title,
                              .request = request->line(),
                              .body = QString::fromUtf8(QJsonDocument::fromJson(request->body).toJson()).trimmed(),
                              .cleanup = step.cleanup ? cleanupLine(*step.cleanup, input.snapshot) : QString()});
    }
    return preview;
}

std::optional<Error> Executor::dryRunSteps(Preview& preview)
{
    if (m_link.isReadOnly())
        return m_link.readOnlyRefusal();
    if (const Result<> allowed = m_source.requireRights(rightsFor(preview.plan, m_link.view().mirror)); !allowed)
        return allowed.error();
    const qsizetype first = preview.steps.size() - preview.plan.steps.size();
    for (qsizetype index = 0; index < preview.steps.size(); ++index) {
        const Step* step = index < first ? nullptr : &preview.plan.steps.at(index - first);
        StepPreview& shown = preview.steps[index];
        if (step && step->dependsOnEarlierSteps) {
            shown.dryRun = StepPreview::DryRun::Deferred;
        } else if (const Result<QString> warnings = step ? m_source.dryRun(*step) : m_leaseDryRun) {
            shown.dryRun = StepPreview::DryRun::Passed;
            shown.answer = *warnings;
        } else {
            shown.dryRun = StepPreview::DryRun::Failed;
            shown.answer = warnings.error().detail;
            return Error{.kind = warnings.error().kind,
                         .detail = u"The dry run of step %1 failed. "_s.arg(index + 1) + explain(warnings.error())};
        }
    }
    return std::nullopt;
}

Outcome Executor::execute(const Preview& confirmed)
{
    const ClusterLink::View view = m_link.view();
    JournalWriter journal(m_journalPath, [this] { return m_link.view().now; });
    if (const Result<> begun = journal.begin(confirmed, view.cluster, view.commandFlags); !begun)
        return outcomeWithoutWrite(begun.error());
    m_source.setOwnRun(journal.run());
    Outcome outcome = checkAndRun(confirmed.plan, journal);
    m_source.stopReading();
    if (const Result<> released = m_lease ? m_lease->release(journal) : Result<>(); !released)
        outcome.message += u' ' + explain(released.error());
    journal.end(outcome);
    return outcome;
}

Outcome Executor::checkAndRun(const Plan& confirmed, JournalWriter& journal)
{
    using enum StepStatus::State;
    if (m_link.isReadOnly())
        return endedBeforeSteps(m_link.readOnlyRefusal());
    const int first = m_lease ? 1 : 0;
    const QString reading = u"Reading everything again"_s;
    emit stepChanged(0, {Checking, m_lease ? QString() : reading});
    if (const Result<> allowed = m_source.requireRights(rightsFor(confirmed, m_link.view().mirror)); !allowed)
        return endedBeforeSteps(allowed.error());
    // Before the re-read: what the fix that held it last has done must show there.
    if (m_lease) {
        const auto waiting = [this](const QString& note) { emit stepChanged(0, {Waiting, note}); };
        if (const Result<> taken = m_lease->take(journal, waiting); !taken) {
            emit stepChanged(0, {Failed, explain(taken.error())});
            return endedBeforeSteps(taken.error());
        }
        emit stepChanged(0, {Done, u"The Lease is held until this fix ends."_s});
        emit stepChanged(first, {Checking, reading});
    }

    if (const Result<Snapshot> asked = m_source.askAboutDeployers(confirmed, m_link.view().mirror); !asked)
        return endedBeforeSteps(asked.error());
    const Result<PlanInput> input = m_source.readForWrite();
    if (!input)
        return endedBeforeSteps(input.error());
    const Result<Plan> current = planAgain(confirmed, *input);
    if (!current)
        return {Outcome::Kind::Refused,
                u"Nothing was written, because the cluster changed after the plan was shown: "_s
                    + explain(current.error())};
    if (const Result<> recorded = journal.checked(*current); !recorded)
        return endedBeforeSteps(recorded.error());
    const auto report = [this](int step, const StepStatus& status) { emit stepChanged(step, status); };
    return StepRunner({m_link, m_control, m_source, journal, m_lease ? &*m_lease : nullptr, report}, *current, *input)
        .run();
}

} // namespace tidewatch
