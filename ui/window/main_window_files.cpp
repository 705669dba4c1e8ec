#include "ui/window/main_window.h"

#include "ui/replay/playback_bar.h"
#include "ui/replay/record_banner.h"
#include "ui/window/connection_page.h"
#include "ui/window/menu_bar.h"
#include "ui/window/top_bar.h"

#include <QFileDialog>

namespace tidewatch {

void MainWindow::connectFiles()
{
    connect(m_playback, &PlaybackBar::liveWanted, &m_fleet, &Fleet::leaveFiles);
    connect(m_recording, &RecordBanner::openWanted, this, &MainWindow::openClusterFiles);
    connect(m_connectionPage, &ConnectionPage::demoWanted, this, [this] { openClusterFiles({demoRecording}); });
    // The demo's audit log comes and goes with it, so that it is never taken for a real cluster's.
    connect(&m_fleet, &Fleet::changed, this, [this, shown = false]() mutable {
        const bool wanted = link().files() == QStringList{demoRecording};
        if (std::exchange(shown, wanted) != wanted && pageForFiles())
            pageForFiles()->openFiles(wanted ? QStringList{demoAuditLog} : QStringList());
    });
}

void MainWindow::addFileCommands()
{
    const auto add = [this](const MenuBar::Command& command) { m_topBar->menus()->add(Menu::File, command); };
    const auto noFixRuns = [this] { return !isFixRunning(); };
    const auto showsFiles = [this] { return !link().files().isEmpty(); };
    const auto canRecord
        = [this, showsFiles] { return !m_recording->isRecording() && link().hasData() && !showsFiles(); };

    add({u"Open a recording or dump…"_s, {u"Ctrl+Shift+O"_s}, [this] { pickClusterFiles(); }, noFixRuns});
    add({u"Open the demo"_s, {}, [this] { openClusterFiles({demoRecording}); }, noFixRuns});
    add({u"Play or pause"_s,
         {u"P"_s},
         [this] { m_playback->playOrPause(); },
         [this] { return m_playback->canPlay(); }});
    add({u"Go to the live cluster"_s, {u"Ctrl+L"_s}, [this] { m_fleet.leaveFiles(); }, showsFiles});
    add({u"Record…"_s, {u"Ctrl+Shift+R"_s}, [this] { m_recording->offer(*session()); }, canRecord});
    add({u"Stop recording"_s, {}, [this] { m_recording->stop(); }, [this] { return m_recording->isRecording(); }});
    m_topBar->menus()->addSeparator(Menu::File);
}

void MainWindow::pickClusterFiles()
{
    auto* dialog = new QFileDialog(this, u"Open a recording, or dumps from kubectl get"_s);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, &MainWindow::openClusterFiles);
    dialog->open();
}

void MainWindow::openClusterFiles(const QStringList& paths)
{
    if (isFixRunning())
        return report(
            {Error::Kind::Refused, {}, u"No file is opened while a fix runs"_s, u"Let it finish, or cancel it."_s});
    m_fleet.openFiles(paths);
}

} // namespace tidewatch
