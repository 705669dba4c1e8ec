#include "ui/window/main_window.h"

#include "core/replay/bundle.h"
#include "ui/dialogs/fix_dialog.h"
#include "ui/replay/playback_bar.h"
#include "ui/replay/record_banner.h"
#include "ui/widgets/layout.h"
#include "ui/window/alerts.h"
#include "ui/window/banners.h"
#include "ui/window/connection_page.h"
#include "ui/window/side_bar.h"
#include "ui/window/top_bar.h"
#include "ui/window/window_memory.h"

#include <QApplication>
#include <QCloseEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>

#include <algorithm>
#include <tuple>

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

MainWindow::MainWindow(const WindowOptions& options, const QList<PageKind>& pages)
    : m_fleet(options.session, options.contexts)
    , m_banners(new Banners(m_fleet))
    , m_settings(options, m_fleet, *m_banners)
    , m_fixes(m_fleet, *m_banners)
    , m_opener(m_fleet, m_fixes, *m_banners)
    , m_topBar(new TopBar)
    , m_navigator(new Navigator(*this, pages, *m_banners, *m_topBar->filter()))
    , m_recording(new RecordBanner)
    , m_playback(new PlaybackBar(*this))
    , m_commands{*this,        m_fleet,    m_settings, m_fixes,     m_opener,
                 *m_navigator, *m_banners, *m_topBar,  *m_playback, *m_recording}
{
    setCentralWidget(new QWidget);
    vbox({m_topBar, {m_navigator, 1}, m_recording, m_playback}, 0, centralWidget());
    setWindowIcon(QIcon(u":/icons/tidewatch.svg"_s));
    setAcceptDrops(true);
    setMinimumSize(1040, 560);
    if (!restoreGeometry(m_settings.values().geometry))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    connectParts();
    connectFleet();
    m_commands.fillFileMenu();
    m_commands.fillViewMenu();
    m_commands.fillHelpMenu();

    const WindowMemory memory = loadWindowMemory();
    for (TableView* table : findChildren<TableView*>()) {
        if (memory.tables.contains(table->accessibleName()))
            table->arrange(memory.tables[table->accessibleName()]);
    }
    m_topBar->filter()->setText(memory.filter);
    m_banners->showRestoredFilter(memory.filter);
    m_opener.start(options, memory.contexts);
    m_navigator->goTo(options.view);
    if (Page* page = m_navigator->pageForFiles(); page && !options.files.isEmpty())
        page->openFiles(options.files);
}

// The fix and the pages use the session and this host, so they go first.
MainWindow::~MainWindow()
{
    qDeleteAll(findChildren<FixDialog*>());
    delete takeCentralWidget();
}

void MainWindow::connectParts()
{
    const ConnectionPage* connection = m_navigator->connectionPage();
    connect(connection, &ConnectionPage::kubeconfigWanted, &m_opener, &Opener::pickKubeconfig);
    connect(connection, &ConnectionPage::demoWanted, this, [this] { m_opener.openFiles({demoRecording}); });
    connect(m_navigator->sideBar(), &SideBar::settingsChosen, this, [this] { m_settings.edit(this); });
    connect(m_topBar, &TopBar::contextChosen, this, &MainWindow::showContext);
    connect(m_topBar, &TopBar::pickerWanted, &m_opener, &Opener::pickContexts);
    connect(m_topBar, &TopBar::kubeconfigWanted, &m_opener, &Opener::pickKubeconfig);
    connect(m_topBar, &TopBar::readOnlyChosen, &m_fleet, &Fleet::setReadOnly);
    connect(m_topBar, &TopBar::namespacesChosen, this,
            [this](const QStringList& names) { link().useNamespaces(names); });
    connect(m_recording, &RecordBanner::openWanted, &m_opener, &Opener::openFiles);
    connect(&m_opener, &Opener::fleetGrew, this, [this] { m_navigator->goTo({}); });
    connect(&m_settings, &CurrentSettings::changed, this, [this] { refresh(); });
    connect(&m_fixes, &FixDesk::stageChanged, this, [this] { refresh(); });
    connect(&m_fixes, &FixDesk::ended, &m_settings, &CurrentSettings::notify);
    connect(new Alerts(m_fleet, this), &Alerts::raised, &m_settings, &CurrentSettings::notify);
    connect(qApp, &QCoreApplication::aboutToQuit, this, &MainWindow::remember);
}

