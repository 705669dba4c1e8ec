#include "core/actions/planning.h"

#include "core/actions/claims/steps.h"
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
    m_answers.clear();
    m_reading = m_link.startReading({ns, surveysFor(m_request, view.mirror), forWrite});
    const Result<Facts> facts = m_reading->facts([this] { return m_control.isCancelled(); });
    if (!facts)
        return facts.error();
    return inputFrom(*facts);
}

Result<std::optional<PlanInput>> PlanSource::catchUp()
{
    const Result<Facts> facts = m_reading->facts([this] { return m_control.isCancelled(); });
    if (!facts)
        return facts.error();
    m_expiry = facts->expiry;
    return facts->version == m_version ? std::nullopt : std::optional(inputFrom(*facts));
}

PlanInput PlanSource::inputFrom(Facts facts)
{
    m_expiry = facts.expiry;
    m_version = facts.version;
    Snapshot& snapshot = facts.snapshot;
    pinUid(m_request.target, snapshot);
    for (ObjectRef& other : m_request.others)
        pinUid(other, snapshot);
    for (const Answer& known : std::as_const(m_answers))
        snapshot.setAnswer(m_request.target.ns, known.key, known.version, known.answer);

    const ClusterLink::View view = m_link.view();
    PartReports reports = analyze(snapshot, view.now, view.settings);
    if (answerReads(snapshot, reports))
        reports = analyze(snapshot, view.now, view.settings);
    return {m_request, snapshot, allFindings(reports), view.now, view.settings, m_runs, m_mayLease};
}

// The probes that only read and whose key ends in the target's name, such as that for its Helm release.
bool PlanSource::answerReads(Snapshot& snapshot, const PartReports& reports)
{
    const ObjectRef& target = m_request.target;
    const qsizetype known = m_answers.size();
    const std::shared_ptr<const PartReport> report = reports.value(target.ns);
    for (const Probe& probe : report ? report->probes : QList<Probe>()) {
        const auto* read = std::get_if<kube::Request>(&probe.question);
        if (!read || !probe.key.endsWith(u'/' + target.name) || snapshot.answer(target.ns, probe.key, probe.version))
            continue;
        m_answers.append(
            {probe.key, probe.version, probe.interpret(m_link.get(*read, [this] { return m_control.isCancelled(); }))});
        snapshot.setAnswer(target.ns, probe.key, probe.version, m_answers.last().answer);
    }
    return m_answers.size() > known;
}

PlanInput PlanSource::readMirror(const QList<JournalRun>& journal) const
{
    return mirrorInput(m_link.view(), m_request, homeNamespace(), journal);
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

Result<Plan> draftPlan(const PlanInput& input)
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
    return refusal(reasonsOf(lacking), u"Going ahead takes %1."_s.arg(listed(flagsFor(lacking))));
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
    return refusal(u"This action rests on lists that are not at hand: %1."_s.arg(listed(gaps)));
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
