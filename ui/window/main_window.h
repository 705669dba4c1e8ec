#pragma once

#include "ui/kit/fleet.h"
#include "ui/kit/page.h"

#include <QMainWindow>
#include <QPointer>

class QStackedWidget;

namespace tidewatch {

class Banners;
class ConnectionPage;
class Desktop;
class FixDialog;
class PlaybackBar;
class RecordBanner;
class SideBar;
class TopBar;
struct Jump;

struct WindowOptions {
    SessionOptions session;
    std::optional<Duration> grace; ///< for this run, in place of the saved one
    std::optional<PageId> view;    ///< without one: the fleet if several contexts are open, else the first page
    QStringList files;             ///< as if dropped, except that the page in sight stays
    QStringList contexts;          ///< to open together, the first in focus; with none, the session's
    bool resumesContexts = false;  ///< the command line chose no cluster, so those of last time may open
};

class MainWindow : public QMainWindow, public PageHost {
    Q_OBJECT
public:
    using PageFactory = std::function<QList<Page*>(PageHost&)>;

    explicit MainWindow(const WindowOptions& options, const PageFactory& makePages = createPages);
    ~MainWindow() override;

    Page* currentPage() const { return m_current; }
    const Fleet& fleet() const { return m_fleet; }
    /// Null unless a fix is under review, running, or showing its outcome.
    FixDialog* fixDialog() const;

    const State& state() const override { return link().state(); }
    Session* session() const override { return link().session(); }
    const Settings& settings() const override { return m_settings; }
    void changeSettings(const Settings& settings) override;
    QString whyActionsAreOff() const override;
    void reviewFix(const ActionRequest& request, const QList<FixOption>& options) override;
    bool canReveal(const ObjectRef& object) const override { return pageShowing(object) != nullptr; }
    void reveal(const ObjectRef& object) override;
    void reveal(const Finding& finding) override;

protected:
    void changeEvent(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    /// The one in focus. Do not keep it.
    SessionLink& link() const { return m_fleet.focused(); }

    // main_window.cpp: the parts, and which page is in sight.
    void layOut();
    void addPages(const QList<Page*>& pages);
    void connectParts();
    void refresh(const QStringList& changedParts);
    void showPage();
    void showBanners();
    void goTo(Page* page);
    void revealOn(Page* page, const ObjectRef& object);
    Page* firstContextPage() const { return m_pages.at(1); }
    Page* pageWith(PageId id) const;
    Page* pageShowing(const ObjectRef& object) const;
    Page* pageForFiles() const;
    void report(const Error& error);

    // main_window_menus.cpp: a command is one line there.
    void addFileMenu();
    void addViewMenu();
    void addHelpMenu();
    QList<Jump> jumps();

    // main_window_contexts.cpp: what is open, and what is in focus.
    void connectFleet();
    void follow(SessionLink* opened);
    void showFleet();
    void showContext(const QString& name);
    void pickContexts();
    void pickKubeconfig();

    // main_window_files.cpp: recordings and dumps.
    void connectFiles();
    void addFileCommands();
    void pickClusterFiles();
    void openClusterFiles(const QStringList& paths);

    // main_window_fix.cpp: the one fix at a time.
    bool isFixRunning() const;
    void dropFix();

    // main_window_settings.cpp: what lasts from one run to the next.
    void takeSettings(const Settings& saved, const WindowOptions& options);
    void editSettings();
    void applySettings();
    void notify(const QString& title, const QString& text);
    void resume(const WindowOptions& options);
    void remember();

    Settings m_saved;
    Settings m_settings; ///< with the command line's flags on top
    Fleet m_fleet;
    bool m_contextsWerePicked = false; ///< in the window, as opposed to by a flag
    QList<Page*> m_pages;
    Page* m_current = nullptr;
    QPointer<FixDialog> m_fix;
    QString m_fixContext;

    Desktop* m_desktop;
    TopBar* m_topBar = nullptr;
    SideBar* m_sideBar = nullptr;
    Banners* m_banners = nullptr;
    RecordBanner* m_recording = nullptr;
    PlaybackBar* m_playback = nullptr;
    QStackedWidget* m_stack = nullptr;
    ConnectionPage* m_connectionPage = nullptr;
};

} // namespace tidewatch
