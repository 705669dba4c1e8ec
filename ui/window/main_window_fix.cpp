#include "ui/window/main_window.h"

#include "ui/dialogs/fix_dialog.h"

namespace tidewatch {

FixDialog* MainWindow::fixDialog() const
{
    return m_fix;
}

bool MainWindow::isFixRunning() const
{
    return m_fix && m_fix->stage() == FixDialog::Stage::Running;
}

QString MainWindow::whyActionsAreOff() const
{
    if (!link().files().isEmpty())
        return whyFilesTakeNoActions();
    if (!m_fleet.marks())
        return u"The read-only marks cannot be read."_s;
    if (m_fleet.marks()->value(link().name()).readOnly)
        return u"This context is marked read-only."_s;
    if (m_fleet.markOf(link()).readOnly)
        return u"This cluster is marked read-only under another name."_s;
    if (link().isReadOnly())
        return u"Read-only mode is on."_s;
    if (state().connection.phase != Connection::Phase::Live)
        return u"Fixes are off until the connection is live."_s;
    return isFixRunning() ? u"Another fix is running."_s : QString();
}

void MainWindow::reviewFix(const ActionRequest& request, const QList<FixOption>& options)
{
    if (const QString why = whyActionsAreOff(); !why.isEmpty())
        return report({Error::Kind::Refused, {}, u"The fix was not started"_s, why});

    ActionRequest complete = request;
    if (complete.helperImage.isEmpty() && complete.action == Action::MountOnce)
        complete.helperImage = m_settings.helperImage;
    dropFix();
    // It holds this session for good, wherever the focus goes, and ends before it.
    auto* fix = new FixDialog(*session(), complete, options, this);
    connect(&link(), &SessionLink::sessionEnding, fix, [fix] { delete fix; });
    m_fix = fix;
    m_fixContext = link().name();
    connect(fix, &FixDialog::stageChanged, this, [this, fix] {
        if (const std::optional<Outcome>& outcome = fix->outcome(); outcome && fix->stage() == FixDialog::Stage::Ended)
            notify(u"%1 · %2"_s.arg(headlineOf(outcome->kind).second, m_fixContext), fix->title());
        refresh({});
    });
    connect(fix, &FixDialog::rejected, this, &MainWindow::showBanners);
    connect(fix, &FixDialog::dismissed, this, &MainWindow::dropFix);
    fix->open();
}

void MainWindow::dropFix()
{
    if (m_fix) {
        m_fix->hide();
        m_fix->deleteLater();
    }
    m_fix = nullptr;
    showBanners();
}

} // namespace tidewatch
