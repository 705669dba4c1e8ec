#pragma once

#include "ui/window/commands.h"
#include "ui/window/current_settings.h"
#include "ui/window/fix_desk.h"
#include "ui/window/navigator.h"
#include "ui/window/opener.h"

#include <QMainWindow>

namespace tidewatch {

/// Lays its parts out, wires them together, and passes what a page asks for to the one whose job it is.
class MainWindow : public QMainWindow, public PageHost {
    Q_OBJECT

public:
    explicit MainWindow(const WindowOptions& options, const QList<PageKind>& pages = allPages());
    ~MainWindow() override;

    Page* currentPage() const { return m_navigator->current(); }
    FixDialog* fixDialog() const { return m_fixes.dialog(); }

    Fleet& fleet() override { return m_fleet; }
    SessionLink& link() const override { return m_fleet.focused(); }
    const Settings& settings() const override { return m_settings.values(); }
    void changeSettings(const Settings& settings) override { m_settings.change(settings); }
    QString whyActionsAreOffIn(const SessionLink& link) const override { return m_fixes.whyActionsAreOff(link); }
    void reviewFix(const ActionRequest& request) override;
    void showContext(const QString& name) override;
    void pickContexts() override { m_opener.pickContexts(); }
    bool canReveal(const ObjectRef& object) const override { return m_navigator->pageShowing(object) != nullptr; }
    void reveal(const ObjectRef& object) override { revealOn(m_navigator->pageShowing(object), object); }
    // These two pass a copy, since the row that holds the original may go when the page is turned.
    void reveal(const Finding& finding) override { m_navigator->reveal(Finding(finding)); }
    void revealOn(Page* page, const ObjectRef& object) override { m_navigator->reveal(page, ObjectRef(object)); }
    const QList<Page*>& pages() const override { return m_navigator->pages(); }

protected:
    void changeEvent(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void connectParts();
    void connectFleet();
    void refresh(const QStringList& changedParts = {});
    void showFleet();
    void remember();

    Fleet m_fleet;
    Banners* m_banners;
    CurrentSettings m_settings;
    FixDesk m_fixes;
    Opener m_opener;
    TopBar* m_topBar;
    Navigator* m_navigator;
    RecordBanner* m_recording;
    PlaybackBar* m_playback;
    Commands m_commands;
    bool m_showsDemo = false;
};

} // namespace tidewatch
