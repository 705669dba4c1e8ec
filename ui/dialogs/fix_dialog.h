#pragma once

#include "core/actions/preview.h"
#include "models/cell.h"

#include <QDialog>
#include <QTimer>

class QBoxLayout;
class QLineEdit;
class QProgressBar;
class QScrollArea;

namespace tidewatch {

class Button;
class Fix;
class FixOptions;
class Label;
class Notice;
class PlanView;
class Session;

/// A glyph and a few words for how a fix ended.
std::pair<Tone, QString> headlineOf(Outcome::Kind kind);

/// The only way from the window to a write: it shows a plan, takes the confirmation, and follows the steps. It must be
/// destroyed before its session.
class FixDialog : public QDialog {
    Q_OBJECT
public:
    enum class Stage {
        Planning,
        Review,
        Unconfirmable, ///< refused, already done, or waiting for an option or a consent; nothing was written
        Running,
        Ended, ///< after a confirmation
    };

    FixDialog(Session& session, const ActionRequest& request, QWidget* parent);
    ~FixDialog() override;

    Stage stage() const { return m_stage; }
    /// A plan takes no confirmation in its first moment on screen.
    bool isPlanTooNew() const { return m_firstMoment.isActive(); }
    QString title() const;
    const std::optional<Outcome>& outcome() const { return m_outcome; }
    /// Brings a running fix back in sight, to say why the window stays open.
    void askToStopFirst();

    /// Cancels a fix that is not confirmed. One that is running goes on out of sight.
    void reject() override;

signals:
    void stageChanged();
    /// The user is done with it, and nothing is running.
    void dismissed();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    QWidget* makeHeader();
    QWidget* makeBody();
    QWidget* makeNameLine();
    QWidget* makeFooter();

    void plan();
    void review(const Preview& preview);
    bool isChoosingSize() const;
    void showStep(int step, const StepStatus& status);
    bool mayConfirm() const;
    void confirm();
    void stop();
    void end(const Outcome& outcome);
    void enter(Stage stage);

    Session& m_session;
    std::unique_ptr<Fix> m_fix;
    Stage m_stage = Stage::Planning;
    std::optional<Outcome> m_outcome;
    QString m_confirmation;
    QString m_patch;
    bool m_needsName = true;
    QList<Plan::Need> m_lacking;
    qsizetype m_stepCount = 0;
    QTimer m_firstMoment;

    Label* m_title = nullptr;
    QProgressBar* m_busy = nullptr;
    Label* m_progress = nullptr;
    Notice* m_notice = nullptr;
    QScrollArea* m_scroll = nullptr;
    FixOptions* m_options;
    Label* m_planning = nullptr;
    QBoxLayout* m_planSlot = nullptr;
    PlanView* m_plan = nullptr;
    QWidget* m_nameLine = nullptr;
    Label* m_nameWanted = nullptr;
    QLineEdit* m_name = nullptr;
    Button* m_pause = nullptr;
    Button* m_stop = nullptr;
    Button* m_again = nullptr;
    Button* m_copyPatch = nullptr;
    Button* m_dismiss = nullptr;
    Button* m_confirm = nullptr;
};

} // namespace tidewatch
