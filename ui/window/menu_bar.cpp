#include "ui/window/menu_bar.h"

#include "ui/widgets/theme.h"

#include <QMenu>

namespace tidewatch {

MenuBar::MenuBar()
    : m_menus{{Menu::File, addMenu(u"&File"_s)}, {Menu::View, addMenu(u"&View"_s)}, {Menu::Help, addMenu(u"&Help"_s)}}
{
    setAccessibleName(u"Menus"_s);
    setFont(fontOf(TextStyle::Strong));
    setSizePolicy(QSizePolicy::Minimum, QSizePolicy::Fixed);
}

void MenuBar::add(Menu menu, const Command& command)
{
    QMenu* list = m_menus.value(menu);
    QAction* action = list->addAction(command.title);
    action->setShortcuts({command.keys.cbegin(), command.keys.cend()});
    // Greyed only while its menu is open, so that nobody has to announce when a command starts to apply.
    connect(list, &QMenu::aboutToShow, action, [action, command] { action->setEnabled(command.applies()); });
    connect(list, &QMenu::aboutToHide, action, [action] { action->setEnabled(true); });
    connect(action, &QAction::triggered, this, [command] { command.runIfItApplies(); });
    m_commands.append(command);
}

void MenuBar::addSeparator(Menu menu)
{
    m_menus.value(menu)->addSeparator();
}

} // namespace tidewatch
