#include "ui/window/commands.h"

#include "core/base/text.h"
#include "models/fleet/known_objects.h"
#include "models/problems/problem_words.h"
#include "ui/kit/export_report.h"
#include "ui/replay/playback_bar.h"
#include "ui/replay/record_banner.h"
#include "ui/widgets/table_view.h"
#include "ui/window/banners.h"
#include "ui/window/current_settings.h"
#include "ui/window/fix_desk.h"
#include "ui/window/menu_bar.h"
#include "ui/window/navigator.h"
#include "ui/window/opener.h"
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
    const QString problem = known.finding ? problemInWords(*known.finding) : QString();
    return dotted({problem, known.object.kind, known.object.ns, context});
}

} // namespace

void Commands::fillFileMenu() const
{
    MenuBar* menus = topBar.menus();
    const auto add = [menus](const MenuBar::Command& command) { menus->add(Menu::File, command); };
    const auto noFixRuns = [this] { return !fixes.isRunning(); };
    const auto showsFiles = [this] { return !host.link().files().isEmpty(); };
    const auto canRecord
        = [this, showsFiles] { return !recording.isRecording() && host.link().hasData() && !showsFiles(); };

    add({u"Choose contexts…"_s, {u"Ctrl+T"_s}, [this] { opener.pickContexts(); }, noFixRuns});
    add({u"Open a kubeconfig…"_s, {u"Ctrl+O"_s}, [this] { opener.pickKubeconfig(); }, noFixRuns});
    const auto isConnected
        = [this, showsFiles] { return !fixes.isRunning() && !showsFiles() && !host.link().name().isEmpty(); };
    add({u"Choose namespaces…"_s, {}, [this] { topBar.askForNamespaces(); }, isConnected});
    add({u"Reconnect"_s, {}, [this] { host.link().reconnect(); }, isConnected});
    add({u"Read-only mode on or off"_s,
         {},
         [this] { topBar.toggleReadOnly(); },
         [this] { return topBar.canToggleReadOnly(); }});
    menus->addSeparator(Menu::File);
    const auto openAuditLogs = [this] {
        navigator.goTo(navigator.pageForFiles()->objectName());
        navigator.pageForFiles()->chooseFiles();
    };
    add({u"Open audit logs…"_s, {}, openAuditLogs, [this] { return navigator.pageForFiles() != nullptr; }});
    add({u"Open a recording or dump…"_s, {u"Ctrl+Shift+O"_s}, [this] { opener.pickFiles(); }, noFixRuns});
    add({u"Open a folder of dumps…"_s, {}, [this] { opener.pickFolder(); }, noFixRuns});
    add({u"Open the demo"_s, {}, [this] { opener.openFiles({demoRecording}); }, noFixRuns});
    add({u"Play or pause"_s, {u"P"_s}, [this] { playback.playOrPause(); }, [this] { return playback.canPlay(); }});
    add({u"Go to the live cluster"_s, {u"Ctrl+L"_s}, [this] { fleet.leaveFiles(); }, showsFiles});
    add({u"Record…"_s, {u"Ctrl+Shift+R"_s}, [this] { recording.offer(*host.session()); }, canRecord});
    add({u"Stop recording"_s, {}, [this] { recording.stop(); }, [this] { return recording.isRecording(); }});
    menus->addSeparator(Menu::File);
    const auto report = [this](const Error& error) { banners.report(error); };
    const auto hasData = [this] { return std::ranges::any_of(fleet.links(), &SessionLink::hasData); };
    add({u"Export a report…"_s,
         {u"Ctrl+E"_s},
         [this, report] { exportReport(fleet, topBar.window(), report); },
         hasData});
    menus->addSeparator(Menu::File);
    add({u"Settings…"_s, {u"Ctrl+,"_s}, [this] { settings.edit(topBar.window()); }});
    add({u"Quit"_s, {u"Ctrl+Q"_s}, [this] { topBar.window()->close(); }});
}

void Commands::fillViewMenu() const
{
    MenuBar* menus = topBar.menus();
    const auto add = [menus](const MenuBar::Command& command) { menus->add(Menu::View, command); };
    const auto table = [this] { return tableInUse(navigator.current()); };
    const auto hasTable = [table] { return table() != nullptr; };
    const auto focusNext = [this] {
        const QList<SessionLink*>& links = fleet.links();
        host.showContext(links[(links.indexOf(&fleet.focused()) + 1) % links.size()]->name());
    };

    add({u"Jump to…"_s, {u"Ctrl+K"_s}, [this] { (new JumpDialog(jumps(), topBar.window()))->open(); }});
    add({u"Next open context"_s, {u"C"_s}, focusNext, [this] { return fleet.hasSeveral(); }});
    menus->addSeparator(Menu::View);
    for (int key = 0; const Page* page : navigator.pages()) {
        const auto go = [this, page] { navigator.goTo(page->objectName()); };
        add({capitalized(page->objectName()), {QString::number(key++)}, go, [page] { return page->isOffered(); }});
    }
    menus->addSeparator(Menu::View);
    add({u"Filter the rows"_s, {u"/"_s, u"Ctrl+F"_s}, [this] {
             topBar.filter()->setFocus();
             topBar.filter()->selectAll();
         }});
    add({u"Clear the filter"_s, {u"Esc"_s}, [this] {
             topBar.filter()->clear();
             navigator.current()->setFocus();
         }});
    add({u"Sort by the next column"_s, {u"S"_s}, [table] { table()->sortByNextColumn(); }, hasTable});
    add({u"Reverse the order"_s, {u"R"_s}, [table] { table()->reverseOrder(); }, hasTable});
    add({u"Reset the columns"_s, {}, [table] { table()->arrange({}); }, hasTable});
}

void Commands::fillHelpMenu() const
{
    MenuBar* menus = topBar.menus();
    menus->add(Menu::Help, {u"Keys"_s, {u"?"_s, u"F1"_s}, [menus] { showKeys(menus->commands(), menus->window()); }});
}

QList<Jump> Commands::jumps() const
{
    QList<Jump> all;
    for (const MenuBar::Command& command : topBar.menus()->commands())
        all.append({command.title, command.keys.value(0), [command] { command.runIfItApplies(); }, command.applies()});
    TableView* table = tableInUse(navigator.current());
    for (const RowAction& action : table ? table->rowActions() : QList<RowAction>())
        all.append({action.title, u"This row"_s, action.run, action.enabled});
    for (const QString& name : opener.choices()) {
        if (fleet.find(name) || !fixes.isRunning())
            all.append({name, u"Context"_s, [this, name] { host.showContext(name); }});
    }
    for (const SessionLink* open : fleet.links()) {
        const QString context = open->name();
        for (const KnownObject& known : knownObjects(open->state().parts) + knownNodes(open->state())) {
            const auto go = [this, context, known] {
                host.showContext(context);
                known.finding ? host.reveal(*known.finding) : host.reveal(known.object);
            };
            all.append({known.object.name, placeOf(known, fleet.hasSeveral() ? context : QString()), go});
        }
    }
    return all;
}

} // namespace tidewatch