void MainWindow::connectFleet()
{
    connect(&m_fleet, &Fleet::updated, this, [this](const SessionLink* updated, const QStringList& parts) {
        if (updated == &link())
            refresh(parts);
    });
    connect(&m_fleet, &Fleet::failed, m_banners, &Banners::report);
    connect(&m_fleet, &Fleet::focusLeft, this, [this](const QStringList& parts) {
        for (Page* page : m_navigator->pages())
            page->refresh(parts);
    });
    connect(&m_fleet, &Fleet::focusEntered, this, [this](const QStringList& parts) {
        refresh(parts);
        showFleet();
    });
    connect(&m_fleet, &Fleet::changed, this, &MainWindow::showFleet);
}

void MainWindow::refresh(const QStringList& changedParts)
{
    m_navigator->refresh(changedParts);
    m_topBar->setConnection(state().connection);
    m_topBar->setNamespaces(link().namespaces(), link().scope());
    m_topBar->setFixRunning(m_fixes.isRunning(), m_fleet.hasSeveral());
    m_playback->refresh();
    m_fixes.showBanner();
}

void MainWindow::showFleet()
{
    const QString name = link().name();
    m_topBar->setContexts(m_opener.choices(), name, m_fleet.marks() ? *m_fleet.marks() : ContextMarks());
    m_topBar->setReadOnly(link().isReadOnly(), m_fleet.whyAlwaysReadOnly(link()));
    setWindowTitle(name.isEmpty() ? u"Tidewatch"_s : printable(name) + u" – Tidewatch"_s);
    refresh();
    // The demo's audit log comes and goes with it, so that it is never taken for a real cluster's.
    const bool isDemo = link().files() == QStringList{demoRecording};
    if (Page* page = m_navigator->pageForFiles(); std::exchange(m_showsDemo, isDemo) != isDemo && page)
        page->openFiles(isDemo ? QStringList{demoAuditLog} : QStringList());
}

void MainWindow::reviewFix(const ActionRequest& request)
{
    ActionRequest complete = request;
    if (complete.helperImage.isEmpty() && complete.action == Action::MountOnce)
        complete.helperImage = settings().helperImage;
    m_fixes.review(complete);
}

void MainWindow::showContext(const QString& name)
{
    m_opener.showContext(name);
    m_navigator->enterContext();
}

// On top of the files, which another window may have changed since.
void MainWindow::remember()
{
    if (Result<Settings> stored = loadSettings()) {
        stored->geometry = saveGeometry();
        std::ignore = saveSettings(*stored);
    }
    WindowMemory memory = loadWindowMemory();
    memory.filter = m_topBar->filter()->text().trimmed();
    for (const TableView* table : findChildren<TableView*>())
        memory.tables[table->accessibleName()] = table->arrangement();
    m_opener.remember(memory.contexts);
    saveWindowMemory(memory);
}

// The marks may have been changed in another window.
void MainWindow::changeEvent(QEvent* event)
{
    QMainWindow::changeEvent(event);
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        m_fleet.rereadMarks();
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (m_fixes.isRunning()) {
        event->ignore();
        m_fixes.dialog()->askToStopFirst();
        return m_fixes.showBanner();
    }
    qDeleteAll(findChildren<FixDialog*>());
    remember();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (m_navigator->pageForFiles() && !localFilesIn(event->mimeData()).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    const QStringList paths = localFilesIn(event->mimeData());
    if (std::ranges::any_of(paths, replay::looksLikeClusterFile))
        return m_opener.openFiles(paths);
    if (Page* page = m_navigator->pageForFiles(); page && !paths.isEmpty()) {
        page->openFiles(paths);
        m_navigator->goTo(page->objectName());
    }
}

} // namespace tidewatch
