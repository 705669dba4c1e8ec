#include "ui/shell/main_window.h"

#include "core/base/text.h"
#include "ui/dialogs/fix_dialog.h"
#include "ui/dialogs/settings_dialog.h"
#include "ui/shell/connection_page.h"
#include "ui/shell/side_bar.h"
#include "ui/shell/top_bar.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"

#include <QCloseEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>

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

Settings withFlags(Settings settings, const WindowOptions& options)
{
    settings.rules.grace = options.grace.value_or(settings.rules.grace);
    settings.rules.helmBaselines |= options.session.rules.helmBaselines;
    settings.otherResources += options.session.otherResources;
    settings.otherResources.removeDuplicates();
    return settings;
}

// What a flag set is for one run, and is saved only if the user then changes it.
Settings withoutFlags(Settings changed, const Settings& before, const Settings& saved)
{
    if (changed.rules.grace == before.rules.grace)
        changed.rules.grace = saved.rules.grace;
    if (changed.rules.helmBaselines == before.rules.helmBaselines)
        changed.rules.helmBaselines = saved.rules.helmBaselines;
    if (changed.otherResources == before.otherResources)
        changed.otherResources = saved.otherResources;
    return changed;
}

} // namespace

MainWindow::MainWindow(const WindowOptions& options, const PageFactory& makePages)
    : m_link(options.session)
{
    const Result<Settings> saved = loadSettings();
    if (saved)
        m_saved = *saved;
    m_settings = withFlags(m_saved, options);
    applySettings();

    layOut();
    addPages(makePages(*this));
    connectParts();
    addFileMenu();
    addViewMenu();
    addHelpMenu();
    if (!saved)
        report(saved.error());
    if (options.session.readOnly)
        m_topBar->lockReadOnly();

    goTo(pageWith(options.view) ? pageWith(options.view) : m_pages.first());
    m_link.reconnect();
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

    m_banners = vbox();
    m_staleBanner = addBanner("stale", u"Reconnect"_s, [this] { isFixRunning() ? m_fix->open() : m_link.reconnect(); });
    m_loginBanner = addBanner("login", u"Dismiss"_s, [this] {
        m_loginBanner->clear();
        showBanners();
    });
    m_fixBanner = addBanner("fix", u"Show"_s, [this] {
        m_fix->open();
        showBanners();
    });
    m_problemBanner = addBanner("problem", u"Dismiss"_s, [this] {
        m_problemBanner->clear();
        showBanners();
    });

    auto* pages = new QFrame;
    pages->setObjectName("pages");
    auto* pageLines = vbox(0, pages);
    pageLines->addLayout(m_banners);
    pageLines->addWidget(m_stack, 1);
    auto* middle = hbox(0);
    middle->addWidget(m_sideBar);
    middle->addWidget(pages, 1);
    setCentralWidget(new QWidget);
    auto* lines = vbox(0, centralWidget());
    lines->addWidget(m_topBar);
    lines->addLayout(middle, 1);

    setWindowIcon(QIcon(u":/icons/tidewatch.svg"_s));
    setAcceptDrops(true);
    setMinimumSize(1040, 560);
    if (!restoreGeometry(m_settings.geometry))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
}

Notice* MainWindow::addBanner(const char* name, const QString& buttonText, const std::function<void()>& pressed)
{
    auto* banner = new Notice;
    auto* button = new Button(buttonText, Button::Role::Link);
    banner->setObjectName(name);
    button->setObjectName(banner->objectName() + "Button");
    banner->addControl(button);
    connect(button, &Button::clicked, this, pressed);
    m_banners->addWidget(banner);
    return banner;
}

void MainWindow::addPages(QList<Page*> pages)
{
    std::ranges::sort(pages, {}, &Page::id);
    m_pages = pages;
    for (Page* page : std::as_const(m_pages)) {
        m_stack->addWidget(page);
        m_sideBar->addPage(page->id());
        connect(page, &Page::changed, this, &MainWindow::showCountsAndPage);
    }
}

void MainWindow::connectParts()
{
    connect(&m_link, &SessionLink::updated, this, &MainWindow::refresh);
    connect(&m_link, &SessionLink::sessionEnding, this, [this] {
        qDeleteAll(findChildren<FixDialog*>());
        m_loginBanner->clear();
    });
    connect(&m_link, &SessionLink::sessionStarted, this, [this] {
        const kube::ContextList& contexts = m_link.contexts();
        m_topBar->setContexts(contexts.names, contexts.current);
        setWindowTitle(contexts.current.isEmpty() ? u"Tidewatch"_s : printable(contexts.current) + u" – Tidewatch"_s);
    });
    connect(&m_link, &SessionLink::loginOutputChanged, this, [this] {
        const QString output = m_link.hasData() ? m_link.loginOutput().right(600).trimmed() : QString();
        m_loginBanner->set(Tone::Info, output.isEmpty() ? QString() : u"The login plugin says:"_s, output);
        refresh({});
    });
    connect(&m_link, &SessionLink::otherResourceRefused, this, [this](const QString& name, const QString& reason) {
        report({Error::Kind::Input, u"watching "_s + name, reason, u"Change the list in Settings."_s});
    });

    connect(m_topBar, &TopBar::contextChosen, &m_link, &SessionLink::useContext);
    connect(m_topBar, &TopBar::namespacesChosen, &m_link, &SessionLink::useNamespaces);
    connect(m_topBar, &TopBar::readOnlyChosen, &m_link, &SessionLink::setReadOnly);
    connect(m_topBar, &TopBar::kubeconfigWanted, this, &MainWindow::pickKubeconfig);
    connect(m_topBar->filter(), &QLineEdit::textChanged, this,
            [this](const QString& text) { m_current->setFilter(text); });
    connect(m_topBar->filter(), &QLineEdit::returnPressed, this, [this] { m_current->setFocus(); });
    connect(m_connectionPage, &ConnectionPage::retryWanted, &m_link, &SessionLink::reconnect);
    connect(m_connectionPage, &ConnectionPage::cancelWanted, &m_link, &SessionLink::cancel);
    connect(m_connectionPage, &ConnectionPage::kubeconfigWanted, this, &MainWindow::pickKubeconfig);
    connect(m_sideBar, &SideBar::pageChosen, this, [this](PageId id) { goTo(pageWith(id)); });
    connect(m_sideBar, &SideBar::settingsChosen, this, &MainWindow::editSettings);
}

