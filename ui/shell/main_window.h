#pragma once

#include "ui/shell/page.h"
#include "ui/shell/session_link.h"

#include <QMainWindow>
#include <QPointer>

class QBoxLayout;
class QStackedWidget;

namespace tidewatch {

class ConnectionPage;
class FixDialog;
class Notice;
class SideBar;
class TopBar;

struct WindowOptions {
    SessionOptions session;
    std::optional<Duration> grace; ///< for this run, in place of the saved one
    PageId view = PageId::Clusters;
    QStringList files; ///< as if dropped, except that the page in sight stays
};

class MainWindow : public QMainWindow, public PageHost {
    Q_OBJECT
public:
    using PageFactory = std::function<QList<Page*>(PageHost&)>;

    explicit MainWindow(const WindowOptions& options, const PageFactory& makePages = createPages);
    ~MainWindow() override;

    Page* currentPage() const { return m_current; }
    /// Null unless a fix is under review, running, or showing its outcome.
    FixDialog* fixDialog() const;

    const State& state() const override { return m_link.state(); }
    Session* session() const override { return m_link.session(); }
    const Settings& settings() const override { return m_settings; }
    void changeSettings(const Settings& settings) override;
    QString whyActionsAreOff() const override;
    void reviewFix(const ActionRequest& request, const QList<FixOption>& options) override;
    bool canReveal(const ObjectRef& object) const override { return pageShowing(object) != nullptr; }
    void reveal(const ObjectRef& object) override;
    void reveal(const Finding& finding) override;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    Notice* addBanner(const char* name, const QString& buttonText, const std::function<void()>& pressed);
    void addPages(QList<Page*> pages);
    void connectParts();

    // In main_window_menus.cpp: a command is one line there.
    void addFileMenu();
    void addViewMenu();
    void addHelpMenu();

    void refresh(const QStringList& changedParts);
    void showCountsAndPage();
    void showBanners();
    void goTo(Page* page);
    void revealOn(Page* page, const ObjectRef& object);
    Page* pageWith(PageId id) const;
    Page* pageShowing(const ObjectRef& object) const;
    Page* pageForFiles() const;

    bool isFixRunning() const;
    void dropFix();
    void pickKubeconfig();
    void editSettings();
    void applySettings();
    void report(const Error& error);

    Settings m_saved;
    Settings m_settings; ///< with the command line's flags on top
    SessionLink m_link;
    QList<Page*> m_pages;
    Page* m_current = nullptr;
    QPointer<FixDialog> m_fix;

    TopBar* m_topBar = nullptr;
    SideBar* m_sideBar = nullptr;
    QStackedWidget* m_stack = nullptr;
    ConnectionPage* m_connectionPage = nullptr;
    QBoxLayout* m_banners = nullptr;
    Notice* m_staleBanner = nullptr;
    Notice* m_loginBanner = nullptr;
    Notice* m_fixBanner = nullptr;
    Notice* m_problemBanner = nullptr;
};

} // namespace tidewatch
