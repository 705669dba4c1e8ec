#pragma once

#include "core/base/result.h"
#include "core/domain/rule_settings.h"
#include "core/report/prices.h"
#include "ui/widgets/theme.h"

namespace tidewatch {

/// What the window remembers from one run to the next.
struct Settings {
    static constexpr int formatVersion = 1;

    ThemeChoice theme = ThemeChoice::System;
    RuleSettings rules;
    QString helperImage;        ///< empty for the default
    QStringList otherResources; ///< also watched, for churn
    QString extraPath;          ///< searched for login plugins before PATH
    QByteArray geometry;
    bool notifies = false; ///< of a new critical finding or a finished fix
    Prices prices;

    friend bool operator==(const Settings&, const Settings&) = default;
};

/// `$XDG_CONFIG_HOME/tidewatch/settings.ini`
QString settingsPath();
/// A file that does not exist gives the defaults. One that is damaged, or of a newer format, is an error.
Result<Settings> loadSettings(const QString& path = settingsPath());
/// Leaves a file alone that loadSettings() refuses.
Result<> saveSettings(const Settings& settings, const QString& path = settingsPath());

} // namespace tidewatch
