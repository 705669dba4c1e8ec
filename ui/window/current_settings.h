#pragma once

#include "ui/kit/settings.h"
#include "ui/window/desktop.h"

namespace tidewatch {

class Banners;
class Fleet;
struct WindowOptions;

/// The saved settings with the command line's flags on top, applied to the theme, the desktop and every context.
class CurrentSettings : public QObject {
    Q_OBJECT

public:
    CurrentSettings(const WindowOptions& options, Fleet& fleet, Banners& banners);

    const Settings& values() const { return m_values; }
    void change(const Settings& settings);
    void edit(QWidget* window);
    /// On the desktop, if the user wants that.
    void notify(const QString& title, const QString& text);

signals:
    void changed();

private:
    void apply();

    Fleet& m_fleet;
    Banners& m_banners;
    Desktop m_desktop;
    Settings m_saved;
    Settings m_values;
};

} // namespace tidewatch
