#pragma once

#include "core/base/result.h"
#include "models/cell.h"

#include <QWidget>

namespace tidewatch {

class Button;
class FixDialog;
class Fleet;
class Notice;
class SessionLink;

/// What the window has to say above whichever page is in sight.
class Banners : public QWidget {
    Q_OBJECT
public:
    explicit Banners(const Fleet& fleet);

    /// A stale connection or a login, where the link has rows to show. Null for a page that is not about one link.
    void showConnection(const SessionLink* link);
    /// A fix that goes on out of sight. `context` is named unless it is empty.
    void showFix(const FixDialog* fix, const QString& context);
    /// Empty once the user has changed it.
    void showRestoredFilter(const QString& text);
    void report(const Error& error);

signals:
    void reconnectWanted();
    void fixWanted();
    void filterClearWanted();

private:
    struct Banner {
        Notice* notice;
        Button* button;
    };

    Banner add(const char* name, const QString& buttonText);
    void set(const Banner& banner, Tone tone, const QString& heading, const QString& text = {});
    void clear(const Banner& banner) { set(banner, Tone::Neutral, {}); }

    Banner m_loading{};
    Banner m_stale{};
    Banner m_clock{};
    Banner m_login{};
    Banner m_loggedOut{};
    Banner m_fix{};
    Banner m_filter{};
    Banner m_problem{};
    bool m_clockDismissed = false;
};

} // namespace tidewatch
