#include "ui/window/main_window.h"

#include "ui/dialogs/settings_dialog.h"
#include "ui/window/banners.h"
#include "ui/window/desktop.h"
#include "ui/window/top_bar.h"
#include "ui/window/window_memory.h"

#include <QLineEdit>

#include <tuple>

namespace tidewatch {
namespace {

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

/// Empty where kubectl's choice should count: its kubeconfig is another, or the user has since switched context there.
QStringList contextsToResume(const PickedContexts& picked)
{
    const Result<kube::ContextList> present = kube::listContexts({});
    if (!present || picked.kubeconfigVariable != qEnvironmentVariable("KUBECONFIG"))
        return {};
    QStringList names = picked.names;
    names.removeIf([&](const QString& name) { return !present->names.contains(name); });
    return names.size() == 1 && present->current != picked.kubectlContext ? QStringList() : names;
}

} // namespace

void MainWindow::takeSettings(const Settings& saved, const WindowOptions& options)
{
    m_saved = saved;
    m_settings = withFlags(saved, options);
    applySettings();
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
    applyTheme(m_settings.theme, m_desktop->prefersDark());
    m_fleet.configure(m_settings.rules, m_settings.otherResources, m_settings.extraPath);
}

void MainWindow::notify(const QString& title, const QString& text)
{
    if (m_settings.notifies)
        m_desktop->notify(title, text);
}

void MainWindow::resume(const WindowOptions& options)
{
    const WindowMemory memory = loadWindowMemory();
    for (TableView* table : findChildren<TableView*>()) {
        if (memory.tables.contains(table->accessibleName()))
            table->arrange(memory.tables[table->accessibleName()]);
    }
    m_topBar->filter()->setText(memory.filter);
    m_banners->showRestoredFilter(memory.filter);

    const QStringList resumed = options.resumesContexts ? contextsToResume(memory.contexts) : QStringList();
    m_contextsWerePicked = !resumed.isEmpty();
    m_fleet.openContexts(m_contextsWerePicked               ? resumed
                             : options.session.readsFiles() ? QStringList()
                                                            : options.contexts);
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
    if (m_contextsWerePicked && m_fleet.usesKubectlsFiles()) {
        const Result<kube::ContextList> present = kube::listContexts({});
        memory.contexts = {QStringList{link().name()} + m_fleet.names(), qEnvironmentVariable("KUBECONFIG"),
                           present ? present->current : QString()};
        memory.contexts.names.removeDuplicates();
    }
    saveWindowMemory(memory);
}

} // namespace tidewatch
