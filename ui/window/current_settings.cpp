#include "ui/window/current_settings.h"

#include "ui/dialogs/settings_dialog.h"
#include "ui/window/banners.h"
#include "ui/window/opener.h"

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

} // namespace

CurrentSettings::CurrentSettings(const WindowOptions& options, Fleet& fleet, Banners& banners)
    : m_fleet(fleet)
    , m_banners(banners)
{
    if (const Result<Settings> saved = loadSettings())
        m_saved = *saved;
    else
        banners.report(saved.error());
    m_values = withFlags(m_saved, options);
    apply();
    connect(&m_desktop, &Desktop::preferenceChanged, this, &CurrentSettings::apply);
}

void CurrentSettings::edit(QWidget* window)
{
    auto* dialog = new SettingsDialog(m_values, window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { change(dialog->settings()); });
    dialog->open();
}

void CurrentSettings::change(const Settings& settings)
{
    m_saved = withoutFlags(settings, m_values, m_saved);
    m_values = settings;
    apply();
    if (const Result<> saved = saveSettings(m_saved); !saved)
        m_banners.report(saved.error());
    emit changed();
}

void CurrentSettings::apply()
{
    applyTheme(m_values.theme, m_desktop.prefersDark());
    m_fleet.configure(m_values.rules, m_values.otherResources, m_values.extraPath);
}

void CurrentSettings::notify(const QString& title, const QString& text)
{
    if (m_values.notifies)
        m_desktop.notify(title, text);
}

} // namespace tidewatch
