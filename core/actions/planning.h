#pragma once

#include "core/actions/cluster_link.h"
#include "core/actions/fix_control.h"
#include "core/actions/preview.h"
#include "core/actions/sources_for_plan.h"

namespace tidewatch {

/// Gathers what one request's planner and guards look at.
class PlanSource {
public:
    PlanSource(ClusterLink& link, FixControl& control, ActionRequest request, QString journalPath);

    /// After the first fresh read, the targets that exist have their UIDs.
    const ActionRequest& request() const { return m_request; }
    QString homeNamespace() const { return m_namespace.value_or(QString()); }

    /// Both fail while the mirror is not live, since no result could be observed.
    Result<PlanInput> readForPreview();
    /// The cluster is followed from then on, until stopReading().
    Result<PlanInput> readForWrite();
    /// After readForWrite(): how things stand now. Empty if nothing has changed since the last answer.
    Result<std::optional<PlanInput>> catchUp();
    /// A write that rests on the last answer must leave before this.
    QDeadlineTimer factsExpiry() const { return std::min(m_expiry, m_sources.expiry()); }
    void stopReading() { m_reading.reset(); }
    /// To the planners, this fix is not another that is running.
    void setOwnRun(const QString& run) { m_ownRun = run; }
    void doWithoutLease() { m_mayLease = false; }
    /// The same from the mirror: good enough to wait on, never to write on.
    PlanInput readMirror(const QList<JournalRun>& journal);
    /// Asks afresh who deploys what the plan writes. The answers enter `snapshot`, and every later read.
    Result<Snapshot> askAboutDeployers(const Plan& plan, Snapshot snapshot);
    /// For every step at once, so that no plan stops half-way for a right.
    Result<> requireRights(const QList<Right>& rights);
    /// Returns the server's warnings.
    Result<QString> dryRun(const Step& step);

private:
    using DeployerAnswer = std::pair<SourceKey, KeptAnswerPtr>;

    Result<PlanInput> readFresh(bool forWrite);
    PlanInput inputFrom(Facts facts);
    Result<Facts> facts();
    Result<bool> refreshSources();

    ClusterLink& m_link;
    FixControl& m_control;
    ActionRequest m_request;
    QString m_journalPath;
    std::optional<QString> m_namespace;
    QString m_ownRun;
    bool m_mayLease = true;

    std::unique_ptr<ClusterLink::Reading> m_reading;
    QList<JournalRun> m_runs;
    SourcesForPlan m_sources{m_link};
    QList<DeployerAnswer> m_deployerAnswers;
    Snapshot m_snapshot; ///< these two are those of the last input
    PartReports m_reports;
    QDeadlineTimer m_expiry;
    quint64 m_version = 0;
};

/// The namespace whose findings hold the target: for a volume, its claim's.
QString homeOfTarget(const ObjectRef& target, const Snapshot& mirror);
PlanInput mirrorInput(const ClusterLink::View& view, const ActionRequest& request, const QString& home,
                      const QList<JournalRun>& journal);
/// Runs the action's planner, and refuses a plan that rests on a gap. It may lack a consent, so it is only to be shown.
/// With a `source`, it first asks that about the deployers of what it writes.
Result<Plan> draftPlan(const PlanInput& input, PlanSource* source = nullptr);
/// The same, and refuses one that lacks a consent.
Result<Plan> makePlan(const PlanInput& input);
/// For a user who may not hold the plan's Lease.
void dropLease(Plan& plan);
/// Its hint is for the command line. The window has Preview::lacking.
Result<> requireConsents(const Plan& plan, const ActionRequest& request);
QStringList flagsFor(const QList<Plan::Need>& needs);
Result<> requireNoGaps(const Plan& plan, const Snapshot& snapshot);
/// What differs, as a clause, between the plan that was confirmed and the one that fresh reads give now.
std::optional<QString> planDifference(const Plan& confirmed, const Plan& current);
/// Fails, with the reason, unless it comes out as it was confirmed and has every consent.
Result<Plan> planAgain(const Plan& confirmed, const PlanInput& input);
/// The step's write as it would be sent at `now`.
kube::Write stampedWrite(const Step& step, Time now);
Error cancellation();
/// The message and the hint as sentences.
QString explain(const Error& error);
/// Refused where a guard, the user or the server said no; failed where something broke.
Outcome outcomeWithoutWrite(const Error& error);
/// The same after a confirmation, where the message has to say that nothing was written.
Outcome endedBeforeSteps(const Error& error);

} // namespace tidewatch
