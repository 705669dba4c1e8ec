#pragma once

#include <QMenuBar>

#include <functional>

namespace tidewatch {

enum class Menu { File, View, Help };

/// Every command of the window. Ctrl+K and the list of keys read it too, so a command is declared once.
class MenuBar : public QMenuBar {
public:
    struct Command {
        QString title;
        QStringList keys; ///< "Ctrl+O"; the first shows in the menu
        std::function<void()> run;
        std::function<bool()> applies = [] { return true; };

        void runIfItApplies() const
        {
            if (applies())
                run();
        }
    };

    MenuBar();

    /// After the menu's other entries.
    void add(Menu menu, const Command& command);
    void addSeparator(Menu menu);
    const QList<Command>& commands() const { return m_commands; }

private:
    QMap<Menu, QMenu*> m_menus;
    QList<Command> m_commands;
};

/// Opens the list of commands and their keys.
void showKeys(const QList<MenuBar::Command>& commands, QWidget* window);

} // namespace tidewatch
