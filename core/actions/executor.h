#pragma once

#include "core/actions/database_lease.h"
#include "core/actions/planning.h"
#include "core/actions/preview.h"

#include <QObject>

namespace tidewatch {

/// The one path to a real write: plan, dry run, confirmation, re-read, and then the steps.
/// run() blocks, and its signals come from the thread that calls it.
class Executor : public QObject {
    Q_OBJECT
public:
    Executor(ClusterLink& link, const ActionRequest& request, const QString& journalPath);

    FixControl& control() { return m_control; }
    Outcome run();

signals:
    void planned(const tidewatch::Preview& preview);
    void following(const QString& awaited);
    void stepChanged(int step, const tidewatch::StepStatus& status);
    void finished(const tidewatch::Outcome& outcome);

private:
    Outcome planAndExecute();
    /// The plan with its dry runs, as it was shown; or how the fix ends if there is none to confirm.
    std::variant<Preview, Outcome> propose(const PlanInput& input);
    Outcome follow(const Plan& plan);
    Outcome closeEarlierRuns(const PlanInput& input, const Outcome& outcome);
    Result<Preview> preview(const Plan& plan, const PlanInput& input);
    /// Returns why the plan cannot be confirmed.
    std::optional<Error> dryRunSteps(Preview& preview);
    /// Whether the server has said, in a review or a dry run, that the user may not hold the plan's Lease.
    bool isLeaseDenied(const Plan& plan, const Snapshot& snapshot);
    Outcome execute(const Preview& confirmed);
    Outcome checkAndRun(const Plan& confirmed, JournalWriter& journal);

    ClusterLink& m_link;
    QString m_journalPath;
    FixControl m_control;
    PlanSource m_source;
    std::optional<DatabaseLease> m_lease;
    Result<QString> m_leaseDryRun;
};

} // namespace tidewatch
