#include "core/actions/planning.h"

#include "core/actions/claims/steps.h"
#include "core/actions/gitops/deployed.h"
#include "core/actions/journal.h"
#include "core/actions/released_changes.h"
#include "core/actions/take_back.h"
#include "core/base/text.h"
#include "core/rules/analyzer.h"

#include <QDeadlineTimer>

namespace tidewatch {
namespace {

void pinUid(ObjectRef& object, const Snapshot& snapshot)
{
    if (const ObjectPtr found = snapshot.find(object))
        object.uid = found->uid;
}

} // namespace

PlanSource::PlanSource(ClusterLink& link, FixControl& control, ActionRequest request, QString journalPath)
    : m_link(link)
    , m_control(control)
    , m_request(std::move(request))
    , m_journalPath(std::move(journalPath))
{
}

Result<PlanInput> PlanSource::readForPreview()
{
    Result<PlanInput> input = readFresh(false);
    stopReading();
    return input;
}

Result<PlanInput> PlanSource::readForWrite()
{
    return readFresh(true);
}

Result<PlanInput> PlanSource::readFresh(bool forWrite)
{
    // A watch that is just being renewed is no reason to give up.
    const QDeadlineTimer patience(std::min<Duration>(10s, m_request.timeout));
    while (m_link.view().trouble && !patience.hasExpired() && !m_control.isCancelled())
        m_control.sleep(100ms);
    const ClusterLink::View view = m_link.view();
    if (view.trouble)
        return Error{view.trouble->kind, u"actions are off until the connection is live again"_s,
                     view.trouble->message(), view.trouble->hint};
    if (!m_namespace) {
        // A volume that is gone no longer says where its claim was, but the others of its batch do.
        QString home = homeOfTarget(m_request.target, view.mirror);
        for (const ObjectRef& other : std::as_const(m_request.others))
            home = home.isEmpty() ? homeOfTarget(other, view.mirror) : home;
        m_namespace = home;
    }
    if (!m_namespace->isEmpty() && !view.mirror.inScope(*m_namespace))
        return refusal(u"Namespace %1 is not being watched, so no result could be observed there."_s.arg(*m_namespace),
                       u"Choose that namespace, or all of them."_s);

    const Result<JournalContents> journal = readJournal(m_journalPath);
    if (!journal && !onlyTakesBack(m_request.action))
        return journal.error();
    m_runs = journal ? journal->runs : QList<JournalRun>();
    m_runs.removeIf([&](const JournalRun& run) { return run.id == m_ownRun || !run.cluster().isSameAs(view.cluster); });

    // An object that belongs to no namespace still needs one to keep the lists small.
    const QString ns = m_namespace->isEmpty() ? view.mirror.scope().value(0, u"default"_s) : *m_namespace;
    m_sources.distrust();
    m_reading = m_link.startReading({ns, surveysFor(m_request, view.mirror), forWrite});
    Result<Facts> read = facts();
    if (!read)
        return read.error();
    PlanInput input = inputFrom(*read);
    const Result<bool> asked = refreshSources();
    if (!asked)
        return asked.error();
    if (!*asked)
        return input;
    // The lists come last, since a source may have taken seconds.
    read = facts();
    return read ? Result<PlanInput>(inputFrom(*read)) : read.error();
}

Result<std::optional<PlanInput>> PlanSource::catchUp()
{
    const Result<bool> asked = refreshSources();
    const Result<Facts> read = asked ? facts() : asked.error();
    if (!read)
        return read.error();
    m_expiry = read->expiry;
    return !*asked && read->version == m_version ? std::nullopt : std::optional(inputFrom(*read));
}

Result<Facts> PlanSource::facts()
{
    return m_reading->facts([this] { return m_control.isCancelled(); });
}

Result<bool> PlanSource::refreshSources()
{
    return m_sources.refresh(m_request, homeNamespace(), m_snapshot, m_reports,
                             [this] { return m_control.isCancelled(); });
}

PlanInput PlanSource::inputFrom(Facts facts)
{
    m_expiry = facts.expiry;
    m_version = facts.version;
    Snapshot& snapshot = facts.snapshot;
    pinUid(m_request.target, snapshot);
    for (ObjectRef& other : m_request.others)
        pinUid(other, snapshot);
    m_sources.putInto(snapshot);
    for (const auto& [key, answer] : std::as_const(m_deployerAnswers))
        snapshot.setAnswer(key.ns, key.name(), key.version, answer);

    const ClusterLink::View view = m_link.view();
    m_snapshot = snapshot;
    m_reports = analyze(snapshot, view.now, view.settings);
    return {m_request, snapshot, allFindings(m_reports), view.now, view.settings, m_runs, m_mayLease};
}

PlanInput PlanSource::readMirror(const QList<JournalRun>& journal)
{
    std::ignore = refreshSources(); // whoever waits notices a cancellation
    PlanInput input = mirrorInput(m_link.view(), m_request, homeNamespace(), journal);
    m_sources.putInto(input.snapshot);
    return input;
}

Result<Snapshot> PlanSource::askAboutDeployers(const Plan& plan, Snapshot snapshot)
{
    m_deployerAnswers.clear();
    while (true) {
        QList<Question> due = gitops::questionsAbout(plan.writes(), snapshot);
        due.removeIf([this](const Question& question) {
            return std::ranges::count(m_deployerAnswers, question.key, &DeployerAnswer::first) > 0;
        });
        if (due.isEmpty())
            return snapshot;
        const Result<ClusterLink::Replies> replies = m_link.ask(due, [this] { return m_control.isCancelled(); });
        if (!replies)
            return replies.error();
        for (qsizetype index = 0; index < due.size(); ++index) {
            const auto& [key, answer] = m_deployerAnswers.emplace_back(
                due[index].key, due[index].answerFrom(replies->at(index), m_link.view().now));
            snapshot.setAnswer(key.ns, key.name(), key.version, answer);
        }
    }
}

Result<> PlanSource::requireRights(const QList<Right>& rights)
{
    const Result<QList<Right>> missing = m_link.missingRights(rights, [this] { return m_control.isCancelled(); });
    if (!missing)
        return missing.error();
    if (missing->isEmpty())
        return {};
    return Error{.kind = Error::Kind::Forbidden,
                 .detail = describeMissing(*missing),
                 .hint = u"The ClusterRole tidewatch-act holds what the fixes need."_s};
}

Result<QString> PlanSource::dryRun(const Step& step)
{
    const Result<kube::Response> response
        = m_link.dryRun(stampedWrite(step, m_link.view().now), [this] { return m_control.isCancelled(); });
    if (!response)
        return response.error();
    if (!step.checkDryRun)
        return response->warnings.join(u'\n');
    JsonParser parser;
    const Result<JsonView> returned = parser.parse(response->body);
    if (!returned)
        return Error{Error::Kind::Server, u"reading the dry run's answer"_s, returned.error().detail};
    if (const std::optional<QString> objection = step.checkDryRun(*returned))
        return refusal(*objection);
    return response->warnings.join(u'\n');
}

QString homeOfTarget(const ObjectRef& target, const Snapshot& mirror)
{
    const ObjectPtr object = mirror.find(target);
    return object ? object->homeNamespace() : target.ns;
}

PlanInput mirrorInput(const ClusterLink::View& view, const ActionRequest& request, const QString& home,
                      const QList<JournalRun>& journal)
{
    QList<Finding> findings;
    for (const QString& ns : QSet<QString>{home, QString()}) {
        if (const auto report = view.reports.value(ns))
            findings += report->findings;
    }
    return {request, view.mirror, findings, view.now, view.settings, journal};
}

Result<Plan> draftPlan(const PlanInput& input, PlanSource* source)
{
    const std::optional<RegisteredAction> action = findAction(input.snapshot, input.request.action);
    if (!action)
        return refusal(u"There is no action %1."_s.arg(toString(input.request.action)));
    // Even "it is gone already" argues from absence.
    if (const Resource* resource
        = input.snapshot.catalogue().find(input.request.target.group, input.request.target.kind)) {
        if (const Result<> known = requireNoGaps({.reads = {resource->kind}}, input.snapshot); !known)
            return known.error();
    }
    Result<Plan> plan = action->plan(input);
    if (!plan)
        return plan;
    if (const Result<> known = requireNoGaps(*plan, input.snapshot); !known)
        return known.error();
    if (const Result<> told = addReleasedChanges(*plan, input); !told)
        return told.error();
    const Result<Snapshot> informed = source ? source->askAboutDeployers(*plan, input.snapshot) : input.snapshot;
    if (!informed)
        return informed.error();
    gitops::addDeployers(*plan, input.request.action, *informed);
    if (!input.mayLease)
        dropLease(*plan);
    if (plan->confirmation.isEmpty())
        plan->confirmation = input.request.target.name;
    return plan;
}

void dropLease(Plan& plan)
{
    if (const std::optional<Plan::Lease> lease = std::exchange(plan.lease, std::nullopt)) {
        plan.consequences << u"You may not hold a Lease in %1, so nothing keeps someone else from restarting another "
                             "member of %2 at the same moment."_s.arg(lease->ns, lease->database);
        plan.require(consent::risk,
                     plan.consequences.last()
                         + u" The ClusterRole tidewatch-act holds the rights to leases.coordination.k8s.io."_s);
    }
}

QStringList flagsFor(const QList<Plan::Need>& needs)
{
    ActionRequest given;
    for (const Plan::Need& need : needs)
        given.*need.consent = true;
    return optionFlags(given);
}

Result<> requireConsents(const Plan& plan, const ActionRequest& request)
{
    const QList<Plan::Need> lacking = plan.lackingIn(request);
    if (lacking.isEmpty())
        return {};
    return refusal(reasonsOf(lacking), u"To go ahead, add %1."_s.arg(listed(flagsFor(lacking))));
}

Result<Plan> makePlan(const PlanInput& input)
{
    Result<Plan> plan = draftPlan(input);
    const Result<> consented = plan ? requireConsents(*plan, input.request) : Result<>();
    return consented ? plan : consented.error();
}

Result<> requireNoGaps(const Plan& plan, const Snapshot& snapshot)
{
    QStringList gaps;
    for (const Gap& gap : snapshot.gaps(plan.reads, snapshot.scope().value(0)))
        gaps.append(gap.describe());
    if (gaps.isEmpty())
        return {};
    return refusal(u"This fix cannot be checked, because %1."_s.arg(listed(gaps)));
}

std::optional<QString> planDifference(const Plan& confirmed, const Plan& current)
{
    if (current.steps.isEmpty())
        return u"there is nothing left to do"_s;
    if (confirmed.verdict != current.verdict)
        return current.verdict ? u"the verdict is now %1"_s.arg(toString(*current.verdict)) : u"the finding is gone"_s;
    const auto promised = [](const Plan& plan) {
        return std::tie(plan.danger, plan.confirmation, plan.consequences, plan.irreversible, plan.lease);
    };
    if (promised(confirmed) != promised(current))
        return u"its consequences would be different"_s;
    if (confirmed.released.specDigest != current.released.specDigest)
        return u"the database's spec has changed, so what the operator goes on to do would be different"_s;
    if (confirmed.writes() != current.writes())
        return u"an object has changed, so its requests would be different"_s;
    return std::nullopt;
}

Result<Plan> planAgain(const Plan& confirmed, const PlanInput& input)
{
    Result<Plan> current = draftPlan(input);
    if (!current)
        return current;
    if (const QList<Plan::Need> lacking = current->lackingIn(input.request); !lacking.isEmpty())
        return refusal(reasonsOf(lacking));
    const std::optional<QString> difference = planDifference(confirmed, *current);
    return difference ? refusal(*difference) : current;
}

kube::Write stampedWrite(const Step& step, Time now)
{
    kube::Write write = step.write;
    if (step.stamp)
        step.stamp(write, now);
    return write;
}

Outcome endedBeforeSteps(const Error& error)
{
    return {outcomeWithoutWrite(error).kind, explain(error) + " Nothing was written."};
}

Error cancellation()
{
    return {.kind = Error::Kind::Cancelled, .detail = u"Cancelled."_s};
}

QString explain(const Error& error)
{
    QString text = error.doing.isEmpty() ? error.detail : capitalized(error.message());
    if (!text.endsWith(u'.'))
        text += u'.';
    return error.hint.isEmpty() ? text : text + u' ' + error.hint;
}

Outcome outcomeWithoutWrite(const Error& error)
{
    using enum Error::Kind;
    const bool refused
        = QList{Refused, Cancelled, Forbidden, NotFound, Conflict, Invalid, Expired}.contains(error.kind);
    return {refused ? Outcome::Kind::Refused : Outcome::Kind::Failed, explain(error)};
}

} // namespace tidewatch
