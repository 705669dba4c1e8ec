#pragma once

#include "core/preferences/timeline_limits.h"
#include "ui/kit/settings.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace tidewatch {

class Notice;

class SettingsDialog : public QDialog {
public:
    SettingsDialog(Settings settings, QWidget* parent);

    /// As they were given, until the dialog is accepted.
    const Settings& settings() const { return m_settings; }
    /// Stays open, and says why, if a value cannot be used.
    void accept() override;

private:
    QWidget* makeMutes();
    QWidget* makeTimeline();
    Result<> saveTimeline();

    Settings m_settings;
    QList<Mute> m_mutes;
    QComboBox* m_theme;
    QCheckBox* m_notify;
    QLineEdit* m_grace;
    QLineEdit* m_helperImage;
    QCheckBox* m_helm;
    QLineEdit* m_otherResources;
    QLineEdit* m_extraPath;
    QLineEdit* m_prices;
    TimelineLimits m_limits;
    QCheckBox* m_keepsTimeline;
    QLineEdit* m_days;
    QLineEdit* m_mebibytes;
    Notice* m_problem;
};

} // namespace tidewatch
