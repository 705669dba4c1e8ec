#include "ui/dialogs/fix_dialog.h"

#include "core/domain/object_edit.h"
#include "core/session/fix.h"
#include "core/session/session.h"
#include "ui/dialogs/fix_options.h"
#include "ui/dialogs/plan_view.h"
#include "ui/widgets/button.h"
#include "ui/widgets/context_color.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"

#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QProgressBar>
#include <QScrollArea>

namespace tidewatch {
namespace {

QString confirmingVerb(Plan::Danger danger)
{
    switch (danger) {
    case Plan::Danger::Restarts: return u"Restart"_s;
    case Plan::Danger::RemovesMembers: return u"Remove"_s;
    case Plan::Danger::DeletesClaim: return u"Delete"_s;
    case Plan::Danger::DestroysData: return u"Destroy the data"_s;
    case Plan::Danger::Harmless: break;
    }
    return u"Apply"_s;
}

Button* addNamedButton(QLayout* layout, const char* name, const QString& text)
{
    auto* button = new Button(name, text);
    layout->addWidget(button);
    return button;
}

} // namespace

std::pair<Tone, QString> headlineOf(Outcome::Kind kind)
{
    switch (kind) {
    case Outcome::Kind::Done: return {Tone::Good, u"Done"_s};
    case Outcome::Kind::AlreadyDone: return {Tone::Good, u"Nothing to do"_s};
    case Outcome::Kind::Refused: return {Tone::Warning, u"Refused: nothing was written"_s};
    case Outcome::Kind::Unverified: return {Tone::Warning, u"Written, but the result was not seen"_s};
    case Outcome::Kind::Stopped: return {Tone::Critical, u"Stopped part-way"_s};
    case Outcome::Kind::Failed: break;
    }
    return {Tone::Critical, u"Failed: nothing was written"_s};
}

FixDialog::FixDialog(Session& session, const ActionRequest& request, QWidget* parent)
    : QDialog(parent)
    , m_session(session)
    , m_options(new FixOptions(request, session.state()))
{
    setWindowTitle(u"Review the fix"_s);
    auto* lines = vbox(0, this);
    lines->setContentsMargins(1, 1, 1, 1); // for the outline
    lines->addWidget(makeHeader());
    lines->addWidget(makeBody(), 1);
    lines->addWidget(makeNameLine());
    lines->addWidget(makeFooter());
    setMinimumSize(600, 420);
    resize(800, std::clamp(parent->height() - 60, 420, 680));
    // The button may appear under the pointer, between the two halves of a double click.
    m_firstMoment.setInterval(std::max(1000, 2 * QApplication::doubleClickInterval()));
    m_firstMoment.setSingleShot(true);
    connect(&m_firstMoment, &QTimer::timeout, this, [this] { m_confirm->setEnabled(mayConfirm()); });
    m_dismiss->setFocus();
    plan();
    if (m_stage == Stage::Unconfirmable)
        m_options->setFocus();
}

FixDialog::~FixDialog() = default;

QWidget* FixDialog::makeHeader()
{
    const Connection& connection = m_session.state().connection;
    auto* header = new QWidget;
    auto* lines = vbox(space::small, header);
    lines->setContentsMargins(space::page, space::page, space::page, space::medium);
    m_title = new Label({}, TextStyle::Title);
    m_notice = new Notice;
    m_notice->setObjectName("outcome");

    auto* target = hbox();
    target->addWidget((new Label(u"Context"_s, TextStyle::Body, Ink::Muted))->oneLine());
    target->addWidget(contextChip(connection.context));
    target->addSpacing(space::small);
    target->addWidget((new Label(u"Server"_s, TextStyle::Body, Ink::Muted))->oneLine());
    target->addWidget((new Label(connection.server, TextStyle::Strong))->oneLine());
    target->addStretch();
    if (connection.insecure)
        target->addWidget(new Badge(Tone::Warning, u"Certificate not checked"_s));

    lines->addWidget(m_title);
    lines->addLayout(target);
    lines->addSpacing(space::tight);
    lines->addWidget(m_notice);
    return header;
}

QWidget* FixDialog::makeBody()
{
    connect(m_options, &FixOptions::edited, this, [this] {
        if (m_stage == Stage::Running)
            return;
        // The name that is typed next may hold a space, which a box or a button with the focus would take for a click.
        if (!isChoosingSize())
            m_scroll->setFocus();
        plan();
    });
    m_planning = new Label({}, TextStyle::Body, Ink::Muted);
    m_planSlot = vbox();

    auto* content = new QWidget;
    auto* lines = vbox(space::large, content);
    lines->setContentsMargins(space::page, space::tight, space::page, space::large);
    lines->addWidget(m_options);
    lines->addWidget(m_planning);
    lines->addLayout(m_planSlot);
    lines->addStretch(1);
    m_scroll = scrolling(content);
    m_scroll->setAccessibleName(u"The plan"_s);
    return m_scroll;
}

QWidget* FixDialog::makeNameLine()
{
    m_nameWanted = new Label({}, TextStyle::Code);
    m_name = new QLineEdit;
    m_name->setObjectName("typedName");
    m_name->setAccessibleName(u"The name to confirm with"_s);
    m_name->setFont(fontOf(TextStyle::Code));
    connect(m_name, &QLineEdit::textChanged, this, [this] { m_confirm->setEnabled(mayConfirm()); });

    QFont bold = m_nameWanted->font();
    bold.setBold(true);
    m_nameWanted->setFont(bold);
    m_name->setFixedWidth(300);

    m_nameLine = footerStrip();
    auto* line = static_cast<QBoxLayout*>(m_nameLine->layout());
    line->addWidget((new Label(u"To confirm, type"_s))->oneLine());
    line->addWidget(m_nameWanted, 1);
    line->addWidget(m_name);
    return m_nameLine;
}

QWidget* FixDialog::makeFooter()
{
    QFrame* footer = footerStrip();
    auto* line = static_cast<QBoxLayout*>(footer->layout());
    m_busy = new QProgressBar;
    m_busy->setRange(0, 0);
    m_busy->setFixedWidth(120);

    // Stop is far from Confirm, so that a double click cannot land on it.
    m_stop = addNamedButton(line, "stop", u"Cancel the fix"_s);
    m_pause = addNamedButton(line, "pause", u"Pause"_s);
    m_again = addNamedButton(line, "planAgain", u"Plan again"_s);
    line->addWidget(m_busy);
    m_progress = (new Label({}, TextStyle::Body, Ink::Muted))->oneLine();
    line->addWidget(m_progress, 1);
    line->addStretch();
    m_copyPatch = addNamedButton(line, "copyPatch", u"Copy as a patch"_s)->copying([this] { return m_patch; });
    m_dismiss = addNamedButton(line, "dismiss", {});
    m_confirm = addNamedButton(line, "confirm", confirmingVerb(Plan::Danger::Harmless));
    m_dismiss->setDefault(true);
    m_pause->setCheckable(true);

    connect(m_stop, &Button::clicked, this, &FixDialog::stop);
    connect(m_again, &Button::clicked, this, &FixDialog::plan);
    connect(m_dismiss, &Button::clicked, this, &FixDialog::reject);
    connect(m_confirm, &Button::clicked, this, &FixDialog::confirm);
    connect(m_pause, &Button::clicked, this, [this](bool paused) {
        m_fix->setPaused(paused);
        m_pause->setText(paused ? u"Resume"_s : u"Pause"_s);
        m_notice->set(Tone::Paused, {},
                      paused ? u"The step under way goes on. The next one waits until you resume."_s : QString());
    });
    return footer;
}

QString FixDialog::title() const
{
    return m_title->text();
}

void FixDialog::plan()
{
    const ActionRequest& request = m_options->request();
    m_fix.reset();
    m_outcome.reset();
    m_lacking.clear();
    m_patch.clear();
    m_plan = nullptr;
    clearLayout(m_planSlot);
    m_name->clear();
    m_notice->clear();
    m_title->setText(u"%1: %2"_s.arg(asWords(toString(request.action)), request.target.path()));
    if (request.action == Action::SetSize && !request.size)
        return enter(Stage::Unconfirmable);

    m_planning->setText(u"Reading the cluster again, and trying each step as a dry run…"_s);
    m_fix = std::make_unique<Fix>(m_session, request);
    // With the fix as their context, nothing of a plan that was replaced can arrive late.
    connect(m_fix.get(), &Fix::planned, m_fix.get(), [this](const Preview& preview) { review(preview); });
    connect(m_fix.get(), &Fix::following, m_fix.get(), [this](const QString& awaited) {
        m_planning->setText(u"There is nothing left to write. %1."_s.arg(awaited));
    });
    connect(m_fix.get(), &Fix::finished, m_fix.get(), [this](const Outcome& outcome) { end(outcome); });
    connect(m_fix.get(), &Fix::stepChanged, m_fix.get(),
            [this](int step, const StepStatus& status) { showStep(step, status); });
    enter(Stage::Planning);
}

void FixDialog::review(const Preview& preview)
{
    const Plan& plan = preview.plan;
    m_confirmation = plan.confirmation;
    m_lacking = preview.lacking;
    m_options->showConsents(plan.needs);
    m_needsName = plan.needsTypedName();
    m_stepCount = preview.steps.size();
    if (!plan.title.isEmpty())
        m_title->setText(plan.title);
    m_nameWanted->setText(m_confirmation);
    m_confirm->setText(confirmingVerb(plan.danger));
    m_patch = ObjectEdit::keptIn(plan.memo).value_or(ObjectEdit()).patch;
    const bool patchComesFirst = !m_patch.isEmpty() && !plan.certainRevert.isEmpty();
    m_copyPatch->setRole(patchComesFirst ? Button::Role::Primary : Button::Role::Normal);
    m_confirm->setRole(m_needsName           ? Button::Role::Danger
                           : patchComesFirst ? Button::Role::Normal
                                             : Button::Role::Primary);
    m_plan = new PlanView(preview);
    m_planSlot->addWidget(m_plan);
    // Otherwise the fix ends by itself, and says why.
    if (!preview.obstacle && !preview.steps.isEmpty()) {
        m_firstMoment.start();
        enter(Stage::Review);
    }
}

bool FixDialog::isChoosingSize() const
{
    return m_options->isAncestorOf(focusWidget()) && qobject_cast<QLineEdit*>(focusWidget());
}

void FixDialog::showStep(int step, const StepStatus& status)
{
    if (m_stage != Stage::Running)
        return;
    m_scroll->ensureWidgetVisible(m_plan->setStatus(step, status));
    m_progress->setText(u"Step %1 of %2"_s.arg(step + 1).arg(m_stepCount));
}

bool FixDialog::mayConfirm() const
{
    return m_stage == Stage::Review && !isPlanTooNew() && (!m_needsName || m_name->text().trimmed() == m_confirmation);
}

void FixDialog::confirm()
{
    if (!mayConfirm())
        return;
    m_plan->showProgress();
    m_pause->setChecked(false);
    m_pause->setText(u"Pause"_s);
    m_stop->setEnabled(true);
    m_pause->setEnabled(true);
    m_dismiss->setFocus();
    enter(Stage::Running);
    m_fix->confirm(m_needsName ? m_name->text().trimmed() : m_confirmation);
}

void FixDialog::stop()
{
    m_stop->setEnabled(false);
    m_pause->setEnabled(false);
    m_notice->set(Tone::Busy, {}, u"Cancelling. No further step is sent."_s);
    m_fix->cancel();
}

void FixDialog::askToStopFirst()
{
    m_notice->set(Tone::Warning, u"This fix is still running"_s,
                  u"Let it finish, or cancel it, before you close the window."_s);
    open();
}

void FixDialog::end(const Outcome& outcome)
{
    const auto [tone, headline] = headlineOf(outcome.kind);
    m_outcome = outcome;
    if (m_lacking.isEmpty())
        m_notice->set(tone, headline, outcome.message);
    else
        m_notice->set(Tone::Warning, u"This needs your consent, below"_s, reasonsOf(m_lacking));
    if (m_stage == Stage::Running)
        m_plan->endProgress(outcome.kind);
    enter(m_stage == Stage::Running ? Stage::Ended : Stage::Unconfirmable);
}

void FixDialog::enter(Stage stage)
{
    m_stage = stage;
    const bool running = stage == Stage::Running;
    const bool confirmed = running || stage == Stage::Ended;
    const bool succeeded = m_outcome && m_outcome->succeeded();

    m_options->setVisible(!confirmed && m_options->hasChoices());
    m_planning->setVisible(stage == Stage::Planning);
    m_busy->setVisible(stage == Stage::Planning || running);
    m_nameLine->setVisible(stage == Stage::Review && m_needsName);
    m_copyPatch->setVisible(!m_patch.isEmpty() && !running);
    m_stop->setVisible(running);
    m_progress->setVisible(running && m_stepCount > 1);
    m_pause->setVisible(running && m_stepCount > 1);
    m_again->setVisible(m_outcome && !succeeded && m_lacking.isEmpty());
    m_confirm->setVisible(!confirmed && !succeeded);
    m_confirm->setEnabled(mayConfirm());
    m_dismiss->setText(running ? u"Hide"_s : m_outcome && m_lacking.isEmpty() ? u"Close"_s : u"Cancel"_s);
    if (m_nameLine->isVisible() && !isChoosingSize())
        m_name->setFocus();
    emit stageChanged();
}

void FixDialog::reject()
{
    if (m_stage != Stage::Running)
        m_fix.reset();
    QDialog::reject();
    if (m_stage != Stage::Running)
        emit dismissed();
}

// Enter never confirms. Nor does it throw the plan away from a field, or from another button.
void FixDialog::keyPressEvent(QKeyEvent* event)
{
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (!isEnter || focusWidget() == m_dismiss)
        QDialog::keyPressEvent(event);
}

} // namespace tidewatch
