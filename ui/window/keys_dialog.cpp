#include "ui/window/menu_bar.h"

#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"

#include <QCoreApplication>
#include <QDialog>

namespace tidewatch {
namespace {

QWidget* keyCap(const QString& key)
{
    auto* cap = new QFrame;
    cap->setProperty("part", "well");
    auto* line = hbox(0, cap);
    line->setContentsMargins(6, 1, 6, 1);
    line->addWidget((new Label(key, TextStyle::Caption))->oneLine());
    return cap;
}

QWidget* keyLine(const MenuBar::Command& command)
{
    auto* holder = new QWidget;
    holder->setFixedSize(330, 24);
    auto* line = hbox(space::tight, holder);
    line->addWidget((new Label(QString(command.title).remove(u'…')))->oneLine(), 1);
    for (const QString& key : command.keys)
        line->addWidget(keyCap(key));
    return holder;
}

} // namespace

void showKeys(const QList<MenuBar::Command>& commands, QWidget* window)
{
    const QList<MenuBar::Command> all = commands
        + QList<MenuBar::Command>{{u"Next or previous control"_s, {u"Tab"_s, u"Shift+Tab"_s}, {}},
                                  {u"Move in a table or picture"_s, {u"Arrows"_s}, {}},
                                  {u"Take a row's next step"_s, {u"Enter"_s}, {}},
                                  {u"Open a row's menu"_s, {u"Menu"_s}, {}},
                                  {u"Fold or unfold effects"_s, {u"Left"_s, u"Right"_s}, {}},
                                  {u"Press a button"_s, {u"Space"_s}, {}},
                                  {u"Open the menus"_s, {u"Alt+F"_s}, {}}};
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(2 * space::page);
    grid->setVerticalSpacing(space::tight);
    const int rows = int(all.size() + 1) / 2;
    for (int index = 0; index < all.size(); ++index)
        grid->addWidget(keyLine(all[index]), index % rows, index / rows);

    auto* body = vbox({new Label(u"Keys"_s, TextStyle::Title), grid}, space::medium);
    body->setContentsMargins(space::page, space::page, space::page, space::page);

    auto* close = new Button("close", u"Close"_s);
    auto* version = new Label(u"Tidewatch "_s + QCoreApplication::applicationVersion(), TextStyle::Small, Ink::Muted);
    QFrame* footer = footerStrip({{version->oneLine(), 1}, close});

    auto* dialog = new QDialog(window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(u"Keys"_s);
    auto* lines = vbox({body, footer}, 0, dialog);
    lines->setContentsMargins(1, 1, 1, 1); // for the outline
    QObject::connect(close, &Button::clicked, dialog, &QDialog::accept);
    dialog->open();
}

} // namespace tidewatch