void MainWindow::refresh(const QStringList& changedParts)
{
    for (Page* page : std::as_const(m_pages))
        page->refresh(changedParts);
    m_topBar->setConnection(state().connection);
    m_topBar->setNamespaces(m_link.namespaces(), m_link.scope());
    m_topBar->setPickersEnabled(!isFixRunning());
    m_connectionPage->present(state().connection, m_link.loginOutput());
    showBanners();
    showCountsAndPage();
}

void MainWindow::showCountsAndPage()
{
    for (const Page* page : std::as_const(m_pages))
        m_sideBar->setCount(page->id(), page->count());
    QWidget* wanted
        = m_link.hasData() || !m_current->needsConnection() ? static_cast<QWidget*>(m_current) : m_connectionPage;
    if (wanted == m_stack->currentWidget())
        return;
    const bool isTyping = m_topBar->filter()->hasFocus();
    m_stack->setCurrentWidget(wanted);
    if (!isTyping)
        wanted->setFocus();
}

void MainWindow::showBanners()
{
    const Connection& connection = state().connection;
    if (m_link.hasData() && connection.phase != Connection::Phase::Live
        && connection.phase != Connection::Phase::Loading) {
        m_staleBanner->set(Tone::Warning, u"What you see may be out of date, so fixes are off"_s,
                           connection.error ? capitalized(connection.error->message()) : QString());
    } else {
        m_staleBanner->clear();
    }

    if (!m_fix || m_fix->isVisible()) {
        m_fixBanner->clear();
    } else {
        const auto [tone, word]
            = m_fix->outcome() ? headlineOf(m_fix->outcome()->kind) : std::pair(Tone::Busy, u"Running"_s);
        m_fixBanner->set(tone, u"%1 · %2"_s.arg(word, m_fix->title()));
    }
    m_banners->setContentsMargins(space::page, m_banners->isEmpty() ? 0 : space::medium, space::page, 0);
}

void MainWindow::goTo(Page* page)
{
    m_current = page;
    m_sideBar->setCurrent(page->id());
    page->setFilter(m_topBar->filter()->text());
    showCountsAndPage();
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
    if (m_link.isReadOnly())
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
    m_fix = new FixDialog(*session(), complete, options, this);
    connect(m_fix, &FixDialog::stageChanged, this, [this] { refresh({}); });
    connect(m_fix, &FixDialog::rejected, this, &MainWindow::showBanners);
    connect(m_fix, &FixDialog::dismissed, this, &MainWindow::dropFix);
    m_fix->open();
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

void MainWindow::pickKubeconfig()
{
    if (isFixRunning())
        return;
    auto* dialog = new QFileDialog(this, u"Open a kubeconfig"_s, QDir::home().filePath(u".kube"_s));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setFilter(dialog->filter() | QDir::Hidden);
    connect(dialog, &QFileDialog::fileSelected, &m_link, &SessionLink::useKubeconfig);
    dialog->open();
}

void MainWindow::editSettings()
{
    auto* dialog = new SettingsDialog(m_settings, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { changeSettings(dialog->settings()); });
    dialog->open();
}

void MainWindow::changeSettings(const Settings& settings)
{
    m_saved = withoutFlags(settings, m_settings, m_saved);
    m_settings = settings;
    applySettings();
    if (const Result<> saved = saveSettings(m_saved); !saved)
        report(saved.error());
    refresh({});
}

void MainWindow::applySettings()
{
    applyTheme(m_settings.theme);
    m_link.configure(m_settings.rules, m_settings.otherResources, m_settings.extraPath);
}

void MainWindow::report(const Error& error)
{
    m_problemBanner->set(Tone::Warning, capitalized(error.message()), error.hint);
    showBanners();
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (isFixRunning()) {
        event->ignore();
        m_fix->askToStopFirst();
        return showBanners();
    }
    qDeleteAll(findChildren<FixDialog*>());
    // From the file, which another window may have changed since.
    if (Result<Settings> stored = loadSettings()) {
        stored->geometry = saveGeometry();
        std::ignore = saveSettings(*stored);
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (pageForFiles() && !localFilesIn(event->mimeData()).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    if (Page* page = pageForFiles()) {
        page->openFiles(localFilesIn(event->mimeData()));
        goTo(page);
    }
}

} // namespace tidewatch
