#pragma once

#include "core/actions/journal_writer.h"
#include "core/actions/planning.h"
#include "core/actions/preview.h"

#include <QDeadlineTimer>

namespace tidewatch {

/// Carries out the steps of a confirmed plan: for each, guard, journal, write, observe, clean up.
class StepRunner {
public:
    using Report = std::function<void(int step, const StepStatus& status)>;

    /// `checked` is what the plan was last checked against. It also serves the first step's guard.
    StepRunner(ClusterLink& link, FixControl& control, PlanSource& source, JournalWriter& journal, const Plan& plan,
               PlanInput checked, Report report);

    Outcome run();

private:
    /// What is known of a write that was, or may have been, applied.
    struct Sent {
        QString uid;
        QString resourceVersion;
    };

    Result<> runStep();
    Result<Readiness> awaitReadiness();
    /// True if there was one: what was read before it is then too old.
    bool waitOutPause();
    Result<Readiness> askFresh();
    Result<> send();
    Result<Progress> observe();
    bool mirrorShowsWrite(const Snapshot& mirror) const;
    Result<> cleanUp(bool finished);
    bool hasLostAnnotation(const kube::Request& patch, const ObjectRef& object, const QString& key) const;
    Outcome outcomeOf(const Error& error) const;

    const Step& step() const { return m_plan.steps[m_index]; }
    void report(StepStatus::State state, const QString& note = {});
    std::optional<Error> interruption(const QString& awaited) const;

    ClusterLink& m_link;
    FixControl& m_control;
    PlanSource& m_source;
    JournalWriter& m_journal;
    const Plan& m_plan;
    std::optional<PlanInput> m_unusedRead;
    QList<JournalRun> m_earlierRuns;
    Report m_report;

    int m_index = 0;
    StepStatus m_status;
    QDeadlineTimer m_deadline;
    std::optional<Sent> m_sent;
    bool m_wroteAnything = false;
};

} // namespace tidewatch
