#include "ui/dialogs/settings_dialog.h"

#include "core/base/text.h"
#include "core/timeline/database.h"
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
    , m_prices(settingField("prices", asTexts(m_settings.prices).join(", "), u"gp3=0.08, io2=0.125"_s))
    , m_limits(loadTimelineLimits() ? *loadTimelineLimits() : TimelineLimits())
    , m_keepsTimeline(new QCheckBox(u"Keep a timeline for"_s))
    , m_days(settingField("days", QString::number(m_limits.days), {}))
    , m_mebibytes(settingField("mebibytes", QString::number(m_limits.mebibytes), {}))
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
               u"How long a retired PVC is held before it counts as safe to delete."_s);
    addSetting(grid, u"Prices"_s, m_prices, u"What one GiB of each StorageClass costs a month, for the Claims page."_s);
    addSetting(grid, u"Timeline"_s, makeTimeline(), {});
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
    resize(680, std::min(m_mutes.isEmpty() ? 670 : 760, parent->height() - 40));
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
        list->addItem(printable(mute.object.describe() + field));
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

QWidget* SettingsDialog::makeTimeline()
{
    m_keepsTimeline->setObjectName("keepsTimeline");
    m_keepsTimeline->setChecked(m_limits.enabled);
    auto* clear = new Button(u"Clear…"_s);
    clear->setObjectName("clearTimeline");
    connect(clear, &Button::clicked, this, [this, clear, asked = false]() mutable {
        // What is deleted cannot be watched again, so it takes a second click.
        asked = !asked;
        clear->setText(asked ? u"Clear all"_s : u"Clear…"_s);
        clear->setRole(asked ? Button::Role::Danger : Button::Role::Normal);
        if (asked)
            return m_problem->set(Tone::Warning, {}, u"Clear all deletes the timeline of every cluster, at once."_s);
        const Result<> cleared = timeline::clearTimeline();
        m_problem->set(cleared ? Tone::Good : Tone::Critical, {},
                       cleared ? u"The timeline is cleared."_s : cleared.error().message());
    });

    auto* whole = new QWidget;
    auto* line = hbox(space::small, whole);
    line->addWidget(m_keepsTimeline);
    for (const auto& [field, unit] : {std::pair(m_days, u"days, in"_s), {m_mebibytes, u"MiB"_s}}) {
        field->setFixedWidth(60);
        field->setAccessibleName(u"Timeline "_s + field->objectName());
        line->addWidget(field);
        line->addWidget((new Label(unit))->oneLine());
    }
    line->addStretch(1);
    line->addWidget(clear);
    return whole;
}

Result<> SettingsDialog::saveTimeline()
{
    const TimelineLimits limits{m_keepsTimeline->isChecked(), m_days->text().toInt(), m_mebibytes->text().toInt()};
    if (std::min(limits.days, limits.mebibytes) < 1 || std::max(limits.days, limits.mebibytes) > TimelineLimits::most)
        return Error{Error::Kind::Input,
                     {},
                     u"The timeline's days and MiB are whole numbers from 1 to %1."_s.arg(TimelineLimits::most)};
    return limits == m_limits ? Result<>() : saveTimelineLimits(limits);
}

void SettingsDialog::accept()
{
    const std::optional<Duration> grace = parseDuration(m_grace->text().trimmed());
    if (!grace) {
        m_problem->set(Tone::Critical, {}, u"The grace period must be a duration such as 90s, 5m, 1h or 0."_s);
        m_grace->setFocus();
        return;
    }
    const Result<Prices> prices
        = parsePrices(m_prices->text().replace(u", "_s, u" "_s).split(u' ', Qt::SkipEmptyParts));
    if (const Result<> saved = prices ? saveTimeline() : prices.error(); !saved)
        return m_problem->set(Tone::Critical, {}, saved.error().message());
    m_settings.prices = *prices;
    m_settings.theme = ThemeChoice(m_theme->currentIndex());
    m_settings.notifies = m_notify->isChecked();
    m_settings.rules = {*grace, m_helm->isChecked(), m_mutes};
    m_settings.helperImage = m_helperImage->text().trimmed();
    m_settings.otherResources = m_otherResources->text().replace(u',', u' ').split(u' ', Qt::SkipEmptyParts);
    m_settings.extraPath = m_extraPath->text().trimmed();
    QDialog::accept();
}

} // namespace tidewatch
