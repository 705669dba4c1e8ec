#include "ui/shell/main_window.h"

#include "core/base/text.h"
#include "ui/shell/keys_dialog.h"
#include "ui/shell/menu_bar.h"
#include "ui/shell/top_bar.h"

#include <QLineEdit>

namespace tidewatch {

void MainWindow::addFileMenu()
{
    const auto add = [this](const MenuBar::Command& command) { m_topBar->menus()->add(Menu::File, command); };
    const auto noFixRuns = [this] { return !isFixRunning(); };

    add({u"Open a kubeconfig…"_s, {u"Ctrl+O"_s}, [this] { pickKubeconfig(); }, noFixRuns});
    m_topBar->menus()->addSeparator(Menu::File);

    add({u"Settings…"_s, {u"Ctrl+,"_s}, [this] { editSettings(); }});
    add({u"Quit"_s, {u"Ctrl+Q"_s}, [this] { close(); }});
}

void MainWindow::addViewMenu()
{
    const auto add = [this](const MenuBar::Command& command) { m_topBar->menus()->add(Menu::View, command); };
    for (qsizetype index = 0; index < m_pages.size(); ++index) {
        Page* page = m_pages[index];
        add({capitalized(toString(page->id())), {QString::number(index + 1)}, [this, page] { goTo(page); }});
    }
    m_topBar->menus()->addSeparator(Menu::View);

    add({u"Filter the rows"_s, {u"/"_s, u"Ctrl+F"_s}, [this] {
             m_topBar->filter()->setFocus();
             m_topBar->filter()->selectAll();
         }});
    add({u"Clear the filter"_s, {u"Esc"_s}, [this] {
             m_topBar->filter()->clear();
             m_current->setFocus();
         }});
}

void MainWindow::addHelpMenu()
{
    MenuBar* menus = m_topBar->menus();
    menus->add(Menu::Help, {u"Keys"_s, {u"?"_s, u"F1"_s}, [this, menus] { showKeys(menus->commands(), this); }});
}

} // namespace tidewatch
