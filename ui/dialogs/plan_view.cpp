#include "ui/dialogs/plan_view.h"

#include "core/domain/object_edit.h"
#include "ui/widgets/code_box.h"
#include "ui/widgets/notice.h"
#include "ui/widgets/step_card.h"

namespace tidewatch {
namespace {

std::pair<Tone, QString> lookOf(StepPreview::DryRun dryRun)
{
    switch (dryRun) {
    case StepPreview::DryRun::Passed: return {Tone::Good, u"Dry run passed"_s};
    case StepPreview::DryRun::Failed: return {Tone::Critical, u"Dry run failed"_s};
    case StepPreview::DryRun::Deferred: return {Tone::Neutral, u"Dry run just before this step"_s};
    case StepPreview::DryRun::NotSent: break;
    }
    return {Tone::Neutral, u"Dry run not sent"_s};
}

std::pair<Tone, QString> lookOf(StepStatus::State state)
{
    switch (state) {
    case StepStatus::State::Checking: return {Tone::Busy, u"Checking again"_s};
    case StepStatus::State::Paused: return {Tone::Paused, u"Paused"_s};
    case StepStatus::State::Waiting: return {Tone::Busy, u"Waiting"_s};
    case StepStatus::State::Done: return {Tone::Good, u"Done"_s};
    case StepStatus::State::Skipped: return {Tone::Good, u"Not needed"_s};
    case StepStatus::State::Failed: return {Tone::Critical, u"Failed"_s};
    case StepStatus::State::Pending: break;
    }
    return {Tone::Neutral, u"Not started"_s};
}

} // namespace

PlanView::PlanView(const Preview& preview, QWidget* parent)
    : QWidget(parent)
    , m_statuses(preview.steps.size())
{
    auto* lines = vbox(space::large, this);
    const auto addForReview = [&](QWidget* part) {
        lines->addWidget(part);
        m_forReview.append(part);
    };

    const ObjectEdit edit = ObjectEdit::keptIn(preview.plan.memo).value_or(ObjectEdit());
    QStringList consequences = preview.plan.consequences;
    if (consequences.removeOne(preview.plan.certainRevert)) {
        auto* warning = new Notice;
        warning->set(Tone::Warning, u"A change that is made here will be undone"_s,
                     (preview.plan.certainRevert + u' ' + edit.whyNoPatch).trimmed());
        addForReview(warning);
        if (!edit.patch.isEmpty())
            addForReview(section(u"The patch to commit"_s, new CodeBox(edit.patch, 10)));
    }
    if (!preview.plan.irreversible.isEmpty()) {
        auto* warning = new Notice;
        warning->setObjectName("irreversible");
        warning->set(Tone::Critical, u"This cannot be undone"_s, preview.plan.irreversible.join(u'\n'));
        addForReview(warning);
    }
    if (!consequences.isEmpty())
        addForReview(section(u"What will happen"_s, bulletList(consequences)));
    if (!preview.steps.isEmpty()) {
        lines->addWidget(section(u"Steps"_s, makeSteps(preview.steps)));
        addForReview(section(u"The same fix as a command"_s, new CodeBox(preview.command)));
        if (!preview.undoCommand.isEmpty())
            addForReview(section(u"To take it back afterwards"_s, new CodeBox(preview.undoCommand)));
    }
}

QWidget* PlanView::makeSteps(const QList<StepPreview>& steps)
{
    auto* list = new QWidget;
    auto* lines = vbox(space::small, list);
    for (const StepPreview& step : steps) {
        auto* card = new StepCard(int(m_cards.size()) + 1, step.title, step.request, step.body);
        const auto [tone, word] = lookOf(step.dryRun);
        card->setState(tone, word, step.answer);
        if (!step.cleanup.isEmpty())
            card->addRemark(u"Clean-up: "_s + step.cleanup);
        lines->addWidget(card);
        m_cards.append(card);
    }
    return list;
}

void PlanView::showProgress()
{
    for (QWidget* part : std::as_const(m_forReview))
        part->hide();
    for (int step = 0; step < m_cards.size(); ++step)
        setStatus(step, {});
}

QWidget* PlanView::setStatus(int step, const StepStatus& status)
{
    const auto [tone, word] = lookOf(status.state);
    m_statuses[step] = status;
    m_cards[step]->setState(tone, word, status.note);
    return m_cards[step];
}

void PlanView::endProgress(Outcome::Kind outcome)
{
    const bool nothingSent = outcome == Outcome::Kind::Refused || outcome == Outcome::Kind::Failed;
    for (int step = 0; step < m_cards.size(); ++step) {
        const Tone tone = lookOf(m_statuses[step].state).first;
        if (tone != Tone::Busy && tone != Tone::Paused)
            continue;
        if (nothingSent)
            setStatus(step, {});
        else
            m_cards[step]->setState(Tone::Warning, u"Not finished"_s, m_statuses[step].note);
    }
}

} // namespace tidewatch
