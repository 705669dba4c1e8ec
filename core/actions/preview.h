#pragma once

#include "core/domain/plan.h"

namespace tidewatch {

struct StepPreview {
    enum class DryRun {
        Passed,
        Failed,
        Deferred, ///< it depends on the steps before it, and runs just before the write
        NotSent,  ///< read-only mode, or an earlier one failed
    };

    QString title;
    QString request; ///< method and path
    QString body;    ///< indented JSON
    DryRun dryRun = DryRun::NotSent;
    QString answer;  ///< the server's refusal, or its warnings
    QString cleanup; ///< what takes the step back, with its request; empty if nothing does
};
QString toString(StepPreview::DryRun dryRun);

/// All that the user sees before confirming.
struct Preview {
    QString context;
    QString server;
    ActionRequest request;
    Plan plan;
    QList<StepPreview> steps; ///< the taking of its Lease, if it has one, and then the plan's
    QString command;
    QString undoCommand; ///< empty if the plan has no undo
    /// Why it cannot be confirmed: read-only mode, a missing right, a dry run that failed, or a consent. The fix then
    /// ends as refused.
    std::optional<QString> obstacle;
    QList<Plan::Need> lacking; ///< set if consent is the only obstacle
};

struct StepStatus {
    enum class State { Pending, Checking, Paused, Waiting, Done, Skipped, Failed };
    State state = State::Pending;
    QString note;

    friend bool operator==(const StepStatus&, const StepStatus&) = default;
};

} // namespace tidewatch
