#include "ui/window/main_window.h"

#include "core/base/text.h"
#include "models/fleet/known_objects.h"
#include "ui/widgets/table_view.h"
#include "ui/window/export_report.h"
#include "ui/window/jump_dialog.h"
#include "ui/window/keys_dialog.h"
#include "ui/window/menu_bar.h"
#include "ui/window/top_bar.h"

#include <QLineEdit>

namespace tidewatch {
namespace {

/// The one that has the keyboard, or else the page's own. Null if that is out of sight.
TableView* tableInUse(const Page* page)
{
    auto* table = qobject_cast<TableView*>(page->window()->focusWidget());
    if (!table)
        table = qobject_cast<TableView*>(page->focusProxy());
    return table && table->isVisible() ? table : nullptr;
}

QString placeOf(const KnownObject& known, const QString& context)
{
    QStringList parts{known.finding ? verdictInWords(known.finding->verdict) : QString(), known.object.kind,
                      known.object.ns, context};
    parts.removeAll(QString());
    return parts.join(u" · ");
}

} // namespace

void MainWindow::addFileMenu()
{
    const auto add = [this](const MenuBar::Command& command) { m_topBar->menus()->add(Menu::File, command); };
    const auto noFixRuns = [this] { return !isFixRunning(); };

    add({u"Choose contexts…"_s, {u"Ctrl+T"_s}, [this] { pickContexts(); }, noFixRuns});
    add({u"Open a kubeconfig…"_s, {u"Ctrl+O"_s}, [this] { pickKubeconfig(); }, noFixRuns});
    m_topBar->menus()->addSeparator(Menu::File);
    addFileCommands();

    add({u"Export a report…"_s,
         {u"Ctrl+E"_s},
         [this] { exportReport(m_fleet, this, [this](const Error& error) { report(error); }); },
         [this] { return std::ranges::any_of(m_fleet.links(), &SessionLink::hasData); }});
    m_topBar->menus()->addSeparator(Menu::File);

    add({u"Settings…"_s, {u"Ctrl+,"_s}, [this] { editSettings(); }});
    add({u"Quit"_s, {u"Ctrl+Q"_s}, [this] { close(); }});
}

void MainWindow::addViewMenu()
{
    const auto add = [this](const MenuBar::Command& command) { m_topBar->menus()->add(Menu::View, command); };
    const auto hasSeveral = [this] { return m_fleet.hasSeveral(); };
    const auto hasTable = [this] { return tableInUse(m_current) != nullptr; };
    const auto focusNext = [this] {
        const QList<SessionLink*>& links = m_fleet.links();
        showContext(links[(links.indexOf(&link()) + 1) % links.size()]->name());
    };

    add({u"Jump to…"_s, {u"Ctrl+K"_s}, [this] { (new JumpDialog(jumps(), this))->open(); }});
    add({u"Next open context"_s, {u"C"_s}, focusNext, hasSeveral});
    m_topBar->menus()->addSeparator(Menu::View);

    for (qsizetype index = 0; index < m_pages.size(); ++index) {
        Page* page = m_pages[index];
        add({capitalized(toString(page->id())),
             {QString::number(index)},
             [this, page] { goTo(page); },
             [page, hasSeveral] { return page->id() != PageId::Fleet || hasSeveral(); }});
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
    add({u"Sort by the next column"_s, {u"S"_s}, [this] { tableInUse(m_current)->sortByNextColumn(); }, hasTable});
    add({u"Reverse the order"_s, {u"R"_s}, [this] { tableInUse(m_current)->reverseOrder(); }, hasTable});
    add({u"Reset the columns"_s, {}, [this] { tableInUse(m_current)->arrange({}); }, hasTable});
}

void MainWindow::addHelpMenu()
{
    MenuBar* menus = m_topBar->menus();
    menus->add(Menu::Help, {u"Keys"_s, {u"?"_s, u"F1"_s}, [this, menus] { showKeys(menus->commands(), this); }});
}

QList<Jump> MainWindow::jumps()
{
    QList<Jump> all;
    for (const MenuBar::Command& command : m_topBar->menus()->commands()) {
        const auto runIfItStillApplies = [command] {
            if (command.applies())
                command.run();
        };
        if (command.applies())
            all.append({command.title, command.keys.value(0), runIfItStillApplies});
    }
    for (const QString& name : m_fleet.hasSeveral() ? m_fleet.names() : link().contexts().names) {
        if (m_fleet.find(name) || !isFixRunning())
            all.append({name, u"Context"_s, [this, name] { showContext(name); }});
    }
    for (const SessionLink* open : m_fleet.links()) {
        const QString context = open->name();
        for (const KnownObject& known : knownObjects(open->state().parts)) {
            const auto go = [this, context, known] {
                showContext(context);
                known.finding ? reveal(*known.finding) : reveal(known.object);
            };
            all.append({known.object.name, placeOf(known, m_fleet.hasSeveral() ? context : QString()), go});
        }
    }
    return all;
}

} // namespace tidewatch
