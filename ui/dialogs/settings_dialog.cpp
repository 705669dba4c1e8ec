#include "ui/dialogs/settings_dialog.h"

#include "core/base/text.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QListView>
#include <QListWidget>
#include <QScrollArea>

namespace tidewatch {
namespace {

void addSetting(QGridLayout* grid, const QString& title, QWidget* control, const QString& help)
{
    Label* name = (new Label(title, TextStyle::Strong))->oneLine();
    name->setFixedSize(140, 32);
    control->setAccessibleName(title);
    auto* lines = vbox(space::tight);
    lines->addWidget(control);
    if (!help.isEmpty())
        lines->addWidget(new Label(help, TextStyle::Small, Ink::Muted));
    const int row = grid->rowCount();
    grid->addWidget(name, row, 0, Qt::AlignTop);
    grid->addLayout(lines, row, 1);
}

QLineEdit* settingField(const char* name, const QString& text, const QString& placeholder)
{
    auto* field = new QLineEdit(text);
    field->setObjectName(name);
    field->setPlaceholderText(placeholder);
    return field;
}

} // namespace

SettingsDialog::SettingsDialog(Settings settings, QWidget* parent)
    : QDialog(parent)
    , m_settings(std::move(settings))
    , m_mutes(m_settings.rules.mutes)
    , m_theme(new QComboBox)
    , m_notify(new QCheckBox(u"Tell me of a new critical finding or a finished fix"_s))
    , m_grace(settingField("grace", formatDuration(m_settings.rules.grace), u"1h"_s))
    , m_helperImage(settingField("helperImage", m_settings.helperImage, u"The default image"_s))
    , m_helm(new QCheckBox(u"Compare Services with their Helm release"_s))
    , m_otherResources(
          settingField("otherResources", m_settings.otherResources.join(", "), u"configmaps, widgets.example.com"_s))
    , m_extraPath(settingField("extraPath", m_settings.extraPath, {}))
    , m_problem(new Notice)
{
    setWindowTitle(u"Settings"_s);
    m_theme->setObjectName("theme");
    m_theme->setView(new QListView);
    m_theme->addItems({u"As the system"_s, u"Light"_s, u"Dark"_s});
    m_theme->setCurrentIndex(int(m_settings.theme));
    m_notify->setObjectName("notify");
    m_notify->setChecked(m_settings.notifies);
    m_notify->setMinimumHeight(32);
    m_helm->setChecked(m_settings.rules.helmBaselines);
    m_helm->setMinimumHeight(32);

    auto* grid = new QGridLayout;
    grid->setSpacing(space::medium);
    grid->setColumnStretch(1, 1);
    addSetting(grid, u"Theme"_s, m_theme, {});
    addSetting(grid, u"Notifications"_s, m_notify, {});
    addSetting(grid, u"Grace period"_s, m_grace,
               u"How long a retired claim is held before it counts as safe to delete."_s);
    addSetting(grid, u"Helper image"_s, m_helperImage,
               u"For the pod that mounts a volume once, to finish its expansion."_s);
    addSetting(grid, u"Helm"_s, m_helm, u"This reads each release's Secret, and keeps only the Service from it."_s);
    addSetting(grid, u"Also watch"_s, m_otherResources,
               u"More resources for the Churn page. Secrets are never watched."_s);
    addSetting(grid, u"Extra PATH"_s, m_extraPath, u"Searched first for login plugins, from the next connection on."_s);
    if (!m_mutes.isEmpty())
        addSetting(grid, u"Muted changes"_s, makeMutes(), {});

    auto* save = new Button(u"Save"_s, Button::Role::Primary);
    save->setObjectName("save");
    auto* content = new QWidget;
    auto* form = vbox(space::large, content);
    form->setContentsMargins(space::page, space::page, space::page, space::page);
    form->addWidget(new Label(u"Settings"_s, TextStyle::Title));
    form->addWidget(m_problem);
    form->addLayout(grid);
    form->addStretch(1);
    auto* lines = vbox(0, this);
    lines->setContentsMargins(1, 1, 1, 1); // for the outline
    lines->addWidget(scrolling(content), 1);
    lines->addWidget(dialogFooter(this, save));
    resize(680, std::min(m_mutes.isEmpty() ? 550 : 640, parent->height() - 40));
}

QWidget* SettingsDialog::makeMutes()
{
    auto* list = new QListWidget;
    list->setAccessibleName(u"Muted changes"_s);
    list->setFixedHeight(90);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setTextElideMode(Qt::ElideMiddle);
    for (const Mute& mute : std::as_const(m_mutes)) {
        const QString field = mute.field.isEmpty() ? QString() : u": "_s + mute.field;
        list->addItem(printable(mute.object.kind + u' ' + mute.object.path() + field));
    }
    list->setCurrentRow(0);
    auto* unmute = new Button(u"Unmute"_s);
    unmute->setObjectName("unmute");
    connect(unmute, &Button::clicked, this, [this, list] {
        if (const int row = list->currentRow(); row >= 0) {
            m_mutes.removeAt(row);
            delete list->takeItem(row);
        }
    });

    auto* whole = new QWidget;
    auto* line = hbox(space::small, whole);
    line->addWidget(list, 1);
    line->addWidget(unmute, 0, Qt::AlignTop);
    return whole;
}

void SettingsDialog::accept()
{
    const std::optional<Duration> grace = parseDuration(m_grace->text().trimmed());
    if (!grace) {
        m_problem->set(Tone::Critical, {}, u"The grace period must be a duration such as 90s, 5m, 1h or 0."_s);
        m_grace->setFocus();
        return;
    }
    m_settings.theme = ThemeChoice(m_theme->currentIndex());
    m_settings.notifies = m_notify->isChecked();
    m_settings.rules = {*grace, m_helm->isChecked(), m_mutes};
    m_settings.helperImage = m_helperImage->text().trimmed();
    m_settings.otherResources = m_otherResources->text().replace(u',', u' ').split(u' ', Qt::SkipEmptyParts);
    m_settings.extraPath = m_extraPath->text().trimmed();
    QDialog::accept();
}

} // namespace tidewatch
