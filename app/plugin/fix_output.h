#pragma once

#include "app/plugin/command.h"
#include "app/plugin/console.h"
#include "core/actions/preview.h"

namespace tidewatch::plugin {

/// Shows a fix as it goes. With JSON output, standard output gets one document at the end, and the text goes to
/// standard error, where a person who is asked to confirm still sees it.
class FixOutput {
public:
    FixOutput(Output output, const Connection& connection, const ObjectRef& target);

    void showPlan(const Preview& preview);
    void showStep(int step, const StepStatus& status);
    Exit finish(const Outcome& outcome);
    Exit finishDryRun();

private:
    void printDocument(const QString& outcome, const QString& message);

    Output m_output;
    const Console& m_console;
    QJsonObject m_document;
    QList<StepPreview> m_steps;
    QList<StepStatus> m_statuses;
};

/// `fix -o patch`. The session must be read-only, so that not even a dry run leaves.
Exit printPatch(Session& session, const ActionRequest& request);

} // namespace tidewatch::plugin
