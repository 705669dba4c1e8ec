#include "app/plugin/fix_output.h"

#include "core/base/names.h"
#include "core/domain/object_edit.h"
#include "core/report/report.h"

#include <QJsonDocument>

namespace tidewatch::plugin {
namespace {

QString stepStateName(StepStatus::State state)
{
    using enum StepStatus::State;
    static constexpr Named<StepStatus::State> names[]
        = {{Pending, "pending"}, {Checking, "checking"}, {Paused, "paused"}, {Waiting, "waiting"},
           {Done, "done"},       {Skipped, "skipped"},   {Failed, "failed"}};
    return nameIn(names, state);
}

Span dryRunResult(const StepPreview& step)
{
    switch (step.dryRun) {
    case StepPreview::DryRun::Passed:
        return {step.answer.isEmpty() ? u"passed"_s : "passed, with a warning: " + step.answer, Style::Green};
    case StepPreview::DryRun::Failed: return {"failed: " + step.answer, Style::Red};
    case StepPreview::DryRun::Deferred: return "runs just before this step, which depends on the ones before it";
    case StepPreview::DryRun::NotSent: break;
    }
    return "not sent";
}

Exit exitFor(Outcome::Kind kind)
{
    switch (kind) {
    case Outcome::Kind::Done:
    case Outcome::Kind::AlreadyDone: return Exit::Ok;
    case Outcome::Kind::Refused: return Exit::Refused;
    case Outcome::Kind::Failed: return Exit::CouldNotRun;
    case Outcome::Kind::Unverified:
    case Outcome::Kind::Stopped: break;
    }
    return Exit::Unfinished;
}

} // namespace

FixOutput::FixOutput(Output output, const Connection& connection, const ObjectRef& target)
    : m_output(output)
    , m_console(output == Output::Table ? out() : err())
    , m_document{{"schema", reportSchema},
                 {"context", connection.context},
                 {"server", connection.server},
                 {"object", toJson(target)},
                 {"action", QJsonValue()},
                 {"title", ""},
                 {"consequences", QJsonArray()},
                 {"irreversible", QJsonArray()},
                 {"undo", ""},
                 {"deployer", ""},
                 {"patch", ""}}
{
}

void FixOutput::showPlan(const Preview& preview)
{
    const Plan& plan = preview.plan;
    m_steps = preview.steps;
    m_statuses.resize(m_steps.size());
    m_document["action"] = toString(preview.request.action);
    m_document["title"] = plan.title;
    m_document["consequences"] = QJsonArray::fromStringList(plan.consequences);
    m_document["irreversible"] = QJsonArray::fromStringList(plan.irreversible);
    m_document["undo"] = preview.undoCommand;
    const QString patch = ObjectEdit::keptIn(plan.memo).value_or(ObjectEdit()).patch;
    m_document["deployer"] = plan.deployer;
    m_document["patch"] = patch;

    m_console.paragraph("", {plan.title, Style::Bold});
    m_console.print({"Context ", {preview.context, Style::Bold}, {"  " + preview.server, Style::Dim}});
    for (int number = 0; const StepPreview& step : preview.steps) {
        m_console.print();
        m_console.paragraph(u"%1. "_s.arg(++number, 2), step.title);
        m_console.print({"    ", {step.request, Style::Blue}});
        m_console.print({"    ",
                         {QString::fromUtf8(QJsonDocument::fromJson(step.body.toUtf8()).toJson(QJsonDocument::Compact)),
                          Style::Dim}});
        m_console.paragraph("    Dry run: ", dryRunResult(step));
        if (!step.cleanup.isEmpty())
            m_console.paragraph("    ", step.cleanup);
    }
    m_console.print();
    for (const QString& consequence : plan.consequences)
        m_console.paragraph("  - ", consequence);
    for (const QString& loss : plan.irreversible)
        m_console.paragraph({"  Cannot be undone: ", Style::Red}, loss);
    if (!preview.undoCommand.isEmpty()) {
        m_console.paragraph("  ", "To take it back afterwards:");
        m_console.print({"    ", {preview.undoCommand, Style::Green}});
    }
    if (!plan.deployer.isEmpty() && !patch.isEmpty()) {
        m_console.paragraph(
            "  ",
            {plan.certainRevert.isEmpty() ? "For the patch to commit:" : "To make it last, commit this patch instead:",
             Style::Bold});
        m_console.print({"    ", {preview.command + " -o patch", Style::Green}});
    }
    m_console.print();
}

void FixOutput::showStep(int step, const StepStatus& status)
{
    if (std::exchange(m_statuses[step], status) == status || status.state == StepStatus::State::Failed)
        return;
    const bool done = status.state == StepStatus::State::Done;
    const QString lead = u"[%1/%2] %3"_s.arg(step + 1).arg(m_steps.size()).arg(stepStateName(status.state), -9);
    m_console.paragraph({lead, done ? Style::Green : Style::Dim},
                        status.note.isEmpty() ? m_steps[step].title : status.note);
}

Exit FixOutput::finish(const Outcome& outcome)
{
    const Exit exit = exitFor(outcome.kind);
    if (exit == Exit::Ok)
        m_console.paragraph({outcome.kind == Outcome::Kind::Done ? "Done. " : "Nothing to do. ", Style::Green},
                            outcome.message);
    if (exit != Exit::Ok || m_console.failure())
        err().paragraph({toString(outcome.kind) + ": ", Style::Red}, outcome.message);
    printDocument(toString(outcome.kind), outcome.message);
    return exit;
}

Exit FixOutput::finishDryRun()
{
    const QString message = u"The server accepts this plan. Nothing was written."_s;
    m_console.paragraph({"Dry run passed. ", Style::Green}, message);
    printDocument(u"dry-run-passed"_s, message);
    return Exit::Ok;
}

void FixOutput::printDocument(const QString& outcome, const QString& message)
{
    if (m_output != Output::Json)
        return;
    QJsonArray steps;
    for (qsizetype index = 0; index < m_steps.size(); ++index) {
        const StepPreview& step = m_steps.at(index);
        steps.append(QJsonObject{{"title", step.title},
                                 {"request", step.request},
                                 {"body", step.body},
                                 {"dryRun", toString(step.dryRun)},
                                 {"answer", step.answer},
                                 {"state", stepStateName(m_statuses.at(index).state)}});
    }
    m_document["steps"] = steps;
    m_document["outcome"] = outcome;
    m_document["message"] = message;
    out().json(m_document);
}

} // namespace tidewatch::plugin
