#include "ui/window/main_window.h"

#include "core/replay/player.h"
#include "ui/dialogs/fix_dialog.h"
#include "ui/fleet/fleet_page.h"
#include "ui/replay/playback_bar.h"
#include "ui/replay/record_banner.h"
#include "ui/widgets/layout.h"
#include "ui/window/banners.h"
#include "ui/window/connection_page.h"
#include "ui/window/desktop.h"
#include "ui/window/side_bar.h"
#include "ui/window/top_bar.h"

#include <QApplication>
#include <QCloseEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>

#include <algorithm>

namespace tidewatch {
namespace {

QStringList localFilesIn(const QMimeData* data)
{
    QStringList paths;
    for (const QUrl& url : data->urls()) {
        if (url.isLocalFile())
            paths.append(url.toLocalFile());
    }
    return paths;
}

} // namespace

MainWindow::MainWindow(const WindowOptions& options, const PageFactory& makePages)
    : m_fleet(options.session, options.contexts)
    , m_desktop(new Desktop(this))
{
    const Result<Settings> saved = loadSettings();
    takeSettings(saved ? *saved : Settings(), options);
    layOut();
    addPages(makePages(*this));
    connectParts();
    connectFleet();
    connectFiles();
    addFileMenu();
    addViewMenu();
    addHelpMenu();
    if (!saved)
        report(saved.error());
    if (!m_fleet.marks())
        report(m_fleet.marks().error());

    resume(options);
    Page* wanted = pageWith(options.view.value_or(PageId::Fleet));
    goTo(wanted && (wanted->id() != PageId::Fleet || m_fleet.hasSeveral()) ? wanted : firstContextPage());
    if (!options.files.isEmpty() && pageForFiles())
        pageForFiles()->openFiles(options.files);
}

// The fix and the pages use the session and this host, so they go first.
MainWindow::~MainWindow()
{
    qDeleteAll(findChildren<FixDialog*>());
    delete takeCentralWidget();
}

void MainWindow::layOut()
{
    m_topBar = new TopBar;
    m_sideBar = new SideBar;
    m_stack = new QStackedWidget;
    m_connectionPage = new ConnectionPage;
    m_stack->addWidget(m_connectionPage);
    m_banners = new Banners;
    m_recording = new RecordBanner;
    m_playback = new PlaybackBar(*this);

    auto* pages = new QFrame;
    pages->setObjectName("pages");
    auto* pageLines = vbox(0, pages);
    pageLines->addWidget(m_banners);
    pageLines->addWidget(m_stack, 1);
    auto* middle = hbox(0);
    middle->addWidget(m_sideBar);
    middle->addWidget(pages, 1);
    setCentralWidget(new QWidget);
    auto* lines = vbox(0, centralWidget());
    lines->addWidget(m_topBar);
    lines->addLayout(middle, 1);
    lines->addWidget(m_recording);
    lines->addWidget(m_playback);

    setWindowIcon(QIcon(u":/icons/tidewatch.svg"_s));
    setAcceptDrops(true);
    setMinimumSize(1040, 560);
    if (!restoreGeometry(m_settings.geometry))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
}

void MainWindow::addPages(const QList<Page*>& pages)
{
    auto* overview = new FleetPage(*this, m_fleet);
    connect(overview, &FleetPage::contextChosen, this, &MainWindow::showContext);
    connect(overview, &FleetPage::pickerWanted, this, &MainWindow::pickContexts);
    m_pages = pages + QList<Page*>{overview};
    std::ranges::sort(m_pages, {}, &Page::id);
    m_current = firstContextPage();
    for (Page* page : std::as_const(m_pages)) {
        m_stack->addWidget(page);
        m_sideBar->addPage(page->id());
        connect(page, &Page::changed, this, [this, page] {
            m_sideBar->setCount(page->id(), page->count());
            showPage();
        });
    }
}

void MainWindow::connectParts()
{
    connect(m_topBar->filter(), &QLineEdit::textChanged, this, [this](const QString& text) {
        m_current->setFilter(text);
        m_banners->showRestoredFilter({});
    });
    connect(m_topBar->filter(), &QLineEdit::returnPressed, this, [this] { m_current->setFocus(); });
    connect(m_connectionPage, &ConnectionPage::retryWanted, this, [this] { link().reconnect(); });
    connect(m_connectionPage, &ConnectionPage::cancelWanted, this, [this] { link().cancel(); });
    connect(m_connectionPage, &ConnectionPage::kubeconfigWanted, this, &MainWindow::pickKubeconfig);
    connect(m_sideBar, &SideBar::pageChosen, this, [this](PageId id) { goTo(pageWith(id)); });
    connect(m_sideBar, &SideBar::settingsChosen, this, &MainWindow::editSettings);

    const auto showFix = [this] {
        m_fix->open();
        showBanners();
    };
    connect(m_banners, &Banners::fixWanted, this, showFix);
    connect(m_banners, &Banners::reconnectWanted, this,
            [this, showFix] { isFixRunning() && m_fixContext == link().name() ? showFix() : link().reconnect(); });
    connect(m_banners, &Banners::loginWanted, this, [this] { link().retryLogin(); });
    connect(m_banners, &Banners::loginCancelWanted, this, [this] { link().cancelLogin(); });
    connect(m_banners, &Banners::filterClearWanted, m_topBar->filter(), &QLineEdit::clear);
    connect(m_desktop, &Desktop::preferenceChanged, this, &MainWindow::applySettings);
    connect(qApp, &QCoreApplication::aboutToQuit, this, &MainWindow::remember);
}

void MainWindow::refresh(const QStringList& changedParts)
{
    for (Page* page : std::as_const(m_pages)) {
        page->refresh(changedParts);
        m_sideBar->setCount(page->id(), page->count());
    }
    m_topBar->setConnection(state().connection);
    m_playback->refresh();
    m_topBar->setNamespaces(link().namespaces(), link().scope());
    m_topBar->setFixRunning(isFixRunning(), m_fleet.hasSeveral());
    m_connectionPage->present(state().connection, link().loginOutput());
    showBanners();
    showPage();
}

void MainWindow::showPage()
{
    const bool hasRows = link().hasData() || (link().hasOutline() && m_current->id() == PageId::Clusters);
    QWidget* wanted = hasRows || !m_current->needsConnection() ? static_cast<QWidget*>(m_current) : m_connectionPage;
    if (wanted == m_stack->currentWidget())
        return;
    const bool isTyping = m_topBar->filter()->hasFocus();
    m_stack->setCurrentWidget(wanted);
    if (!isTyping)
        wanted->setFocus();
}

void MainWindow::showBanners()
{
    m_banners->showConnection(m_current->id() == PageId::Fleet ? nullptr : &link());
    m_banners->showFix(m_fix, m_fleet.hasSeveral() ? m_fixContext : QString());
}

void MainWindow::goTo(Page* page)
{
    m_current = page;
    m_sideBar->setCurrent(page->id());
    page->setFilter(m_topBar->filter()->text());
    showBanners();
    showPage();
    m_stack->currentWidget()->setFocus();
}

Page* MainWindow::pageWith(PageId id) const
{
    const auto found = std::ranges::find(m_pages, id, &Page::id);
    return found == m_pages.end() ? nullptr : *found;
}

Page* MainWindow::pageShowing(const ObjectRef& object) const
{
    if (m_current && m_current->shows(object))
        return m_current;
    const auto found = std::ranges::find_if(m_pages, [&](const Page* page) { return page->shows(object); });
    return found == m_pages.end() ? nullptr : *found;
}

Page* MainWindow::pageForFiles() const
{
    const auto found = std::ranges::find_if(m_pages, &Page::takesFiles);
    return found == m_pages.end() ? nullptr : *found;
}

void MainWindow::reveal(const ObjectRef& object)
{
    revealOn(pageShowing(object), ObjectRef(object));
}

void MainWindow::reveal(const Finding& finding)
{
    revealOn(pageWith(pageOf(finding.rule)), ObjectRef(finding.object));
}

void MainWindow::revealOn(Page* page, const ObjectRef& object)
{
    if (!page)
        return;
    m_topBar->filter()->clear();
    goTo(page);
    page->reveal(object);
}

void MainWindow::report(const Error& error)
{
    m_banners->report(error);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (isFixRunning()) {
        event->ignore();
        m_fix->askToStopFirst();
        return showBanners();
    }
    qDeleteAll(findChildren<FixDialog*>());
    remember();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (pageForFiles() && !localFilesIn(event->mimeData()).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    const QStringList paths = localFilesIn(event->mimeData());
    if (std::ranges::any_of(paths, replay::looksLikeClusterFile))
        return openClusterFiles(paths);
    if (Page* page = pageForFiles(); page && !paths.isEmpty()) {
        page->openFiles(paths);
        goTo(page);
    }
}

} // namespace tidewatch
